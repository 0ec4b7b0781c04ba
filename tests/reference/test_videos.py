# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whatever decodebin gives plays, and shows the picture that FFmpeg decodes."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

WIDTH, HEIGHT, COUNT = 96, 64, 4
RGB = "-f rawvideo -pix_fmt rgb24"

VIDEOS = {
    "10.mp4": "-pix_fmt yuv420p10le",
    "12.mkv": "-c:v libx265 -x265-params log-level=none -pix_fmt yuv422p12le",
    "444.mp4": "-pix_fmt yuv444p",
    "rgb.mp4": "-c:v libx264rgb",
    "411.avi": "-c:v ffv1 -pix_fmt yuv411p",
    "alpha.mov": "-c:v prores_ks -pix_fmt yuva444p10le",
    "alpha.webm": "-c:v libvpx -pix_fmt yuva420p -auto-alt-ref 0",
    "argb.mov": "-c:v qtrle -pix_fmt argb",
    "palette.avi": "-c:v zmbv -pix_fmt pal8",
    "555.avi": "-c:v msvideo1",
    "v210.mov": "-c:v v210",
    "fields.mkv": "-flags +ilme+ildct",
}


def output(line):
    return subprocess.run(line.split(), stdout=subprocess.PIPE, check=True, timeout=120).stdout


@unittest.skipUnless(shutil.which("ffmpeg"), "needs ffmpeg")
class Videos(unittest.TestCase):
    def check(self, path, options):
        # Smooth, so that it does not matter how chroma is enlarged, but with strong colours.
        scene = f"testsrc2=s={WIDTH}x{HEIGHT},gblur=sigma=6"
        output(f"ffmpeg -v error -f lavfi -i {scene} -frames:v {COUNT} {options} {path}")
        expected = output(f"ffmpeg -v error -i {path} {RGB} -")
        played = output(
            f"gst-launch-1.0 -q filesrc location={path} ! decodebin ! cudaflowtvl1 quality=fast ! "
            "cuvconvert ! video/x-raw,format=RGB ! fdsink sync=false"
        )
        a, b = (np.frombuffer(data, np.uint8).astype(int) for data in (played, expected))
        self.assertEqual(a.size, COUNT * HEIGHT * WIDTH * 3)
        self.assertLess(np.abs(a - b).mean(), 4)

    def test_kinds_of_video(self):
        with tempfile.TemporaryDirectory() as folder:
            for name, options in VIDEOS.items():
                with self.subTest(name):
                    self.check(Path(folder, name), options)


if __name__ == "__main__":
    unittest.main()
