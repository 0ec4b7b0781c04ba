# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each element marks each frame with an NVTX range. The argument is the tool that prints them."""

import os
import subprocess
import sys

LINE = "videotestsrc num-buffers=3 ! cuvupload name=a ! cudadilate name=b ! cuvdownload name=c"

ranges = subprocess.check_output(
    ["gst-launch-1.0", "--quiet", *LINE.split(), "!", "fakesink"],
    env={**os.environ, "NVTX_INJECTION64_PATH": os.path.abspath(sys.argv[1])},
)
assert ranges == b"[a][b][c]" * 3, ranges
