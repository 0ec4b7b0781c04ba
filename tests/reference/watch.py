# SPDX-License-Identifier: LGPL-2.1-or-later
"""A fixed camera from noon to midnight, and what cudamotiondetect makes of it.

    watch.py [SECONDS]

It films the day twice, in that many seconds (3600): once with nothing that moves, and once with
objects. The light changes in every way that is not motion, and the frames go through H.264.
An hour needs a GPU.
"""

import re
import subprocess
import sys
import tempfile
from multiprocessing import Pool
from pathlib import Path
from typing import Iterable, Iterator, List, NamedTuple, Optional, Tuple

import cv2
import numpy as np

WIDTH, HEIGHT, FPS = 320, 180, 15
PART = 300

# An object comes this often, and stays for so long, in frames.
VISIT_EVERY, VISIT_LASTS = 75, 30

Box = Tuple[float, int, int, int]


class Report(NamedTuple):
    boxes: List[Tuple[int, Box]]  # the largest of each frame that has any
    events: List[int]  # the frames at which they are posted


def texture(rng: np.random.Generator, width: int, height: int) -> np.ndarray:
    """From 0 to 1, with detail at every scale."""
    layers = (cv2.GaussianBlur(rng.normal(size=(height, width)), (0, 0), s) * s for s in (1, 3, 9))
    return cv2.normalize(sum(layers), None, 0, 1, cv2.NORM_MINMAX)


def yard(seed: int) -> np.ndarray:
    """What share of the light each pixel sends back. The shapes are the same for every seed."""
    shapes, rng = np.random.default_rng(0), np.random.default_rng(seed)
    scene = 0.25 + 0.35 * texture(shapes, WIDTH, HEIGHT)
    for x, y, w, h in shapes.integers((0, 0, 20, 15), (WIDTH, HEIGHT, 90, 60), (12, 4)):
        scene[y : y + h, x : x + w] *= rng.uniform(0.5, 1.5)
    return cv2.GaussianBlur(scene, (0, 0), 0.7)


def visitor(frame: int) -> Optional[Box]:
    """From small and slow, at 1.3 pixels a frame, to large and fast."""
    number, age = divmod(frame, VISIT_EVERY)
    age -= VISIT_EVERY - VISIT_LASTS
    if age < 0:
        return None
    rng = np.random.default_rng(number)
    width, height, speed = ((22, 30, 1.3), (30, 50, 3), (70, 40, 6))[number % 3]
    x = rng.uniform(5, WIDTH - width - 5 - speed * VISIT_LASTS)
    x += speed * (age if number % 2 else VISIT_LASTS - age)
    return x, int(rng.integers(5, HEIGHT - height - 5)), width, height


def paint(scene: np.ndarray, box: Box, coat: np.ndarray) -> None:
    left, top, width, height = box
    patch = np.dstack([coat[:height, :width], np.ones((height, width))])
    placed = cv2.warpAffine(patch, np.array([[1, 0, left], [0, 1, top]]), (WIDTH, HEIGHT))
    scene[:] = scene * (1 - placed[..., 1]) + placed[..., 0]


def film(
    count: int, with_objects: bool, hours: Tuple[float, float] = (0, 1), part: slice = slice(None)
) -> Iterator[np.ndarray]:
    """`hours` is the part of the day, from 0 at noon to 1 at midnight."""
    by_day, by_infrared, coat = yard(1), yard(2), texture(np.random.default_rng(1), 70, 50)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    lamp = 1 / (1 + np.exp((np.hypot(x - 230, (y - 110) * 1.5) - 70) / 4))
    beam = np.exp(-(np.hypot(x - WIDTH / 2, y - HEIGHT / 2) ** 2) / 40000)

    for i in range(count)[part]:
        rng = np.random.default_rng([1, i])
        hour = hours[0] + (hours[1] - hours[0]) * i / count
        dark = np.clip((hour - 0.3) / 0.3, 0, 1)
        is_infrared = hour > 0.8
        scene = (by_infrared if is_infrared else by_day).copy()
        if with_objects and (box := visitor(i)):
            paint(scene, box, 0.25 * coat if i // VISIT_EVERY % 4 < 2 else 0.65 + 0.35 * coat)

        light = 170 * beam if is_infrared else np.full_like(beam, 300 - 220 * dark)
        if dark > 0.5 and i // 41 % 3 == 1:
            light = light + 130 * lamp * (1 + 0.15 * np.sin(2.1 * i))  # it flickers
        if i // 60 % 4 == 2:
            light = light * (1 + 0.2 * np.sin(i / 2))  # the exposure hunts

        blotches = cv2.GaussianBlur(rng.normal(size=scene.shape), (0, 0), 1.5) * 5.3
        noise = (1 + 5 * dark) * rng.normal(size=scene.shape) + 4 * dark * blotches
        yield np.clip(scene * light + noise, 0, 255).astype(np.uint8)


def film_part(task: Tuple[int, bool, int]) -> List[np.ndarray]:
    count, with_objects, first = task
    return list(film(count, with_objects, part=slice(first, first + PART)))


def film_on_all_cores(count: int, with_objects: bool) -> Iterator[np.ndarray]:
    with Pool() as pool:
        for part in pool.imap(film_part, [(count, with_objects, i) for i in range(0, count, PART)]):
            yield from part


def encode(frames: Iterable[np.ndarray], path: Path) -> None:
    source = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
    codec = "-pix_fmt yuv420p -preset veryfast -crf 26 -g 30 -bf 0 -threads 1"
    command = ["ffmpeg", "-v", "error", *source.split(), *codec.split(), str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        for frame in frames:
            encoder.stdin.write(frame.tobytes())


def detect(frames: Iterable[np.ndarray], flow: str = "quality=fast") -> Report:
    line = f"filesrc location=v.mkv ! decodebin ! cudaflowtvl1 {flow} ! "
    line += "cudamotiondetect post-events=true quiet-time=1 ! fakesink"
    with tempfile.TemporaryDirectory() as folder:
        encode(frames, Path(folder, "v.mkv"))
        log = subprocess.check_output(
            ["gst-launch-1.0", "-m", *line.split()], cwd=folder, text=True
        )

    report = Report([], [])
    for name, fields in re.findall(
        r"\(element\): (motion|event-began), (.*)", log.replace("\\", "")
    ):
        if name == "event-began":
            report.events.append(report.boxes[-1][0])
            continue
        time, *box = (
            int(re.search(rf" {key}=\(\w+\)(\d+)", fields)[1])
            for key in ("timestamp", "x", "y", "width", "height")
        )
        report.boxes.append((round(time * FPS / 1e9), tuple(box)))
    return report


def overlap(a: Box, b: Box) -> float:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    common = max(width, 0) * max(height, 0)
    return common / (a[2] * a[3] + b[2] * b[3] - common)


def count_prompt(frames: Iterable[int]) -> int:
    """The objects that have one of these frames within their first half second."""
    ages = (divmod(frame - (VISIT_EVERY - VISIT_LASTS), VISIT_EVERY) for frame in frames)
    return len({number for number, age in ages if age <= FPS / 2})


def main(seconds: int = 3600) -> None:
    cv2.setNumThreads(0)
    count = seconds * FPS
    still = detect(film_on_all_cores(count, False))
    print(f"Nothing moves: {len(still.events)} events, {len(still.boxes)} frames with a box.")

    busy = detect(film_on_all_cores(count, True))
    overlaps = {i: overlap(box, truth) for i, box in busy.boxes if (truth := visitor(i))}
    print(
        f"Within half a second, {count_prompt(i for i in overlaps if overlaps[i] > 0)} of "
        f"{count // VISIT_EVERY} objects have a box, and {count_prompt(busy.events)} have an event."
    )
    print(f"The median IoU is {np.median([*overlaps.values()]):.2f}, over {len(overlaps)} frames.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
