# SPDX-License-Identifier: LGPL-2.1-or-later
"""The files that cuv-extract writes, against OpenCV, NumPy and denseflow's rules."""

import unittest
from pathlib import Path

import cv2
import numpy as np

import clips
from clips import flow_names, frames, names, position, write_list, write_video


class Files(clips.Case):
    def test_steps(self) -> None:
        write_video("v.mp4", frames(7))
        for step, infix in ((1, ""), (2, "_p2"), (3, "_p3"), (-1, "_m1"), (-2, "_m2")):
            with self.subTest(step):
                self.extract("v.mp4", f"-s={step}", "-b=8", f"-o={step}")
                first, count = max(-step, 0), 7 - abs(step)
                self.assertEqual(names(f"{step}/v"), flow_names(count, infix, first))
                for i in range(first, first + count):
                    levels = [cv2.imread(f"{step}/v/flow_{c}{infix}_{i:05}.jpg", -1) for c in "xy"]
                    flow = np.dstack(levels) / 255 * 16 - 8
                    self.assert_flow(flow, position(i + step) - position(i))

    def test_no_more_frames_than_the_step(self) -> None:
        self.assertIn("0 flows", self.extract(write_video("v.mp4", frames(2)), "-s=2"))
        self.assertEqual(names("out/v"), [])

    def test_types_hold_one_flow(self) -> None:
        write_video("v.mp4", frames(3))
        for kind in ("jpg", "flo", "npy"):
            self.extract("v.mp4", "-s=1", "-b=1", "--nw=75", f"--st={kind}")

        for i in range(2):
            flow = np.load(f"out/v/flow_{i:05}.npy")
            self.assertEqual((flow.shape, flow.dtype), ((50, 75, 2), np.float32))
            self.assert_flow(flow, (position(i + 1) - position(i)) * 75 / 96)
            np.testing.assert_equal(cv2.readOpticalFlow(f"out/v/flow_{i:05}.flo"), flow)

            levels = np.rint(255 * (flow.astype(float) + 1) / 2).clip(0, 255).astype(np.uint8)
            for c, plane in zip("xy", cv2.split(levels)):
                written = Path(f"out/v/flow_{c}_{i:05}.jpg").read_bytes()
                self.assertEqual(written, cv2.imencode(".jpg", plane)[1].tobytes())

    def test_codecs_give_every_frame(self) -> None:
        videos = {"h264.mp4": "avc1", "xvid.avi": "XVID", "vp8.webm": "VP80", "jpeg.mov": "jpeg"}
        for path, codec in videos.items():
            write_video(path, frames(13), codec)
        self.extract(write_list(*videos), "-s=1", "--st=npy", "--quality=fast", "-j1")
        for path in videos:
            with self.subTest(path):
                flows = [np.load(flow) for flow in sorted(Path("out", Path(path).stem).iterdir())]
                self.assertEqual(len(flows), 12)
                for i, flow in enumerate(flows):
                    self.assert_flow(flow, position(i + 1) - position(i))

    def test_sizes(self) -> None:
        write_video("wide.mp4", frames(1))
        write_video("tall.mp4", frames(1, size=(64, 96)))
        for flags, wide, tall in (
            ("-ns=33", (50, 33), (33, 50)),
            ("--newShort=65", (96, 64), (64, 96)),
            ("-nw=200 -nh=0", (200, 133), (200, 300)),
            ("--nh 31", (47, 31), (21, 31)),
            ("--newWidth=17 --newHeight=19", (17, 19), (17, 19)),
        ):
            with self.subTest(flags):
                self.extract(write_list("wide.mp4", "tall.mp4"), "-f", "-j=1", *flags.split())
                for name, size in (("wide", wide), ("tall", tall)):
                    self.assertEqual(cv2.imread(f"out/{name}/img_00000.jpg").shape[1::-1], size)

    def test_folders_of_frames(self) -> None:
        for kind in ("jpg", "PNG", "bmp", "tif"):
            with self.subTest(kind):
                Path(kind).mkdir()
                Path(f"{kind}/._1.{kind}").write_text("what macOS leaves")
                for i, picture in enumerate(frames(4)):
                    cv2.imwrite(f"{kind}/{8 + i}.{kind}", picture)
                self.extract(f"{kind}/", "--if", "-s=1", "--st=npy")
                self.assertEqual(len(names(f"out/{kind}")), 3)
                for i in range(3):
                    flow = np.load(f"out/{kind}/flow_{i:05}.npy")
                    self.assert_flow(flow, position(i + 1) - position(i))

    def test_names_lose_their_last_extension(self) -> None:
        """As with Boost's path::stem(), which denseflow applies to folders too."""
        write_video("a.v2.mp4", frames(1))
        for folder in ("b.frames", "take.1", "take.2"):
            Path(folder).mkdir()
            cv2.imwrite(f"{folder}/0.png", frames(1, seed=ord(folder[-1]))[0])
        self.extract(write_list("a.v2.mp4", "b.frames", "take.1", "take.2"))
        self.assertEqual(names("out"), ["a.v2", "b", "take.1", "take.2"])
        self.assertIn("already done", self.extract("take.2", "-v"))

    def test_flow_beside_its_frames(self) -> None:
        self.extract(write_video("v.mp4", frames(3)), "-b=20", "-s=0", "-nw=0", "-nh=0", "-v")
        for _ in range(2):
            self.extract("out/v", "-a=tvl1", "-b=20", "-s=1", "-v", "--if", "-f")
        self.assertEqual(names("out/v"), flow_names(2) + [f"img_{i:05}.jpg" for i in range(3)])

    def test_quality_reaches_the_flow(self) -> None:
        write_video("v.mp4", frames(2))
        levels = ("fast", "balanced", "accurate", "opencv")
        for level in levels:
            self.extract("v.mp4", "-s=1", "--st=npy", f"--quality={level}", f"-o={level}")
            self.assert_flow(np.load(f"{level}/v/flow_00000.npy"), position(1))
        self.assertEqual(len({Path(q, "v/flow_00000.npy").read_bytes() for q in levels}), 4)
        self.assertIn("opencv, which matches denseflow", self.extract("--help"))

    def test_bad_options(self) -> None:
        for args, message in (
            ("v.mp4 -a=farn", 'algorithm "farn" is not supported'),
            ("v.mp4 -s=1 --st=h5", 'type "h5" is not supported'),
            ("v.mp4 --quality=best", 'quality "best"'),
            ("v.mp4 --st=flo", "Add -s=1"),
            ("v.mp4 -b=0", "--bound is 0"),
            ("v.mp4 -s=one", "one"),
            ("v.mp4 --ns=256 --nw=340", "either --ns"),
            ("v.mp4 --shard=4/4", "from 0 to N-1"),
            ("v.mp4 -f=false", "Unknown option"),
            ("v.mp4 w.mp4", "Give one video"),
            ("none.txt", "none.txt"),
        ):
            with self.subTest(args):
                self.assertIn(message, self.extract(*args.split(), status=2))
        self.assertEqual(names("."), [])


if __name__ == "__main__":
    unittest.main()
