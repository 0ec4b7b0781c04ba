# SPDX-License-Identifier: LGPL-2.1-or-later
"""What NumPy, PyTorch and CuPy do differently."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any, NamedTuple

from ._gi import Cuv, Gst
from ._planes import Plane

# By the type and the number of channels.
_FORMATS = {
    ("uint8", 1): "video/x-raw,format=GRAY8",
    ("uint8", 3): "video/x-raw,format=RGB",
    ("uint8", 4): "video/x-raw,format=RGBA",
    ("uint16", 1): "video/x-raw,format=GRAY16_LE",
    ("float32", 1): "video/x-cuv-float,format=GRAY32F",
}


class Kind(NamedTuple):
    """What a pipeline has to be built for."""

    caps: str
    gpu: int | None


def library_of(array: Any) -> ModuleType:
    for name, class_name in (("numpy", "ndarray"), ("torch", "Tensor"), ("cupy", "ndarray")):
        library = sys.modules.get(name)
        if library and isinstance(array, getattr(library, class_name)):
            return library
    raise TypeError(f"Expected an array of NumPy, PyTorch or CuPy, not {type(array).__name__}")


def type_name(array: Any) -> str:
    return str(array.dtype).rpartition(".")[2]


def describe(array: Any) -> str:
    return f"{type_name(array)} of shape {tuple(array.shape)}"


def gpu_of(array: Any) -> int | None:
    name = library_of(array).__name__
    if name == "cupy":
        return int(array.device.id)
    return int(array.get_device()) if name == "torch" and array.is_cuda else None


def kind_of(image: Any) -> Kind:
    gpu = gpu_of(image)
    channels = image.shape[2] if image.ndim == 3 else 1 if image.ndim == 2 else 0
    if not (caps := _FORMATS.get((type_name(image), channels))):
        raise ValueError(
            "Expected uint8 of shape (H, W), (H, W, 3) or (H, W, 4), or uint16 or float32 of shape "
            f"(H, W), not {describe(image)}"
            + (". Convert it to float32, from 0 to 1" if type_name(image) == "float64" else "")
        )
    height, width = image.shape[:2]
    if not 0 < min(height, width) <= max(height, width) <= Cuv.MAX_SIZE:
        raise ValueError(f"Expected sides from 1 to {Cuv.MAX_SIZE}, not {describe(image)}")
    return Kind(f"{caps},width={width},height={height},framerate=30/1", gpu)


def packed(image: Any) -> Any:
    """The image with no gaps, and without a last dimension of one."""
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[..., 0]
    library = library_of(image)
    if library.__name__ == "torch":
        return image.detach().contiguous()
    return library.ascontiguousarray(image)


def device_buffer(image: Any, source: Cuv.Source) -> Gst.Buffer:
    """In place, after the work of the current stream. DLPack would take several times as long."""
    image, library = packed(image), library_of(image)
    if library.__name__ == "torch":
        address, size = image.data_ptr(), image.numel() * image.element_size()
        stream = library.cuda.current_stream(image.get_device()).cuda_stream
    else:
        address, size = image.data.ptr, image.nbytes
        with image.device:
            stream = library.cuda.get_current_stream().ptr
    return source.wrap([address], [size // len(image)], stream, [image].clear)


def host_buffer(image: Any) -> Gst.Buffer:
    """A copy in system memory, where GStreamer pads each row to four bytes."""
    import numpy

    rows = numpy.asarray(packed(image)).reshape(len(image), -1).view("uint8")
    if padding := -rows.shape[1] % 4:
        rows = numpy.pad(rows, ((0, 0), (0, padding)))
    return Gst.Buffer.new_wrapped(rows.tobytes())


def to_array(plane: Plane, library: ModuleType, *, on_host: bool) -> Any:
    return library.asarray(plane.to_numpy()) if on_host else library.from_dlpack(plane)
