# SPDX-License-Identifier: LGPL-2.1-or-later
"""Records an RTSP camera while something moves, as it comes and without encoding it again.

    record-motion.py URL FOLDER [PROPERTY=VALUE...]

The properties are cudamotiondetect's. It connects again whenever the camera drops out.
"""

from __future__ import annotations

import signal
import sys
import time
from collections import deque
from datetime import datetime
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

LEAD_IN = 2  # the seconds before an event that are recorded too, at least
PATIENCE = 10  # the seconds without a frame after which the camera is taken to be gone
RETRY = 2  # the seconds between attempts to connect

WATCH = """
    rtspsrc name=camera protocols=tcp ! application/x-rtp,media=video ! parsebin ! tee name=t
    t. ! queue ! appsink name=packets sync=false async=false
    t. ! queue ! decodebin ! cudaflowtvl1 quality=fast ! cudamotiondetect name=detector
        post-events=true ! fakesink sync=false async=false
"""
PARSERS = {"video/x-h264": "h264parse", "video/x-h265": "h265parse"}


class Recording:
    """One Matroska file."""

    def __init__(self, folder: Path, caps: Gst.Caps) -> None:
        parser = PARSERS.get(caps.get_structure(0).get_name(), "identity")
        self.path = folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}.mkv"
        self.pipeline = Gst.parse_launch(
            f"appsrc name=in format=time ! {parser} ! matroskamux offset-to-zero=true ! "
            "filesink name=out sync=false"
        )
        self.pipeline.get_by_name("out").set_property("location", str(self.path))
        self.pipeline.set_state(Gst.State.PLAYING)

    def write(self, packet: Gst.Sample) -> None:
        self.pipeline.get_by_name("in").emit("push-sample", packet)

    def close(self) -> None:
        self.pipeline.get_by_name("in").emit("end-of-stream")
        message = self.pipeline.get_bus().timed_pop_filtered(
            Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
        )
        self.pipeline.set_state(Gst.State.NULL)
        if message.type == Gst.MessageType.ERROR:
            sys.exit(f"Cannot write {self.path}: {message.parse_error()[0].message}")
        print("Wrote", self.path, flush=True)


class Recorder:
    """Keeps the latest packets, from a key frame on, and writes them during any event."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.groups: deque[tuple[float, list[Gst.Sample]]] = deque()
        self.zones: set[str] = set()
        self.recording: Recording | None = None

    def take_packet(self, packet: Gst.Sample) -> None:
        if not packet.get_buffer().has_flags(Gst.BufferFlags.DELTA_UNIT):
            self.groups.append((time.monotonic(), []))
        while len(self.groups) > 1 and self.groups[1][0] < time.monotonic() - LEAD_IN:
            self.groups.popleft()
        if self.groups:
            self.groups[-1][1].append(packet)
        if self.recording:
            self.recording.write(packet)
        elif self.zones and self.groups:
            self.recording = Recording(self.folder, packet.get_caps())
            for _, packets in self.groups:
                for earlier in packets:
                    self.recording.write(earlier)

    def take_message(self, fields: Gst.Structure) -> None:
        if fields.has_name("event-began"):
            self.zones.add(fields.get_string("zone"))
        elif fields.has_name("event-ended"):
            self.zones.discard(fields.get_string("zone"))
        if not self.zones:
            self.close()

    def close(self) -> None:
        recording, self.recording = self.recording, None
        if recording:
            recording.close()


def watch(pipeline: Gst.Pipeline, recorder: Recorder) -> str:
    """Returns why the connection has ended."""
    packets, bus = pipeline.get_by_name("packets"), pipeline.get_bus()
    last_packet = time.monotonic()

    while time.monotonic() < last_packet + PATIENCE:
        message = bus.timed_pop(20 * Gst.MSECOND)
        while packet := packets.emit("try-pull-sample", 0):
            recorder.take_packet(packet)
            last_packet = time.monotonic()
        if not message:
            continue
        if message.type == Gst.MessageType.ELEMENT:
            recorder.take_message(message.get_structure())
        elif message.type == Gst.MessageType.EOS:
            return "The camera has ended its stream."
        elif message.type == Gst.MessageType.ERROR:
            reason: str = message.parse_error()[0].message
            if message.src.get_name() == "detector":
                sys.exit(reason)
            return reason
    return "The camera has stopped sending."


def main(url: str, folder: str, *properties: str) -> None:
    Gst.init(None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    Path(folder).mkdir(parents=True, exist_ok=True)

    while True:
        pipeline, recorder = Gst.parse_launch(WATCH), Recorder(Path(folder))
        pipeline.get_by_name("camera").set_property("location", url)
        detector = pipeline.get_by_name("detector")
        for name, _, value in (text.partition("=") for text in properties):
            if not detector.find_property(name):
                sys.exit(f'cudamotiondetect has no property "{name}". See gst-inspect-1.0.')
            Gst.util_set_object_arg(detector, name, value)

        try:
            pipeline.set_state(Gst.State.PLAYING)
            print(watch(pipeline, recorder), "Trying again.", file=sys.stderr, flush=True)
        finally:
            recorder.close()
            pipeline.set_state(Gst.State.NULL)
        time.sleep(RETRY)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(0)
