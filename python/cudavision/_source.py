# SPDX-License-Identifier: LGPL-2.1-or-later
"""Buffers for appsrc, made of arrays without a copy."""

from __future__ import annotations

import sys
from typing import Any, Protocol

from . import _dlpack
from ._gi import Cuv, Gst
from ._planes import CUDA, CUDA_MANAGED, TYPE_NAMES, layout


class SupportsDLPack(Protocol):
    """An array of PyTorch, CuPy, NumPy or JAX, or a Plane."""

    @property
    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


class _Writable:
    """A NumPy array without its read-only flag, with which NumPy 1 exports nothing."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.__array_interface__ = {**array.__array_interface__, "data": (array.ctypes.data, False)}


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
        self._layouts = [layout(model, plane) for plane in range(model.get_n_planes())]

    def _capsule(self, array: SupportsDLPack) -> object:
        """Has the array's library order our stream after the work that writes it."""
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(array, numpy.ndarray):
            array = numpy.asarray(_Writable(array))

        options = {}
        if array.__dlpack_device__()[0] in (CUDA, CUDA_MANAGED):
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
                f"Plane {plane} must be {TYPE_NAMES[wanted_dtype]} of shape {wanted_shape}, "
                f"not {TYPE_NAMES.get(dtype, 'another type')} of shape {shape}"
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
