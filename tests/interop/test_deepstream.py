# SPDX-License-Identifier: LGPL-2.1-or-later
"""NVMM beside NVIDIA's own elements, on a GPU. The route through system memory is the reference."""

import sys
import unittest

from launching import CLIP, DEMUX, inspect, launch, total

NVMM = "video/x-raw(memory:NVMM)"
DECODE = f"{DEMUX} ! identity eos-after=40 ! nvv4l2decoder"
TO_HOST = "nvvideoconvert ! video/x-raw,format={}"

# The decoder's surfaces are BT.601. Unless it is told so, the converter makes BT.709 of them.
DECODED_TO_HOST = TO_HOST.format("NV12,colorimetry=bt601")
VIEW = "cudaflowtvl1 ! cudaflowview mode=overlay ! video/x-raw"
BARS = "videotestsrc pattern=smpte horizontal-speed=3 num-buffers=12"
BARS += " ! video/x-raw,format={},width=1368,height=768"


class BesideDeepStream(unittest.TestCase):
    def assert_no_copies(self, log, *counters):
        for counter in ("bytes-on-host", *counters):
            self.assertEqual(total(log, counter), 0, counter)

    def test_decoded_frames_are_read_and_written_in_place(self):
        to_host = DECODED_TO_HOST
        sums, log = launch(f"{DECODE} ! cudadilate ! {NVMM} ! {to_host}")
        self.assertEqual(sums, launch(f"{DECODE} ! {to_host} ! cudadilate")[0])
        self.assert_no_copies(log, "bytes-to-device", "bytes-to-host", "bytes-on-device")

    def test_each_format_in_and_out(self):
        for name in ("NV12", "I420", "RGBA", "BGRx", "RGB", "UYVY", "GRAY8"):
            source, to_host = BARS.format(name), TO_HOST.format(name)
            there = f"nvvideoconvert ! {NVMM},format={name}"
            expected = launch(f"{source} ! cudaerode")[0]
            with self.subTest(name, way="in"):
                sums, log = launch(f"{source} ! {there} ! cudaerode ! video/x-raw")
                self.assertEqual(sums, expected)
                self.assert_no_copies(log, "bytes-to-device", "bytes-on-device")
            with self.subTest(name, way="out"):
                sums, log = launch(f"{source} ! cudaerode ! {NVMM} ! {to_host}")
                self.assertEqual(sums, expected)
                self.assert_no_copies(log, "bytes-to-host", "bytes-on-device")

    def test_decodebin_chooses_the_decoder(self):
        expected = launch(f"{DECODE} ! {DECODED_TO_HOST} ! {VIEW}")[0]
        for upload in ("identity", "cuvupload"):
            line = f"filesrc location={CLIP} ! decodebin ! {upload} ! {VIEW}"
            sums, log = launch(line, GST_DEBUG="cuvstats:4,cuvmemory:4")
            self.assertIn("NVMM surface", log)
            self.assertEqual(sums[:30], expected[:30])
            self.assert_no_copies(log, "bytes-to-device")

    def test_held_frames_do_not_starve_the_decoder(self):
        steady = "cudaflowtvl1 quality=fast ! cudastabilize lookahead=20"
        to_host = DECODED_TO_HOST
        sums, _ = launch(f"{DECODE} ! {steady} ! {NVMM} ! {to_host}")
        self.assertEqual(sums, launch(f"{DECODE} ! {to_host} ! {steady} ! video/x-raw")[0])


if __name__ == "__main__":
    if not CLIP.exists() or not all(map(inspect, ("nvv4l2decoder", "nvvideoconvert"))):
        print("SKIP: needs a GPU, DeepStream's nvv4l2decoder and nvvideoconvert, and CUV_TEST_DATA")
        sys.exit(77)
    unittest.main(verbosity=2)
