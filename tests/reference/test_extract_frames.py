# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuv-extract reads the frames that denseflow reads: cv2.VideoCapture's and cv2.imread's."""

from __future__ import annotations

import struct
import unittest
import zlib
from pathlib import Path

import cv2
import numpy as np

import clips
from clips import capture, encode, ffmpeg, frames, position, write_list, write_video


def exif(orientation: int, order: str = "<") -> bytes:
    start = b"II" if order == "<" else b"MM"
    return start + struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 274, 3, 1, orientation, 0, 0)


def with_exif(jpeg: bytes, block: bytes) -> bytes:
    return (
        jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(block) + 8) + b"Exif\0\0" + block + jpeg[2:]
    )


class Videos(clips.Case):
    def assert_as_opencv(self, *paths: str) -> None:
        self.extract(write_list(*paths))
        for path in paths:
            with self.subTest(path):
                self.assert_frames(f"out/{Path(path).stem}", capture(path))

    def test_codecs_and_pixel_formats(self) -> None:
        videos = {
            "h264.mp4": "",
            "deep.mp4": "-pix_fmt yuv420p10le",
            "444.mp4": "-pix_fmt yuv444p",
            "jpeg.avi": "-c:v mjpeg",
            "fields.mpg": "-c:v mpeg2video -flags +ilme+ildct",
            "alpha.webm": "-c:v libvpx -pix_fmt yuva420p -auto-alt-ref 0",
            "prores.mov": "-c:v prores",
            "411.mkv": "-c:v ffv1 -pix_fmt yuv411p",
            "gray.mkv": "-c:v ffv1 -pix_fmt gray",
            "rgb.mov": "-c:v qtrle",
            "palette.gif": "",
        }
        paths = [encode(path, options) for path, options in videos.items()]
        self.assert_as_opencv(*paths)

        self.extract("list.txt", "-s=1", "--quality=fast")
        for path in paths:
            self.assertEqual(len(list(Path("out", Path(path).stem).glob("flow_x_*"))), 11, path)

    def test_clips_cut_without_encoding(self) -> None:
        """They start at a key frame, and an edit list hides what lies before the cut."""
        encode("whole.mp4", "-g 50 -sc_threshold 0", 150)
        cuts = {"long": "-ss 1.5 -t 3", "short": "-ss 1.7 -t 0.5", "early": "-ss 0.1 -t 1"}
        self.assert_as_opencv(
            *(ffmpeg(f"{c} -i whole.mp4 -c copy {n}.mp4") for n, c in cuts.items())
        )

    def test_variable_frame_rates(self) -> None:
        pauses = "-vf \"select='not(between(n,5,20)+between(n,30,32))'\" -vsync vfr"
        self.assert_as_opencv(*(encode(name, pauses, 30) for name in ("a.mp4", "b.mkv", "c.webm")))

    def test_packed_b_frames(self) -> None:
        self.assert_as_opencv(encode("v.avi", "-c:v libxvid -bf 2", 20))

    def test_hd_video_is_bt601_whatever_its_tags(self) -> None:
        tags = {"none.mp4": "", "709.mp4": "-colorspace bt709"}
        self.assert_as_opencv(*(encode(path, tag, 1, "1280x720") for path, tag in tags.items()))

    def test_full_range_is_kept(self) -> None:
        ramp = np.tile(np.arange(256, dtype=np.uint8), (16, 1))
        Path("ramp.yuv").write_bytes(ramp.tobytes() + b"\x80" * (ramp.size // 2))
        source = "-f rawvideo -s 256x16 -color_range pc -i ramp.yuv -color_range pc"
        for output in ("-qp 0 a.mp4", "-c:v libvpx-vp9 -lossless 1 b.webm"):
            path = ffmpeg(f"{source} {output}")
            self.extract(path)
            written = cv2.imread(f"out/{Path(path).stem}/img_00000.jpg", cv2.IMREAD_GRAYSCALE)
            self.assertLessEqual(cv2.absdiff(written, ramp).max(), 1, path)

    def test_rotation_and_mirror_tags(self) -> None:
        data = Path(write_video("v.mp4", frames(2))).read_bytes()
        at = data.index(b"tkhd") + 44
        matrices = {
            "right": (0, 1, -1, 0),
            "half": (-1, 0, 0, -1),
            "left": (0, -1, 1, 0),
            "mirror": (-1, 0, 0, 1),
            "flip": (1, 0, 0, -1),
            "transpose": (0, 1, 1, 0),
        }
        for name, (a, b, c, d) in matrices.items():
            matrix = (np.array([a, b, 0, c, d]) << 16).astype(">i4").tobytes()
            Path(f"{name}.mp4").write_bytes(data[:at] + matrix + data[at + len(matrix) :])
        self.extract(write_list(*(f"{name}.mp4" for name in matrices)))

        # OpenCV's releases disagree on whether to turn, and which way. These are ISO 14496-12's.
        turns = {"right": -1, "half": 2, "left": 1, "mirror": 2, "flip": 0, "transpose": -1}
        for name, count in turns.items():
            with self.subTest(name):
                upright = [np.rot90(picture, count).copy() for picture in capture("v.mp4")]
                self.assert_frames(f"out/{name}", upright)

    def test_sizes(self) -> None:
        encode("v.mp4", count=2)
        for size in ((50, 33), (48, 32), (200, 133), (17, 90)):
            with self.subTest(size):
                self.extract("v.mp4", f"--nw={size[0]}", f"--nh={size[1]}")
                self.assert_frames("out/v", [cv2.resize(p, size) for p in capture("v.mp4")])

    def test_opencv_quality_has_denseflows_gray(self) -> None:
        Path("gray").mkdir()
        for i, picture in enumerate(capture(encode("v.mp4", count=2))):
            gray = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (60, 40))
            cv2.imwrite(f"gray/{i}.png", gray)
        self.extract(write_list("v.mp4", "gray"), "-s=1", "--st=npy", "--quality=opencv", "--ns=40")
        self.assertEqual(clips.contents("out/v"), clips.contents("out/gray"))


class Folders(clips.Case):
    def assert_as_opencv(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            Path(Path(name).stem).mkdir()
            Path(Path(name).stem, name).write_bytes(data)
        self.extract(write_list(*(Path(name).stem for name in files)))
        for name in files:
            with self.subTest(name):
                folder = Path(name).stem
                self.assert_frames(f"out/{folder}", [cv2.imread(f"{folder}/{name}")])

    def test_kinds_of_file(self) -> None:
        (color,) = frames(1, size=(37, 21))
        deep = np.random.default_rng(0).integers(0, 65536, color.shape, np.uint16)
        pictures = {"color": color, "gray": color[..., 0]}
        more = {"deep": deep, "deep-gray": deep[..., 0], "alpha": np.dstack([color, color[..., 0]])}
        files = {
            f"{name}-{kind}.{kind}": cv2.imencode(f".{kind}", picture)[1].tobytes()
            for kind in ("jpg", "png", "bmp", "tiff")
            for name, picture in {**pictures, **(more if kind in ("png", "tiff") else {})}.items()
        }
        del files["alpha-tiff.tiff"]  # libtiff multiplies by alpha or not, by a tag that this lacks
        files["palette.png"] = Path(encode("p.png", "-pix_fmt pal8", 1)).read_bytes()
        files["misnamed.jpg"] = files["color-png.png"]
        self.assert_as_opencv(files)

    def test_exif_orientation(self) -> None:
        jpeg = cv2.imencode(".jpg", frames(1)[0])[1].tobytes()
        self.assert_as_opencv(
            {f"{n}.jpg": with_exif(jpeg, exif(n, "<>"[n % 2])) for n in range(10)}
        )

    def test_exif_orientation_in_a_png(self) -> None:
        png = cv2.imencode(".png", frames(1)[0])[1].tobytes()
        chunk = b"eXIf" + exif(6, ">")
        chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        self.assert_as_opencv({"turned.png": png[:33] + chunk + png[33:]})

    def test_flow_turns_with_its_frames(self) -> None:
        Path("in").mkdir()
        for i, picture in enumerate(frames(2)):
            jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
            Path(f"in/{i}.jpg").write_bytes(with_exif(jpeg, exif(6)))
        self.extract("in", "-s=1", "--st=npy")
        flow = np.load("out/in/flow_00000.npy")
        self.assertEqual(flow.shape, (96, 64, 2))
        self.assert_flow(flow, np.array([-position(1)[1], position(1)[0]]))

    def test_a_frame_that_is_cut_short(self) -> None:
        for kind in ("jpg", "png", "bmp", "tif"):
            data = cv2.imencode(f".{kind}", frames(1)[0])[1].tobytes()
            Path(kind).mkdir()
            Path(f"{kind}/0.{kind}").write_bytes(data[: len(data) // 2])
            self.assertRegex(self.extract(kind, status=1), f"0.{kind}: It is damaged")


if __name__ == "__main__":
    unittest.main()
