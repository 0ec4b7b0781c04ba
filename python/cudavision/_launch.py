# SPDX-License-Identifier: LGPL-2.1-or-later
"""Making pipelines, and turning their messages into exceptions."""

from __future__ import annotations

import os
import re
import warnings
from typing import Mapping, Union

from ._gi import GLib, Gst

Property = Union[bool, int, float, str]

SINK = 'appsink name=cuv-sink sync=false enable-last-sample=false caps="{}"'.format(
    ";".join(f"video/{media}(memory:CUDAMemory)" for media in ("x-raw", "x-cuv-float"))
)

_user: int | None = None


def claim_process() -> None:
    """Neither CUDA nor our worker threads survive a fork."""
    global _user
    if _user not in (None, os.getpid()):
        raise RuntimeError(
            "cudavision was used before this process was forked, and cannot run in it. Start "
            'workers with "spawn", as in DataLoader(..., multiprocessing_context="spawn")'
        )
    _user = os.getpid()


def parse(line: str) -> Gst.Pipeline:
    claim_process()
    Gst.init([])
    try:
        return Gst.parse_launch_full(line, None, Gst.ParseFlags.FATAL_ERRORS)
    except GLib.Error as error:
        raise ValueError(f"Cannot build the pipeline: {error.message}") from None


def flow_element(properties: Mapping[str, Property]) -> str:
    """cudaflowtvl1 with these properties, as part of a launch line."""
    specs = {spec.name: spec for spec in parse("cudaflowtvl1").list_properties()}
    words = ["cudaflowtvl1"]
    for keyword, value in properties.items():
        name = keyword.rstrip("_").replace("_", "-")
        if name not in specs or name in ("name", "parent", "stats"):
            raise TypeError(f"cudaflowtvl1 has no property {keyword!r} to set")
        if not re.fullmatch(r"[\w.+-]+", str(value)):
            raise ValueError(f"{keyword} must be a number or one word, not {value!r}")
        words.append(f"{name}={value}")

        spec = specs[name]
        if hasattr(spec, "minimum") and not spec.minimum <= float(value) <= spec.maximum:
            raise ValueError(
                f"{keyword} must be from {spec.minimum} to {spec.maximum}, not {value}"
            )
    return " ".join(words)


def check(pipeline: Gst.Pipeline) -> None:
    """Empties the bus."""
    bus = pipeline.get_bus()
    while message := bus.pop_filtered(Gst.MessageType.ERROR | Gst.MessageType.WARNING):
        if message.type == Gst.MessageType.ERROR:
            raise RuntimeError(f"{message.src.get_name()}: {message.parse_error()[0].message}")
        warnings.warn(message.parse_warning()[0].message, RuntimeWarning, stacklevel=2)
