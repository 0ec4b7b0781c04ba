# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real footage with a known shake and pan, and measures of what a stabiliser leaves of them.

A clip is an array of gray frames. A path holds, for each frame, the 3x3 matrix that takes its
pixels to those of the footage.
"""

import os
from pathlib import Path
from typing import Optional, Tuple

import cv2
import numpy as np

DATA = Path(os.environ.get("CUV_TEST_DATA", "/nonexistent"))
WARP = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP


def read_video(name: str, first: int, count: int, scale: float = 1) -> np.ndarray:
    capture = cv2.VideoCapture(str(DATA / "video" / name))
    for _ in range(first):
        capture.grab()
    frames = (cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2GRAY) for _ in range(count))
    return np.array(
        [cv2.resize(f, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for f in frames]
    )


def photo(count: int, scale: float = 1) -> np.ndarray:
    still = cv2.imread(str(DATA / "flow/RubberWhale/frame0.png"), cv2.IMREAD_GRAYSCALE)
    still = cv2.resize(still, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.array([still] * count)


def bird_over_photo(count: int, scale: float = 1) -> np.ndarray:
    """An oval of the cockatoo clip that swings over the photo, and hides a third of the view."""
    clip = photo(count, scale)
    birds = read_video("cockatoo_yuv420.mp4", 0, count, 0.28 * scale)
    height, width = birds.shape[1:]
    oval = cv2.ellipse(
        np.zeros((height, width), np.uint8),
        ((width / 2, height / 2), (0.85 * width, height), 0),
        1,
        -1,
    )
    for i, bird in enumerate(birds):
        x = round((clip.shape[2] - width) * (0.5 + 0.45 * np.sin(i / 7)))
        y = round((clip.shape[1] - height) * (0.5 + 0.3 * np.cos(i / 5)))
        np.copyto(clip[i, y : y + height, x : x + width], bird, where=oval > 0)
    return clip


def shaky_path(
    shape: Tuple[int, ...], times: np.ndarray, strength: float, pan: float
) -> np.ndarray:
    """The matrices at `times`, in frames, for a window that is 0.8 of the footage's size.

    The shake is a sum of waves from 1 to 10 Hz at 30 frames a second, the slower the larger. Its
    RMS is `strength` times 0.6% of the width in x and y, and 0.3 degrees. The pan covers the share
    `pan` of the width.
    """
    count, full_height, full_width = shape
    width, height = window(shape)
    rng = np.random.default_rng(7)
    hertz = rng.uniform(1, 10, (3, 12, 1))
    phases = rng.random(hertz.shape)

    def waves(at: np.ndarray) -> np.ndarray:
        return (np.sin(2 * np.pi * (hertz * at / 30 + phases)) / hertz).sum(1)

    sizes = strength * np.array([[0.006 * width], [0.006 * width], [np.radians(0.3)]])
    x, y, angle = waves(times) * sizes / waves(np.arange(count)).std(1, keepdims=True)
    x += (times / (count - 1) - 0.5) * pan * width

    cos, sin = np.cos(angle), np.sin(angle)
    path = np.zeros((len(times), 3, 3))
    path[:, 0] = np.c_[cos, sin, x + (full_width - cos * width - sin * height) / 2]
    path[:, 1] = np.c_[-sin, cos, y + (full_height + sin * width - cos * height) / 2]
    path[:, 2, 2] = 1
    return path


def window(shape: Tuple[int, ...]) -> Tuple[int, int]:
    return int(0.8 * shape[2]) // 4 * 4, int(0.8 * shape[1]) // 4 * 4


def add_shake(
    footage: np.ndarray, strength: float = 1, pan: float = 0.1
) -> Tuple[np.ndarray, np.ndarray]:
    """The view through a window that pans across the footage in a shaky hand, and its path."""
    path = shaky_path(footage.shape, np.arange(len(footage)), strength, pan)
    size = window(footage.shape)
    clip = [cv2.warpAffine(f, m[:2], size, flags=WARP) for f, m in zip(footage, path)]
    return np.array(clip), path


def add_rolling_shake(footage: np.ndarray, strength: float, readout: float) -> np.ndarray:
    """The same, where the rows are exposed over the share `readout` of a frame's time."""
    width, height = window(footage.shape)
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    points = np.dstack([x, y, np.ones_like(x)])
    clip = []
    for i, frame in enumerate(footage):
        rows = shaky_path(
            footage.shape, i + readout * np.linspace(-0.5, 0.5, height), strength, 0.1
        )
        places = np.einsum("yij,yxj->yxi", rows[:, :2], points).astype(np.float32)
        clip.append(cv2.remap(frame, places, None, cv2.INTER_CUBIC))
    return np.array(clip)


def wobble(clip: np.ndarray, rigid: np.ndarray) -> float:
    """The RMS distance, in pixels, by which the frames are no shift, turn and zoom of `rigid`'s."""
    height, width = clip.shape[1:]
    inner = np.zeros((height, width), np.uint8)
    inner[height // 8 : -height // 8, width // 8 : -width // 8] = 1
    squares = []
    for frame, other in zip(clip, rigid):
        other = cv2.warpAffine(
            other,
            register(frame, other)[:2],
            (width, height),
            flags=WARP,
            borderMode=cv2.BORDER_REFLECT,
        )
        points = cv2.goodFeaturesToTrack(frame, 300, 0.01, 6, mask=inner)
        moved, _, _ = cv2.calcOpticalFlowPyrLK(
            frame, other, points, None, winSize=(13, 13), maxLevel=1
        )
        a, b = (p.reshape(-1, 2) @ (1, 1j) for p in (points, moved))
        errors = np.abs(b - np.polyval(np.polyfit(a, b, 1), a))
        squares.append(np.mean(np.sort(errors)[: len(errors) * 19 // 20] ** 2))
    return float(np.sqrt(np.mean(squares)))


def register(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The shift, turn and zoom from one frame to another, by OpenCV's corner tracker."""
    points = cv2.goodFeaturesToTrack(a, 500, 0.0005, 6)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(a, b, points, None, maxLevel=4)
    matrix, _ = cv2.estimateAffinePartial2D(
        points[found > 0], moved[found > 0], ransacReprojThreshold=0.5
    )
    return np.vstack([matrix, (0, 0, 1)])


def lock(footage: np.ndarray) -> np.ndarray:
    """Takes out the slow sway of a mounted camera, whose first frame shows only background."""

    def detail(frame: np.ndarray) -> np.ndarray:
        """Unchanged by exposure."""
        log = np.log(frame.astype(np.float32) + 8)
        band = cv2.GaussianBlur(log, (0, 0), 0.7) - cv2.GaussianBlur(log, (0, 0), 4)
        return np.clip(128 + 300 * band, 0, 255).astype(np.uint8)

    first, size = detail(footage[0]), footage.shape[:0:-1]
    return np.array(
        [cv2.warpAffine(f, register(first, detail(f))[:2], size, flags=WARP) for f in footage]
    )


def path_after(clip: np.ndarray, path: np.ndarray, steadied: np.ndarray) -> np.ndarray:
    """Each output frame is a warp of one input frame, so registering the two gives the correction
    whatever moves in the scene, and without the stabiliser's own numbers."""
    return path @ np.array([register(out, frame) for out, frame in zip(steadied, clip)])


def shake_and_pan(clip: np.ndarray, path: np.ndarray) -> Tuple[float, float]:
    """The RMS distance of the view's corners from steady motion, and its speed, in pixels."""
    count, height, width = clip.shape
    corners = (path @ [[0, width, 0, width], [0, 0, height, height], [1] * 4])[:, :2]
    corners = corners.reshape(count, 8)
    speed, start = np.polyfit(np.arange(count), corners, 1)
    errors = corners - np.outer(np.arange(count), speed) - start
    return float(np.sqrt(2 * np.mean(errors**2))), float(speed[:4].mean())


def jitter(clip: np.ndarray, masks: Optional[np.ndarray] = None) -> float:
    """The acceleration of tracked corners, in pixels: the median of each frame, and their mean.

    It needs no known path. The outer tenth is left out, where stabilisers invent pixels, and so is
    whatever `masks` do not mark.
    """
    height, width = clip.shape[1:]
    part = np.s_[:, height // 10 : -height // 10, width // 10 : -width // 10]
    inner, allowed = (
        clip[part].copy(),
        (np.ones_like(clip) if masks is None else masks)[part].copy(),
    )
    medians = []
    for before, frame, after, mask in zip(inner, inner[1:], inner[2:], allowed[1:]):
        points = cv2.goodFeaturesToTrack(frame, 500, 0.0005, 8, mask=mask)
        if points is None:
            continue
        back, found_back, _ = cv2.calcOpticalFlowPyrLK(frame, before, points, None)
        on, found_on, _ = cv2.calcOpticalFlowPyrLK(frame, after, points, None)
        change = (back + on - 2 * points)[found_back & found_on > 0]
        if len(change):
            medians.append(np.median(np.linalg.norm(change, axis=1)))
    return float(np.mean(medians))
