#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# nvmm-report.sh [VIDEO]: tries the chains that pass NVMM, and prints a report to paste into a bug.
# It uses the plugin in build/ if there is one, and otherwise the installed one. A chain whose
# elements or camera this machine lacks is skipped.
set -uo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/setup.sh"

video=${1:-}
nvmm='video/x-raw(memory:NVMM)'
bars=(videotestsrc num-buffers=60 horizontal-speed=2 ! 'video/x-raw,format=NV12,width=1280,height=720')
failures=0

[ ! -f "$build/gst/libgstcudavision.so" ] ||
  export GST_PLUGIN_PATH=$build/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
export CUV_BACKEND=cuda GST_DEBUG_NO_COLOR=1

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

fail() { echo "FAILED: $1" && failures=$((failures + 1)); }
has() { gst-inspect-1.0 "$1" &>/dev/null; }

# Without a display, OpenGL renders off the screen.
launch() { timeout 120 "$root/scripts/with-display.sh" gpu gst-launch-1.0 --quiet "$@"; }

# try NAME 'NEEDED ELEMENTS' LINE...: fails unless the line plays.
try() {
  local name=$1 element
  for element in $2; do
    has "$element" || { echo "skipped: $name (there is no $element)" && return 1; }
  done
  shift 2

  if GST_DEBUG=cuvmemory:4,cuvstats:4 launch "$@" >"$scratch/log" 2>&1; then
    echo "ok: $name"
    grep -aoE 'mapped a .*|giving .*|<[^>]*> [a-z-]*stats.*' "$scratch/log" |
      sed 's/(guint64)//g' | sort | uniq -c
  else
    fail "$name: $*"
    tail -n 12 "$scratch/log"
    return 1
  fi
}

# compare NAME 'NEEDED ELEMENTS' LINE...: the bars, after that line, must be as dilated ones are.
compare() {
  try "$1" "$2" "${bars[@]}" ! "${@:3}" ! video/x-raw,format=NV12 ! \
    filesink location="$scratch/frames" || return
  launch "${bars[@]}" ! cudadilate ! filesink location="$scratch/expected"
  cmp "$scratch/frames" "$scratch/expected" || fail "$1: wrong pixels"
}

describe_machine
[[ $(gst-inspect-1.0 cudadilate) = *memory:NVMM* ]] ||
  fail "NVMM is not offered: the plugin, or NVIDIA's libnvbufsurface, is missing."

converter=nvvidconv
has $converter || converter=nvvideoconvert
compare 'NVMM in' $converter $converter ! "$nvmm,format=NV12" ! cudadilate
compare 'NVMM out' $converter cudadilate ! "$nvmm" ! $converter

try 'Encoder' nvv4l2h264enc "${bars[@]}" ! cudaflowtvl1 quality=fast ! cudastabilize lookahead=5 ! \
  nvv4l2h264enc ! h264parse ! qtmux ! filesink location="$scratch/bars.mp4" &&
  video=${video:-$scratch/bars.mp4}

if [ -n "$video" ]; then
  try 'Decoder to screen' nvv4l2decoder filesrc location="$video" ! decodebin ! \
    identity eos-after=90 ! cudaflowtvl1 quality=fast ! cudaflowview ! cudaglsink sync=false
  try 'Decoder to converter' "nvv4l2decoder $converter" filesrc location="$video" ! decodebin ! \
    identity eos-after=90 ! cudadilate ! "$nvmm" ! $converter ! video/x-raw ! fakesink
else
  echo 'skipped: Decoder (name a video)'
fi

if [ -e /dev/video0 ]; then
  try 'Argus camera to encoder' 'nvarguscamerasrc nvv4l2h264enc' nvarguscamerasrc num-buffers=90 ! \
    cudaflowtvl1 quality=fast ! cudastabilize lookahead=5 ! nvv4l2h264enc ! fakesink
  try 'V4L2 camera to screen' 'nvv4l2camerasrc nv3dsink' nvv4l2camerasrc num-buffers=90 ! \
    cudawarp angle=5 ! nv3dsink
else
  echo 'skipped: Cameras (there is no /dev/video0)'
fi

echo "$failures failed"
[ $failures = 0 ]
