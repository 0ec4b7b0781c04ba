#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# run.sh BUILD TARGET [LIBFUZZER_OPTION...]: builds tests/fuzz/TARGET.c and the code that it tests
# with clang's libFuzzer and sanitizers, and runs it. What it learns stays in BUILD/tests/fuzz.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
work=$build/tests/fuzz
target=$2
shift 2

cd "$root"
seeds=()
case $target in
  calibration)
    sources=(gst/warp/{calibration,document,node,readers/*}.c kernels/warp/{lens,matrix}.c)
    seeds=("$root/tests/calibrations")
    ;;
  geometry) sources=(gst/numbers.c gst/warp/geometry.c kernels/warp/matrix.c) ;;
  list) sources=(tools/extract/list.c) ;;
  mask)
    sources=(kernels/morph/footprint.c)
    seeds=("$root/tests/fuzz/masks")
    ;;
  *) echo "The targets are calibration, geometry, list and mask" >&2 && exit 2 ;;
esac

mkdir -p "$work/$target-corpus"
if ! clang -fsanitize=fuzzer,address -x c - -o "$work/$target" 2>/dev/null \
  <<<'int LLVMFuzzerTestOneInput (void) { return 0; }'; then
  echo 'SKIP: clang with libFuzzer is not installed'
  exit 77
fi

read -ra libraries < <(pkg-config --cflags --libs gstreamer-video-1.0 yaml-0.1)
clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
  -I. -I"$build" -o "$work/$target" "tests/fuzz/$target.c" "${sources[@]}" \
  "$build"/common/libcuv-private-*.so -Wl,-rpath,"$build/common" "${libraries[@]}" -lm

cd "$work"
export G_DEBUG=fatal-warnings G_SLICE=always-malloc GST_REGISTRY_DISABLE=yes
export LSAN_OPTIONS=print_suppressions=0:suppressions=$root/tests/leaks.supp
exec "./$target" -timeout=10 "$@" "$target-corpus" "${seeds[@]}"
