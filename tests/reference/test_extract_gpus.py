# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuv-extract on the stand-in driver, which has two GPUs."""

import os
import re
import unittest
from unittest import mock

import numpy as np

import clips
from clips import frames, position, write_list, write_video


class Gpus(clips.Case):
    def test_every_gpu_works(self) -> None:
        write_list(*(write_video(f"{i}.mp4", frames(3, i, (48, 32))) for i in range(4)))
        output = self.extract("list.txt", "-s=1", "--st=npy", "--quality=fast", "-v")
        self.assertEqual(set(re.findall(r"on device (\d+)", output)), {"0", "1"})
        for i in range(4):
            self.assert_flow(np.load(f"out/{i}/flow_00001.npy"), position(2) - position(1))

    def test_no_gpu(self) -> None:
        write_video("v.mp4", frames(2))
        with mock.patch.dict(os.environ, CUV_STANDIN="none"):
            self.assertIn("cuv-extract:", self.extract("v.mp4", "-s=1", status=2))
            del os.environ["CUV_BACKEND"]
            self.assertEqual(self.extract("v.mp4", "-s=1").count("Running on the CPU"), 1)
        self.assertEqual(clips.names("out/v"), clips.flow_names(1))


if __name__ == "__main__":
    unittest.main()
