# SPDX-License-Identifier: LGPL-2.1-or-later
"""What gpu_archs=native compiles for, on machines that the tests do not run on."""

import sys
import unittest
from pathlib import Path
from unittest import mock

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "kernels"))

import archs  # noqa: E402

KNOWN = {75, 80, 86, 87, 89, 90, 100, 101, 120}


def native(*gpus):
    with mock.patch.object(archs, "installed_gpus", return_value=gpus):
        return archs.resolve("native", KNOWN)


class Native(unittest.TestCase):
    def test_known_gpus(self):
        self.assertEqual(native(89, 90), {89, 90})

    def test_no_gpu(self):
        self.assertEqual(native(), {75})

    def test_gpu_newer_than_the_toolkit(self):
        self.assertEqual(native(130), {120})

    def test_gpu_between_those_that_the_toolkit_knows(self):
        self.assertEqual(native(103), {100})

    def test_gpu_older_than_the_toolkit(self):
        with self.assertRaisesRegex(SystemExit, "architecture '61'"):
            native(61)


if __name__ == "__main__":
    unittest.main()
