# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# What the scripts share: installing packages and building. Source it; it sets $root, $build and
# $cache.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
build=$root/build
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gst-cudavision
vivid=$cache/vivid

# Debian's and Ubuntu's names for what the plugin and cuv-extract build and run with, and for a
# virtual screen.
libraries=(libyaml-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-gl libgl1-mesa-dri
  libjpeg-dev libavformat-dev libswscale-dev)
# shellcheck disable=SC2034
display_packages=(xvfb xauth libegl-mesa0 libglx-mesa0 libopengl0 libgles2)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=()

  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If a step fails, install your equivalents of: $*" >&2
    return
  fi
  for package; do
    dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null | grep -q '^ii' ||
      missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0

  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that we need.
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# use_python_tools PACKAGE==VERSION...: puts their programs on the PATH, from a folder in $cache.
use_python_tools() {
  local package venv
  venv=$cache/$(IFS=-; echo "${*//==/-}")

  if [ ! -f "$venv/.complete" ]; then
    install_packages python3-venv
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
    # Only the tools: scripts still want the system's Python, with its modules.
    mkdir "$venv/tools"
    for package; do ln -s "../bin/${package%==*}" "$venv/tools"; done
    touch "$venv/.complete"
  fi
  PATH=$venv/tools:$PATH
}

use_oldest_meson() {
  use_python_tools meson==0.61.5
}

# What it takes to build the plugin and to show video, and any further packages given.
install_build_packages() {
  install_packages build-essential meson ninja-build pkg-config python3 gstreamer1.0-tools \
    python3-dev gobject-introspection libgirepository1.0-dev "${libraries[@]}" "$@"
  # Ubuntu 18.04 and 20.04, which JetPack 4 and 5 are, have an older one.
  printf '%s\n' 0.61 "$(meson --version)" | sort --check=quiet --version-sort || use_oldest_meson
}

# copy_module FOLDER NAME: into $vivid, after those that it needs, unless it is built in.
copy_module() {
  local file needed
  file=$(find "$1" -name "${2//[-_]/[-_]}.ko*")
  [ -n "$file" ] && ! compgen -G "$vivid/modules/??-$2.ko" >/dev/null || return 0

  for needed in $(xz -dcf "$file" | tr '\0,' '\n ' | sed -n 's/^depends=//p'); do
    copy_module "$1" "$needed"
  done
  xz -dcf "$file" >"$vivid/modules/$((10 + $(find "$vivid/modules" -type f | wc -l)))-$2.ko"
}

# What the v4l2 suite boots, on x86-64 Debian. The kernel is unpacked into $vivid, not installed.
install_vivid() {
  local module unpacked=$vivid/unpacked

  install_packages qemu-system-x86
  [ ! -f "$vivid/.complete" ] || return 0
  rm -rf "$vivid"
  mkdir -p "$vivid/modules" "$unpacked"

  as_root apt-get update -qq || true
  (cd "$unpacked" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" busybox-static \
    "$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')")
  find "$unpacked" -maxdepth 1 -name '*.deb' -exec dpkg-deb --extract {} "$unpacked" \;

  for module in virtio_pci 9pnet_virtio 9p vivid; do copy_module "$unpacked" "$module"; done
  cp "$unpacked"/boot/vmlinuz-* "$vivid/vmlinuz"
  cp "$(find "$unpacked" -type f -path '*/bin/busybox')" "$vivid"
  rm -r "$unpacked"
  touch "$vivid/.complete"
}

# configure FOLDER [MESON_OPTION...]: a folder that is already set up keeps its other options.
# A new one compiles the kernels for this machine's GPU alone, which is several times quicker.
configure() {
  local folder=$1
  shift

  if [ ! -f "$folder/build.ninja" ]; then
    [[ $* = *-Dgpu_archs=* ]] || set -- -Dgpu_archs=native "$@"
    meson setup "$folder" "$root" "$@"
  elif [ $# != 0 ]; then
    meson configure "$folder" "$@"
  fi
}

describe_machine() {
  [ ! -f /proc/device-tree/model ] || { tr -d '\0' </proc/device-tree/model && echo; }
  [ ! -f /etc/nv_tegra_release ] || head -n 1 /etc/nv_tegra_release
  ! command -v nvpmodel >/dev/null || nvpmodel -q 2>/dev/null || true
  uname -srm
  gst-launch-1.0 --version | head -n 1
}

# run_stages NAME...: runs each command, even after a failure, and lists how they went.
run_stages() {
  local stage start result results=() status=0

  for stage; do
    printf '\n== %s\n' "$stage"
    start=$SECONDS result=passed
    # Not `||`, under which bash would carry on after a failure within the stage.
    set +e
    (set -e; $stage)
    # shellcheck disable=SC2181
    [ $? = 0 ] || result=FAILED status=1
    set -e
    results+=("$stage: $result in $((SECONDS - start)) s")
  done
  printf '%s\n' '' "${results[@]}"
  return $status
}

# choose_stages NAME... -- [NAME...]: runs those after the dashes, or all if there are none.
choose_stages() {
  local all=() stage

  while [ "$1" != -- ]; do all+=("$1") && shift; done
  shift
  for stage; do
    if [[ " ${all[*]} " != *" $stage "* ]]; then
      echo "There is no $stage. Choose from: ${all[*]}" >&2
      return 2
    fi
  done
  run_stages "${@:-${all[@]}}"
}
