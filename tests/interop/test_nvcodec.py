# SPDX-License-Identifier: LGPL-2.1-or-later
"""Beside the real nvcodec, on a GPU. Upstream's elements alone give each expected picture.

The arguments are the program built from textures.c and, if there is one, the CUPTI audit.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from launching import CLIP, DEMUX, inspect, launch, total

TEXTURES = sys.argv.pop(1)
AUDIT = sys.argv.pop(1) if len(sys.argv) > 1 else None

DECODE = f"{DEMUX} ! identity eos-after=40 ! nvh264dec"
BALL = "videotestsrc pattern=smpte horizontal-speed=3 num-buffers=12"
BALL += " ! video/x-raw,format={},width=1366,height=768"
COPY = "cudadilate kernel-width=1 kernel-height=1"
TO_RGBA = "cudaconvert ! video/x-raw(memory:CUDAMemory),format=RGBA"
DOWNLOAD = "cudadownload ! video/x-raw"


class BesideNvcodec(unittest.TestCase):
    def test_decoded_frames_are_read_in_place(self):
        sums, log = launch(f"{DECODE} ! cudaflowtvl1 ! {COPY} ! cuvdownload")
        self.assertEqual(sums, launch(f"{DECODE} ! {DOWNLOAD}")[0])
        for counter in ("bytes-to-device", "bytes-on-host", "bytes-on-device"):
            self.assertEqual(total(log, counter), 0)

    def test_flow_of_decoded_frames(self):
        view = "cudaflowtvl1 ! cudaflowview ! cuvdownload"
        through_the_host = f"{DECODE} ! {DOWNLOAD} ! cuvupload ! {view}"
        self.assertEqual(launch(f"{DECODE} ! {view}")[0], launch(through_the_host)[0])

    def test_decoded_flow_reaches_the_texture(self):
        view = "cudaflowtvl1 ! cudaflowview"
        line = f"{DECODE} ! {view} ! cudaglsink sync=false"
        done = subprocess.run([TEXTURES, *line.split()], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(
            [row.split()[1] for row in done.stdout.splitlines()],
            launch(f"{DECODE} ! {DOWNLOAD} ! cuvupload ! {view} ! cuvdownload")[0],
        )

    def test_into_upstreams_elements(self):
        tee = f"{COPY} ! tee name=t ! queue ! cudadilate ! fakesink t. ! queue"
        for format_name, ours, theirs in (
            ("NV12", COPY, f"{TO_RGBA} ! {DOWNLOAD}"),
            ("I420", "cudaflowtvl1 quality=fast", f"{TO_RGBA} ! {DOWNLOAD}"),
            ("RGBA", COPY, DOWNLOAD),
            ("NV12", tee, f"{TO_RGBA} ! {DOWNLOAD}"),
        ):
            with self.subTest(ours=ours, theirs=theirs):
                source = BALL.format(format_name)
                sums, log = launch(f"{source} ! cuvupload ! {ours} ! {theirs}")
                self.assertEqual(sums, launch(f"{source} ! cudaupload ! {theirs}")[0])
                self.assertEqual(total(log, "bytes-to-host"), 0)

    def test_upstream_alone_is_unchanged_in_either_load_order(self):
        ours, system = os.environ["GST_PLUGIN_PATH"], os.environ.get("GST_PLUGIN_SYSTEM_PATH")
        system = system or Path(re.search(r"Filename\s+(\S+)", inspect("nvcodec"))[1]).parent
        seen = []
        for path in (f"{system}", f"{ours}:{system}", f"{system}:{ours}"):
            with tempfile.TemporaryDirectory() as folder:
                env = {
                    "GST_PLUGIN_PATH": path,
                    "GST_PLUGIN_SYSTEM_PATH": "",
                    "GST_REGISTRY": f"{folder}/registry.bin",
                }
                line = f"{BALL.format('NV12')} ! cudaupload ! {TO_RGBA} ! {DOWNLOAD}"
                seen.append((launch(line, **env), inspect("cudaupload", **env)))
        self.assertEqual(seen, seen[:1] * 3)

    @unittest.skipUnless(AUDIT, "needs CUPTI")
    def test_cupti_sees_no_copy_to_the_host(self):
        for end in (
            "cudaflowtvl1 ! cudaflowview ! cudaglsink sync=false",
            f"cudadilate ! {TO_RGBA} ! fakesink",
        ):
            line = f"--frames=150 --warm-up=30 {DEMUX} ! nvh264dec ! {end}"
            done = subprocess.run([AUDIT, *line.split()], capture_output=True, text=True)
            print(end, done.stdout, sep="\n")
            self.assertIn(" 0 device-to-host copies", done.stdout, done.stderr)


if __name__ == "__main__":
    if not CLIP.exists() or not all(map(inspect, ("nvh264dec", "cudaconvert", "checksumsink"))):
        print("SKIP: needs a GPU, gst-plugins-bad with nvcodec, NVRTC, and CUV_TEST_DATA")
        sys.exit(77)
    unittest.main(verbosity=2)
