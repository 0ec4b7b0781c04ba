# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs a reference test, or tells Meson that it was skipped, and why."""

import os
import shutil
import sys
from importlib.util import find_spec

EXIT_SKIP = 77

missing = [module for module in ("numpy", "cv2") if not find_spec(module)]
if not shutil.which("gst-launch-1.0"):
    missing.append("gst-launch-1.0")
if missing:
    print("SKIP: needs", ", ".join(missing))
    sys.exit(EXIT_SKIP)
os.execv(sys.executable, [sys.executable, *sys.argv[1:], "--verbose"])
