#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# with-display.sh gpu|virtual COMMAND...: runs a test that needs OpenGL.
#
#   gpu      on the GPU: on your display if there is one, and otherwise without a window
#   virtual  on a virtual X screen, with Mesa's software renderer
set -eu
kind=$1
shift

# In a cross build, Meson leaves it to us to start the emulator.
# shellcheck disable=SC2086 # it is a command with its arguments
set -- ${MESON_EXE_WRAPPER:-} "$@"

# OpenGL drivers leak.
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"

if [ "$kind" = gpu ]; then
    if [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}${GST_GL_WINDOW:-}" ]; then
        export GST_GL_PLATFORM=egl GST_GL_WINDOW=egl-device
    fi
    exec "$@"
fi

if ! command -v xvfb-run >/dev/null; then
    echo "SKIP: xvfb-run is not installed"
    exit 77
fi
unset WAYLAND_DISPLAY GST_GL_PLATFORM GST_GL_WINDOW
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-/tmp}" LIBGL_ALWAYS_SOFTWARE=1 __GLX_VENDOR_LIBRARY_NAME=mesa
exec xvfb-run --auto-servernum --server-num=$((100 + $$ % 5000)) \
    --server-args='-screen 0 640x480x24 -noreset' "$@"
