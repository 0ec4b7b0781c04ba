#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs the tests that have several threads under ThreadSanitizer: on the CPU back end, and with nvcc
# also on the stand-in driver.
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "$0")/setup.sh"

install_build_packages gstreamer1.0-plugins-bad
configure "$root/build-races" -Dcuda=auto -Db_sanitize=thread -Db_lundef=false -Doptimization=1

# GStreamer's plugin scanner cannot load an instrumented plugin.
GST_REGISTRY_FORK=no meson test -C "$root/build-races" --print-errorlogs \
  --suite cpu --suite standin api-frames capture device-streams gst-lifecycle \
  stress-{bad-input,delays,monkey,soak} element-{negotiation,subclass} memory-buffers
