# SPDX-License-Identifier: LGPL-2.1-or-later
"""cuv-extract tells damage, which demuxers pass over, from the oddities of sound files."""

from __future__ import annotations

import struct
import unittest
from pathlib import Path

import clips
from clips import frames, names, write_list, write_video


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


class Gaps(clips.Case):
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
        self.assert_refused(files, "damaged")

    def test_zeros_to_the_end(self) -> None:
        files = {path: zeroed(data, 0.6, 1) for path, data in self.samples().items()}
        del files["e.mkv"]  # it states no length
        self.assert_refused(files, "damaged")

    def test_missing_bytes(self) -> None:
        files = {p: d[: len(d) * 2 // 5] + d[len(d) // 2 :] for p, d in self.samples().items()}
        self.assert_refused(files, "damaged|cut short")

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

    def test_frames_lost_before_remuxing(self) -> None:
        clips.encode("whole.mkv", "-g 20 -bf 0 -sc_threshold 0", 80)
        drop = "-c copy -bsf:v \"noise=drop='between(n,30,39)'\""
        files = [clips.ffmpeg(f"-i whole.mkv {drop} {name}") for name in ("a.mkv", "b.ts", "c.flv")]
        self.assert_refused({path: Path(path).read_bytes() for path in files}, "gap of 0.44 s")

    def test_lost_packets_in_a_transport_stream(self) -> None:
        data = Path(clips.encode("v.ts", "-c:v mpeg2video", 60)).read_bytes()
        packets = len(data) // 188
        rest = data[: packets * 2 // 5 * 188] + data[packets // 2 * 188 :]
        self.assert_refused({"v.ts": rest}, "damaged")

    def test_damage_can_be_allowed(self) -> None:
        Path("v.mkv").write_bytes(zeroed(self.samples()["a.mkv"], 0.4, 0.5))
        self.assertIn("--allow-damage", self.extract("v.mkv", status=1))
        self.assertRegex(self.extract("v.mkv", "--allow-damage"), "Warning: .*damaged")
        self.assertIn(len(names("out/v")), range(50, 60))

    def test_a_hole_in_a_steady_rate(self) -> None:
        mkv = bytearray(Path(write_video("a.mkv", frames(12), "MJPG")).read_bytes())
        cluster = mkv.rindex(b"\x1f\x43\xb6\x75")
        struct.pack_into(">H", mkv, mkv.index(b"\xe7\x82", cluster) + 2, 5000)  # its time, in ms
        avi = Path(write_video("b.avi", frames(22), "MJPG")).read_bytes()
        self.assert_refused({"a.mkv": mkv, "b.avi": without_frames(avi, range(5, 15))}, "gap of")

    def test_a_last_frame_that_is_held(self) -> None:
        """The stated duration is longer than the frames last."""
        mkv = bytearray(Path(write_video("a.mkv", frames(9), "MJPG")).read_bytes())
        struct.pack_into(">d", mkv, mkv.index(b"\x44\x89\x88") + 3, 9000)
        avi = Path(write_video("b.avi", frames(20), "MJPG")).read_bytes()
        self.assert_whole({"a.mkv": mkv, "b.avi": without_frames(avi, range(9, 20))}, 9)


if __name__ == "__main__":
    unittest.main()
