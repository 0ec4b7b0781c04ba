# SPDX-License-Identifier: LGPL-2.1-or-later
"""Part of a launch line, as a function of arrays."""

from __future__ import annotations

import os
import threading
import warnings
import weakref
from typing import Any

from . import _arrays, _launch, _planes
from ._gi import Cuv, Gst

_FRAME_TIME = Gst.SECOND // 30


def _stop(pipeline: Gst.Pipeline, pid: int) -> None:
    if pid == os.getpid():
        pipeline.set_state(Gst.State.NULL)


class Runner:
    """Pushes images through elements in the caller's thread, so that no call waits for another."""

    def __init__(self, fragment: str) -> None:
        self.pipeline = _launch.parse(
            f"identity name=cuv-source ! {fragment} ! cuvupload ! {_launch.SINK} async=false"
        )
        for element in self.pipeline.children:
            if "queue" in element.get_factory().get_name():
                raise ValueError("A call runs in the caller's thread. Leave the queue out")

        self._sink = self.pipeline.get_by_name("cuv-sink")
        self._pad = Gst.Pad.new("src", Gst.PadDirection.SRC)
        self._pad.link_full(
            self.pipeline.get_by_name("cuv-source").sinkpads[0], Gst.PadLinkCheck.NOTHING
        )
        self._kind: _arrays.Kind | None = None
        self._source: Cuv.Source | None = None
        self._time = 0
        weakref.finalize(self, _stop, self.pipeline, os.getpid())

    def stop(self) -> None:
        self._pad.set_active(False)
        _stop(self.pipeline, os.getpid())
        self._kind = self._source = None

    def forget(self) -> None:
        """Makes the next image the first of a stream."""
        self._pad.push_event(Gst.Event.new_stream_start("cudavision"))

    def _start(self, kind: _arrays.Kind) -> None:
        self.stop()
        caps = Gst.Caps.from_string(kind.caps)
        if kind.gpu is not None:
            self._source = Cuv.Source.new(kind.gpu, caps)
            self.pipeline.set_context(Cuv.context_new(kind.gpu))
            caps = self._source.get_caps()

        segment = Gst.Segment()
        segment.init(Gst.Format.TIME)
        self.pipeline.set_state(Gst.State.PLAYING)
        self._pad.set_active(True)
        self.forget()
        self._pad.push_event(Gst.Event.new_caps(caps))
        self._pad.push_event(Gst.Event.new_segment(segment))
        self._kind, self._time = kind, 0

    def _push(self, image: Any) -> Gst.Sample:
        if self._source:
            buffer = _arrays.device_buffer(image, self._source)
        else:
            buffer = _arrays.host_buffer(image)
        buffer.pts, buffer.duration = self._time, _FRAME_TIME
        self._time += _FRAME_TIME

        result = self._pad.push(buffer)
        _launch.check(self.pipeline)
        if result != Gst.FlowReturn.OK:
            raise ValueError(
                f"The elements do not take {_arrays.describe(image)}, or cannot give what is "
                "asked. Put cuvconvert where the format changes, and cuvdownload before an "
                "element that runs on the CPU"
            )

        sample = self._sink.emit("try-pull-sample", 0)
        if not sample or self._sink.emit("try-pull-sample", 0):
            raise ValueError(
                "The elements must give one frame for each that they take. Set lookahead=0 on "
                "cudastabilize, and leave out those that change the frame rate"
            )
        return sample

    def run(self, image: Any, kind: _arrays.Kind) -> Gst.Sample:
        _launch.claim_process()
        try:
            if kind != self._kind:
                self._start(kind)
            return self._push(image)
        except BaseException:
            self.stop()
            raise


class Pipeline:
    """Elements in gst-launch's syntax, to call with one image after another."""

    def __init__(self, fragment: str) -> None:
        # GLib only warns of a property that is out of range, and PyGObject passes that on.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self._runner = Runner(fragment)
        for warning in caught:
            if "out of range" in str(warning.message):
                raise ValueError(f"Cannot build the pipeline: {warning.message}")
            warnings.warn(warning.message, stacklevel=2)
        self._lock = threading.Lock()

    def __call__(self, image: Any) -> Any:
        """The result, in the same library and on the same device."""
        kind = _arrays.kind_of(image)
        with self._lock:
            sample = self._runner.run(image, kind)
        if Cuv.Frame.new(sample.get_buffer(), sample.get_caps()).get_n_planes() > 1:
            raise ValueError("The result has several planes. End in an RGB or gray format")
        on_host = kind.gpu is None
        return _arrays.to_array(_planes.frame(sample), _arrays.library_of(image), on_host=on_host)
