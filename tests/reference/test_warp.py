# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudawarp's conventions and lens models are OpenCV's."""

import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np

import launch

SIZE = (640, 480)
CAMERA = np.array([[520.5, 0, 318.25], [0, 522.75, 242.5], [0, 0, 1]])
PERSPECTIVE = np.array([[0.9, 0.1, 12], [-0.08, 0.95, 30.5], [1e-4, -2e-4, 1]])


def array(numbers):
    return '"<{}>"'.format(",".join(repr(float(n)) for n in np.ravel(numbers)))


def warp(properties, fmt, frames):
    return launch.run(f"cuvupload ! cudawarp {properties} ! cuvdownload", fmt, frames)


def positions(properties, size=SIZE):
    """Where each output pixel is read, as x and y: the warp of pictures of the coordinates."""
    ramps = np.meshgrid(*(np.arange(n, dtype=np.float32) for n in size))
    return np.array(warp(f"border=replicate {properties}", "GRAY32F", ramps))


def read_through(matrix):
    """The positions that warpPerspective() reads for `matrix`."""
    grid = np.dstack(np.meshgrid(*(np.arange(n, dtype=float) for n in SIZE)))
    return cv2.perspectiveTransform(grid, np.linalg.inv(matrix)).transpose(2, 0, 1)


def optimal_view(distortion, alpha):
    """Older OpenCVs, 4.6 among them, take the picture to be a pixel larger than it is."""
    is_old = (
        abs(cv2.getOptimalNewCameraMatrix(CAMERA, np.zeros(4), SIZE, 0)[0] - CAMERA).max() > 0.1
    )
    size = tuple(n - int(is_old) for n in SIZE)
    return cv2.getOptimalNewCameraMatrix(CAMERA, distortion, size, alpha, SIZE)[0]


def mirrored(maps, size=SIZE):
    """Of the pixels that are read inside the input, those where the map turns over."""
    (x_y, x_x), (y_y, y_x) = (np.gradient(np.float64(axis)) for axis in maps)
    inside = (maps[0] > 0) & (maps[0] < size[0] - 1) & (maps[1] > 0) & (maps[1] < size[1] - 1)
    inside = cv2.erode(np.uint8(inside), np.ones((3, 3))) > 0
    return inside & (x_x * y_y - x_y * y_x < -1e-3)


class WarpCase(unittest.TestCase):
    def assert_positions(self, properties, expected, size=SIZE):
        clamped = [np.clip(axis, 0, n - 1) for axis, n in zip(expected, size)]
        self.assertLess(np.abs(positions(properties, size) - clamped).max(), 0.01)


class Matrix(WarpCase):
    def test_interpolations_and_borders(self):
        # OpenCV rounds positions to 1/32 pixel, which this matrix keeps them on.
        matrix = np.linalg.inv([[1.25, 0.25, -20.125], [-0.25, 1.5, -3.375], [0, 0, 1]])
        frame = launch.random_frame("BGR", 61, 47)
        for interpolation in ("nearest", "linear", "cubic"):
            for border in ("constant", "replicate", "reflect", "wrap"):
                with self.subTest(interpolation=interpolation, border=border):
                    expected = cv2.warpPerspective(
                        frame,
                        matrix,
                        (61, 47),
                        flags=getattr(cv2, f"INTER_{interpolation.upper()}"),
                        borderMode=getattr(cv2, f"BORDER_{border.upper()}"),
                        borderValue=(0x30, 0x60, 0x90),
                    )
                    (out,) = warp(
                        f"matrix={array(matrix)} interpolation={interpolation} border={border} "
                        "border-color=0xff906030",
                        "BGR",
                        [frame],
                    )
                    self.assertLessEqual(cv2.absdiff(out, expected).max(), 1)

    def test_perspective(self):
        self.assert_positions(f"matrix={array(PERSPECTIVE)}", read_through(PERSPECTIVE))

    def test_angle_scale_and_translation(self):
        matrix = np.vstack([cv2.getRotationMatrix2D((319.5, 239.5), 17, 1.2), [0, 0, 1]])
        matrix[:2, 2] += (5, -8.5)
        properties = "angle=17 scale=1.2 translate-x=5 translate-y=-8.5"
        self.assert_positions(properties, read_through(matrix))
        self.assert_positions(
            f"{properties} matrix={array(PERSPECTIVE)} inverse=true",
            read_through(np.linalg.inv(matrix @ PERSPECTIVE)),
        )

    def test_birds_eye(self):
        # The horizon is below the middle of the input, so OpenCV's matrix has W < 0 on the road.
        road = np.float32([[290, 300], [350, 300], [560, 470], [90, 470]])
        above = np.float32([[160, 0], [480, 0], [480, 479], [160, 479]])
        matrix = cv2.getPerspectiveTransform(road, above)
        points = f"source-points={array(road)} target-points={array(above)}"
        self.assert_positions(points, read_through(matrix))
        self.assert_positions(f"matrix={array(matrix)}", read_through(matrix))


class Lens(WarpCase):
    def write(self, suffix, keys, flags=0):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = str(Path(folder.name, "camera" + suffix))
        storage = cv2.FileStorage(path, cv2.FILE_STORAGE_WRITE | flags)
        for key, value in keys.items():
            storage.write(key, value)
        storage.release()
        return f"calibration-file={path}"

    def save(self, suffix, distortion, **more):
        keys = {"image_width": SIZE[0], "image_height": SIZE[1], "camera_matrix": CAMERA}
        return self.write(suffix, {**keys, "distortion_coefficients": distortion, **more})

    def test_standard(self):
        rational = np.array([[-0.3, 0.11, 0.002, -0.001, -0.02, 0.04, 0.01, 0.003]])
        files = {".yml": rational[:, :4], ".xml": rational[:, :5].T, ".json": rational}
        for suffix, d in files.items():
            for alpha in (-1, 0, 0.4, 1):
                with self.subTest(suffix=suffix, alpha=alpha):
                    view = CAMERA
                    if alpha >= 0:
                        view = optimal_view(d, alpha)
                    maps = cv2.initUndistortRectifyMap(CAMERA, d, None, view, SIZE, cv2.CV_32F)
                    self.assert_positions(f"{self.save(suffix, d)} alpha={alpha}", maps)

    def test_fisheye(self):
        d = np.array([[-0.04], [0.02], [-0.01], [0.002]])
        # Older OpenCVs choose the right view only for square pixels.
        square = np.array([[520.5, 0, 318.25], [0, 520.5, 242.5], [0, 0, 1]])
        for camera, alpha in ((CAMERA, -1), (square, 0), (square, 0.4), (square, 1)):
            view = camera
            if alpha >= 0:
                view = cv2.fisheye.estimateNewCameraMatrixForUndistortRectify(
                    camera, d, SIZE, np.eye(3), balance=alpha
                )
            maps = cv2.fisheye.initUndistortRectifyMap(camera, d, np.eye(3), view, SIZE, cv2.CV_32F)
            with self.subTest(alpha=alpha):
                marked = self.save(".yml", d, camera_matrix=camera, fisheye_model=1)
                self.assert_positions(f"{marked} alpha={alpha}", maps)

        unmarked = self.save(".yml", d, camera_matrix=camera)
        self.assert_positions(f"{unmarked} lens-model=fisheye alpha={alpha}", maps)

    def test_lens_then_matrix_at_another_size(self):
        d = np.array([[-0.3, 0.11, 0.002, -0.001, -0.02]])
        size = (1920, 1440)
        camera = np.array([[3, 0, 1], [0, 3, 1], [0, 0, 1]]) @ CAMERA
        maps = cv2.initUndistortRectifyMap(camera, d, None, PERSPECTIVE @ camera, size, cv2.CV_32F)
        self.assert_positions(f"{self.save('.xml', d)} matrix={array(PERSPECTIVE)}", maps, size)

    def test_other_formats(self):
        d = np.array([-0.25, 0.125, 0.001, -0.002])
        arguments = (CAMERA, d, np.eye(3), CAMERA, SIZE, cv2.CV_32F)
        folder = Path(__file__).resolve().parents[1] / "calibrations"
        for name in ("camchain.yaml camera=cam1", "euroc.yaml", "ost.txt", "orb-slam.yaml"):
            with self.subTest(name):
                maps = cv2.initUndistortRectifyMap(*arguments)
                self.assert_positions(f"calibration-file={folder}/{name}", maps)
        maps = cv2.fisheye.initUndistortRectifyMap(*arguments)
        self.assert_positions(f"calibration-file={folder}/gyroflow.json", maps)

    def test_rectify(self):
        d = np.array([-0.25, 0.125, 0.001, -0.002])
        r = cv2.Rodrigues(np.array([0.03, -0.08, 0.02]))[0]
        p = np.array([[470, 0.5, 335, -52], [0, 480, 236, 0], [0, 0, 1, 0]])
        half = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
        for model, module in (("plumb_bob", cv2), ("equidistant", cv2.fisheye)):
            file = self.save(
                ".yml", d, distortion_model=model, rectification_matrix=r, projection_matrix=p
            )
            for properties, size, (k, turn, view) in (
                ("", SIZE, (CAMERA, np.eye(3), CAMERA)),
                ("rectify=true", SIZE, (CAMERA, r, p)),
                ("rectify=true", (320, 240), (half @ CAMERA, r, half @ p)),
            ):
                with self.subTest(model=model, properties=properties, size=size):
                    maps = module.initUndistortRectifyMap(k, d, turn, view, size, cv2.CV_32F)
                    self.assert_positions(f"{file} {properties}", maps, size)

    def test_stereo_pair(self):
        d = np.array([-0.25, 0.125, 0.001, -0.002, 0])
        turn, shift = np.array([0.02, 0.05, -0.01]), np.array([-0.1, 0.004, 0.002])
        r1, r2, p1, p2, *_ = cv2.stereoRectify(CAMERA, d, CAMERA, -d / 2, SIZE, turn, shift)
        keys = {"M1": CAMERA, "D1": d, "R1": r1, "P1": p1}
        keys.update({"M2": CAMERA, "D2": -d / 2, "R2": r2, "P2": p2})
        file = self.write(".xml", {**keys, "R": cv2.Rodrigues(turn)[0], "T": shift})
        for n in "12":
            maps = cv2.initUndistortRectifyMap(*(keys[k + n] for k in "MDRP"), SIZE, cv2.CV_32F)
            self.assert_positions(f"{file} camera={n} rectify=true", maps)

    def test_base64_is_named(self):
        frame = launch.random_frame("GRAY8", 64, 48)
        for suffix in (".yml", ".xml", ".json"):
            file = self.write(suffix, {"K": CAMERA}, cv2.FILE_STORAGE_BASE64)
            line = f"cuvupload ! cudawarp {file} ! cuvdownload"
            self.assertIn("is saved as base64", launch.error_of(line, "GRAY8", [frame]))

    def wide_lens(self, focal, d, fisheye):
        camera = np.array([[focal, 0, 316.0], [0, focal, 232], [0, 0, 1]])
        return camera, self.save(".json", np.array(d), camera_matrix=camera, fisheye_model=fisheye)

    def test_no_view_is_folded(self):
        for focal, d, fisheye in (
            (320, [-0.36, 0.15, 0, 0, -0.04], 0),
            (300, [-0.3, 0, 0.01, -0.01, 0], 0),
            (300, [0.1, 0, 0, 0, 0, 0.9, 0, 0.1], 0),
            (420, [-0.2, 0.9, -2.5, 1.0], 1),
        ):
            _, file = self.wide_lens(focal, d, fisheye)
            for alpha in (-1, 0, 0.5, 1):
                with self.subTest(d=d, alpha=alpha):
                    maps = positions(f"{file} alpha={alpha}")
                    self.assertEqual(mirrored(maps).sum(), 0)
                    self.assertGreater((maps[0] > 0).mean(), 0.98 if alpha == 0 else 0.4)

    def test_opencv_is_followed_up_to_the_fold(self):
        # r - 0.3 r^3 turns back where r^2 = 1 / 0.9.
        d = np.array([-0.3, 0, 0, 0, 0])
        camera, file = self.wide_lens(301, d, 0)
        maps = cv2.initUndistortRectifyMap(camera, d, None, camera, SIZE, cv2.CV_32F)
        y, x = np.indices(SIZE[::-1])
        beyond = np.hypot(x - 316, y - 232) > 301 / np.sqrt(0.9)
        self.assertGreater(mirrored(maps).mean(), 0.05)
        self.assert_positions(file, np.where(beyond, 0, maps))

    def test_thin_pole_does_not_end_the_picture(self):
        # (1 - 4.0001 r^2) / (1 - 4 r^2) is all but 1, except at r = 0.5.
        d = np.array([-4.0001, 0, 0, 0, 0, -4, 0, 0])
        camera, file = self.wide_lens(400, d, 0)
        maps = cv2.initUndistortRectifyMap(camera, d, None, camera, SIZE, cv2.CV_32F)
        self.assertGreater((np.abs(positions(file) - maps).max(axis=0) < 0.05).mean(), 0.99)

    def test_circular_fisheye(self):
        _, file = self.wide_lens(150, [0.01, 0.002, -0.003, 0.0002], 1)
        for alpha in (0, 1):
            with self.subTest(alpha=alpha):
                maps = positions(f"{file} alpha={alpha}")
                self.assertEqual(mirrored(maps).sum(), 0)
                self.assertTrue(1 < maps[0, 232, 317] - maps[0, 232, 316] < 4)


if __name__ == "__main__":
    unittest.main()
