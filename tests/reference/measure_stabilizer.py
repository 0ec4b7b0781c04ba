# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints how much wobble cudastabilize leaves of a rolling shutter, and how far a tripod drifts.

    measure_stabilizer.py shutter | tripod [FRAMES]

It needs CUV_TEST_DATA.
"""

import sys

import cv2
import numpy as np

import shake
from compare_vidstab import ours

FAST = "quality=fast"


def shutter() -> None:
    print("| Footage | Readout | Wobble | Corrected | Live |")
    for name, footage in (
        ("photo", shake.photo(70, 0.5)),
        ("bird", shake.bird_over_photo(70, 0.5)),
    ):
        rigid, _ = shake.add_shake(footage, 3)
        for readout in (0, 0.5, 0.9):
            clip = shake.add_rolling_shake(footage, 3, readout)
            clips = [clip, ours(clip, FAST), ours(clip, FAST, "lookahead=0")]
            wobbles = " | ".join(f"{shake.wobble(c[20:], rigid[20:]):.3f}" for c in clips)
            print(f"| {name} | {readout} | {wobbles} |", flush=True)


def with_passers_by(count: int, scale: float) -> np.ndarray:
    """The photograph. Figures that are a third of it wide keep crossing it, all from the left."""
    footage = shake.photo(count, scale)
    height, width = footage.shape[1:]
    figure = np.rot90(footage[0], 2)[: height * 2 // 3, : width // 3].copy()
    for i, frame in enumerate(footage):
        x, y = i * 2 % (2 * width) - width // 3, i // width * 17 % (height // 3)
        shown = frame[y : y + len(figure), max(x, 0) : max(x + width // 3, 0)]
        shown[:] = figure[:, max(-x, 0) :][:, : shown.shape[1]]
    return footage


def add_noise(clip: np.ndarray, sigma: float) -> None:
    rng = np.random.default_rng(1)
    for frame in clip:
        frame[:] = np.clip(frame + rng.normal(0, sigma, frame.shape), 0, 255).round()


def tripod(count: int = 10000) -> None:
    clip, path = shake.add_shake(with_passers_by(count, 0.5), pan=0)
    add_noise(clip, 4)
    result = ours(clip, FAST, "tripod=true lookahead=0")
    views = shake.path_after(clip[::50], path[::50], result[::50])
    height, width = clip.shape[1:]
    corners = (views - path[0]) @ [[0, width, 0, width], [0, 0, height, height], [1] * 4]
    drifts = np.linalg.norm(corners, axis=1).max(1)
    print(f"The worst corner ends {drifts[-1]:.2f} px out, and is at most {drifts.max():.2f}.")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    {"shutter": shutter, "tripod": tripod}[sys.argv[1]](*map(int, sys.argv[2:]))
