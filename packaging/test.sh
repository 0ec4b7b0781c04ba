#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# test.sh [clone] [tarball] [deb] [wheel]: installs the project by those routes, by default all, in a
# temporary folder, and uses what was installed.
# The clone, the tarball and the wheel hold the last commit; the .deb holds the working tree.
# shellcheck disable=SC2317 # the routes are called by name
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/../scripts/setup.sh"

install_build_packages git xz-utils python3-gi python3-numpy gstreamer1.0-libav \
  "${display_packages[@]}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect WHAT ACTUAL EXPECTED
expect() {
  [ "$2" = "$3" ] || { echo "$1 is '$2', and should be '$3'" >&2; return 1; }
}

# The file that a binary gets for libcuv's private part, which holds the GTypes.
private_library() {
  realpath "$(ldd "$1" | awk '/libcuv-private/ { print $3 }')"
}

# check_readme LAUNCHER...
check_readme() {
  local words

  read -ra words < <(grep -m 1 '^gst-launch-1.0' "$root/README.md")
  cp "$root/tests/reference/release-0.1/in/clip.v2.mp4" clip.mp4
  "$root/scripts/with-display.sh" virtual "$@" "${words[@]:1}" | grep 'Got EOS'
}

check_plugin() {
  local plugin=$libdir/gstreamer-1.0/libgstcudavision.so

  expect "The plugin's file" "$(gst-inspect-1.0 cudavision | awk '/Filename/ { print $2 }')" "$plugin"
  expect 'What it needs of NVIDIA' "$(ldd "$plugin" | grep -E 'lib(cud|nv|npp)')" ''
  expect 'What it needs of FFmpeg' "$(ldd "$plugin" | grep -E 'lib(av(codec|format|util)|swscale)')" ''
  expect 'Its private library' "$(private_library "$plugin")" "$(echo "$libdir"/gst-cudavision/*)"
  expect "libcuv's" "$(private_library "$libdir/libcuv-1.0.so")" "$(private_library "$plugin")"
  expect "The plugin's libcuv" "$(realpath "$(ldd "$plugin" | awk '/libcuv-1.0/ { print $3 }')")" \
    "$(realpath "$libdir/libcuv-1.0.so")"

  printf '%s' ........ ...x.... >in.raw
  gst-launch-1.0 --quiet filesrc location=in.raw ! rawvideoparse format=gray8 width=8 height=2 ! \
    cudadilate ! filesink location=out.raw
  expect 'A dilated dot' "$(<out.raw)" '..xxx.....xxx...'
}

# It reads, through libcuv, a counter that only the plugin adds to.
check_example() {
  local camera='videotestsrc num-buffers=2' flags

  cp "$root"/examples/embedding/{four-cameras.c,example.h} .
  read -ra flags < <(pkg-config --cflags --libs cuv-1.0)
  cc four-cameras.c -o four-cameras "${flags[@]}"
  ./four-cameras "$camera" "$camera" "$camera" "$camera" | grep 'in all: [1-9][0-9]* allocations'
}

# check_element enabled|disabled: builds a copy of examples/element, with or without nvcc, and runs it.
check_element() {
  local folder
  folder=$(mktemp -d -p "$scratch")

  cp "$root"/examples/element/* "$folder"
  meson setup "$folder/build" "$folder" -Dcuda="$1" --werror
  ninja -C "$folder/build"
  GST_PLUGIN_PATH=$folder/build:$GST_PLUGIN_PATH /usr/bin/python3 -B "$root/packaging/test_element.py"
}

check_python() {
  PYTHONPATH=$(find "$prefix" -type d -name cudavision -printf %h) /usr/bin/python3 -B - <<'EOF'
import cudavision, numpy
from gi.repository import Gst

Gst.init([])
line = Gst.parse_launch("videotestsrc pattern=white ! video/x-raw,format=RGB ! cuvupload ! appsink name=out")
line.set_state(Gst.State.PLAYING)
sample = line.get_by_name("out").emit("try-pull-sample", 30 * Gst.SECOND)
assert numpy.from_dlpack(cudavision.frame(sample)).min() == 255
line.set_state(Gst.State.NULL)
EOF
}

# check_installation PREFIX LIBDIR, with the variables that docs/building.md gives.
check_installation() {
  local prefix=$1 libdir=$1/$2

  export CUV_BACKEND=cpu GST_REGISTRY=$scratch/registry.bin GST_PLUGIN_PATH=$libdir/gstreamer-1.0
  check_plugin
  check_readme gst-launch-1.0
  "$prefix/bin/cuv-extract" --help >/dev/null

  export LD_LIBRARY_PATH=$libdir PKG_CONFIG_PATH=$libdir/pkgconfig
  export GI_TYPELIB_PATH=$libdir/girepository-1.0
  check_example
  check_element disabled
  if command -v nvcc >/dev/null || [ -x /usr/local/cuda/bin/nvcc ]; then
    check_element enabled
  else
    echo 'Skipped: building examples/element for the GPU needs nvcc.'
  fi
  check_python
}

# install_from SOURCE PREFIX LIBDIR: nothing is left of the source afterwards.
install_from() {
  meson setup "$1/build" "$1" --prefix "$2" --libdir "$3" --buildtype plain -Dtests=disabled \
    -Dcuda=disabled
  meson install -C "$1/build" --quiet
  rm -rf "$1"
  check_installation "$2" "$3"
}

clone() {
  git clone --quiet "file://$root" clone
  install_from clone "$scratch/opt/vision" lib
}

tarball() {
  git clone --quiet "file://$root" release
  meson setup release/build release -Dcuda=disabled -Dtests=disabled
  meson dist -C release/build --no-tests
  tar -xf release/build/meson-dist/gst-cudavision-*.tar.xz
  rm -rf release
  install_from gst-cudavision-* "$scratch/home/.local" lib64
}

# It is unpacked instead of installed, which leaves the system as it was.
deb() {
  "$root/packaging/deb.sh" -Dgpu_archs=native --buildtype plain
  apt-get install --simulate --no-install-recommends ./*.deb
  dpkg-deb --extract ./*.deb system
  expect "The module's folder" "$(find system -type d -name cudavision -printf %h)" \
    system/usr/lib/python3/dist-packages
  sed -i "s|^prefix=|&$scratch/system|" system/usr/lib/*/pkgconfig/cuv-1.0.pc
  check_installation "$scratch/system/usr" "lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
}

# Into a fresh virtual environment, from a git URL.
wheel() {
  install_packages python3-venv libcairo2-dev
  /usr/bin/python3 -m venv venv
  export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
  venv/bin/pip wheel --no-deps "git+file://$root" --config-settings setup-args=-Dcuda=disabled
  venv/bin/pip install ./cudavision-*.whl
  env -i venv/bin/python -B "$root/tests/api/test_arrays.py"

  # Its plugin is for Python alone, so that takes the place of gst-launch-1.0.
  cat >launch.py <<'EOF'
import sys
import cudavision
from gi.repository import Gst

line = Gst.parse_launchv(sys.argv[1:])
line.set_state(Gst.State.PLAYING)
end = line.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
line.set_state(Gst.State.NULL)
print("Got EOS" if end.type == Gst.MessageType.EOS else end.parse_error())
EOF
  check_readme venv/bin/python -B launch.py

  # The .deb's copy, where that route has been taken, must not be used.
  env -i GST_PLUGIN_PATH="$scratch/system" GST_REGISTRY="$scratch/wheel.bin" venv/bin/python -B - <<'EOF'
import sys
import cudavision, numpy

assert cudavision.Pipeline("cudadilate")(numpy.eye(2, dtype="uint8")).min() == 1
ours = [line for line in open("/proc/self/maps") if "libcuv" in line or "cudavision.so" in line]
assert ours and all(sys.prefix in line for line in ours), ours
EOF
}

choose_stages clone tarball deb wheel -- "$@"
