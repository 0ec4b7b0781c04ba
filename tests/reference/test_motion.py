# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudamotiondetect and cudastabilize on real footage, which is shrunk to keep this short."""

import unittest

import cv2
import numpy as np

import launch
import shake

FLOW = "cuvupload ! cudaflowtvl1 quality=fast"


def boxes_drawn(clip: np.ndarray) -> list:
    """For each frame after the first, (x, y, width, height) of each box."""
    frames = [cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in clip]
    drawn = launch.run(f"{FLOW} ! cudamotiondetect draw=true ! cuvdownload", "RGB", frames)
    lines = [cv2.inRange(frame, (0, 255, 0), (0, 255, 0)) for frame in drawn[1:]]
    return [cv2.connectedComponentsWithStats(mask)[2][1:, :4] for mask in lines]


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    sides = np.minimum(a[:2] + a[2:], b[:2] + b[2:]) - np.maximum(a[:2], b[:2])
    common = sides.clip(0).prod()
    return common / (a[2:].prod() + b[2:].prod() - common)


@unittest.skipUnless(shake.DATA.is_dir(), "set CUV_TEST_DATA to the folder of real footage")
class RealFootage(unittest.TestCase):
    def test_the_white_car_is_found(self) -> None:
        """The exposure falls meanwhile. The car is all that is bright in the middle of the road,
        but its box also has its mirrors and its shadow."""
        clip = shake.read_video("car-detection.mp4", 66, 20, 0.5)
        for frame, boxes in zip(clip[1:], boxes_drawn(clip)):
            bright = np.zeros_like(frame)
            bright[:, 90:250] = frame[:, 90:250] > 170
            car = cv2.boundingRect(cv2.morphologyEx(bright, cv2.MORPH_OPEN, np.ones((3, 3))))
            self.assertEqual(len(boxes), 1)
            self.assertGreater(overlap(boxes[0], np.array(car)), 0.6)

    def test_the_empty_road_is_quiet(self) -> None:
        """The exposure rises meanwhile, which spoils the flow of the whole road."""
        clip = shake.read_video("car-detection.mp4", 350, 20, 0.5)
        self.assertEqual([len(boxes) for boxes in boxes_drawn(clip)], [0] * 19)

    def test_shake_goes_and_the_pan_stays(self) -> None:
        """Measured where the window is whole, for in so short a clip its ends would dominate."""
        clip, path = shake.add_shake(shake.bird_over_photo(100, 0.5))
        line = f"{FLOW} ! cudastabilize zoom=1 ! cuvdownload"
        steadied = shake.path_after(clip, path, np.array(launch.run(line, "GRAY8", list(clip))))
        before, _ = shake.shake_and_pan(clip[30:70], path[30:70])
        after, pan = shake.shake_and_pan(clip[30:70], steadied[30:70])
        self.assertLess(after, 0.1 * before)
        self.assertAlmostEqual(pan / (0.1 * clip.shape[2] / 99), 1, delta=0.1)

    def test_a_rolling_shutter_is_undone(self) -> None:
        """Measured away from the ends, for the same reason."""
        footage = shake.photo(50, 0.5)
        rigid, _ = shake.add_shake(footage, 3)
        clip = shake.add_rolling_shake(footage, 3, 0.9)
        line = f"{FLOW} ! cudastabilize zoom=1 max-shift=100 ! cuvdownload"
        steadied = np.array(launch.run(line, "GRAY8", list(clip)))
        before, after = (shake.wobble(c[10:-10], rigid[10:-10]) for c in (clip, steadied))
        self.assertLess(after, 0.2 * before)


if __name__ == "__main__":
    unittest.main()
