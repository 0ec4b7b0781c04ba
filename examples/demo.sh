#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Installs what is missing, builds, and shows optical flow.
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/../scripts/setup.sh"

usage="Usage: $0 [VIDEO_FILE | /dev/videoN]
Shows the optical flow of a video, a camera or a generated scene.
With no display, writes it to flow.webm instead."

fail() {
  printf '%s\n' "$@" >&2
  exit 2
}

[ $# -le 1 ] || fail "$usage"
input=${1:-}
case $input in
  -h | --help) echo "$usage" && exit ;;
  '') ;;
  *) [[ -r $input && ! -d $input ]] || fail "Cannot read $input." "$usage" ;;
esac

display=${DISPLAY:-}${WAYLAND_DISPLAY:-}
output=$PWD/flow.webm
if [[ -z $display && $input -ef $output ]]; then
  fail "The result would overwrite $input. Rename it, or run this from another folder."
fi

# A file gets five seconds of a source that never ends.
frames=150
[ -z "$display" ] || frames=-1

decoders=()
if [ -z "$input" ]; then
  source=(fdsrc fd=3 ! rawvideoparse format=gray8 width=640 height=360 framerate=30/1)
elif [ -c "$input" ]; then
  source=(v4l2src device="$input" num-buffers="$frames" ! decodebin)
else
  source=(filesrc location="$input" ! decodebin)
  decoders=(gstreamer1.0-libav)
fi

if [ -n "$display" ]; then
  sink=(cudaglsink)
else
  sink=(videoconvert ! vp8enc deadline=1 target-bitrate=4000000 ! webmmux !
    filesink location="$output")
fi

install_build_packages "${decoders[@]}"
configure "$build"
ninja -C "$build" gst/libgstcudavision.so
[ -n "$input" ] || exec 3< <(python3 "$root/examples/scene.py" "$frames")

# videoconvert does nothing unless the source has a format that we do not take. With qos, a CPU
# that cannot keep up with the display skips frames.
export GST_PLUGIN_PATH=$build/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
gst-launch-1.0 --eos-on-shutdown "${source[@]}" ! videoconvert ! cuvupload qos=true ! \
  cudaflowtvl1 ! cudaflowview ! "${sink[@]}"

[ -n "$display" ] || echo "There is no display, so the flow is in $output"
