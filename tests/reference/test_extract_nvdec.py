# SPDX-License-Identifier: LGPL-2.1-or-later
"""With NVDEC, cuv-extract writes what it writes with FFmpeg's own decoders, and says the same."""

import hashlib
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = os.environ["CUV_EXTRACT"]
VIDEOS = Path(os.environ.get("CUV_TEST_DATA", ""), "video").resolve()
LARGE = VIDEOS / "cockatoo_yuv420.mp4"


def extract(videos, *options):
    """The number of videos that NVDEC decoded, and then all that the run left behind."""
    with tempfile.TemporaryDirectory() as folder:
        # The second of two videos that are alike opens a session, and the third finds it open.
        links = [
            Path(folder, f"{video.stem}-{i}{video.suffix}") for video in videos for i in range(3)
        ]
        for i, link in enumerate(links):
            link.symlink_to(videos[i // 3])
        Path(folder, "list.txt").write_text("".join(f"{link.name}\n" for link in links))
        run = subprocess.run(
            [
                TOOL,
                "list.txt",
                "-o=out",
                "-s=1",
                "--ns=128",
                "--quality=fast",
                "-v",
                "-j=1",
                *options,
            ],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        files = {
            path.relative_to(folder): hashlib.sha1(path.read_bytes()).digest()
            for path in Path(folder).glob("out/*/flow_*")
        }
    return run.stdout.count("with NVDEC"), (run.returncode, sorted(run.stderr.splitlines()), files)


class Nvdec(unittest.TestCase):
    def compare(self, videos, *options):
        count, result = extract(videos, *options)
        self.assertTrue((0, result) == extract(videos, "--no-nvdec", *options), result[:2])
        return count, result

    def test_videos_of_every_kind(self):
        videos = sorted(VIDEOS.iterdir())
        count, (status, _, _) = self.compare(videos)
        self.assertEqual(status, 0)
        self.assertTrue(0 < count < 3 * len(videos))

    def test_steps(self):
        for step, expected in ((-4, True), (200, False)):
            count, (_, _, files) = self.compare([LARGE], f"-s={step}")
            self.assertEqual((count >= 2, len(files)), (expected, 6 * (280 - abs(step))))

    def test_damage(self):
        data = bytearray(LARGE.read_bytes())
        data[800_000:900_000] = bytes(100_000)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "zeroed.mp4")
            path.write_bytes(data)
            count, (status, _, files) = self.compare([path])
            self.assertEqual((count, status, files), (0, 1, {}))
            count, (status, _, files) = self.compare([path], "--allow-damage")
            self.assertEqual((count, status, bool(files)), (0, 0, True))


if __name__ == "__main__":
    if not LARGE.exists():
        print(f"SKIP: CUV_TEST_DATA has no video/{LARGE.name}")
        sys.exit(77)
    if extract([VIDEOS / "realshort.mp4"])[1][0] == 2:
        print("SKIP: no GPU")
        sys.exit(77)
    unittest.main()
