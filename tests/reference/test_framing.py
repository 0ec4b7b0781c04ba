# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuvconvert's crop and borders with scaling, against OpenCV."""

import unittest

import cv2
import numpy as np

import launch


class Framing(unittest.TestCase):
    def test_crop_turn_scale_and_letterbox(self):
        frame = launch.random_frame("RGB", 90, 70)
        part = np.ascontiguousarray(np.rot90(frame[5:65, 7:87], -1))
        for side, interpolation in ((40, cv2.INTER_AREA), (160, cv2.INTER_LINEAR)):
            line = (
                "cuvconvert crop-left=7 crop-right=3 crop-top=5 crop-bottom=5 video-direction=90r "
                f"add-borders=true ! video/x-raw,width={side},height={side}"
            )
            (out,) = launch.run(line, "RGB", [frame])
            width = side * 3 // 4
            left = (side - width) // 2 & ~1
            expected = np.zeros((side, side, 3))
            expected[:, left : left + width] = cv2.resize(
                part, (width, side), interpolation=interpolation
            )
            np.testing.assert_allclose(out, expected, atol=1)

    def test_borders_of_yuv_are_black(self):
        frame = launch.random_frame("NV12", 32, 16)
        line = "cuvconvert add-borders=true ! video/x-raw,width=32,height=32"
        (out,) = launch.run(line, "NV12", [frame])
        for seen, plane, black in zip(out, frame, (16, 128, 128)):
            border = len(plane) // 2
            expected = np.pad(plane, ((border, border), (0, 0)), constant_values=black)
            np.testing.assert_array_equal(seen, expected)

    def test_a_range_with_no_matrix(self):
        ramp = np.tile(np.arange(256, dtype=np.uint8), (2, 1))
        gray = np.full((1, 128), 128, np.uint8)
        line = "cuvconvert ! video/x-raw,format=RGB"
        (out,) = launch.run(line, "I420", [(ramp, gray, gray)], "colorimetry=1:0:0:0")
        np.testing.assert_array_equal(out[..., 1], ramp)


if __name__ == "__main__":
    unittest.main()
