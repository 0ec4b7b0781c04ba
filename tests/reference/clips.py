# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests of cuv-extract share: small videos with known motion, and running the tool."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

TOOL = os.path.abspath(os.environ["CUV_EXTRACT"])
MANUAL = Path(__file__).resolve().parents[2] / "docs/extract.md"
WIDTH, HEIGHT = 96, 64
FLOW = ("-s=1", "--quality=fast")


def position(index: int) -> np.ndarray:
    """Of the scene in a frame. Neighbouring flows all differ, so a wrong pairing shows."""
    return np.array([(0, 0), (2, -1), (3, 1), (2, 3), (-1, 2), (-2, 0)][index % 6])


def frames(count: int, seed: int = 0, size: tuple[int, int] = (WIDTH, HEIGHT)) -> list[np.ndarray]:
    noise = np.random.default_rng(seed).random((size[1], size[0], 3))
    scene = cv2.GaussianBlur(noise, (0, 0), 2.5)
    scene = cv2.normalize(scene, None, 20, 235, cv2.NORM_MINMAX).astype(np.uint8)
    return [np.roll(scene, position(i), axis=(1, 0)) for i in range(count)]


def write_video(path: str, pictures: Sequence[np.ndarray], codec: str = "mp4v") -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(path, cv2.VideoWriter_fourcc(*codec), 10, pictures[0].shape[1::-1])
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def write_list(*paths: str) -> str:
    Path("list.txt").write_text("".join(f"{path}\n" for path in paths))
    return "list.txt"


def collection(count: int, length: int = 3) -> str:
    return write_list(*(write_video(f"in/{i}.mp4", frames(length, i)) for i in range(count)))


def ffmpeg(line: str) -> str:
    """Returns the output's name."""
    words = shlex.split(line)
    subprocess.run(["ffmpeg", "-nostdin", "-y", "-v", "error", *words], check=True, timeout=120)
    return words[-1]


def encode(path: str, options: str = "", count: int = 12, size: str = "96x64") -> str:
    """FFmpeg's moving test card, at 25 frames a second."""
    return ffmpeg(f"-f lavfi -i testsrc2=s={size} -frames:v {count} {options} {path}")


def capture(path: str) -> list[np.ndarray]:
    """The frames as denseflow reads them."""
    video, pictures = cv2.VideoCapture(path, cv2.CAP_FFMPEG), []
    while (picture := video.read()[1]) is not None:
        pictures.append(picture)
    return pictures


def recipe(start: str) -> list[str]:
    """A command that runs the indented block of the manual which starts so."""
    (block,) = re.findall(rf"^    ({re.escape(start)}.*(?:\n    .*)*)", MANUAL.read_text(), re.M)
    return ["bash", "-c", 'export HOME="$PWD" PATH="$0:$PATH"; ' + block, os.path.dirname(TOOL)]


def gst_launch(line: str) -> None:
    subprocess.run(["gst-launch-1.0", "-q", *line.split()], check=True, timeout=120)


def names(folder: str) -> list[str]:
    """As `ls` and data loaders see them."""
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def flow_names(count: int, infix: str = "", first: int = 0) -> list[str]:
    return [f"flow_{c}{infix}_{first + i:05}.jpg" for c in "xy" for i in range(count)]


def contents(folder: str) -> dict[str, bytes]:
    return {name: Path(folder, name).read_bytes() for name in names(folder)}


class Case(unittest.TestCase):
    """Runs in an empty folder."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def run_command(self, command: Sequence[str], status: int = 0) -> str:
        """All that it prints."""
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=240, check=False
        )
        output = done.stdout.decode(errors="replace")
        self.assertEqual(done.returncode, status, output)
        self.assertNotRegex(output, r"CRITICAL|-WARNING \*\*|Sanitizer")
        return output

    def extract(self, *args: str, status: int = 0) -> str:
        return self.run_command([TOOL, "-o=out", *args], status)

    def assert_frames(self, folder: str, pictures: Sequence[np.ndarray]) -> None:
        """The files are those that denseflow writes of these, byte for byte."""
        written = contents(folder)
        self.assertEqual(list(written), [f"img_{i:05}.jpg" for i in range(len(pictures))])
        self.assertTrue(pictures)
        for (name, data), picture in zip(written.items(), pictures):
            self.assertTrue(data == cv2.imencode(".jpg", picture)[1].tobytes(), name)

    def assert_flow(self, flow: np.ndarray, expected: np.ndarray) -> None:
        np.testing.assert_allclose(np.median(flow, axis=(0, 1)), expected, rtol=0, atol=0.25)
