#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# with-vivid.sh COMMAND... [-- COMMAND...]...: runs tests in a virtual machine that has five cameras
# of vivid, the kernel's V4L2 test driver. It sees this machine's files, read-only, and this
# environment's variables for GStreamer and for us.
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/../../scripts/setup.sh"

if [ ! -f "$vivid/.complete" ] || ! command -v qemu-system-x86_64 >/dev/null; then
  echo "SKIP: there is no kernel with vivid. On x86-64 Debian: . scripts/setup.sh; install_vivid"
  exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/initramfs/{bin,dev,host,work} "$work/shared"
cp -r "$vivid/modules" "$work/initramfs"
cp "$vivid/busybox" "$work/initramfs/bin"

cat >"$work/initramfs/init" <<'INIT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in /modules/*.ko; do
  case $module in
    *-vivid.ko) insmod "$module" n_devs=5 node_types=1,1,1,1,1 multiplanar=1,2 ;;
    *) insmod "$module" ;;
  esac
done
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=loose,ro host /host
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 work /host/run
mount -t devtmpfs dev /host/dev
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
chroot /host /bin/bash /run/job
echo $? >/host/run/status
poweroff -f
INIT
chmod +x "$work/initramfs/init"
(cd "$work/initramfs" && find . | "$vivid/busybox" cpio -o -H newc >../initramfs.cpio 2>/dev/null)

# Scanning the plugins would take minutes in there, and even reading a full registry takes seconds.
export GST_PLUGIN_LOADING_WHITELIST=app,coreelements,cudavision,opengl,video4linux2
GST_REGISTRY=$work/shared/registry.bin gst-inspect-1.0 --exists v4l2src
{
  export -p | grep -E '^declare -x (CUV_|GST_|G_|LD_LIBRARY_PATH=|PATH=)'
  echo 'export GST_REGISTRY=/run/registry.bin GST_REGISTRY_UPDATE=no HOME=/run'
  printf 'cd %q &&' "$PWD"
  for word; do
    if [ "$word" = -- ]; then printf ' &&'; else printf ' %q' "$word"; fi
  done
} >"$work/shared/job"

qemu-system-x86_64 -accel tcg -cpu Nehalem -smp 2 -m 1024 -nodefaults -display none -no-reboot \
  -serial stdio -kernel "$vivid/vmlinuz" -initrd "$work/initramfs.cpio" \
  -append 'console=ttyS0 loglevel=2 panic=-1 mitigations=off' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -virtfs "local,path=$work/shared,mount_tag=work,security_model=none" </dev/null
exit "$(cat "$work/shared/status" || echo 1)"
