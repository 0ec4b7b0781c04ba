# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks the pixels of examples/element against NumPy, on the back end that CUV_BACKEND names."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

# The width is no multiple of a block of threads or of a row's padding on the device.
WIDTH, HEIGHT, FRAMES, SPEED = 328, 120, 4, 1.5


def make_frames(has_chroma: bool) -> np.ndarray:
    """A texture whose right half slides down by two pixels a frame, one frame to a row."""
    random = np.random.default_rng(1)
    texture = np.kron(random.integers(0, 256, (HEIGHT // 4, WIDTH // 4)), np.ones((4, 4)))
    luma = np.stack([np.roll(texture, 2 * index, axis=0) for index in range(FRAMES)])
    luma[:, :, : WIDTH // 2] = texture[:, : WIDTH // 2]
    chroma = random.integers(0, 256, (FRAMES, WIDTH * HEIGHT // 2 if has_chroma else 0))
    return np.hstack([luma.reshape(FRAMES, -1), chroma]).astype(np.uint8)


def check(video_format: str, black: int, folder: Path) -> None:
    before = make_frames(video_format != "gray8")
    before.tofile(folder / "input")
    source = f"""filesrc location=input !
        rawvideoparse format={video_format} width={WIDTH} height={HEIGHT}"""
    spotlight = f"spotlight speed={SPEED}"
    lines = {
        "flow": f"{source} ! cudaflowtvl1 ! cudaflowenc",
        "output": f"{source} ! cudaflowtvl1 ! {spotlight} ! cuvdownload",
        "view": f"{source} ! cudaflowtvl1 ! cudaflowview ! cuvdownload",
        "view-after": f"{source} ! cudaflowtvl1 ! {spotlight} ! cudaflowview ! cuvdownload",
    }
    for name, line in lines.items():
        command = f"gst-launch-1.0 --quiet {line} ! filesink location={name}"
        subprocess.run(command.split(), cwd=folder, check=True, timeout=120)

    after = np.fromfile(folder / "output", np.uint8).reshape(FRAMES, -1)
    flow = np.fromfile(folder / "flow", "<f4").reshape(FRAMES - 1, -1)[:, 3:]
    pixels = WIDTH * HEIGHT

    speed = np.zeros((FRAMES, pixels))
    speed[1:] = np.linalg.norm(flow.reshape(FRAMES - 1, pixels, 2), axis=2)
    gain = np.interp(speed, [0, SPEED], [0.25, 1])
    assert np.histogram(gain[1:], [0, 0.3, 0.9, 1])[0].all(), "The flow lacks some speeds"

    error = np.abs(after[:, :pixels] - (gain * before[:, :pixels] + (1 - gain) * black)).max()
    assert error < 0.501, f"Luma is {error} levels off"
    assert np.array_equal(after[:, pixels:], before[:, pixels:]), "Chroma has changed"
    view = (folder / "view").read_bytes()
    assert len(view) == FRAMES * pixels * 4
    assert view == (folder / "view-after").read_bytes(), "The flow has changed"
    print(f"spotlight is right in {video_format}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check("nv12", 16, Path(scratch))
        check("i420", 16, Path(scratch))
        check("gray8", 0, Path(scratch))
