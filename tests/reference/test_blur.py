# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudablur and cudathreshold against OpenCV."""

import unittest

import cv2
import numpy as np

import launch

TYPES = ("binary", "binary-inv", "trunc", "tozero", "tozero-inv")  # in OpenCV's order


def first_plane(fmt, frame):
    return frame[0] if fmt in launch.YUV else frame


def two_shades(fmt, seed):
    """A smooth picture with noise, in which Otsu's and the adaptive methods have work to do."""
    frame = launch.random_frame(fmt, 67, 45, seed)
    luma = first_plane(fmt, frame)
    luma[...] = 60 + luma // 4 + 90 * (np.arange(67) > 20 + seed)
    return frame


class Blur(unittest.TestCase):
    def check(self, fmt, properties, reference, tolerance=0, size=(53, 37)):
        with self.subTest(f"{fmt} {size} {properties}"):
            frame = launch.random_frame(fmt, *size)
            (out,) = launch.run(f"cudablur {properties}", fmt, [frame])
            expected = reference(first_plane(fmt, frame))
            np.testing.assert_allclose(first_plane(fmt, out), expected, rtol=0, atol=tolerance)

    def test_gaussian(self):
        for size, sigma in ((1, 0), (3, 0), (7, 0), (9, 0), (31, 0), (255, 0), (5, 0.3), (0, 4.2)):
            for fmt, tolerance in (("GRAY8", 0), ("RGB", 0), ("GRAY16_LE", 1), ("GRAY32F", 1e-5)):
                self.check(
                    fmt,
                    f"kernel-size={size} sigma={sigma}",
                    lambda plane, k=size, s=sigma: cv2.GaussianBlur(plane, (k, k), s),
                    tolerance,
                )

    def test_box(self):
        for fmt, size in (
            ("GRAY8", 3),
            ("RGBA", 10),
            ("YUY2", 41),
            ("GRAY16_LE", 7),
            ("NV12", 255),
        ):
            self.check(
                fmt, f"method=box kernel-size={size}", lambda p, k=size: cv2.blur(p, (k, k)), 1
            )

    def test_median(self):
        for fmt in ("GRAY8", "BGR", "UYVY", "GRAY16_LE", "GRAY32F"):
            for size in (3, 5) if fmt[4:] not in ("", "8") else (1, 3, 5, 7, 41):
                self.check(
                    fmt,
                    f"method=median kernel-size={size}",
                    lambda plane, k=size: cv2.medianBlur(plane, k),
                    size=(253, 137) if size == 5 else (53, 37),
                )

    def test_chroma_has_a_kernel_of_its_own_scale(self):
        for fmt, shape in (("NV12", (7, 7)), ("I420", (7, 7)), ("YUY2", (7, 13))):
            frame = launch.random_frame(fmt, 54, 38)
            (out,) = launch.run("cudablur kernel-size=13 sigma=3", fmt, [frame])
            for seen, plane in zip(out[1:], frame[1:]):
                sigma_y = 1.5 if shape[1] == 7 else 3
                np.testing.assert_array_equal(
                    seen, cv2.GaussianBlur(plane, shape, 1.5, None, sigma_y)
                )

    def test_refusals(self):
        for fmt, properties, words in (
            ("GRAY8", "kernel-size=4", "Use 3 or 5"),
            ("GRAY8", "kernel-size=0", "set sigma"),
            ("GRAY8", "kernel-size=0 sigma=1e300", "more than 255 pixels"),
            ("GRAY16_LE", "method=median kernel-size=7", "5 at most"),
        ):
            frames = [launch.random_frame(fmt, 8, 8)]
            self.assertIn(words, launch.error_of(f"cudablur {properties}", fmt, frames))


class Threshold(unittest.TestCase):
    def test_fixed(self):
        for fmt, level, most in (
            ("GRAY8", 99.7, 200.4),
            ("GRAY8", -3, 300),
            ("GRAY8", 255, 255),
            ("RGBA", 127, 255),
            ("GRAY16_LE", 40000, 65535),
            ("GRAY32F", 0.25, 1),
        ):
            frame = launch.random_frame(fmt, 37, 21)
            for number, name in enumerate(TYPES):
                with self.subTest(f"{fmt} {level} {name}"):
                    line = f"cudathreshold threshold={level} max-value={most} type={name}"
                    (out,) = launch.run(line, fmt, [frame])
                    np.testing.assert_array_equal(out, cv2.threshold(frame, level, most, number)[1])

    def test_otsu_follows_each_frame(self):
        for fmt in ("GRAY8", "NV12", "UYVY"):
            frames = [two_shades(fmt, seed) for seed in (0, 20)] + [
                launch.random_frame(fmt, 67, 45)
            ]
            outs = launch.run("cudathreshold method=otsu type=trunc", fmt, frames)
            self.assertEqual(len(outs), 3)
            for frame, out in zip(frames, outs):
                flags = cv2.THRESH_TRUNC | cv2.THRESH_OTSU
                expected = cv2.threshold(first_plane(fmt, frame), 0, 255, flags)[1]
                np.testing.assert_array_equal(first_plane(fmt, out), expected)
                if fmt in launch.YUV:
                    np.testing.assert_array_equal(out[1:], 128)

    def test_adaptive(self):
        for method, name in enumerate(("adaptive-mean", "adaptive-gaussian")):
            for fmt, kind, block, offset in (("GRAY8", 0, 11, 2.5), ("YUY2", 1, 31, -3.5)):
                frame = two_shades(fmt, 1)
                line = f"method={name} type={TYPES[kind]} block-size={block} offset={offset}"
                (out,) = launch.run(f"cudathreshold {line}", fmt, [frame])
                expected = cv2.adaptiveThreshold(
                    first_plane(fmt, frame), 255, method, kind, block, offset
                )
                np.testing.assert_array_equal(first_plane(fmt, out), expected)

    def test_refusals(self):
        for fmt, properties, words in (
            ("RGB", "method=otsu", "format=GRAY8"),
            ("GRAY8", "method=adaptive-mean block-size=10", "Use 9 or 11"),
        ):
            frames = [launch.random_frame(fmt, 8, 8)]
            self.assertIn(words, launch.error_of(f"cudathreshold {properties}", fmt, frames))


if __name__ == "__main__":
    unittest.main()
