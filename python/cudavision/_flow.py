# SPDX-License-Identifier: LGPL-2.1-or-later
"""Optical flow between two arrays."""

from __future__ import annotations

import functools
import threading
from types import ModuleType
from typing import Any

from . import _arrays, _launch, _planes
from ._gi import Cuv, Gst
from ._launch import Property
from ._pipeline import Runner

# Each thread keeps this many pipelines, one for each size, device and set of properties.
_KEPT = 4

_LUMA = (0.299, 0.587, 0.114)


def _new_runner(kind: _arrays.Kind, **properties: Property) -> Runner:
    return Runner(_launch.flow_element(properties))


class _Runners(threading.local):
    def __init__(self) -> None:
        self.get = functools.lru_cache(_KEPT)(_new_runner)


_runners = _Runners()


def fields_of(sample: Gst.Sample, library: ModuleType, on_host: bool) -> list[Any]:
    """Each flow that the sample carries, followed by its confidence if it has one."""
    buffer, planes = sample.get_buffer(), []
    for direction in (Cuv.FlowDirection.FORWARD, Cuv.FlowDirection.BACKWARD):
        if Cuv.buffer_has_flow(buffer, direction):
            planes.append(_planes.Plane(sample, 0, direction))
        if Cuv.buffer_has_confidence(buffer, direction):
            planes.append(_planes.Plane(sample, 0, direction, is_confidence=True))
    return [_arrays.to_array(plane, library, on_host=on_host) for plane in planes]


def unless_alone(fields: list[Any]) -> Any:
    return tuple(fields) if len(fields) > 1 else next(iter(fields), None)


def _is_batch(images: Any) -> bool:
    has_channels = images.ndim > 2 and images.shape[-1] in (1, 3, 4)
    if images.ndim > 2 and not has_channels and (images.ndim > 3 or len(images) == 3):
        raise ValueError(
            f"Expected the channels last, not {_arrays.describe(images)}. Use moveaxis(-3, -1), "
            "or give a batch of gray images a last dimension of 1"
        )
    if images.ndim > 4 or 0 in images.shape:
        raise ValueError(f"Expected an image or a batch of them, not {_arrays.describe(images)}")
    return bool(images.ndim == (4 if has_channels else 3))


def _without_float_colour(image: Any) -> Any:
    """GStreamer has no format for it."""
    if _arrays.type_name(image) == "float32" and image.ndim == 3 and image.shape[2] > 1:
        return sum(image[..., channel] * weight for channel, weight in enumerate(_LUMA))
    return image


def _pair(a: Any, b: Any, properties: dict[str, Property]) -> list[Any]:
    a, b = _without_float_colour(a), _without_float_colour(b)
    kind = _arrays.kind_of(a)
    runner = _runners.get(kind, **properties)
    _launch.claim_process()
    runner.forget()
    runner.run(a, kind)
    return fields_of(runner.run(b, kind), _arrays.library_of(a), kind.gpu is None)


def optical_flow(a: Any, b: Any, **properties: Property) -> Any:
    """The flow from a to b, as float32 of shape (H, W, 2), or (N, H, W, 2) for a batch.

    The keywords are the properties of cudaflowtvl1, such as quality="fast". With direction="both"
    or confidence=True the result is a tuple, in which each flow is followed by its confidence.
    """
    library = _arrays.library_of(a)
    if (library, _arrays.gpu_of(a)) != (_arrays.library_of(b), _arrays.gpu_of(b)):
        raise ValueError("Expected both arrays in one library and on one device")
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        raise ValueError(f"Expected two alike, not {_arrays.describe(a)} and {_arrays.describe(b)}")

    if not _is_batch(a):
        return unless_alone(_pair(a, b, properties))
    pairs = [_pair(first, second, properties) for first, second in zip(a, b)]
    return unless_alone([library.stack(fields) for fields in zip(*pairs)])
