# SPDX-License-Identifier: LGPL-2.1-or-later
"""optical_flow(), Pipeline and video(): with NumPy, and with PyTorch and CuPy where they run."""

import importlib
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

HAS_GPU = os.environ.get("CUV_BACKEND") == "cuda" and "NumPy" not in sys.argv
NEEDED = ("gi", "numpy", "torch", "cupy") if HAS_GPU else ("gi", "numpy")
if not all(find_spec(name) for name in NEEDED):
    print("SKIP: needs", ", ".join(NEEDED))
    sys.exit(77)

import cudavision  # noqa: E402
import numpy as np  # noqa: E402

W, H = 45, 34


def waves(u=0, v=0):
    y, x = np.mgrid[:H, :W]
    return (0.5 + 0.2 * np.sin((x - u) / 4) + 0.2 * np.sin((y - v) / 5)).astype("f4")


def gray(u=0, v=0):
    return np.rint(255 * waves(u, v)).astype("u1")


def fast(a, b, **properties):
    return cudavision.optical_flow(a, b, quality="fast", **properties)


def median_flow(u):
    return np.median(fast(gray(), gray(u)), axis=(0, 1))


class AnyLibrary:
    """Subclasses give put() to the device, and get() from it."""

    def assert_moves(self, flow, motion):
        flow = self.get(flow)
        self.assertEqual((flow.shape, flow.dtype), ((H, W, 2), "f4"))
        np.testing.assert_allclose(np.median(flow, axis=(0, 1)), motion, atol=0.15)

    def test_each_kind_of_image(self):
        for name, make in {
            "gray": gray,
            "one channel": lambda *at: gray(*at)[..., None],
            "RGB": lambda *at: np.dstack([gray(*at)] * 3),
            "RGBA": lambda *at: np.dstack([gray(*at)] * 4),
            "16 bits": lambda *at: (65535 * waves(*at)).astype("u2"),
            "float": waves,
            "float RGB": lambda *at: np.dstack([waves(*at)] * 3),
        }.items():
            with self.subTest(name):
                a = self.put(make(0, 0))
                flow = fast(a, self.put(make(2, -1)))
                self.assertIs(type(flow), type(a))
                self.assert_moves(flow, (2, -1))

    def test_strides_do_not_matter(self):
        a, b = (self.put(np.repeat(gray(u).T, 2, axis=1))[:, ::2].T for u in (0, 2))
        expected = fast(self.put(gray()), self.put(gray(2)))
        np.testing.assert_array_equal(self.get(fast(a, b)), self.get(expected))

    def test_a_batch_is_its_pairs(self):
        a, b = self.put(np.array([gray(), gray(5)])), self.put(np.array([gray(2), gray(5, 1)]))
        flows = fast(a, b, warm_start=True)
        self.assert_moves(flows[0], (2, 0))
        np.testing.assert_array_equal(self.get(flows[1]), self.get(fast(a[1], b[1])))

    def test_both_directions_with_confidence(self):
        forward, sure, backward, sure_back = fast(
            self.put(gray()), self.put(gray(2)), direction="both", confidence=True
        )
        self.assert_moves(forward, (2, 0))
        self.assert_moves(backward, (-2, 0))
        # Each flow leaves the frame at its own side.
        self.assertLess(np.median(self.get(sure)[:, -1]), np.median(self.get(sure_back)[:, -1]))

    def test_repeated_calls_allocate_nothing(self):
        a, b = self.put(gray()), self.put(gray(1))
        for i in range(8):
            if i == 5:
                allocations = cudavision.stats()["allocations"]
            self.get(fast(a, b))
        self.assertEqual(cudavision.stats()["allocations"], allocations)

    def test_a_pipeline_follows_its_input(self):
        step = cudavision.Pipeline("cudadilate ! cudathreshold threshold=100")
        for shape in ((5, 7), (9, 6)):
            image, expected = np.full(shape, 50, "u1"), np.zeros(shape, "u1")
            image[2, 3], expected[1:4, 2:5] = 200, 255
            np.testing.assert_array_equal(self.get(step(self.put(image))), expected)


class NumPy(AnyLibrary, unittest.TestCase):
    put = get = staticmethod(np.array)

    def test_wrong_arrays_are_named(self):
        for array, text in (
            (np.zeros((H, W)), "Expected uint8 .* not float64 of shape.*Convert it to float32"),
            (np.zeros((3, H, W), "u1"), "channels last"),
            (np.zeros((2, 3, H, W), "u1"), "channels last"),
            (np.zeros(W, "u1"), r"not uint8 of shape \(45,\)"),
            (np.zeros((0, H, W), "u1"), "an image or a batch"),
            (np.zeros((1, 40000), "u1"), "sides from 1 to 32768"),
        ):
            with self.assertRaisesRegex(ValueError, text):
                fast(array, array)
        with self.assertRaisesRegex(ValueError, "two alike"):
            fast(gray(), gray()[1:])
        with self.assertRaisesRegex(TypeError, "not list"):
            fast([[0]], [[0]])

    def test_wrong_properties_are_named(self):
        for properties, error, text in (
            ({"speed": 1}, TypeError, "no property 'speed'"),
            ({"quality": "best"}, ValueError, "quality.*best"),
            ({"quality": "fast ! fakesink"}, ValueError, "one word"),
            ({"lambda_": -1}, ValueError, "from 0.0 to 100.0"),
        ):
            with self.assertRaisesRegex(error, text):
                cudavision.optical_flow(gray(), gray(), **properties)

    def test_a_pipeline_may_change_the_format_and_use_the_cpu(self):
        image = np.arange(18, dtype="u1").reshape(2, 3, 3)
        step = cudavision.Pipeline("cuvconvert ! video/x-raw,format=BGR")
        np.testing.assert_array_equal(step(image), image[..., ::-1])
        step = cudavision.Pipeline("videoflip video-direction=horiz")
        np.testing.assert_array_equal(step(image), image[:, ::-1])

    def test_a_pipeline_warns_of_a_setting_that_is_ignored(self):
        with self.assertWarnsRegex(Warning, "last-message.*not writable"):
            cudavision.Pipeline("identity last-message=text")

    def test_a_pipeline_says_what_it_cannot_do(self):
        for fragment, error, text in (
            ("cudablurr", ValueError, "cudablurr"),
            ("cudablur sigma=-5", ValueError, "out of range.*sigma"),
            ("cudablur ! queue", ValueError, "queue"),
            ("video/x-raw,format=NV12", ValueError, "do not take uint8"),
            ("cuvconvert ! video/x-raw,format=NV12", ValueError, "several planes"),
            ("cudaflowtvl1 ! cudastabilize", ValueError, "lookahead=0"),
            ("cudaflowview", RuntimeError, "cudaflowtvl1"),
        ):
            with self.subTest(fragment), self.assertRaisesRegex(error, text):
                step = cudavision.Pipeline(fragment)
                step(gray())
                step(gray())

    def test_threads(self):
        with ThreadPoolExecutor(3) as pool:
            motions = list(pool.map(median_flow, (1, 2, 3)))
        np.testing.assert_allclose(motions, [(1, 0), (2, 0), (3, 0)], atol=0.15)

    def test_workers(self):
        median_flow(1)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            np.testing.assert_allclose(pool.apply(median_flow, [2]), (2, 0), atol=0.15)
        pool = multiprocessing.get_context("fork").Pool(1)
        with pool, self.assertRaisesRegex(RuntimeError, "spawn"):
            pool.apply_async(median_flow, [1]).get(60)

    def test_a_video(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "a clip! of three.y4m")
            header = f"YUV4MPEG2 W{W} H{H} F30:1 Ip A1:1 C444\n".encode()
            path.write_bytes(
                header
                + b"".join(b"FRAME\n" + gray(u).tobytes() + b"\x80" * 2 * W * H for u in (0, 2, 3))
            )
            frames, flows = zip(*cudavision.video(path, quality="fast"))

            path.write_text("This is no video.")
            with self.assertRaisesRegex(RuntimeError, "no video"):
                list(cudavision.video(path))
        with self.assertRaises(FileNotFoundError):
            list(cudavision.video(path))

        np.testing.assert_allclose(frames[2][..., 1], (gray(3) - 16.0) * 255 / 219, atol=1)
        self.assertIsNone(flows[0])
        self.assert_moves(flows[1], (2, 0))
        self.assert_moves(flows[2], (1, 0))

    @unittest.skipUnless(shutil.which("ffmpeg"), "needs ffmpeg")
    def test_a_video_that_is_cut_short_says_so(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "short.mkv")
            line = "ffmpeg -v error -f lavfi -i testsrc=s=32x24:r=5:d=4 -c:v mjpeg"
            subprocess.run([*line.split(), path], check=True)
            with warnings.catch_warnings():
                warnings.filterwarnings("error", "The frames cover")
                self.assertEqual(len(list(cudavision.video(path, quality="fast"))), 20)
            os.truncate(path, path.stat().st_size // 2)
            with self.assertWarnsRegex(RuntimeWarning, "of the file's 4.0 seconds"):
                list(cudavision.video(path, quality="fast"))


if HAS_GPU:
    torch, cupy = importlib.import_module("torch"), importlib.import_module("cupy")

    class PyTorch(AnyLibrary, unittest.TestCase):
        put = staticmethod(lambda array: torch.from_numpy(array).cuda())
        get = staticmethod(lambda tensor: tensor.cpu().numpy())

    class CuPy(AnyLibrary, unittest.TestCase):
        put = staticmethod(cupy.asarray)
        get = staticmethod(cupy.asnumpy)


if __name__ == "__main__":
    unittest.main(verbosity=2)
