# SPDX-License-Identifier: LGPL-2.1-or-later
"""The frames of a file, and their flow."""

from __future__ import annotations

import os
import time
import warnings
from types import ModuleType
from typing import Any, Iterator

from . import _arrays, _flow, _launch, _planes
from ._gi import Gst
from ._launch import Property

_PATIENCE_S = 20
_CONVERT = "Convert it first, as with ffmpeg -i IN -c:v libx264 -crf 10 OUT.mkv"

# GstAutoplugSelectResult, which has no typelib.
_TRY, _SKIP = 0, 2


def _without_alpha(_bin: Gst.Bin, _pad: Gst.Pad, _caps: Gst.Caps, factory: Any) -> int:
    """Alpha is not needed, and its decoder refuses a browser's recording, which only claims it."""
    return _SKIP if "alphadecodebin" in factory.get_name() else _TRY


def _check(pipeline: Gst.Pipeline) -> None:
    try:
        _launch.check(pipeline)
    except RuntimeError as error:
        if pipeline.get_by_name("decoded").sinkpads[0].has_current_caps():
            raise
        raise RuntimeError(f"The file has no video that GStreamer can decode ({error})") from None


def _next_sample(pipeline: Gst.Pipeline) -> Gst.Sample | None:
    sink, decoded = pipeline.get_by_name("cuv-sink"), pipeline.get_by_name("decoded")
    deadline = time.monotonic() + _PATIENCE_S
    while not (sample := sink.emit("try-pull-sample", Gst.SECOND // 10)):
        _check(pipeline)
        if sink.get_property("eos"):
            return None
        if time.monotonic() > deadline and not decoded.get_property("current-level-buffers"):
            raise RuntimeError(f"GStreamer's decoder has stalled, as it does on a GIF. {_CONVERT}")
    return sample


def _check_length(pipeline: Gst.Pipeline, covered: int) -> None:
    advice = f"It is damaged, has pauses, or was cut without encoding. {_CONVERT}"
    if covered == 0:
        raise RuntimeError(f"GStreamer finds no frames in the file. {advice}")

    is_known, duration = pipeline.query_duration(Gst.Format.TIME)
    if is_known and covered < min(0.9 * duration, duration - Gst.SECOND / 4):
        warnings.warn(
            f"The frames cover {covered / Gst.SECOND:.1f} of the file's "
            f"{duration / Gst.SECOND:.1f} seconds. {advice}",
            RuntimeWarning,
            stacklevel=3,
        )


def video(
    path: str | os.PathLike[str], library: ModuleType | None = None, **properties: Property
) -> Iterator[tuple[Any, Any]]:
    """Each RGB frame of a file, with the flow from the frame before, or None for the first.

    They are NumPy arrays, or with library=torch or cupy they stay on the device. The keywords are
    those of optical_flow().
    """
    import numpy

    library = library or numpy
    if not hasattr(library, "from_dlpack") and library is not numpy:
        raise TypeError(f"Expected the module numpy, torch or cupy as library, not {library!r}")

    pipeline = _launch.parse(
        "filesrc name=file ! decodebin name=decoder ! video/x-raw(ANY) ! "
        "queue name=decoded max-size-buffers=2 ! "
        "cuvconvert video-direction=auto ! video/x-raw(memory:CUDAMemory),format=RGB ! "
        f"{_launch.flow_element(properties)} ! {_launch.SINK} max-buffers=2"
    )
    # For Python's own errors, such as FileNotFoundError.
    open(path, "rb").close()
    pipeline.get_by_name("file").set_property("location", os.fspath(path))
    pipeline.get_by_name("decoder").connect("autoplug-select", _without_alpha)

    # A frame without a duration counts as endless, and so draws no warning.
    covered, on_host = 0, library is numpy
    try:
        pipeline.set_state(Gst.State.PLAYING)
        while sample := _next_sample(pipeline):
            covered += max(sample.get_buffer().duration, 1)
            frame = _arrays.to_array(_planes.frame(sample), library, on_host=on_host)
            yield frame, _flow.unless_alone(_flow.fields_of(sample, library, on_host))
        _check_length(pipeline, covered)
    finally:
        pipeline.set_state(Gst.State.NULL)
