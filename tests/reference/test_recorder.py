# SPDX-License-Identifier: LGPL-2.1-or-later
"""examples/record-motion.py, with a camera that drops out while something moves and comes back."""

import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import cv2
import numpy as np

HERE = Path(__file__).resolve().parent
FPS = 10
HAS_SERVER = "import gi; gi.require_version('GstRtspServer', '1.0')"


def write_clip(path, *spells):
    """Seconds for which a box stands still and moves, in turn."""
    rng = np.random.default_rng(0)
    wall, box = (cv2.resize(rng.integers(0, 255, (n, n), np.uint8), (4 * n,) * 2) for n in (20, 8))
    frames, x = [], 0
    for moves, seconds in enumerate(spells):
        for _ in range(seconds * FPS):
            x += 2 * (moves % 2)
            frames.append(wall.copy())
            frames[-1][24:56, abs(x % 96 - 48) :][:, :32] = box
    line = f"ffmpeg -v error -f rawvideo -pix_fmt gray -s 80x80 -r {FPS} -i - -pix_fmt yuv420p"
    command = [*line.split(), "-g", "5", "-bf", "0", str(path)]
    subprocess.run(command, input=np.array(frames).tobytes(), check=True)


def moving_frames(path):
    video, frames = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame)
    return [cv2.absdiff(a, b).mean() > 2 for a, b in zip(frames, frames[1:])]


@unittest.skipIf(
    subprocess.run([sys.executable, "-c", HAS_SERVER]).returncode, "needs gst-rtsp-server"
)
class Recorder(unittest.TestCase):
    def start(self, *args):
        process = subprocess.Popen(
            [sys.executable, *map(str, args)], cwd=self.folder, stdout=subprocess.PIPE, text=True
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_a_camera_that_drops_out(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        write_clip(self.folder / "busy.mp4", 0, 60)
        write_clip(self.folder / "visit.mp4", 4, 1, 60)

        camera = self.start(HERE / "rtsp-camera.py", "busy.mp4", 0)
        port = int(camera.stdout.readline())
        url = f"rtsp://127.0.0.1:{port}/camera"
        recorder = self.start(HERE / "../../examples/record-motion.py", url, "a b", "quiet-time=1")

        deadline = time.monotonic() + 60
        while not list(self.folder.glob("a b/*")) and time.monotonic() < deadline:
            time.sleep(0.1)
        camera.kill()
        camera.wait()
        self.assertIn("Wrote", recorder.stdout.readline())

        self.start(HERE / "rtsp-camera.py", "visit.mp4", port)
        self.assertIn("Wrote", recorder.stdout.readline())
        recorder.send_signal(signal.SIGTERM)
        self.assertEqual(recorder.wait(60), 0)

        interrupted, visit = map(moving_frames, sorted(self.folder.glob("a b/*")))
        self.assertGreaterEqual(sum(interrupted), 3)
        self.assertEqual(sum(visit), FPS)
        self.assertFalse(visit[0] or visit[-1])
        self.assertLess(len(visit), 20 * FPS)


if __name__ == "__main__":
    unittest.main()
