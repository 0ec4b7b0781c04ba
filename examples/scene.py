# SPDX-License-Identifier: LGPL-2.1-or-later
"""Write the demo's scene to standard output, as 640x360 GRAY8 frames: scene.py FRAMES (-1: no end).

Textured discs bounce over a textured wall. GStreamer's test patterns will not do: motion cannot be
seen in a flat colour.
"""

import itertools
import math
import random
import signal
import sys
from typing import List

WIDTH, HEIGHT = 640, 360

# Radius, starting position, and pixels per frame.
DISCS = [
    (70, (60, 40), (4, 1)),
    (55, (420, 200), (-3, 3)),
    (45, (250, 250), (1, -4)),
    (35, (540, 120), (-3, -2)),
]


def texture(width: int, height: int, brightness: int) -> List[bytes]:
    """Rows of a sum of waves, each with its own direction and length."""
    waves = [(random.gauss(0, 0.2), random.gauss(0, 0.2), random.uniform(0, 6)) for _ in range(8)]
    return [
        bytes(
            brightness + int(8 * sum(math.sin(a * x + b * y + phase) for a, b, phase in waves))
            for x in range(width)
        )
        for y in range(height)
    ]


def bounce(distance: int, room: int) -> int:
    return room - abs(distance % (2 * room) - room)


def main(frames: int) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    random.seed(1)
    wall = b"".join(texture(WIDTH, HEIGHT, 90))
    faces = [texture(2 * radius, 2 * radius, 165) for radius, _, _ in DISCS]

    for time in range(frames) if frames >= 0 else itertools.count():
        frame = bytearray(wall)
        for (radius, (x, y), (u, v)), face in zip(DISCS, faces):
            centre = bounce(x + u * time, WIDTH - 2 * radius) + radius
            top = bounce(y + v * time, HEIGHT - 2 * radius)
            for i, row in enumerate(face):
                half = int(math.sqrt(radius**2 - (i - radius) ** 2))
                at = (top + i) * WIDTH + centre
                frame[at - half : at + half] = row[radius - half : radius + half]
        sys.stdout.buffer.write(frame)


if __name__ == "__main__":
    main(int(sys.argv[1]))
