#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Installs what is missing, builds in build/, and runs every test.
# Arguments go to `meson test`, such as --suite cpu.
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/../scripts/setup.sh"

install_build_packages gstreamer1.0-plugins-bad gstreamer1.0-libav gstreamer1.0-x \
  python3-numpy python3-opencv python3-gi gir1.2-gst-plugins-base-1.0 gir1.2-gst-rtsp-server-1.0 \
  ffmpeg parallel x11-apps xdotool imagemagick "${display_packages[@]}"
configure "$build" -Dtests=enabled
ninja -C "$build"

log=$build/meson-logs/testlog.json
rm -f "$log"
status=0
meson test -C "$build" --print-errorlogs "$@" || status=$?
python3 "$root/scripts/summary.py" "$log"
exit $status
