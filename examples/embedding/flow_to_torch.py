#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Flow as a PyTorch tensor, without a copy: the mean motion of a video.

flow_to_torch.py ['filesrc location=clip.mp4 ! decodebin']
"""

import sys

import cudavision
import torch
from gi.repository import Gst

RINGS = "videotestsrc pattern=zone-plate kx2=5 ky2=5 horizontal-speed=2 num-buffers=30"


def main(source: str) -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"{source} ! cuvupload ! cudaflowtvl1 ! appsink name=sink sync=false max-buffers=2"
    )
    sink = pipeline.get_by_name("sink")
    means = []

    pipeline.set_state(Gst.State.PLAYING)
    while not sink.get_property("eos") or pipeline.get_bus().have_pending():
        if failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            pipeline.set_state(Gst.State.NULL)
            sys.exit(failure.parse_error()[0].message)

        sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
        if sample and (field := cudavision.flow(sample)):
            flow = torch.from_dlpack(field)  # float32, (height, width, 2)
            means.append(flow.mean(dim=(0, 1)))  # enqueued: nothing waits here
    pipeline.set_state(Gst.State.NULL)

    u, v = torch.stack(means).mean(dim=0).tolist() if means else (0, 0)
    print(f"{len(means)} flows, mean motion {u:.2f} {v:.2f} pixels a frame")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else RINGS)
