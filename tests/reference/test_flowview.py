# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudaflowenc's files as OpenCV reads them, and cudaflowview's pictures of the same flow."""

import tempfile
import unittest

import cv2
import numpy as np

import launch

WIDTH, HEIGHT = 101, 64
SHIFT = (3, -2)


def moving_frames(count):
    noise = np.random.default_rng(0).random((HEIGHT, WIDTH))
    scene = cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 2), None, 0, 255, cv2.NORM_MINMAX)
    return [
        np.roll(scene, (i * SHIFT[1], i * SHIFT[0]), (0, 1)).astype(np.uint8) for i in range(count)
    ]


def read_flows(line, frames):
    flows = []
    for data in launch.run_raw(f"cuvupload ! {line}", "GRAY8", frames):
        with tempfile.NamedTemporaryFile(suffix=".flo") as file:
            file.write(data)
            file.flush()
            flows.append(cv2.readOpticalFlow(file.name))
    return flows


class FlowConsumers(unittest.TestCase):
    def test_opencv_reads_the_files(self):
        for direction, sign in (("auto", 1), ("backward", -1)):
            line = f"cudaflowtvl1 direction=both ! cudaflowenc direction={direction}"
            flows = read_flows(line, moving_frames(3))
            self.assertEqual([flow.shape for flow in flows], [(HEIGHT, WIDTH, 2)] * 2)
            for flow in flows:
                np.testing.assert_allclose(
                    np.median(flow, (0, 1)), np.multiply(SHIFT, sign), atol=0.05
                )

    def test_magnitude_is_that_of_the_files(self):
        frames = moving_frames(2)
        (flow,) = read_flows("cudaflowtvl1 ! cudaflowenc", frames)
        line = "cuvupload ! cudaflowtvl1 ! cudaflowview mode=magnitude max-flow=5 ! cuvdownload"
        first, second = launch.run(line, "GRAY8", frames)
        speed = cv2.magnitude(flow[..., 0], flow[..., 1])
        self.assertFalse(first.any())
        np.testing.assert_allclose(second, np.minimum(speed * 51, 255), rtol=0, atol=0.51)

    def test_quantised_is_denseflows_formula_on_the_files(self):
        frames = moving_frames(2)
        (flow,) = read_flows("cudaflowtvl1 ! cudaflowenc", frames)
        for bound in (2, 20):
            levels = np.rint(255 * (flow.astype(float) + bound) / (2 * bound)).clip(0, 255)
            for axis, mode in enumerate(("flow-x", "flow-y")):
                view = f"cudaflowview mode={mode} bound={bound}"
                line = f"cuvupload ! cudaflowtvl1 ! {view} ! cuvdownload"
                np.testing.assert_array_equal(
                    launch.run(line, "GRAY8", frames)[1], levels[..., axis]
                )


if __name__ == "__main__":
    unittest.main()
