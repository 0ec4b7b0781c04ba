# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the programs of examples/embedding, from the build folder that the argument names."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from importlib.util import find_spec
from pathlib import Path

BUILT = Path(sys.argv.pop(1))
SOURCES = Path(__file__).parents[2] / "examples/embedding"
ON_GPU = os.environ.get("CUV_BACKEND") == "cuda"

# As they were released. To change one, keep that copy among the tests, and run it too.
RELEASED = {
    "buffer-to-screen.cu": "63d5a9e868fe31400e937895e61de69b62038b0c",
    "example.h": "440ccbda8e04a4cba6f2fafbfec36b5ce1d7df5f",
    "flow-to-kernel.cu": "55eb6d45c950ca20ef6d2673dc1185616e547da5",
    "flow_to_torch.py": "e2a3eb121cd46d0a880af6304b6859279c3c94b6",
    "four-cameras.c": "8d5c5f87ab2a9fb18318e2ec38a3fdffa2f92654",
    "in-a-window.c": "e483bb7346954c2da15e6eaf814f1e37fbeed190",
}


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Examples(unittest.TestCase):
    def program(self, name):
        if not (BUILT / name).exists():
            self.skipTest(f"{name} was not built")
        return BUILT / name

    def assert_rings_moved_left(self, output):
        flows, u, v = re.fullmatch(r"(\d+) flows, mean motion (\S+) (\S+) .*\n", output).groups()
        self.assertEqual(flows, "29")
        self.assertAlmostEqual(float(u), -2, delta=0.15)
        self.assertAlmostEqual(float(v), 0, delta=0.15)

    def test_these_are_the_programs_of_the_release(self):
        for name, digest in RELEASED.items():
            self.assertEqual(hashlib.sha1((SOURCES / name).read_bytes()).hexdigest(), digest, name)

    @unittest.skipUnless(ON_GPU, "needs a GPU")
    def test_flow_to_kernel(self):
        self.assert_rings_moved_left(run(self.program("flow-to-kernel")))

    @unittest.skipUnless(find_spec("torch") and find_spec("gi"), "needs PyTorch and PyGObject")
    def test_flow_to_torch(self):
        self.assert_rings_moved_left(run(sys.executable, SOURCES / "flow_to_torch.py"))

    @unittest.skipUnless(find_spec("torch") and find_spec("gi"), "needs PyTorch and PyGObject")
    def test_tensor_to_torch(self):
        """The ball starts in the middle of 640x360."""
        x, y = run(sys.executable, SOURCES / "tensor_to_torch.py").split()[-2:]
        self.assertLessEqual(abs(int(x) - 320) + abs(int(y) - 180), 4)

    @unittest.skipUnless(ON_GPU, "needs a GPU")
    def test_buffer_to_screen(self):
        run(self.program("buffer-to-screen"), "10")
        with tempfile.NamedTemporaryFile() as file:
            run(
                self.program("buffer-to-screen"),
                "12",
                f"cuvdownload ! filesink location={file.name}",
            )
            frames = file.read()
        self.assertEqual(len(frames), 12 * 640 * 480 * 4)
        for frame in range(12):
            row = bytes(c % 256 for x in range(640) for c in (x + 4 * frame, 300, x ^ 300, 255))
            self.assertEqual(frames[(frame * 480 + 300) * len(row) :][: len(row)], row)

    def test_four_cameras(self):
        cameras = [f"videotestsrc num-buffers={count}" for count in (3, 4, 5, 6)]
        lines = run(self.program("four-cameras"), *cameras).splitlines()[-5:]
        for camera, line in enumerate(lines[:4]):
            self.assertRegex(line, rf"camera {camera}: {camera + 3} frames, (?!0\.00)")
        self.assertRegex(lines[4], " 0 bytes to the host")

    @unittest.skipIf(ON_GPU, "runs on a virtual screen")
    def test_in_a_window(self):
        red = "videotestsrc pattern=red ! video/x-raw,format=RGBA"
        program = subprocess.Popen([self.program("in-a-window"), red])
        self.addCleanup(program.wait)
        self.addCleanup(program.kill)

        points = "%[hex:p{20,20}] %[hex:p{45,45}] %[hex:p{355,275}] %[hex:p{380,300}]"
        deadline = time.monotonic() + 60
        while (
            seen := run("import", "-window", "root", "-depth", "8", "-format", points, "info:")
        ) != "204080 FF0000 FF0000 204080":
            self.assertLess(time.monotonic(), deadline, f"the window shows {seen}")


if __name__ == "__main__":
    if ON_GPU and not os.path.exists("/dev/nvidiactl") and not os.path.exists("/dev/nvmap"):
        print("SKIP: there is no GPU")
        sys.exit(77)
    unittest.main(verbosity=2)
