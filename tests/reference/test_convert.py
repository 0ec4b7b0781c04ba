# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuvconvert against OpenCV, and float gray and Bayer from files."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np

import launch


def convert(fmt, frame, caps):
    (out,) = launch.run(f"cuvupload ! cuvconvert ! cuvdownload ! {caps}", fmt, [frame])
    return out


def convert_file(frames, in_caps, out_caps):
    """The bytes that come of raw frames in one file, which the array's shape describes."""
    _, height, width = frames.shape
    line = (
        f"filesrc location=in blocksize={frames[0].nbytes} ! "
        f"{in_caps},width={width},height={height},framerate=30/1 ! "
        f"cuvupload ! cuvconvert ! cuvdownload ! {out_caps} ! filesink location=out"
    )
    with tempfile.TemporaryDirectory() as folder:
        frames.tofile(Path(folder, "in"))
        subprocess.run(["gst-launch-1.0", "-q", *line.split()], cwd=folder, timeout=240, check=True)
        return Path(folder, "out").read_bytes()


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

    def test_jpeg_as_imdecode(self):
        ramp = np.linspace(0, 255, 256 * 16).reshape(256, 16).T
        frame = np.dstack([ramp, 255 - ramp, ramp / 2]).round().astype(np.uint8)
        encode = "videoconvert ! video/x-raw,format=I420,colorimetry=1:4:0:0 ! jpegenc"
        (jpeg,) = launch.run_raw(encode, "BGR", [frame])
        decode = "jpegdec idct-method=islow ! cuvupload ! cuvconvert ! cuvdownload"
        (out,) = launch.run(f"{encode} ! {decode} ! video/x-raw,format=BGR", "BGR", [frame])
        expected = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        np.testing.assert_allclose(out.astype(int), expected, rtol=0, atol=2)

    def test_float_from_a_file(self):
        frames = np.random.default_rng(0).random((3, 5, 8), np.float32)
        data = convert_file(
            frames, "video/x-cuv-float,format=GRAY32F", "video/x-raw,format=GRAY16_LE"
        )
        out = np.frombuffer(data, "<u2").reshape(frames.shape)
        np.testing.assert_allclose(out, frames * 65535, rtol=0, atol=0.51)

    def test_bayer_as_cvtcolor(self):
        # OpenCV names an order by the second row's second and third pixels.
        orders = {"rggb": "BG", "grbg": "GB", "gbrg": "GR", "bggr": "RG"}
        depths = (("", 8, "u1"), ("10le", 10, "<u2"), ("12be", 12, ">u2"), ("16le", 16, "<u2"))
        for (order, name), (suffix, bits, dtype) in itertools.product(orders.items(), depths):
            with self.subTest(format=order + suffix):
                mosaic = np.random.default_rng(0).integers(0, 2**bits, (1, 15, 20))
                caps = f"video/x-bayer,format={order}{suffix}"
                data = convert_file(mosaic.astype(dtype), caps, "video/x-raw,format=RGB")

                # OpenCV repeats the pixels next to the edge, where we mirror the samples.
                padded = np.pad(mosaic[0], 2, "reflect").astype(np.uint16) << (16 - bits)
                rgb = cv2.cvtColor(padded, getattr(cv2, f"COLOR_Bayer{name}2RGB"))[2:-2, 2:-2]
                expected = rgb * (255 / ((2**bits - 1) << (16 - bits)))
                out = np.frombuffer(data, np.uint8).reshape(expected.shape)
                np.testing.assert_allclose(out, expected, rtol=0, atol=0.51)


if __name__ == "__main__":
    unittest.main()
