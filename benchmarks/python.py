#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""python.py BENCH: what cudavision.optical_flow() adds to the operator, with PyTorch's tensors.

BENCH is build/benchmarks/bench, which times the operator. The target is for an H100.
"""

from __future__ import annotations

import re
import statistics
import subprocess
import sys
import time
from typing import Callable

import cudavision
import torch

TARGET_MS = 0.1
CALLS = 200


def median_ms(call: Callable[[], object], calls: int) -> float:
    """Of a call, in batches that end when the GPU has finished."""
    times = []
    for _ in range(9 * CALLS // calls):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / calls)
    return 1e3 * statistics.median(times)


def main(bench: str) -> None:
    table = subprocess.run([bench, "tvl1"], check=True, capture_output=True, text=True).stdout
    torch.manual_seed(0)
    scene = torch.nn.functional.interpolate(
        torch.rand(1, 1, 140, 245, device="cuda"), scale_factor=8, mode="bilinear"
    )
    scene = (255 * scene[0, 0]).byte()
    a, b = scene[:1080, :1920].contiguous(), scene[3:1083, 5:1925].contiguous()

    for quality, text in re.findall(r"1920x1080, (fast|balanced) +\| +([\d.]+) ms", table):

        def call(quality: str = quality) -> object:
            return cudavision.optical_flow(a, b, quality=quality)

        operator, queued, alone = float(text), median_ms(call, CALLS), median_ms(call, 1)
        print(
            f"{quality}: the operator takes {operator:.3f} ms. A call adds {queued - operator:.3f} "
            f"ms (target {TARGET_MS}), or {alone - operator:.3f} ms if the host waits for each."
        )


if __name__ == "__main__":
    main(sys.argv[1])
