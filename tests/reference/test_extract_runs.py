# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuv-extract over a collection: lists, failures, resuming and sharing the work."""

from __future__ import annotations

import os
import pty
import shutil
import subprocess
import time
import unittest
from pathlib import Path

import clips
from clips import (
    FLOW,
    TOOL,
    collection,
    contents,
    flow_names,
    frames,
    names,
    write_list,
    write_video,
)

RELEASE = Path(__file__).resolve().parent / "release-0.1"


class Lists(clips.Case):
    def test_as_people_save_them(self) -> None:
        paths = [write_video(p, frames(1)) for p in ("in/a b.mp4", "in/café.v2.mp4", "#3.mp4")]
        plain = "\n".join(paths)
        for name, data in {
            "plain": plain.encode(),
            "notepad": (plain.replace("\n", "\r\n\r\n") + "\r\n").encode("utf-8-sig"),
            "powershell": plain.replace("\n", "\r\n").encode("utf-16"),
            "mac": plain.replace("\n", "\r").encode(),
            "typed": f"# clips\n{plain}\n \t\n{plain}".encode(),
        }.items():
            with self.subTest(name):
                Path("list.txt").write_bytes(data)
                self.assertIn("3 extracted", self.extract("list.txt", f"-o={name}"))
                self.assertEqual(names(name), ["#3", "a b", "café.v2"])

    def test_a_line_is_taken_as_written(self) -> None:
        write_video("in/v.mp4", frames(1))
        lines = ['"in/v.mp4"', "in/v.mp4 ", "in\\v.mp4"]
        output = self.extract(write_list(*lines), status=1)
        for number, line in enumerate(lines, 1):
            self.assertIn(f'Line {number} of list.txt: No such file or folder: "{line}"', output)

    def test_a_name_is_never_a_url_or_a_pattern(self) -> None:
        for name in ("pipe:0.mp4", "concat:a|b.mp4", "%d *.mp4"):
            os.rename(write_video("v.mp4", frames(2)), name)
            self.assertIn("2 frames", self.extract(name))
        write_video("other.mp4", frames(2))
        Path("playlist.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
        self.assertIn("not a video", self.extract("playlist.mp4", status=1))

    def test_paths_beside_the_list(self) -> None:
        write_video("set/v.mp4", frames(1))
        Path("set/list.txt").write_text("v.mp4")
        self.extract("set/list.txt")
        self.assertEqual(names("out"), ["v"])

    def test_no_list(self) -> None:
        for data, message in ((b"\n \n", "lists no videos"), (b"PK\3\4\0\0", "not text")):
            Path("list.txt").write_bytes(data)
            self.assertIn(message, self.extract("list.txt", status=2))

    def test_equal_names(self) -> None:
        write_list(write_video("a/v.mp4", frames(3)), write_video("b/v.mp4", frames(5, 1)))
        output = self.extract("list.txt", *FLOW, status=1)
        self.assertRegex(output, "b/v.mp4: Line 2.*a/v.mp4.*--cf")
        first = contents("out/v")
        self.assertEqual(list(first), flow_names(2))

        self.assertIn("another video", self.extract("b/v.mp4", *FLOW, "-f", status=1))
        self.assertEqual(contents("out/v"), first)

        self.extract("list.txt", *FLOW, "--cf", "-o=classes")
        self.assertEqual(contents("classes/a/v"), first)
        self.assertEqual(names("classes/b/v"), flow_names(4))
        self.assertEqual(names("classes/.done/b"), ["v"])

    def test_equal_names_in_two_processes(self) -> None:
        paths = [write_video(f"{i}/v.mp4", frames(20 + i, i)) for i in range(2)]
        runs = [subprocess.Popen([TOOL, path, "-o=out", *FLOW]) for path in paths]
        statuses = [run.wait(240) for run in runs]
        self.assertCountEqual(statuses, [0, 1])
        self.extract(paths[statuses.index(0)], *FLOW, "-o=alone")
        self.assertEqual(contents("out/v"), contents("alone/v"))


class Failures(clips.Case):
    def test_bad_videos_are_skipped(self) -> None:
        source = (
            "videotestsrc num-buffers=60 pattern=snow ! video/x-raw,width=32,height=32 ! jpegenc"
        )
        clips.gst_launch(f"{source} ! qtmux faststart=true ! filesink location=cut.mov")
        clips.gst_launch("audiotestsrc num-buffers=9 ! wavenc ! filesink location=sound.wav")
        for path in ("cut.mov", *(write_video(p, frames(30)) for p in ("a.mp4", "b.mkv", "c.avi"))):
            os.truncate(path, os.path.getsize(path) * 2 // 3)
        Path("empty.mp4").touch()
        Path("page.mp4").write_text("<html>404</html>")
        Path("nothing").mkdir()

        data = bytearray(Path(write_video("hole.mp4", frames(30), "avc1")).read_bytes())
        data[len(data) // 3 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 3)
        Path("hole.mp4").write_bytes(data)

        self.extract(write_video("good.mp4", frames(3)), "-o=.")
        Path("good/img_00001.jpg").write_text("no picture")
        Path("good").rename("frames")

        bad = {
            "cut.mov": "cut short",
            "a.mp4": "cut short",
            "b.mkv": "cut short",
            "c.avi": "cut short",
            "hole.mp4": "Cannot decode",
            "sound.wav": "no video track",
            "empty.mp4": "empty",
            "page.mp4": "not a video",
            "nothing": "no JPEG, PNG",
            "frames": "img_00001.jpg",
            "absent.mp4": "Line 11 .*No such file",
        }
        output = self.extract(write_list(*bad, "good.mp4"), *FLOW, "-j=1", status=1)
        for path, cause in bad.items():
            with self.subTest(path):
                self.assertRegex(output, f"cuv-extract: {path}: .*({cause})")
        self.assertEqual((names("out"), names("out/.done")), (["good"], ["good"]))
        self.assertEqual(names("out/.done/.partial"), ["lock"])
        self.extract("good.mp4", *FLOW, "-o=alone")
        self.assertEqual(contents("out/good"), contents("alone/good"))

    def test_frames_are_not_written_over_themselves(self) -> None:
        self.extract(write_video("v.mp4", frames(3)))
        before = contents("out/v")
        self.assertIn("would replace them", self.extract("out/v", "--ns=16", status=1))
        self.assertEqual(contents("out/v"), before)
        self.assertIn("2 flows", self.extract("out/v", *FLOW))

    def test_one_folder_holds_one_video(self) -> None:
        self.extract(write_video("a/v.mp4", frames(3)))
        other = write_video("b/v.mp4", frames(4, 1))
        self.assertIn("another video", self.extract(other, *FLOW, status=1))

    def test_interlaced_video(self) -> None:
        clips.gst_launch(
            "videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=32,height=32,"
            "interlace-mode=interleaved ! matroskamux ! filesink location=v.mkv"
        )
        self.assertIn("2 flows", self.extract("v.mkv", *FLOW))

    def test_sound_is_ignored(self) -> None:
        for muxer in ("qtmux", "qtmux fragment-duration=99", "matroskamux streamable=1", "avimux"):
            with self.subTest(muxer):
                clips.gst_launch(
                    "videotestsrc num-buffers=20 ! video/x-raw,width=32,height=32 ! jpegenc ! "
                    f"{muxer} name=mux ! filesink location=v.video "
                    "audiotestsrc num-buffers=80 ! queue ! mux."
                )
                self.assertIn("20 frames", self.extract("v.video"))

    def test_full_disk(self) -> None:
        collection(6, 12)
        Path("out").mkdir()
        script = (
            'mount -t tmpfs -o nr_blocks=50 none out && { "$@"; s=$?; cp -a out kept; exit $s; }'
        )
        small_disk = ["unshare", "-rm", "sh", "-c", script, "sh"]
        if not shutil.which("unshare") or subprocess.run([*small_disk, "true"]).returncode:
            self.skipTest("cannot mount a small file system")
        Path("kept").rmdir()

        output = self.run_command([*small_disk, TOOL, "list.txt", "-o=out", "-j=1", *FLOW], 3)
        self.assertIn("No space left on device", output)
        self.assertEqual((names("kept"), names("kept/.done")), (["0", "1"], ["0", "1"]))
        self.assertIn("4 extracted, 2 already", self.extract("list.txt", "-o=kept", *FLOW))

    def test_file_size_limit(self) -> None:
        command = [TOOL, collection(2), "-o=out", "-j=1", "-s=1", "--st=flo"]
        output = self.run_command(["sh", "-c", 'ulimit -f 40; exec "$@"', "sh", *command], 3)
        self.assertRegex(output, "(?s)Cannot write .* 1 failed, 1 left")
        self.assertEqual((names("out"), names("out/.done")), ([], []))


class Resuming(clips.Case):
    def test_after_a_kill(self) -> None:
        collection(5, 30)
        self.extract("list.txt", *FLOW, "-o=whole")

        run = subprocess.Popen([TOOL, "list.txt", "-o=out", "-j=1", *FLOW])
        while run.poll() is None and not (
            os.path.exists("out/.done/0")
            and any(len(files) > 9 for _, _, files in os.walk("out/.done/.partial"))
        ):
            time.sleep(0.001)
        run.kill()
        self.assertEqual(run.wait(), -9)

        for name in names("out"):
            self.assertEqual(contents(f"out/{name}"), contents(f"whole/{name}"))
        done = names("out/.done")
        self.assertLessEqual(set(done), set(names("out")))

        self.assertIn(f"{len(done)} already done", self.extract("list.txt", *FLOW))
        for name in "01234":
            self.assertEqual(contents(f"out/{name}"), contents(f"whole/{name}"))
        self.assertEqual(names("out/.done/.partial"), ["lock"])

    def test_what_counts_as_done(self) -> None:
        self.extract(collection(2, 5), *FLOW)
        self.assertIn("0 extracted", self.extract("list.txt", *FLOW))
        self.assertIn("2 extracted", self.extract("list.txt", *FLOW, "--force"))
        self.assertIn("2 extracted", self.extract("list.txt", *FLOW, "-s=2"))
        self.assertIn("-b=32, not", self.extract("list.txt", *FLOW, "-b=20", status=1))

        shutil.rmtree("out/0")
        write_video("in/1.mp4", frames(3, 9))
        self.assertIn("2 extracted", self.extract("list.txt", *FLOW))
        self.assertEqual(names("out/1"), sorted(flow_names(2) + flow_names(3, "_p2")))

        os.remove("out/0/flow_y_00001.jpg")
        self.assertIn("1 extracted", self.extract("list.txt", *FLOW))

        os.rename("in", "moved")
        self.assertIn("0 extracted", self.extract(write_list("moved/0.mp4"), *FLOW))
        self.assertIn("1 extracted", self.extract("moved/0.mp4", *FLOW, "-b=20"))

    def test_after_release_0_1(self) -> None:
        """That release's own output, of a video and of a folder with a dot in its name."""

        def snapshot() -> dict[Path, tuple[int, bytes]]:
            files = (path for path in Path("out").rglob("*") if path.is_file())
            return {p: (p.stat().st_mtime_ns, p.read_bytes()) for p in files if p.name != "lock"}

        shutil.copytree(RELEASE, ".", dirs_exist_ok=True)
        before = snapshot()
        write_list("in/clip.v2.mp4", "in/take.1")
        for flags in (["-s=0"], ["-s=1", "-b=20"]):
            self.assertIn("0 extracted, 2 already done", self.extract("list.txt", *flags))
        self.assertEqual(snapshot(), before)

        self.assertIn("2 extracted", self.extract("list.txt", "-s=2"))
        self.assertEqual(names("out"), ["clip.v2", "take.1"])

    def test_the_manuals_recipe_for_trimmed_clips(self) -> None:
        clips.encode("whole.mp4", "-g 20", 40)
        write_list("whole.mp4", clips.ffmpeg("-ss 0.3 -i whole.mp4 -t 0.6 -c copy 'cut one.mp4'"))
        self.extract("list.txt", "-o=flow", "-s=1", "-b=20", "--ns=256")
        right = contents("flow/cut one")
        count = len(right) // 2

        # As if the last flow had never been written.
        marker = Path("flow/.done/cut one")
        marker.write_text(marker.read_text().replace(f"count={count}", f"count={count - 1}"))
        for c in "xy":
            os.remove(f"flow/cut one/flow_{c}_{count - 1:05}.jpg")

        self.run_command(clips.recipe("while "))
        self.assertEqual(Path("redo.txt").read_text(), "cut one.mp4\n")
        self.assertEqual(contents("flow/cut one"), right)

    def test_after_denseflow(self) -> None:
        for path in ("out/.done/0", "out/0/flow_x_00000.jpg", "out/1/flow_x_00000.jpg"):
            Path(path).parent.mkdir(parents=True)
            Path(path).touch()
        self.assertIn("in/0.mp4: already done", self.extract(collection(2), *FLOW, "-v"))
        self.assertEqual(names("out/1"), flow_names(2))

        self.assertIn("2 extracted", self.extract("list.txt"))
        self.assertIn("0 extracted", self.extract("list.txt", *FLOW))


class Sharing(clips.Case):
    def test_shards(self) -> None:
        collection(5, 1)
        for i, expected in enumerate((["0", "3"], ["1", "4"], ["2"])):
            self.extract("list.txt", "--shard", f"{i}/3", f"-o={i}")
            self.assertEqual(names(str(i)), expected)
        self.assertIn("0 extracted", self.extract("list.txt", "--shard=6/7"))

    @unittest.skipUnless(shutil.which("parallel"), "needs GNU parallel")
    def test_the_manuals_gnu_parallel_recipe(self) -> None:
        command = clips.recipe("parallel ")
        Path("hosts").write_text("2/:\n")

        collection(20)
        os.rename("in/7.mp4", "late.mp4")
        self.run_command(command, 1)
        self.assertEqual(len(names("flow")), 19)

        os.rename("late.mp4", "in/7.mp4")
        self.assertEqual(self.run_command(command).count("Videos:"), 1)
        for i in range(20):
            self.assertEqual(names(f"flow/{i}"), flow_names(2))

    def test_progress_bar(self) -> None:
        terminal, end = pty.openpty()
        command = [TOOL, collection(2), "-o=out", *FLOW]
        subprocess.run(command, stderr=end, env={**os.environ, "TERM": "xterm"}, check=True)
        bar = os.read(terminal, 4096).decode()
        os.close(terminal)
        os.close(end)
        self.assertRegex(bar, r"\[#+ *\] +\d+% +\d/2 videos +\d+ flows/s +\d+:\d\d:\d\d left")
        self.assertNotIn("%", self.extract("list.txt", "-f", *FLOW))


if __name__ == "__main__":
    unittest.main()
