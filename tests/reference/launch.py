# SPDX-License-Identifier: LGPL-2.1-or-later
"""Sends numpy frames through a launch line, with gst-launch-1.0.

    (out,) = launch.run("cuvupload ! cudadilate ! cuvdownload", "RGB", [frame])

A gray frame is an array of (height, width), and an RGB one of (height, width, channels) in the
format's own order. A YUV frame is a tuple of arrays (Y, U, V), each at its own resolution.
"""

import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

GRAY = {"GRAY8": "u1", "GRAY16_LE": "<u2", "GRAY32F": "<f4"}
CHANNELS = {"RGB": 3, "BGR": 3, "RGBA": 4, "BGRA": 4, "RGBx": 4, "BGRx": 4}
YUV = ("NV12", "I420", "Y42B", "YUY2", "UYVY")
FORMATS = (*GRAY, *CHANNELS, *YUV)


class LaunchError(Exception):
    """The pipeline failed. The message is what gst-launch-1.0 wrote."""


def _round_up(n, multiple):
    return -(-n // multiple) * multiple


def _layout(fmt, width, height):
    """GStreamer's default layout: the frame's size, and (shape, offset, strides) for each array."""
    if fmt in GRAY:
        step = np.dtype(GRAY[fmt]).itemsize
        stride = _round_up(width * step, 4)
        return stride * height, [((height, width), 0, (stride, step))]
    if fmt in CHANNELS:
        step = CHANNELS[fmt]
        stride = _round_up(width * step, 4)
        return stride * height, [((height, width, step), 0, (stride, step, 1))]

    half_width, half_height = (width + 1) // 2, (height + 1) // 2
    if fmt in ("YUY2", "UYVY"):
        stride = 4 * half_width
        luma = ((height, width), fmt.index("Y"), (stride, 2))
        offsets = (1, 3) if fmt == "YUY2" else (0, 2)
        return stride * height, [luma] + [((height, half_width), o, (stride, 4)) for o in offsets]

    stride = _round_up(width, 4)
    luma = ((height, width), 0, (stride, 1))
    rows = height if fmt == "Y42B" else half_height
    start = stride * (height if fmt == "Y42B" else 2 * rows)
    if fmt == "NV12":
        strides, offsets = (stride, 2), (start, start + 1)
        size = start + stride * rows
    else:
        strides = (_round_up(half_width, 4), 1)
        offsets = (start, start + strides[0] * rows)
        size = start + 2 * strides[0] * rows
    return size, [luma] + [((rows, half_width), o, strides) for o in offsets]


def _views(fmt, width, height, data=None):
    size, arrays = _layout(fmt, width, height)
    data = bytearray(size if data is None else data)
    return data, [np.ndarray(s, GRAY.get(fmt, "u1"), data, o, strides) for s, o, strides in arrays]


def size_of(fmt, frame):
    """(width, height)"""
    return (frame[0] if fmt in YUV else frame).shape[1::-1]


def pack(fmt, frame):
    data, views = _views(fmt, *size_of(fmt, frame))
    for view, array in zip(views, frame if fmt in YUV else [frame]):
        np.copyto(view, array, casting="equiv")
    return bytes(data)


def unpack(fmt, width, height, data):
    arrays = tuple(view.copy() for view in _views(fmt, width, height, data)[1])
    return arrays if fmt in YUV else arrays[0]


def random_frame(fmt, width, height, seed=0):
    """Noise; floats are from 0 to 1."""
    rng = np.random.default_rng(seed)
    if fmt == "GRAY32F":
        return rng.random((height, width), np.float32)
    return unpack(fmt, width, height, rng.bytes(_layout(fmt, width, height)[0]))


def media_type(fmt):
    return "video/x-cuv-float" if fmt == "GRAY32F" else "video/x-raw"


def _gst_launch(words, folder):
    """After an error that comes before its main loop runs, gst-launch-1.0 1.22 waits for Ctrl+C."""
    deadline = time.monotonic() + 240
    with subprocess.Popen(
        ["gst-launch-1.0", "--verbose", *words],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        interrupted = False
        while time.monotonic() < deadline:
            try:
                stdout, stderr = process.communicate(timeout=5)
                return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)
            except subprocess.TimeoutExpired as so_far:
                if not interrupted and b"doesn't want to preroll" in (so_far.stderr or b""):
                    process.send_signal(signal.SIGINT)
                    interrupted = True
        process.kill()
        raise AssertionError(f"{' '.join(words)} did not end")


def _launch(line, fmt, frames, caps):
    width, height = size_of(fmt, frames[0])
    fields = f"{media_type(fmt)},format={fmt},width={width},height={height},framerate=30/1"

    with tempfile.TemporaryDirectory() as folder:
        for i, frame in enumerate(frames):
            Path(folder, f"in-{i}").write_bytes(pack(fmt, frame))
        pipeline = (
            f'multifilesrc location=in-%d caps="{fields}{"," if caps else ""}{caps}" ! {line} ! '
            "multifilesink name=result location=out-%06d"
        )
        # gst-launch-1.0 escapes the spaces inside an argument, unless they are in quotes.
        words = re.findall(r'(?:"[^"]*"|\S)+', pipeline)
        done = _gst_launch(words, folder)
        if done.returncode < 0 or "CRITICAL" in done.stderr:
            raise AssertionError(f"{line} crashed ({done.returncode}): {done.stderr}")
        if done.returncode != 0:
            raise LaunchError(done.stderr)
        return done.stdout, [path.read_bytes() for path in sorted(Path(folder).glob("out-*"))]


def run_raw(line, fmt, frames, caps=""):
    """The bytes of each buffer that leaves `line`. `caps` adds fields to the input's caps."""
    return _launch(line, fmt, frames, caps)[1]


def run(line, fmt, frames, caps=""):
    """The frames that leave `line`, in the format and size that it negotiates."""
    log, buffers = _launch(line, fmt, frames, caps)
    if not buffers:
        return []
    last_caps = re.findall(r"result\.GstPad:sink: caps = (.*)", log)[-1]
    out = dict(re.findall(r"([\w-]+)=\(\w+\)(\w+)", last_caps))
    return [unpack(out["format"], int(out["width"]), int(out["height"]), b) for b in buffers]


def error_of(line, fmt, frames, caps=""):
    """The error text of a line that must fail."""
    try:
        _launch(line, fmt, frames, caps)
    except LaunchError as error:
        return str(error)
    raise AssertionError(f"{line} did not fail")
