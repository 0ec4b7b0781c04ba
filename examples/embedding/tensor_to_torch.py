#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""A PyTorch model on each frame, without a copy: a small one that finds the brightest spot.

tensor_to_torch.py ['filesrc location=clip.mp4 ! decodebin']
"""

import sys

import cudavision
import torch
from gi.repository import Gst

BALL = "videotestsrc pattern=ball num-buffers=1 ! video/x-raw,format=NV12,width=640,height=360"
SIDE = 320


def new_model() -> torch.nn.Module:
    """Takes (1, 3, SIDE, SIDE), and gives a score for each pixel."""
    model = torch.nn.Conv2d(3, 1, kernel_size=21, padding="same", bias=False)
    torch.nn.init.ones_(model.weight)
    return model.requires_grad_(False)


def main(source: str) -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"{source} ! cudatensor width={SIDE} height={SIDE} add-borders=true scale=<1/255> ! "
        "appsink name=sink sync=false max-buffers=2"
    )
    sink = pipeline.get_by_name("sink")
    model = new_model()

    pipeline.set_state(Gst.State.PLAYING)
    while not sink.get_property("eos") or pipeline.get_bus().have_pending():
        if failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            pipeline.set_state(Gst.State.NULL)
            sys.exit(failure.parse_error()[0].message)

        if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
            tensor = cudavision.tensor(sample)
            batch = torch.from_dlpack(tensor)
            row, column = divmod(int(model.to(batch.device)(batch).argmax()), SIDE)
            x, y = tensor.to_frame(column + 0.5, row + 0.5)
            print(f"brightest at {x:.0f} {y:.0f}")
    pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else BALL)
