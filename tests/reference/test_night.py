# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudamotiondetect in the dark: light and noise are not motion, but an object is."""

import shutil
import unittest

import watch


@unittest.skipUnless(shutil.which("ffmpeg"), "needs ffmpeg")
class Night(unittest.TestCase):
    def test_both_sides(self):
        """The camera switches to infrared at frame 20, and a lamp comes on at 41. From 45 on, a
        small, slow object is there."""
        report = watch.detect(watch.film(60, True, (0.7, 1)))
        self.assertGreaterEqual(min(frame for frame, _ in report.boxes), 45)
        self.assertEqual((len(report.events), watch.count_prompt(report.events)), (1, 1))
        frame, box = report.boxes[-1]
        self.assertGreater(watch.overlap(box, watch.visitor(frame)), 0.5)


if __name__ == "__main__":
    unittest.main()
