#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# portability.sh [TARGET...]: builds and tests on other stacks than this machine's, by default all
# of them. docs/building.md lists the targets. Each builds in build-TARGET.
# shellcheck disable=SC2317 # the targets are called by name
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/setup.sh"
cd "$root"

# use_conda SPEC...: sets $prefix to an environment of those packages, and puts it on the PATH.
use_conda() {
  prefix=$cache/conda-$(cksum <<<"$*" | cut -d ' ' -f 1)

  if [ ! -f "$prefix/.complete" ]; then
    if ! command -v micromamba >/dev/null; then
      echo 'This target comes from conda-forge. Install micromamba, and put it on the PATH.' >&2
      return 1
    fi
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
    touch "$prefix/.complete"
  fi
  PATH=$prefix/bin:$PATH
}

# use_gstreamer VERSION [SPEC...]
use_gstreamer() {
  use_conda "gstreamer=$1" "gst-plugins-base=$1" yaml zlib expat "${@:2}"
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
  export LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
}

# use_stack GCC GLIB GSTREAMER [SPEC...]
use_stack() {
  use_gstreamer "$3" "glib=$2" libjpeg-turbo xorg-libx11 xorg-xorgproto \
    "gcc_impl_linux-64=$1" "gxx_impl_linux-64=$1" sysroot_linux-64=2.28 "${@:4}"
  export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
  export CFLAGS='-idirafter /usr/include' # for OpenGL's headers
  export NVCC_PREPEND_FLAGS="-ccbin $CXX"
}

# Each JetPack's versions, as far as conda-forge has them. It has no GStreamer 1.14 for GLib 2.56,
# no GStreamer 1.16, and no nvcc before 12.
use_jetpack_4() {
  use_oldest_meson
  use_stack 7 2.58 1.14.5 gst-plugins-good=1.14.5 python=3.6
}
use_jetpack_5() {
  use_oldest_meson
  use_stack 9 2.64 1.14.5 gst-plugins-good=1.14.5 python=3.8
}
use_jetpack_6() { use_stack 11 2.72 1.20 cuda-nvcc-impl=12.6 python=3.10; }
use_jetpack_7() { use_stack 13 2.80 1.24 gst-plugins-good=1.24 cuda-nvcc-impl=13.0 python=3.12; }

# expect_gstreamer VERSION: Meson would silently take this machine's instead.
expect_gstreamer() {
  pkg-config --modversion gstreamer-1.0 gstreamer-gl-1.0 | grep -cF "$1." | grep -qx 2
}

# check TARGET SUITE [MESON_OPTION...]
check() {
  configure "build-$1" -Dwerror=true -Dtests=enabled "${@:3}"
  meson test -C "build-$1" --print-errorlogs --suite "$2" --timeout-multiplier "${slowdown:-1}"
  python3 scripts/summary.py "build-$1/meson-logs/testlog.json"
}

# check_without_cuda TARGET GSTREAMER
check_without_cuda() {
  expect_gstreamer "$2"
  check "$1" cpu -Dcuda=disabled -Dintrospection=disabled
}

# check_with_cuda TARGET GSTREAMER GPU_ARCHS
check_with_cuda() {
  expect_gstreamer "$2"
  configure "build-$1" -Dwerror=true -Dcuda=enabled -Dgpu_archs="$3" -Dintrospection=disabled
  ninja -C "build-$1"
  check "$1" cpu
}

gst-1.14() { use_jetpack_4; check_without_cuda gst-1.14 1.14; }
gst-1.28() { use_gstreamer 1.28 gst-plugins-good=1.28; check_without_cuda gst-1.28 1.28; }

jetpack-5() { use_jetpack_5; check_without_cuda jetpack-5 1.14; }
jetpack-6() {
  use_jetpack_6
  unset CUV_TEST_DATA # there is no gst-plugins-good, whose pngdec reads the real frames
  export LD_PRELOAD=libc.so.6 # this libgstcheck has a clock_gettime() that always says 0
  check_with_cuda jetpack-6 1.20 87
}
jetpack-7() { use_jetpack_7; check_with_cuda jetpack-7 1.24 common; }

# JetPack 6's nvcc cannot read its GLib unless one of our headers comes first.
headers() {
  local header flags nvcc

  use_jetpack_6
  read -ra flags < <(pkg-config --cflags-only-I gstreamer-base-1.0)
  nvcc=(nvcc -Icommon "${flags[@]/#-I/-isystem=}" tests/api/with-glib.cu -o /dev/null)

  if ! grep -q __noinline__ <("${nvcc[@]}" -E 2>&1); then
    echo 'This nvcc and this GLib do not conflict, so the check would prove nothing.' >&2
    return 1
  fi
  for header in common/cuv/*.h; do
    # cuv-plane.h is for kernels, and does without GLib.
    [[ $header = */cuv-plane.h ]] || "${nvcc[@]}" -E -include "$header"
  done
  "${nvcc[@]}" -c -include cuv/cuv.h
}

# check_kernels TOOLKIT FP16 ARCH...: compiles them with that toolkit's NVRTC. The package has no
# headers, so cuda_fp16.h is the copy that CuPy keeps for CUDA version FP16.
check_kernels() {
  local include archs=("${@:3}")

  use_conda --no-deps cupy=12.0.0
  include=$(find "$prefix" -type d -path "*/_cuda/cuda-$2")
  use_conda --no-deps "cudatoolkit=$1"
  LD_LIBRARY_PATH=$prefix/lib python3 scripts/nvrtc.py --library "$prefix/lib/libnvrtc.so" \
    --include "$include" "${archs[@]/#/--arch=}" kernels/*/*.cu
}

cuda-10() { check_kernels 10.2.89 10.2 53; }
# conda-forge lacks JetPack 5's 11.4, so this takes the release before it.
cuda-11() { check_kernels 11.3.1 11.1 72 87; }

# The stand-in acts as a Nano, and holds every launch against what its machine code needs there or
# on a TX2, which has the same limits.
cuda-12() {
  use_conda cuda-nvcc-impl=12.6 cuda-cuobjdump
  use_jetpack_4
  export CXXFLAGS=-fsanitize-undefined-trap-on-error # this GCC comes without libubsan
  configure build-cuda-12 -Dwerror=true -Dcuda=enabled -Dgpu_archs=53,62,72,87 \
    -Dintrospection=disabled
  ninja -C build-cuda-12

  export CUV_STANDIN_RESOURCES=$root/build-cuda-12/resources.txt
  for fatbin in build-cuda-12/kernels/*.fatbin; do
    cuobjdump --dump-resource-usage --gpu-architecture sm_53 "$fatbin"
    cuobjdump --dump-resource-usage --gpu-architecture sm_62 "$fatbin"
  done >"$CUV_STANDIN_RESOURCES"
  check cuda-12 nano
}

# Unpacks this distribution's arm64 packages into $1, leaving the system's own packages alone.
make_sysroot() {
  local state=$1/apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$state" -o Dir::State::status=/dev/null -o Dir::Cache="$state"
    -o APT::Sandbox::User="$(id -un)")

  mkdir -p "$state"/{lists,archives}/partial "$1/usr/lib"
  ln -sfn usr/lib "$1/lib"
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --download-only --no-install-recommends libstdc++6 "${libraries[@]}"
  for package in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -C "$1" -x --keep-directory-symlink
  done
  find "$1" -lname '/*' -exec sh -c 'ln -sfnr "$0$(readlink "$1")" "$1"' "$1" {} \;
  rm -r "$state"
  echo "${libraries[*]}" >"$1/.complete"
}

aarch64() {
  local sysroot=$cache/sysroot-arm64 slowdown=10

  install_packages g++-aarch64-linux-gnu qemu-user
  [ "$(cat "$sysroot/.complete" 2>/dev/null)" = "${libraries[*]}" ] || make_sysroot "$sysroot"
  printf "[constants]\nsysroot = '%s'\n" "$sysroot" >"$sysroot/constants.ini"

  # The kernel cannot start an arm64 plugin scanner.
  export GST_REGISTRY_FORK=no
  configure build-aarch64 --cross-file "$sysroot/constants.ini" --cross-file scripts/aarch64.ini \
    -Dwerror=true
  ninja -C build-aarch64
  check aarch64 cpu
}

install_build_packages imagemagick "${display_packages[@]}"
choose_stages headers cuda-10 cuda-11 cuda-12 gst-1.14 gst-1.28 jetpack-5 jetpack-6 jetpack-7 \
  aarch64 -- "$@"
