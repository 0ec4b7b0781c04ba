#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes frame pairs with exact flow, from layers cut out of photographs.

    tvl1-pairs.py OUTPUT COUNT SEED PHOTOGRAPH...

Each pair is a folder OUTPUT/KIND-NUMBER, with frame0.png, frame1.png and flow.flo. It needs NumPy,
SciPy and Pillow."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]
from PIL import Image, ImageDraw  # type: ignore[import-not-found, unused-ignore]
from scipy import ndimage  # type: ignore[import-not-found, import-untyped, unused-ignore]

Array = Any  # of places as x + iy, or of values at them
Field = Callable[[Array], Array]


@dataclass
class Layer:
    """A surface as the second frame sees it, and where each place in the first frame goes."""

    paint: Field
    cover: Field
    move: Field
    gloss: float = 0  # how much it reflects a picture that does not move with it


def sample(image: Array, at: Array, order: int, mode: str) -> Array:
    return ndimage.map_coordinates(
        image, [at.imag, at.real], order=order, mode=mode, prefilter=False
    )


def everywhere(at: Array) -> Array:
    return np.ones(at.shape)


class Scene:
    def __init__(self, seed: list[int], photographs: list[str], sizes: list[tuple[int, int]]):
        self.random = np.random.default_rng(seed)
        self.photographs = photographs
        self.width, self.height = sizes[self.random.integers(len(sizes))]
        self.is_rough = False
        self.layers: list[Layer] = []

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def place(self) -> complex:
        return complex(self.between(0, self.width), self.between(0, self.height))

    def heading(self) -> complex:
        return complex(np.exp(1j * self.between(0, 2 * np.pi)))

    def paint(self, contrast: float = 1) -> Field:
        photograph = np.asarray(Image.open(self.random.choice(self.photographs)).convert("L"), "f")
        spline = ndimage.spline_filter(photograph, output="f")
        scale = self.between(0.75, 1.25) * self.heading()
        origin = complex(*self.random.uniform(0, 2000, 2))
        gain = contrast * self.between(0.5, 1.1)
        base = self.between(0, 255) * max(1 - gain, 0)
        return lambda at: base + gain * sample(spline, origin + scale * at, 3, "mirror")

    def gloss(self) -> float:
        return max(self.between(-0.4, 0.4), 0) if self.is_rough else 0

    def outline(self, centre: complex, radius: float) -> Field:
        """A polygon, often with limbs."""
        image = Image.new("L", (256, 256))
        draw = ImageDraw.Draw(image)
        angles = np.sort(self.random.uniform(0, 2 * np.pi, self.random.integers(5, 14)))
        corners = 128 + 128j + self.random.uniform(35, 95, len(angles)) * np.exp(1j * angles)
        draw.polygon([(c.real, c.imag) for c in corners], 255)
        for root in corners[: self.random.integers(0, 5)]:
            tip = 128 + 128j + 115 * self.heading()
            draw.line((root.real, root.imag, tip.real, tip.imag), 255, self.random.integers(5, 24))
        mask = ndimage.gaussian_filter(np.asarray(image, "f") / 255, 50 / radius)
        return lambda at: sample(mask, (at - centre) * 100 / radius + 128 + 128j, 1, "constant")

    def motion(self, centre: complex, shift: float, strain: float, bend: float = 0) -> Field:
        """A shift with rotation, zoom and shear, and a wave of @bend pixels."""
        step = shift * self.heading()
        turn, shear = (complex(*self.random.normal(0, s, 2)) for s in (strain, strain / 2))
        wave, sway = self.heading() / self.between(25, 80), bend * self.heading()

        def move(at: Array) -> Array:
            r = at - centre
            return at + step + turn * r + shear * r.conjugate() + sway * np.sin((r * wave).real)

        return move

    def add_background(self, shift: float, strain: float, bend: float = 0) -> None:
        move = self.motion(self.place(), shift, strain, bend)
        self.layers.append(Layer(self.paint(), everywhere, move))

    def add_objects(self, count: int, shift: float, strain: float, bend: float = 0) -> None:
        for _ in range(count):
            centre, radius = self.place(), self.height * 0.06 * 8 ** self.between(0, 1)
            own = self.motion(centre, shift * self.between(0, 1) ** 2, strain, bend)
            paint = self.paint(self.random.choice([1, 1, 1, 0.4]))
            self.layers.append(Layer(paint, self.outline(own(centre), radius), own, self.gloss()))

    def add_plane(self, focus: complex, nearness: Field, cover: Field, turn: complex) -> None:
        """What a camera sees that advances towards @focus, by @nearness of the distance."""

        def move(at: Array) -> Array:
            return focus + turn + (at - focus) / (1 - np.clip(nearness(at - focus), 0, 0.45))

        paint = self.paint(self.random.choice([1, 1, 0.5]))
        self.layers.append(Layer(paint, lambda at: cover(at - focus - turn), move, self.gloss()))

    def render(self, noise: float, gain: float, shutter: float) -> tuple[Array, Array, Array]:
        y, x = np.mgrid[: self.height, : self.width]
        at = x + 1j * y
        frames, flow = np.zeros((2, *at.shape)), np.zeros_like(at)
        reflection = self.paint()(at / 2)
        for layer in self.layers:
            moved = layer.move(at)
            for frame, seen in zip(frames, (moved, at), strict=True):
                cover = layer.cover(seen)
                on = cover > 0.002
                times = np.linspace(-shutter, shutter, 5) / 2 if shutter else [0]
                paint = np.mean([layer.paint(seen[on] + t * (moved - at)[on]) for t in times], 0)
                paint += layer.gloss * (reflection[on] - paint)
                frame[on] += cover[on] * (paint - frame[on])
            flow = np.where(layer.cover(moved) > 0.5, moved - at, flow)
        frames[1] *= gain
        frames += self.random.normal(0, noise, frames.shape)
        frames *= min(self.between(0.25, 1.6), 1)
        first, second = np.clip(np.rint(frames), 0, 255).astype(np.uint8)
        return first, second, flow


def small(s: Scene) -> None:
    s.add_background(s.between(0, 4), 0.005, s.between(0, 1))
    s.add_objects(s.random.integers(4, 12), s.between(3, 16), 0.012, s.between(0, 1))


def objects(s: Scene) -> None:
    s.add_background(s.width / 8 * s.between(0, 1) ** 3, s.between(0, 0.04))
    s.add_objects(s.random.integers(5, 16), s.width / 6, s.between(0.02, 0.1))


def action(s: Scene) -> None:
    s.add_background(s.width / 10 * s.between(0, 1) ** 2, s.between(0, 0.1), s.between(0, 4))
    s.add_objects(s.random.integers(5, 14), s.width / 6, s.between(0.03, 0.12), s.between(0, 7))


def driving(s: Scene) -> None:
    focus = complex(s.width * s.between(0.35, 0.65), s.height * s.between(0.35, 0.55))
    speed, turn = s.between(0.08, 0.28), complex(*s.random.normal(0, (12, 2)))

    def add_wall(normal: complex, start: float) -> None:
        def depth(r: Array) -> Array:
            return (r * normal).real

        s.add_plane(focus, lambda r: speed * depth(r), lambda r: 1.0 * (depth(r) > start), turn)

    s.add_plane(focus, lambda r: 0.01 * everywhere(r), everywhere, turn)
    for side in (-1, 1):
        add_wall(side * s.between(0.6, 2) / s.width, s.between(0.05, 0.4))
    add_wall(-2j / s.height, s.between(0.05, 0.3))

    # Lines along the road look the same however fast the camera goes.
    road, lanes = s.layers[-1].paint, s.between(8, 40)
    s.layers[-1].paint = lambda at: (
        0.5 * road(at) + 100 * np.sin(lanes * np.sin(np.angle(at - focus - turn) / 2)) ** 40
    )
    for _ in range(s.random.integers(2, 7)):
        nearness = s.between(0, 0.33)
        outline = s.outline(0.7 * (s.place() - focus), s.height * s.between(0.1, 0.4))
        s.add_plane(focus, np.poly1d([nearness]), outline, turn + s.random.normal(0, 15))


def pattern(s: Scene) -> None:
    """A fence or tiles, which move by less than a third of their period."""
    period, axis = 8 * 6 ** s.between(0, 1), s.random.choice([1, s.heading()])
    has_rows, grain = s.random.integers(2), s.paint(s.random.choice([0, 0.1, 0.3]))

    def paint(at: Array) -> Array:
        phase = 2 * np.pi * at * axis / period
        wave = np.sin(phase.real) * np.sin(phase.imag) if has_rows else np.sin(phase.real)
        bars = np.tanh(period / 5 * wave)
        return 0.5 * grain(at) + 70 + 60 * (bars if has_rows else bars + 0.3 * np.sin(phase.imag))

    move = s.motion(complex(s.width, s.height) / 2, period * s.between(0.05, 0.28), 0.0005)
    s.layers.append(Layer(paint, everywhere, move))
    s.add_objects(s.random.integers(0, 3), 10, 0.01)


KINDS = [small, objects, driving, action, small, objects, action, pattern]
USUAL, WIDE = [(512, 384), (640, 480), (768, 432)], [(1024, 436), (1240, 376), (960, 540)]


def make(number: int) -> None:
    output, _, seed, *photographs = sys.argv[1:]
    kind = KINDS[number % len(KINDS)]
    scene = Scene([int(seed), number], photographs, WIDE if kind in (driving, action) else USUAL)
    scene.is_rough = is_rough = kind is not small and scene.between(0, 1) < 0.6
    kind(scene)
    first, second, flow = scene.render(
        noise=scene.between(0.3, 3 if is_rough else 1.2),
        gain=1 + scene.between(-1, 1) * (0.15 if is_rough else 0.01),
        shutter=scene.between(0, 0.2) if is_rough and kind is action else 0,
    )

    folder = Path(output, f"{kind.__name__}-{number:03}")
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(first).save(folder / "frame0.png", compress_level=1)
    Image.fromarray(second).save(folder / "frame1.png", compress_level=1)
    header = b"PIEH" + np.array([scene.width, scene.height], "<i4").tobytes()
    (folder / "flow.flo").write_bytes(header + flow.astype("<c8").tobytes())


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    with Pool() as pool:
        pool.map(make, range(int(sys.argv[2])), 1)
