# SPDX-License-Identifier: LGPL-2.1-or-later
"""Round trips, and launch.py's layouts against GStreamer's own."""

import unittest

import numpy as np

import launch


class Transfer(unittest.TestCase):
    def test_round_trip_keeps_every_sample(self):
        for fmt in launch.FORMATS:
            with self.subTest(fmt):
                frames = [launch.random_frame(fmt, 37, 21, seed) for seed in range(3)]
                np.testing.assert_equal(launch.run("cuvupload ! cuvdownload", fmt, frames), frames)

    def test_layouts_are_gstreamers(self):
        line = "videoconvert chroma-mode=none dither=none ! video/x-raw,format="
        for source, target in (("NV12", "I420"), ("YUY2", "UYVY"), ("Y42B", "YUY2")):
            with self.subTest(source):
                frame = launch.random_frame(source, 37, 21)
                np.testing.assert_equal(launch.run(line + target, source, [frame]), [frame])

    def test_bad_device_is_an_error(self):
        frame = launch.random_frame("GRAY8", 4, 4)
        text = launch.error_of("cuvupload cuda-device-id=7 ! cuvdownload", "GRAY8", [frame])
        self.assertIn("no device 7", text)


if __name__ == "__main__":
    unittest.main()
