#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws error against time: bench tvl1 tvl1-accuracy | tvl1-plot.py > docs/flow.svg"""

import math
import sys
from dataclasses import dataclass

OURS = ["fast", "balanced", "accurate", "opencv"]
TIMES = [0.3, 1, 3, 10, 30, 200]
TOP, BOTTOM, WIDTH = 40, 380, 390
BLUE, RED, GRAY = "#1f5fbf", "#b03a2e", "#666"


def place(value: float, ticks: list[float], start: int, end: int) -> int:
    return round(start + (end - start) * math.log(value / ticks[0], ticks[-1] / ticks[0]))


def text(x: int, y: int, words: object, anchor: str, color: str = "#000") -> None:
    print(f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{words}</text>')


def line(path: str, color: str, dashes: str = "none") -> None:
    print(f'<path d="{path}" stroke="{color}" stroke-dasharray="{dashes}"/>')


@dataclass
class Panel:
    """The peers were measured apart: see docs/performance.md. Times are at 1080p on an H100."""

    title: str
    row: str
    left: int
    errors: list[float]
    gpu_peers: dict[str, tuple[float, float]]
    cpu_peers: dict[str, float]

    def x(self, ms: float) -> int:
        return place(ms, TIMES, self.left, self.left + WIDTH)

    def y(self, error: float) -> int:
        return place(error, self.errors, BOTTOM, TOP)

    def point(self, name: str, ms: float, error: float, color: str) -> None:
        print(f'<circle cx="{self.x(ms)}" cy="{self.y(error)}" r="5" fill="{color}"/>')
        text(self.x(ms), self.y(error) - 9, name, "middle", color)

    def draw(self, values: dict[str, float]) -> None:
        right, middle = self.left + WIDTH, self.left + WIDTH // 2
        for ms in TIMES[:-1]:
            line(f"M{self.x(ms)} {TOP}V{BOTTOM}", "#e4e4e4")
            text(self.x(ms), BOTTOM + 16, ms, "middle")
        for error in self.errors[:-1]:
            line(f"M{self.left} {self.y(error)}H{right}", "#e4e4e4")
            text(self.left - 6, self.y(error) + 4, error, "end")
        text(middle, BOTTOM + 36, "Milliseconds at 1080p", "middle")
        text(middle, TOP - 16, f"{self.title}: endpoint error in pixels", "middle")

        for name, error in self.cpu_peers.items():
            line(f"M{self.left} {self.y(error)}H{right}", GRAY, "4")
            text(right, self.y(error) + 13, f"{name} (error only)", "end", GRAY)
        for name, (ms, error) in self.gpu_peers.items():
            self.point(name, ms, error, RED)
        for name in OURS:
            ms = values[f"TV-L1 1920x1080, {name}"]
            self.point(name, ms, values[f"{self.row}, {name}"], BLUE)


PANELS = [
    Panel(
        "Small motion",
        "TV-L1 error",
        45,
        [0.15, 0.2, 0.3, 0.5, 1, 1.3],
        {
            "OpenCV CUDA": (28.8, 0.926),
            "NVOFA fast": (1.17, 0.690),
            "NVOFA slow": (4.95, 0.403),
            "RAFT-small": (64, 0.379),
        },
        {"OpenCV DIS": 0.365, "IPOL TV-L1": 0.282, "OpenCV CPU TV-L1": 0.241},
    ),
    Panel(
        "Large motion",
        "TV-L1 error on large motion",
        495,
        [2, 3, 5, 10, 15, 18],
        {"NVOFA fast": (1.17, 13.9), "NVOFA slow": (4.95, 10.9), "RAFT-small": (64, 2.86)},
        {"OpenCV DIS": 12.3},
    ),
]


def main() -> None:
    rows = [row.split("|") for row in sys.stdin if row.startswith("| TV-L1")]
    values = {row[1].strip(): float(row[2].split()[0]) for row in rows}

    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 425" font-family="sans-serif"')
    print(' font-size="12"><rect width="900" height="425" fill="#fff"/>')
    for panel in PANELS:
        panel.draw(values)
    print("</svg>")


if __name__ == "__main__":
    main()
