# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames and flow as PyTorch, CuPy or NumPy arrays, and back, through DLPack and without a copy."""

from __future__ import annotations

import math
import sys
from typing import Any, Protocol

import gi

gi.require_version("Cuv", "1.0")
gi.require_version("Gst", "1.0")
from gi.repository import Cuv, Gst  # noqa: E402

from . import _dlpack  # noqa: E402

__all__ = [
    "Plane",
    "Source",
    "SupportsDLPack",
    "Tensor",
    "confidence",
    "flow",
    "frame",
    "stats",
    "tensor",
]

# DLPack's numbers for devices, types and streams.
_CPU, _CUDA, _CUDA_MANAGED = 1, 2, 13
_UINT8, _UINT16, _FLOAT16, _FLOAT32 = (1, 8), (1, 16), (2, 16), (2, 32)
_TYPE_NAMES = {_UINT8: "uint8", _UINT16: "uint16", _FLOAT32: "float32"}
_DEFAULT_STREAM = 1


class SupportsDLPack(Protocol):
    """An array of PyTorch, CuPy, NumPy or JAX, or a Plane."""

    @property
    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


def _layout(frame: Cuv.Frame, plane: int) -> tuple[tuple[int, int], tuple[int, ...]]:
    """The type and the shape of one plane."""
    name = frame.get_format()
    dtype, channels = _UINT8, 1
    if name in ("GRAY32F", "FLOW"):
        dtype = _FLOAT32
    elif name.upper().endswith("LE"):
        dtype = _UINT16
    if name in ("FLOW", "YUY2", "UYVY") or (name.startswith(("NV", "P0")) and plane == 1):
        channels = 2
    elif name in ("RGB", "BGR", "RGBA", "BGRA", "RGBx", "BGRx"):
        channels = len(name)

    row_bytes, rows = frame.get_plane_size(plane)
    columns = row_bytes * 8 // dtype[1] // channels
    return dtype, (rows, columns) if channels == 1 else (rows, columns, channels)


class _Reading:
    """Lasts as long as the consumer's array, and then lets the pipeline reuse the memory."""

    def __init__(self, frame: Cuv.Frame, stream: int) -> None:
        self.frame = frame
        # The end is recorded on the stream, and CuPy destroys those that nobody holds.
        cupy = sys.modules.get("cupy")
        on_gpu = frame.get_device_id() != Cuv.DEVICE_CPU
        self.stream = cupy.cuda.get_current_stream() if cupy and on_gpu else None
        frame.begin_read(stream)

    def __del__(self) -> None:
        self.frame.end()


class Plane:
    """A read-only plane of a picture, a flow field or its confidence, to pass to from_dlpack()."""

    def __init__(
        self,
        sample: Gst.Sample,
        plane: int,
        direction: Cuv.FlowDirection | None,
        *,
        is_confidence: bool = False,
    ) -> None:
        self._sample, self._plane, self._direction = sample, plane, direction
        self._is_confidence = is_confidence
        frame = self._new_frame()
        if not 0 <= plane < frame.get_n_planes():
            raise IndexError(f"{frame.get_format()} has planes 0 to {frame.get_n_planes() - 1}")

        device_id = frame.get_device_id()
        self._device = (_CPU, 0) if device_id == Cuv.DEVICE_CPU else (_CUDA, device_id)
        self._dtype, self.shape = _layout(frame, plane)

    def _new_frame(self) -> Cuv.Frame:
        if self._direction is None:
            return Cuv.Frame.new(self._sample.get_buffer(), self._sample.get_caps())
        if self._is_confidence:
            return Cuv.Frame.new_confidence(self._sample.get_buffer(), self._direction)
        return Cuv.Frame.new_flow(self._sample.get_buffer(), self._direction)

    def _strides(self, frame: Cuv.Frame) -> tuple[int, ...]:
        pitch, remainder = divmod(frame.get_pitch(self._plane), self._dtype[1] // 8)
        if remainder:
            raise BufferError("The pitch is not a whole number of samples. Pad the rows")
        return (pitch, *self.shape[2:], 1)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or (dl_device is not None and tuple(dl_device) != self._device):
            raise BufferError("A plane stays where it is. Copy the array that from_dlpack() gives")
        if stream == -1:
            raise BufferError("The pipeline must know who reads its memory. Name the stream")

        frame = self._new_frame()
        strides = self._strides(frame)
        reading = _Reading(frame, stream or _DEFAULT_STREAM)
        # Never the versioned kind: that would have to say "read-only", which CuPy refuses.
        return _dlpack.export(
            reading, frame.get_data(self._plane), self._device, self._dtype, self.shape, strides
        )


class Tensor(Plane):
    """The read-only tensor that cudatensor has made of a frame, to pass to from_dlpack()."""

    def __init__(self, sample: Gst.Sample) -> None:
        super().__init__(sample, 0, None)
        self._info = info = Cuv.buffer_get_tensor_info(sample.get_buffer())[1]
        self._dtype = _FLOAT16 if info.type == Cuv.TensorType.FLOAT16 else _FLOAT32
        size = (info.height, info.width)
        self.shape = (1, *size, 3) if info.layout == Cuv.TensorLayout.NHWC else (1, 3, *size)

    def _new_frame(self) -> Cuv.Frame:
        return Cuv.Frame.new_tensor(self._sample.get_buffer())

    def _strides(self, frame: Cuv.Frame) -> tuple[int, ...]:
        return tuple(math.prod(self.shape[i + 1 :]) for i in range(len(self.shape)))

    def to_frame(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Where a place in the tensor lies in the frame. It takes numbers or arrays of them."""
        info = self._info
        return x * info.scale_x + info.offset_x, y * info.scale_y + info.offset_y


def tensor(sample: Gst.Sample) -> Tensor:
    """The model's input that cudatensor has attached to a sample."""
    return Tensor(sample)


def frame(sample: Gst.Sample, plane: int = 0) -> Plane:
    """One plane of a sample's picture, of shape (rows, columns) or (rows, columns, channels)."""
    return Plane(sample, plane, None)


def _field(sample: Gst.Sample, *, backward: bool, is_confidence: bool) -> Plane | None:
    both = (Cuv.FlowDirection.FORWARD, Cuv.FlowDirection.BACKWARD)
    if not any(Cuv.buffer_has_flow(sample.get_buffer(), direction) for direction in both):
        return None
    return Plane(sample, 0, both[backward], is_confidence=is_confidence)


def flow(sample: Gst.Sample, *, backward: bool = False) -> Plane | None:
    """A sample's flow, as float32 of shape (rows, columns, 2). A stream's first frame has none."""
    return _field(sample, backward=backward, is_confidence=False)


def confidence(sample: Gst.Sample, *, backward: bool = False) -> Plane | None:
    """How far to trust each vector of flow(), as float32 from 0 to 1 of shape (rows, columns)."""
    return _field(sample, backward=backward, is_confidence=True)


class Source:
    """Makes buffers for appsrc out of arrays. Give appsrc its `caps`."""

    def __init__(self, caps: Gst.Caps | str, device_id: int = Cuv.DEVICE_AUTO) -> None:
        if not Gst.is_initialized():
            raise RuntimeError("GStreamer is not initialised. Call Gst.init([]) first")

        parsed = Gst.Caps.from_string(caps) if isinstance(caps, str) else caps
        if parsed is None:
            raise ValueError(f"{caps!r} are not caps, such as 'video/x-raw,format=RGB,width=...'")

        self._source = Cuv.Source.new(device_id, parsed)
        self.caps: Gst.Caps = self._source.get_caps()
        # From a source of its own, whose pool is then freed.
        model = Cuv.Frame.new(Cuv.Source.new(device_id, parsed).acquire(), self.caps)
        self._layouts = [_layout(model, plane) for plane in range(model.get_n_planes())]

    def _capsule(self, array: SupportsDLPack) -> object:
        """Has the array's library order our stream after the work that writes it."""
        options = {}
        if array.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED):
            if not self._source.get_stream():
                raise ValueError("The array is on a GPU, but the source is on the CPU. Move it")
            options["stream"] = self._source.get_stream()
        try:
            return array.__dlpack__(max_version=(1, 0), **options)
        except TypeError:
            return array.__dlpack__(**options)

    def _locate(self, plane: int, capsule: object) -> tuple[int, int]:
        """A plane's address and pitch."""
        address, dtype, shape, strides = _dlpack.describe(capsule)
        wanted_dtype, wanted_shape = self._layouts[plane]
        if (dtype, shape) != (wanted_dtype, wanted_shape):
            raise ValueError(
                f"Plane {plane} must be {_TYPE_NAMES[wanted_dtype]} of shape {wanted_shape}, "
                f"not {_TYPE_NAMES.get(dtype, 'another type')} of shape {shape}"
            )

        channels = shape[2] if len(shape) == 3 else 1
        packed = (shape[1] * channels, *shape[2:], 1)
        # The stride of a dimension of length one means nothing.
        strides = tuple(s if n > 1 else p for n, s, p in zip(shape, strides or packed, packed))
        if strides[1:] != packed[1:] or strides[0] < packed[0]:
            raise ValueError(f"Plane {plane} has strides {strides}. Make the array contiguous")
        return address, strides[0] * dtype[1] // 8

    def wrap(self, *planes: SupportsDLPack) -> Gst.Buffer:
        """A buffer of one array for each plane. It keeps them alive; do not change them after."""
        if len(planes) != len(self._layouts):
            raise ValueError(f"The format has {len(self._layouts)} planes. Pass an array for each")

        capsules = [self._capsule(array) for array in planes]
        addresses, pitches = zip(*(self._locate(*each) for each in enumerate(capsules)))
        return self._source.wrap(addresses, pitches, self._source.get_stream(), capsules.clear)


def stats(element: Gst.Element | None = None) -> dict[str, int]:
    """The counters of one of our elements, or of the whole process."""
    counters = Cuv.get_stats() if element is None else element.get_property("stats")
    names = (counters.nth_field_name(i) for i in range(counters.n_fields()))
    return {name: counters.get_uint64(name)[1] for name in names}
