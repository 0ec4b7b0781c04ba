# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuvconvert against OpenCV, and float gray from a file."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import cv2
import launch
import numpy as np


def convert(fmt, frame, caps):
    (out,) = launch.run(f"cuvupload ! cuvconvert ! cuvdownload ! {caps}", fmt, [frame])
    return out


class Convert(unittest.TestCase):
    def check_resize(self, sizes, interpolation):
        for fmt, tolerance in (("RGBA", 1), ("GRAY16_LE", 1), ("GRAY32F", 1e-5)):
            frame = launch.random_frame(fmt, 96, 60)
            for width, height in sizes:
                with self.subTest(fmt=fmt, width=width):
                    caps = f"{launch.media_type(fmt)},width={width},height={height}"
                    expected = cv2.resize(frame, (width, height), interpolation=interpolation)
                    np.testing.assert_allclose(
                        convert(fmt, frame, caps).astype(float), expected, rtol=0, atol=tolerance
                    )

    def test_shrinks_as_inter_area(self):
        self.check_resize([(48, 30), (37, 53), (3, 2)], cv2.INTER_AREA)

    def test_enlarges_as_inter_linear(self):
        self.check_resize([(192, 120), (131, 61)], cv2.INTER_LINEAR)

    def test_gray_as_cvtcolor(self):
        frame = launch.random_frame("BGR", 33, 9)
        gray = convert("BGR", frame, "video/x-cuv-float")
        expected = cv2.cvtColor(frame.astype(np.float32) / 255, cv2.COLOR_BGR2GRAY)
        np.testing.assert_allclose(gray, expected, rtol=0, atol=1e-6)

    def test_float_from_a_file(self):
        frames = np.random.default_rng(0).random((3, 5, 8), np.float32)
        line = (
            "filesrc location=in blocksize=160 ! "
            "video/x-cuv-float,format=GRAY32F,width=8,height=5,framerate=30/1 ! "
            "cuvupload ! cuvconvert ! cuvdownload ! video/x-raw,format=GRAY16_LE ! "
            "filesink location=out"
        )
        with tempfile.TemporaryDirectory() as folder:
            frames.tofile(Path(folder, "in"))
            subprocess.run(
                ["gst-launch-1.0", "-q", *line.split()], cwd=folder, timeout=240, check=True
            )
            out = np.fromfile(Path(folder, "out"), "<u2").reshape(frames.shape)
        np.testing.assert_allclose(out, frames * 65535, rtol=0, atol=0.51)


if __name__ == "__main__":
    unittest.main()
