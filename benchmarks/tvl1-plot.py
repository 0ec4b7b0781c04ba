#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws error against time: bench tvl1 tvl1-accuracy | tvl1-plot.py > docs/flow.svg"""

import math
import sys

OURS = ["fast", "balanced", "accurate", "opencv", "fixed work, half", "fixed work, single"]

# Measured apart: see docs/performance.md. Milliseconds at 1080p on an H100, and pixels.
GPU_PEERS = {"OpenCV CUDA, defaults": (28.8, 0.926), "OpenCV CUDA, fixed work": (27.7, 1.051)}
CPU_PEERS = {"OpenCV DIS": 0.365, "IPOL TV-L1": 0.282, "OpenCV CPU TV-L1, 15 scales": 0.241}

LEFT, RIGHT, TOP, BOTTOM = 60, 700, 20, 380
TIMES = [0.3, 1, 3, 10, 30, 200]
ERRORS = [0.15, 0.2, 0.3, 0.5, 1, 1.3]
BLUE, RED, GRAY = "#1f5fbf", "#b03a2e", "#666"


def place(value: float, ticks: list[float], start: int, end: int) -> int:
    return round(start + (end - start) * math.log(value / ticks[0], ticks[-1] / ticks[0]))


def x_of(ms: float) -> int:
    return place(ms, TIMES, LEFT, RIGHT)


def y_of(error: float) -> int:
    return place(error, ERRORS, BOTTOM, TOP)


def text(x: int, y: int, words: object, anchor: str, color: str = "#000") -> None:
    print(f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{words}</text>')


def line(path: str, color: str, dashes: str = "none") -> None:
    print(f'<path d="{path}" stroke="{color}" stroke-dasharray="{dashes}"/>')


def point(name: str, ms: float, error: float, color: str) -> None:
    x, y = x_of(ms), y_of(error)
    print(f'<circle cx="{x}" cy="{y}" r="5" fill="{color}"/>')
    if name.endswith("half"):
        text(x - 9, y + 4, name, "end", color)
    else:
        text(x + 9, y + 4, name, "start", color)


def main() -> None:
    rows = [row.split("|") for row in sys.stdin if row.startswith("| TV-L1")]
    values = {row[1].strip(): float(row[2].split()[0]) for row in rows}

    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 425" font-family="sans-serif"')
    print(' font-size="12"><rect width="720" height="425" fill="#fff"/>')
    for ms in TIMES[:-1]:
        line(f"M{x_of(ms)} {TOP}V{BOTTOM}", "#e4e4e4")
        text(x_of(ms), BOTTOM + 16, ms, "middle")
    for error in ERRORS[:-1]:
        line(f"M{LEFT} {y_of(error)}H{RIGHT}", "#e4e4e4")
        text(LEFT - 6, y_of(error) + 4, error, "end")
    text((LEFT + RIGHT) // 2, BOTTOM + 36, "Milliseconds at 1080p", "middle")
    text(8, TOP - 4, "Endpoint error, pixels", "start")

    for name, error in CPU_PEERS.items():
        line(f"M{LEFT} {y_of(error)}H{RIGHT}", GRAY, "4")
        text(RIGHT, y_of(error) + 13, f"{name} (error only)", "end", GRAY)
    for name, (ms, error) in GPU_PEERS.items():
        point(name, ms, error, RED)
    for name in OURS:
        point(name, values[f"TV-L1 1920x1080, {name}"], values[f"TV-L1 error, {name}"], BLUE)
    print("</svg>")


if __name__ == "__main__":
    main()
