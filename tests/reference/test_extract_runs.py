# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuv-extract over a collection: lists, failures, resuming and sharing the work."""

from __future__ import annotations

import os
import pty
import re
import shutil
import struct
import subprocess
import time
import unicodedata
import unittest
from pathlib import Path

import clips
from clips import TOOL, contents, flow_names, frames, names, write_list, write_video

FLOW = ("-s=1", "--quality=fast")
MANUAL = Path(__file__).resolve().parents[2] / "docs/extract.md"


def collection(count: int, length: int = 3) -> str:
    return write_list(*(write_video(f"in/{i}.mp4", frames(length, i)) for i in range(count)))


def zeroed(data: bytes, start: float, end: float) -> bytes:
    first, last = int(len(data) * start), int(len(data) * end)
    return data[:first].ljust(last, b"\0") + data[last:]


def without_frames(avi: bytes, numbers: range) -> bytes:
    """An AVI's frame rate varies through empty frames. JUNK takes up the room that is left."""
    data = bytearray(avi)
    for number in numbers:
        entry = data.rindex(b"idx1") + 8 + 16 * number
        offset, size = struct.unpack_from("<II", data, entry + 8)
        struct.pack_into("<I4sI", data, data.index(b"movi") + offset + 4, 0, b"JUNK", size - 8)
        struct.pack_into("<I", data, entry + 12, 0)
    return bytes(data)


class Lists(clips.Case):
    def test_as_people_save_them(self) -> None:
        paths = [write_video(p, frames(1)) for p in ("in/a b.mp4", "in/café.v2.mp4", "#3.mp4")]
        plain = "\n".join(paths)
        for name, data in {
            "plain": plain.encode(),
            "notepad": (plain.replace("\n", "\r\n\r\n") + "\r\n").encode("utf-8-sig"),
            "powershell": plain.replace("\n", "\r\n").replace("/", "\\").encode("utf-16"),
            "ansi": plain.encode("cp1252"),
            "mac": unicodedata.normalize("NFD", plain).replace("\n", "\r").encode(),
            "typed": "".join(["# clips\n", *(f' "{path}" \n' for path in paths * 2)]).encode(),
        }.items():
            with self.subTest(name):
                Path("list.txt").write_bytes(data)
                self.assertIn("3 extracted", self.extract("list.txt", f"-o={name}"))
                self.assertEqual(names(name), ["#3", "a b", "café.v2"])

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
            "empty.mp4": "Cannot decode",
            "page.mp4": "not a video",
            "nothing": "no JPEG or PNG",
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

    def test_gif(self) -> None:
        screen = b"GIF89a\2\0\2\0\x80\0\0" + b"\0\0\0\xff\xff\xff"
        frame = b"!\xf9\4\0\n\0\0\0" + b",\0\0\0\0\2\0\2\0\0" + b"\2\3\x44\2\5\0"
        for path in ("a.gif", "b.mp4"):
            Path(path).write_bytes(screen + 3 * frame + b";")
        write_list("a.gif", "b.mp4", write_video("good.mp4", frames(2)))
        output = self.extract("list.txt", "-j=1", status=1)
        self.assertRegex(output, "a.gif: GIF is not supported.*\n.*b.mp4: GIF is not supported")
        self.assertEqual((names("out"), names("out/.done")), (["good"], ["good"]))

    def test_a_demuxer_that_fails_at_once(self) -> None:
        """Whether decodebin loses its error is a race, so there are many tries."""
        data = Path(write_video("v.mp4", frames(3))).read_bytes()
        paths = [f"{i}.mp4" for i in range(12)]
        for path in paths:
            Path(path).write_bytes(data[: data.index(b"moov") - 4].ljust(len(data), b"\0"))
        output = self.extract(write_list(*paths), "-j=1", status=1)
        self.assertIn("12 failed", output)
        self.assertNotIn("Nothing came", output)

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


class Gaps(clips.Case):
    """Demuxers and parsers pass over these without a word."""

    def samples(self) -> dict[str, bytes]:
        """Sound files of 60 frames."""
        made = {"a.mkv": "MJPG", "b.webm": "VP80", "c.avi": "XVID", "d.avi": "MJPG"}
        paths = [write_video(path, frames(60), codec) for path, codec in made.items()]
        for path, muxer in (("e.mkv", "matroskamux streamable=1"), ("f.avi", "avimux")):
            clips.gst_launch(
                "videotestsrc num-buffers=60 pattern=snow ! video/x-raw,width=32,height=32 ! "
                f"jpegenc ! {muxer} name=mux ! filesink location={path} "
                "audiotestsrc num-buffers=200 samplesperbuffer=441 ! queue ! mux."
            )
            paths.append(path)
        return {path: Path(path).read_bytes() for path in paths}

    def assert_refused(self, files: dict[str, bytes], cause: str) -> None:
        for path, data in files.items():
            Path(path).write_bytes(data)
        output = self.extract(write_list(*files), status=1)
        for path in files:
            self.assertRegex(output, f"cuv-extract: {path}: .*({cause})")
        self.assertEqual((names("out"), names("out/.done")), ([], []))

    def assert_whole(self, files: dict[str, bytes], count: int) -> str:
        for path, data in files.items():
            Path(path).write_bytes(data)
        output = self.extract(write_list(*files))
        for path in files:
            self.assertEqual(len(names(f"out/{Path(path).stem}")), count, path)
        return output

    def test_zeros_in_the_middle(self) -> None:
        files = {path: zeroed(data, 0.4, 0.5) for path, data in self.samples().items()}
        self.assert_refused(files, r"damaged near byte \d+")

    def test_zeros_to_the_end(self) -> None:
        files = {path: zeroed(data, 0.6, 1) for path, data in self.samples().items()}
        del files["e.mkv"]  # it states no length
        self.assert_refused(files, "damaged near byte")

    def test_missing_bytes(self) -> None:
        files = {p: d[: len(d) * 2 // 5] + d[len(d) // 2 :] for p, d in self.samples().items()}
        self.assert_refused(files, "damaged near byte|cut short")

    def test_zeros_in_an_mp4(self) -> None:
        data = Path(write_video("v.mp4", frames(60))).read_bytes()
        self.assert_refused({"v.mp4": zeroed(data, 0.4, 0.5)}, "damaged")

    def test_padding_after_the_end(self) -> None:
        files = {path: data + bytes(999) for path, data in self.samples().items()}
        self.assertNotIn("Warning", self.assert_whole(files, 60))

    def cut_stream(self) -> bytearray:
        """As FFmpeg leaves one: the segment has no size, and the last cluster is not all there."""
        data = bytearray(Path(write_video("v.mkv", frames(60), "MJPG")).read_bytes())
        segment = data.index(b"\x18\x53\x80\x67")
        data[segment + 4 : segment + 12] = b"\x01" + b"\xff" * 7
        return data[: data.rindex(b"\xff\xd9") - 20]

    def test_an_interrupted_recording(self) -> None:
        data = self.cut_stream()
        duration = data.index(b"\x44\x89\x88")
        void, zero = b"\xec\x89" + bytes(9), b"\x44\x89\x88" + bytes(8)
        files = {"void.mkv": void, "zero.mkv": zero}
        self.assert_whole(
            {p: data[:duration] + d + data[duration + 11 :] for p, d in files.items()}, 59
        )

    def test_a_cut_stream_that_states_its_duration(self) -> None:
        self.assert_refused({"v.mkv": self.cut_stream()}, "damaged near byte")

    def test_padding_after_a_piped_avi(self) -> None:
        """FFmpeg cannot go back to write the sizes, the count of frames or an index."""
        data = bytearray(Path(write_video("v.avi", frames(9), "MJPG")).read_bytes())
        for size in (4, data.index(b"movi") - 4):
            struct.pack_into("<I", data, size, 0xFFFFFFFF)
        struct.pack_into("<I", data, data.index(b"strh") + 40, 0x40000000)
        self.assert_whole({"v.avi": data[: data.rindex(b"idx1")] + bytes(999)}, 9)

    def test_padding_between_an_avis_frames(self) -> None:
        """As cameras write them: only the index leads from frame to frame."""
        data = bytearray(Path(write_video("v.avi", frames(9), "MJPG")).read_bytes())
        for entry in range(data.rindex(b"idx1") + 8, len(data), 16):
            offset, size = struct.unpack_from("<II", data, entry + 8)
            chunk = data.index(b"movi") + offset
            comment = data.index(b"\xff\xfe", chunk)
            length = 2 + struct.unpack_from(">H", data, comment + 2)[0]
            del data[comment : comment + length]
            data[chunk + 8 + size - length : 0] = bytes(length)
            for field in (chunk + 4, entry + 12):
                struct.pack_into("<I", data, field, size - length)
        self.assert_whole({"v.avi": data}, 9)

    def test_variable_frame_rate(self) -> None:
        mkv = bytearray(Path(write_video("a.mkv", frames(12), "MJPG")).read_bytes())
        cluster = mkv.rindex(b"\x1f\x43\xb6\x75")
        struct.pack_into(">H", mkv, mkv.index(b"\xe7\x82", cluster) + 2, 5000)  # its time, in ms
        avi = Path(write_video("b.avi", frames(22), "MJPG")).read_bytes()
        output = self.assert_whole({"a.mkv": mkv, "b.avi": without_frames(avi, range(5, 15))}, 12)
        self.assertEqual(output.count("Warning: time jumps"), 2)

    def test_a_last_frame_that_is_held(self) -> None:
        """The stated duration is longer than the frames last."""
        mkv = bytearray(Path(write_video("a.mkv", frames(9), "MJPG")).read_bytes())
        struct.pack_into(">d", mkv, mkv.index(b"\x44\x89\x88") + 3, 9000)
        avi = Path(write_video("b.avi", frames(20), "MJPG")).read_bytes()
        self.assert_whole({"a.mkv": mkv, "b.avi": without_frames(avi, range(9, 20))}, 9)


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
        (recipe,) = re.findall(r"^    (parallel (?:.*\\\n)*.*)", MANUAL.read_text(), re.MULTILINE)
        setup = 'export HOME="$PWD" PATH="$0:$PATH"; '
        command = ["bash", "-c", setup + recipe, os.path.dirname(TOOL)]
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
