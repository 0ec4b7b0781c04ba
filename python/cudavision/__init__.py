# SPDX-License-Identifier: LGPL-2.1-or-later
"""Optical flow and GStreamer's filters on the arrays of NumPy, PyTorch and CuPy."""

from __future__ import annotations

from ._flow import optical_flow
from ._gi import Cuv, Gst
from ._pipeline import Pipeline
from ._planes import Plane, Tensor, confidence, flow, frame, tensor
from ._source import Source, SupportsDLPack
from ._video import video

__all__ = [
    "Pipeline",
    "Plane",
    "Source",
    "SupportsDLPack",
    "Tensor",
    "confidence",
    "flow",
    "frame",
    "optical_flow",
    "stats",
    "tensor",
    "video",
]


def stats(element: Gst.Element | None = None) -> dict[str, int]:
    """The counters of one of our elements, or of the whole process."""
    counters = Cuv.get_stats() if element is None else element.get_property("stats")
    names = (counters.nth_field_name(i) for i in range(counters.n_fields()))
    return {name: counters.get_uint64(name)[1] for name in names}
