# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the PSNR of cudainterpolate and cudadenoise, beside that of FFmpeg's filters.

    compare_ffmpeg.py [interpolate] [denoise] [other-noise]

It needs CUV_TEST_DATA and ffmpeg. Without arguments it prints the first two tables.
"""

import subprocess
import sys
from typing import Callable, Dict, Iterable, List, Sequence

import cv2
import numpy as np

import launch
import shake

TRIPLES = ["Beanbags", "DogDance", "Grove2", "Hydrangea", "Urban2", "Venus"]
MINTERPOLATE = "format=yuv444p,minterpolate=fps=60:mc_mode=aobmc:me_mode=bidir:vsbmc=1:scd=none"

# The file, its first frame and its scale.
CLIPS = {
    "realshort": ("realshort.mp4", 0, 1),
    "cockatoo": ("cockatoo_yuv420.mp4", 0, 0.25),
    "car-detection": ("car-detection.mp4", 60, 0.5),
}
FRAMES, SETTLING = 36, 8

# The standard deviation of the noise at each level.
NOISES: Dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sigma 10": lambda level: np.array(10),
    "sigma 5": lambda level: np.array(5),
    "sigma 25": lambda level: np.array(25),
    "by brightness": lambda level: np.sqrt(4.0 + level),
}

# The strengths that nlmeans is tried at, as multiples of the noise.
STRENGTHS = (0.5, 0.6, 0.7, 0.8, 1, 1.2)


def psnr(result: np.ndarray, truth: np.ndarray) -> float:
    return float(cv2.PSNR(result.reshape(len(result), -1), truth.reshape(len(truth), -1)))


def ffmpeg(filters: str, frames: np.ndarray) -> np.ndarray:
    height, width = frames.shape[1:3]
    raw = ["-f", "rawvideo", "-pix_fmt", "gray" if frames.ndim == 3 else "bgr24"]
    source = [*raw, "-s", f"{width}x{height}", "-r", "30", "-i", "-"]
    done = subprocess.run(
        ["ffmpeg", "-v", "error", *source, "-vf", filters, *raw, "-"],
        input=frames.tobytes(),
        stdout=subprocess.PIPE,
        check=True,
    )
    return np.frombuffer(done.stdout, np.uint8).reshape(-1, *frames.shape[1:])


def print_header(corner: str, columns: Sequence[str]) -> None:
    print(f"\n| {corner} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")


def print_row(name: str, values: Iterable[float]) -> None:
    print(f"| {name} | {' | '.join(f'{value:.1f}' for value in values)} |", flush=True)


def our_middle(first: np.ndarray, last: np.ndarray, flow: str = "") -> np.ndarray:
    line = f"cudaflowtvl1 direction=both {flow} ! cudainterpolate ! video/x-raw,framerate=60/1"
    return launch.run(line, "BGR", [first, last])[1]


def interpolate() -> None:
    methods: Dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
        "Blending": lambda a, b: cv2.addWeighted(a, 0.5, b, 0.5, 0),
        # It gives nothing for the first and last frames of a stream.
        "FFmpeg `minterpolate`": lambda a, b: ffmpeg(MINTERPOLATE, np.array([a, a, b, b]))[3],
        "`cudainterpolate`": our_middle,
        "With `quality=fast`": lambda a, b: our_middle(a, b, "quality=fast"),
    }
    triples = [
        [
            cv2.imread(str(shake.DATA / "interpolation" / name / f"{frame}.png"))
            for frame in ("frame0", "middle", "frame1")
        ]
        for name in TRIPLES
    ]
    print_header("Interpolation", [*TRIPLES, "Mean"])
    for name, method in methods.items():
        values = [psnr(method(first, last), middle) for first, middle, last in triples]
        print_row(name, [*values, float(np.mean(values))])


def our_denoised(clip: np.ndarray) -> np.ndarray:
    return np.array(launch.run("cudaflowtvl1 ! cudadenoise", "GRAY8", list(clip)))


def denoised(clean: np.ndarray, noise: str) -> List[float]:
    sigma = NOISES[noise](clean)
    noisy = clean + sigma * np.random.default_rng(0).standard_normal(clean.shape)
    noisy = np.clip(np.rint(noisy), 0, 255).astype(np.uint8)
    unit = float(np.sqrt(np.mean(sigma**2)))

    def score(result: np.ndarray) -> float:
        return psnr(result[SETTLING:], clean[SETTLING:])

    theirs = max(score(ffmpeg(f"nlmeans=s={min(s * unit, 30)}:p=5:r=11", noisy)) for s in STRENGTHS)
    return [score(noisy), theirs, score(our_denoised(noisy))]


def denoise(noises: Sequence[str], with_clean: bool = False) -> None:
    clips = {
        name: shake.read_video(file, first, FRAMES, scale)
        for name, (file, first, scale) in CLIPS.items()
    }
    print_header("Denoising", ["Noisy", "FFmpeg `nlmeans`", "`cudadenoise`"])
    for noise in noises:
        for name, clean in clips.items():
            print_row(f"{name}, {noise}", denoised(clean, noise))
    for name, clean in clips.items() if with_clean else ():
        print(f"| {name}, clean | | | {psnr(our_denoised(clean), clean):.1f} |", flush=True)


TABLES: Dict[str, Callable[[], None]] = {
    "interpolate": interpolate,
    "denoise": lambda: denoise(list(NOISES)[:1], with_clean=True),
    "other-noise": lambda: denoise(list(NOISES)[1:]),
}


def main(tables: List[str]) -> None:
    if not set(tables) <= set(TABLES):
        sys.exit(f"The tables are: {' '.join(TABLES)}")
    if not (shake.DATA / "interpolation").is_dir():
        sys.exit("Set CUV_TEST_DATA to the folder that has interpolation/ and video/")
    for table in tables:
        TABLES[table]()


if __name__ == "__main__":
    main(sys.argv[1:] or ["interpolate", "denoise"])
