# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudaglsink in a real X window: what a screenshot shows, and where clicks land."""

import ctypes
import os
import queue
import subprocess
import time
import unittest

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

SIDE = 400
PATIENCE = 30

# The top row of the SMPTE pattern.
BARS = [(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1)]


def open_window():
    """A square window in the screen's corner, as an application would make it."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XInitThreads()
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    root = ctypes.c_ulong(x11.XDefaultRootWindow(display))
    grey = ctypes.c_ulong(0x808080)
    window = x11.XCreateSimpleWindow(display, root, 0, 0, SIDE, SIDE, 0, grey, grey)
    x11.XMapWindow(display, ctypes.c_ulong(window))
    x11.XSync(display, 0)
    return window


def screenshot():
    command = ["import", "-window", "root", "-crop", f"{SIDE}x{SIDE}+0+0", "-depth", "8", "rgb:-"]
    pixels = subprocess.run(command, capture_output=True, check=True).stdout
    return np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE, 3).astype(int)


class InOurWindow(unittest.TestCase):
    """Square frames of pixels twice as wide as high: the picture fills rows 100 to 299."""

    @classmethod
    def setUpClass(cls):
        cls.window = open_window()
        Gst.init(None)

    def play(self, caps):
        pipeline = Gst.parse_launch(
            f"videotestsrc name=source is-live=true ! video/x-raw,{caps},width=280,height=280,"
            "pixel-aspect-ratio=2/1,framerate=10/1 ! cudaupload ! cudaglsink name=screen sync=false"
        )
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        GstVideo.VideoOverlay.set_window_handle(pipeline.get_by_name("screen"), self.window)
        pipeline.set_state(Gst.State.PLAYING)

        deadline = time.monotonic() + PATIENCE
        while (shot := screenshot())[150, 20].min() < 200:
            self.assertLess(time.monotonic(), deadline, "the white bar never appeared")
        return pipeline, shot

    def test_colours_and_aspect_ratio(self):
        for caps in (
            "format=NV12,colorimetry=bt709",
            "format=YUY2,colorimetry=bt601",
            "format=BGRx",
        ):
            with self.subTest(caps):
                _, shot = self.play(caps)
                centres = ((np.arange(7) + 0.5) * SIDE / 7).astype(int)
                np.testing.assert_allclose(shot[150, centres], 255 * np.array(BARS), atol=3)
                lit = np.flatnonzero(shot[:, 20].max(axis=1) > 8)
                self.assertEqual((lit[0], lit[-1]), (100, 299))
            self.doCleanups()

    def test_rotation(self):
        """The bars of a square picture, turned clockwise, run down its right side."""
        tag = "taginject tags=image-orientation=rotate-90"
        for before, method in (("identity", "90r"), (tag, "auto")):
            with self.subTest(method):
                pipeline = Gst.parse_launch(
                    f"videotestsrc is-live=true ! video/x-raw,width=280,height=280 ! {before} ! "
                    f"cudadilate ! cudaglsink name=screen sync=false rotate-method={method}"
                )
                self.addCleanup(pipeline.set_state, Gst.State.NULL)
                sink = pipeline.get_by_name("screen")
                GstVideo.VideoOverlay.set_window_handle(sink, self.window)
                pipeline.set_state(Gst.State.PLAYING)

                centres = ((np.arange(7) + 0.5) * SIDE / 7).astype(int)
                deadline = time.monotonic() + PATIENCE
                while not np.allclose(screenshot()[centres, 350], 255 * np.array(BARS), atol=3):
                    self.assertLess(time.monotonic(), deadline, "the bars were never turned")
            self.doCleanups()
            self.play("format=BGRx")
            self.doCleanups()

    def test_clicks_arrive_in_video_coordinates(self):
        clicks = queue.Queue()

        def watch(_pad, info):
            event = info.get_event()
            if event.type == Gst.EventType.NAVIGATION:
                fields = event.get_structure()
                if fields.get_string("event") == "mouse-button-press":
                    clicks.put([fields.get_value(f"pointer_{axis}") for axis in "xy"])
            return Gst.PadProbeReturn.OK

        pipeline, _ = self.play("format=I420")
        source = pipeline.get_by_name("source").get_static_pad("src")
        source.add_probe(Gst.PadProbeType.EVENT_UPSTREAM, watch)
        subprocess.run(["xdotool", "mousemove", "100", "200", "click", "1"], check=True)
        np.testing.assert_allclose(clicks.get(timeout=PATIENCE), (70, 140), atol=1)


class WithoutDisplay(unittest.TestCase):
    def test_error_says_what_to_do(self):
        if os.path.isdir("/dev/dri"):
            self.skipTest("GStreamer would draw on the console")
        for display, named in (({}, "unset"), ({"DISPLAY": "unix:99"}, "unix:99")):
            environment = {k: v for k, v in os.environ.items() if k != "DISPLAY"}
            done = subprocess.run(
                ["gst-launch-1.0", *"videotestsrc ! cudaupload ! cudaglsink".split()],
                env={**environment, **display},
                capture_output=True,
                text=True,
                timeout=PATIENCE,
                check=False,
            )
            self.assertGreater(done.returncode, 0)
            self.assertIn(f"no display to open a window on (DISPLAY is {named})", done.stderr)
            self.assertIn("an encoder", done.stderr)


if __name__ == "__main__":
    unittest.main()
