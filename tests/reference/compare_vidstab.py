# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints how much shake cudastabilize and vid.stab leave in the same clips.

    compare_vidstab.py [METHOD...]

It needs CUV_TEST_DATA and, for that method, an ffmpeg with vid.stab. Both smooth over 30 frames on
either side, and neither zooms or limits its shift.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Callable, Dict, List, Optional, Tuple

import cv2
import numpy as np

import shake


def pipe(command: List[str], clip: np.ndarray, folder: Optional[str] = None) -> np.ndarray:
    done = subprocess.run(
        command, input=clip.tobytes(), stdout=subprocess.PIPE, cwd=folder, check=True
    )
    return np.frombuffer(done.stdout, np.uint8).reshape(clip.shape)


def ours(clip: np.ndarray, flow: str = "", properties: str = "") -> np.ndarray:
    height, width = clip.shape[1:]
    line = (
        f"fdsrc blocksize=65536 ! rawvideoparse format=gray8 width={width} height={height} ! "
        f"cuvupload ! cudaflowtvl1 {flow} ! cudastabilize zoom=1 max-shift=10000 {properties} ! "
        "cuvdownload ! fdsink sync=false"
    )
    return pipe(["gst-launch-1.0", "-q", *line.split()], clip)


def vidstab(clip: np.ndarray) -> np.ndarray:
    height, width = clip.shape[1:]
    raw = "-f rawvideo -pix_fmt gray"
    command = f"ffmpeg -v error {raw} -s {width}x{height} -i - -vf format=yuv420p,%s {raw} -"
    transform = "vidstabtransform=smoothing=30:optzoom=0:crop=black:interpol=bicubic"
    with tempfile.TemporaryDirectory() as folder:
        pipe((command % "vidstabdetect").split(), clip, folder)
        return pipe((command % transform).split(), clip, folder)


METHODS: Dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input": np.copy,
    "vid.stab": vidstab,
    "default": ours,
    "fast": partial(ours, flow="quality=fast"),
    "forked": partial(ours, flow="quality=fast", properties="lookahead=3"),
    "live": partial(ours, flow="quality=fast", properties="lookahead=0"),
}

# Each with its path, if that is known.
CLIPS: Dict[str, Callable[[], Tuple[np.ndarray, Optional[np.ndarray]]]] = {
    "photo": lambda: shake.add_shake(shake.photo(280)),
    "bird": lambda: shake.add_shake(shake.bird_over_photo(280)),
    "cars": lambda: shake.add_shake(shake.lock(shake.read_video("car-detection.mp4", 0, 377))),
    "realshort": lambda: (shake.read_video("realshort.mp4", 0, 36), None),
    "cockatoo": lambda: (shake.read_video("cockatoo_yuv420.mp4", 0, 280, 0.5), None),
}


# Model-labelled from every 14th frame: the frames from one to before another, and a box in shares
# of the picture that shows only the room. In between, the bird fills the view.
COCKATOO_ROOM = (
    (0, 29, (0, 0, 0.28, 1)),
    (0, 29, (0.8, 0, 1, 0.85)),
    (168, 211, (0.84, 0.2, 1, 1)),
    (238, 280, (0, 0, 0.5, 0.5)),
)


def room_masks(clip: np.ndarray, result: np.ndarray) -> np.ndarray:
    """Where those boxes are in each frame of `result`."""
    height, width = clip.shape[1:]
    masks = np.zeros_like(clip)
    for first, end, box in COCKATOO_ROOM:
        left, top, right, bottom = np.rint(np.multiply(box, (width, height) * 2)).astype(int)
        masks[first:end, top:bottom, left:right] = 1
    for mask, frame, out in zip(masks, clip, result):
        if mask.any():
            mask[:] = cv2.warpAffine(mask, shake.register(frame, out)[:2], (width, height))
    return masks


def measure(name: str, clip: np.ndarray, path: Optional[np.ndarray], method: str) -> str:
    result = METHODS[method](clip)
    row = f"{method} | {shake.jitter(result):.2f}"
    if name == "cockatoo":
        row += f" (the room: {shake.jitter(result, room_masks(clip, result)):.2f})"
    if path is None:
        return f"{row} | | |"
    before, _ = shake.shake_and_pan(clip, path)
    after, pan = shake.shake_and_pan(clip, shake.path_after(clip, path, result))
    return f"{row} | {after:.2f} | {1 - after / before:.1%} | {pan:.3f}"


def rows(methods: List[str], name: str) -> str:
    cv2.setNumThreads(1)
    with ThreadPoolExecutor() as pool:
        return "\n".join(
            f"| {name} | {row} |"
            for row in pool.map(partial(measure, name, *CLIPS[name]()), methods)
        )


def main(methods: List[str]) -> None:
    if not set(methods) <= set(METHODS):
        sys.exit(f"The methods are: {' '.join(METHODS)}")
    print("| Clip | Method | Jitter | Shake | Removed | Pan |\n|---|---|---|---|---|---|")
    with ThreadPoolExecutor() as pool:
        for text in pool.map(partial(rows, methods), CLIPS):
            print(text, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(METHODS))
