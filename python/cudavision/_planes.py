# SPDX-License-Identifier: LGPL-2.1-or-later
"""A sample's picture, flow, confidence and tensor, for array libraries to read."""

from __future__ import annotations

import math
import sys
from typing import Any

from . import _dlpack
from ._gi import Cuv, Gst

# DLPack's numbers for devices, types and streams.
CPU, CUDA, CUDA_MANAGED = 1, 2, 13
UINT8, UINT16, FLOAT16, FLOAT32 = (1, 8), (1, 16), (2, 16), (2, 32)
TYPE_NAMES = {UINT8: "uint8", UINT16: "uint16", FLOAT16: "float16", FLOAT32: "float32"}
_DEFAULT_STREAM, _PER_THREAD_STREAM = 1, 2


def layout(frame: Cuv.Frame, plane: int) -> tuple[tuple[int, int], tuple[int, ...]]:
    """The type and the shape of one plane."""
    name = frame.get_format()
    dtype, channels = UINT8, 1
    if name in ("GRAY32F", "FLOW"):
        dtype = FLOAT32
    elif name.upper().endswith("LE"):
        dtype = UINT16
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
        self._device = (CPU, 0) if device_id == Cuv.DEVICE_CPU else (CUDA, device_id)
        self._dtype, self.shape = layout(frame, plane)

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

    def to_numpy(self) -> Any:
        """A copy on the host, as a NumPy array. It waits for the pixels."""
        import numpy

        array = numpy.empty(self.shape, TYPE_NAMES[self._dtype])
        self._new_frame().download(self._plane, array.ctypes.data)
        return array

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
        if dl_device is not None and tuple(dl_device) != self._device:
            raise BufferError("A plane stays on its device. For the host, call to_numpy()")
        if stream == -1:
            raise BufferError("The pipeline must know who reads its memory. Name the stream")

        # The reading may end in another thread. The default stream is ordered with each thread's.
        if not stream or stream == _PER_THREAD_STREAM:
            stream = _DEFAULT_STREAM

        frame = self._new_frame().copy() if copy else self._new_frame()
        strides = self._strides(frame)
        reading = _Reading(frame, stream)
        # Never the versioned kind: that would have to say "read-only", which CuPy refuses.
        return _dlpack.export(
            reading, frame.get_data(self._plane), self._device, self._dtype, self.shape, strides
        )


class Tensor(Plane):
    """The read-only tensor that cudatensor has made of a frame, to pass to from_dlpack()."""

    def __init__(self, sample: Gst.Sample) -> None:
        super().__init__(sample, 0, None)
        self._info = info = Cuv.buffer_get_tensor_info(sample.get_buffer())[1]
        self._dtype = FLOAT16 if info.type == Cuv.TensorType.FLOAT16 else FLOAT32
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
