# SPDX-License-Identifier: LGPL-2.1-or-later
"""Running launch lines beside other people's GPU elements."""

import os
import re
import subprocess
from pathlib import Path
from typing import List, Tuple

CLIP = Path(os.environ.get("CUV_TEST_DATA", "")) / "video/cockatoo_yuv420.mp4"
DEMUX = f"filesrc location={CLIP} ! qtdemux ! h264parse"


def launch(line: str, **env: str) -> Tuple[List[str], str]:
    """The checksum of each frame at the end of a line, and the log."""
    done = subprocess.run(
        ["gst-launch-1.0", "--quiet", *f"{line} ! checksumsink sync=false".split()],
        env={**os.environ, "GST_DEBUG": "cuvstats:4", "GST_DEBUG_NO_COLOR": "1", **env},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stdout + done.stderr, done.stdout + done.stderr
    sums = [row.split()[1] for row in done.stdout.splitlines() if re.match(r"\d+:", row)]
    assert len(set(sums)) > 10, done.stdout
    return sums, done.stderr


def total(log: str, counter: str) -> int:
    return sum(map(int, re.findall(rf"{counter}=\(guint64\)(\d+)", log)))


def inspect(name: str, **env: str) -> str:
    command = ["gst-inspect-1.0", name]
    return subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True).stdout
