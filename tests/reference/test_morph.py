# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudadilate, cudaerode and cudamorphology give OpenCV's results, bit for bit."""

import itertools
import unittest

import cv2
import numpy as np

import launch

SHAPES = {"rect": cv2.MORPH_RECT, "cross": cv2.MORPH_CROSS, "ellipse": cv2.MORPH_ELLIPSE}
OPERATIONS = {
    "cudadilate": cv2.MORPH_DILATE,
    "cudaerode": cv2.MORPH_ERODE,
    "cudamorphology operation=open": cv2.MORPH_OPEN,
    "cudamorphology operation=close": cv2.MORPH_CLOSE,
    "cudamorphology operation=gradient": cv2.MORPH_GRADIENT,
    "cudamorphology operation=tophat": cv2.MORPH_TOPHAT,
    "cudamorphology operation=blackhat": cv2.MORPH_BLACKHAT,
}


def spiky_frame(fmt, width, height, rng):
    """Noise with rare extremes: any large window of uniform noise would hold white."""
    frame = launch.random_frame(fmt, width, height, rng.integers(1 << 30))
    plane = frame[0] if fmt in launch.YUV else frame
    noise = rng.laplace(0, 1 / 24, plane.shape)
    if fmt == "GRAY32F":
        plane[...] = noise
    else:
        plane[...] = np.clip(0.5 + noise, 0, 1) * np.iinfo(plane.dtype).max
    return frame


def shaped(shape, width, height, anchor=(-1, -1)):
    """The properties for a kernel, and OpenCV's."""
    kernel = cv2.getStructuringElement(SHAPES[shape], (width, height), anchor)
    return f"shape={shape} kernel-width={width} kernel-height={height}", kernel


def own(kernel):
    return "mask=" + "/".join("".join(map(str, row)) for row in kernel), kernel


class Morphology(unittest.TestCase):
    def check(self, fmt, frame, element, properties, kernel, anchor=(-1, -1), iterations=1):
        line = (
            f"cuvupload ! {element} {properties} anchor-x={anchor[0]} anchor-y={anchor[1]} "
            f"iterations={iterations} ! cuvdownload"
        )
        with self.subTest(f"{fmt} {launch.size_of(fmt, frame)} {line:.300}"):
            (out,) = launch.run(line, fmt, [frame])
            if fmt in launch.YUV:
                np.testing.assert_array_equal(out[1:], frame[1:])
                out, frame = out[0], frame[0]
            expected = cv2.morphologyEx(
                frame, OPERATIONS[element], kernel, anchor=anchor, iterations=iterations
            )
            np.testing.assert_array_equal(out, expected)

    def test_random_cases(self):
        rng = np.random.default_rng(1)
        cases = itertools.product(launch.FORMATS, [*SHAPES, "own"], (5, 14, 60))
        for (fmt, shape, most), element in zip(cases, itertools.cycle(OPERATIONS)):
            width, height = rng.integers(1, most + 1, 2).tolist()
            anchor = tuple(rng.integers((width, height)).tolist()) if rng.integers(2) else (-1, -1)
            if shape == "own":
                cells = (rng.random((height, width)) < rng.random()).astype(np.uint8)
                cells.flat[rng.integers(cells.size)] = 1
                kernel = own(cells)
            else:
                kernel = shaped(shape, width, height, anchor)
            frame = spiky_frame(fmt, *rng.integers(1, 100, 2).tolist(), rng)
            self.check(fmt, frame, element, *kernel, anchor, int(rng.choice([1, 1, 2, 3])))

    def test_kernels_larger_than_the_frame(self):
        rng = np.random.default_rng(2)
        cases = itertools.product(SHAPES, [(1, 1), (7, 3), (150, 140)], [(255, 255), (254, 40)])
        for (shape, size, kernel), fmt in zip(cases, itertools.cycle(launch.FORMATS)):
            frame = spiky_frame(fmt, *size, rng)
            self.check(fmt, frame, "cudadilate", *shaped(shape, *kernel))

    def test_iterations_beyond_one_pass(self):
        frame = spiky_frame("GRAY16_LE", 700, 500, np.random.default_rng(3))
        for size, iterations in [((3, 3), 200), ((100, 4), 5), ((2, 130), 2), ((5, 5), 0)]:
            self.check("GRAY16_LE", frame, "cudaerode", *shaped("rect", *size), (1, 1), iterations)

    def test_ellipses(self):
        """A dot dilates to the kernel itself, so every cell of it shows."""
        sizes = [(n, n) for n in range(1, 13)] + [(1, 9), (9, 1), (2, 255), (255, 2), (41, 41)]
        sizes += np.random.default_rng(4).integers(1, 256, (16, 2)).tolist()
        for width, height in sizes:
            dot = np.zeros((height + 1, width + 1), np.uint8)
            dot[height // 2, width // 2] = 255
            self.check("GRAY8", dot, "cudadilate", *shaped("ellipse", width, height))

    def test_floats_through_every_element(self):
        rng = np.random.default_rng(5)
        frames = [spiky_frame("GRAY32F", 45, 31, rng) + np.float32(0.5) for _ in range(2)]
        properties, kernel = shaped("ellipse", 7, 5)
        line = (
            f"cuvupload ! cudaerode {properties} ! "
            'cudawarp matrix="<1,0,0,0,-1,30,0,0,1>" interpolation=nearest ! cudaflowtvl1 ! '
            "cuvconvert ! cuvdownload ! video/x-raw,format=GRAY16_LE"
        )
        expected = [np.clip(cv2.erode(frame, kernel)[::-1], 0, 1) * 65535 for frame in frames]
        np.testing.assert_allclose(launch.run(line, "GRAY32F", frames), expected, atol=0.51)

    def test_infinities_at_the_border(self):
        for element, value in [("cudadilate", -np.inf), ("cudaerode", np.inf)]:
            frame = np.full((9, 11), value, np.float32)
            for shape in SHAPES:
                self.check("GRAY32F", frame, element, *shaped(shape, 4, 5), iterations=2)


if __name__ == "__main__":
    unittest.main()
