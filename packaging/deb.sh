#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# deb.sh [MESON_OPTION...]: writes a .deb for this machine's distribution into the current folder.
#
# It does without debhelper, whose Meson support in JetPack 4 and 5 predates the Meson we need.
set -euo pipefail
umask 022
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/../scripts/setup.sh"

name=gstreamer1.0-cudavision
install_build_packages dpkg-dev

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/$name

# Left alone, the module would go where the Python that runs Meson looks, which may not be Debian's.
meson setup "$work/build" "$root" --prefix=/usr --libdir="lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)" \
  --strip -Dtests=disabled -Dexamples=disabled \
  -Dpython.platlibdir=/usr/lib/python3/dist-packages "$@"
DESTDIR=$tree meson install -C "$work/build"
version=$(grep -oP '^#define VERSION "\K[^"]+' "$work/build/config.h")
install -D -m 644 "$root/COPYING" "$tree/usr/share/doc/$name/copyright"
install -m 644 -t "$tree/usr/share/doc/$name" "$root"/docs/*.md

mkdir "$tree/DEBIAN"
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
echo "libcuv-1.0 0 $name (>= $version)" >"$tree/DEBIAN/shlibs"
(cd "$tree" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)

# dpkg-shlibdeps insists on a source package around it.
printf 'Source: %s\n\nPackage: %s\nArchitecture: any\n' $name $name >"$work/debian/control"
linked=$(cd "$work" && find "$tree/usr" -type f -executable -exec dpkg-shlibdeps -O -x$name {} +)

cat >"$tree/DEBIAN/control" <<EOF
Package: $name
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${linked#shlibs:Depends=}, gstreamer1.0-gl
Recommends: gstreamer1.0-tools, gstreamer1.0-plugins-base, gstreamer1.0-plugins-good
Suggests: libgstreamer1.0-dev, python3-gi, gir1.2-gstreamer-1.0
Section: video
Priority: optional
Description: GStreamer elements that keep video on an NVIDIA GPU
 Optical flow, morphology, warping, conversion and display, with cuv-extract,
 and the library, headers and Python module that connect them to an application.
 Of NVIDIA's software they need only the driver. Without a GPU they run on the
 CPU.
EOF
dpkg-deb --root-owner-group --build "$tree" .
