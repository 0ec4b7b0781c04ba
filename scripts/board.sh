#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# board.sh [CAMERA]: builds, tests and benchmarks on this machine's GPU, and tries the camera
# (/dev/video0 by default) in each capture mode, and NVMM. Everything also goes to
# build/board-report.txt.
# shellcheck disable=SC2317 # the stages are called by name
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/setup.sh"

device=${1:-/dev/video0}
export CUV_BACKEND=cuda GST_PLUGIN_PATH=$build/gst

describe() {
  describe_machine
  # The tests would only skip without a GPU.
  gst-launch-1.0 --quiet videotestsrc num-buffers=1 ! cuvupload ! cudadilate ! fakesink
}

tests() {
  meson test -C "$build" --suite gpu --print-errorlogs --num-processes 1 --timeout-multiplier 10
  python3 "$root/scripts/summary.py" "$build/meson-logs/testlog.json"
}

benchmarks() {
  "$root/scripts/with-display.sh" gpu "$build/benchmarks/bench"
}

# The counters show the frames that the flow took, its time, and what the CPU copied.
camera() {
  local mode worked=false

  if [ ! -e "$device" ]; then
    echo "Skipped: there is no $device."
    return
  fi
  for mode in userptr mmap dmabuf; do
    echo "io-mode=$mode"
    GST_DEBUG=cuvstats:4,cuvmemory:4 GST_DEBUG_NO_COLOR=1 timeout 120 \
      "$root/scripts/with-display.sh" gpu gst-launch-1.0 --quiet \
      v4l2src device="$device" io-mode=$mode num-buffers=150 ! video/x-raw,width='[1,1920]' ! \
      cuvupload ! cudaflowtvl1 quality=fast ! cudaflowview mode=overlay ! cudaglsink && worked=true
  done
  $worked
}

nvmm() { "$root/scripts/nvmm-report.sh"; }

# shellcheck disable=SC2119 # it needs no further packages
install_build_packages
configure "$build" -Dcuda=enabled -Dtests=enabled
# A Nano has too little memory for a compiler on each core.
ninja -C "$build" -j "$(awk '/^MemTotal/ { print int($2 / 2e6) + 1 }' /proc/meminfo)"
run_stages describe tests benchmarks camera nvmm 2>&1 | tee "$build/board-report.txt"
