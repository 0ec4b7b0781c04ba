# SPDX-License-Identifier: LGPL-2.1-or-later
"""Includes point down the layers, and no files need each other."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]

# From the top down. The installed headers are below them all.
LAYERS = ["gst", "common/element", "common/interop", "common/memory", "kernels", "common/device"]
SUFFIXES = {".c", ".h", ".cu", ".cuh"}


def layer_of(name):
    return next((i for i, layer in enumerate(LAYERS) if name.startswith(layer + "/")), len(LAYERS))


def unit(name):
    return re.sub(r"^(kernels/.*)-private$", r"\1", name)


def includes():
    """What each file includes. A source, its header and its private header count as one."""
    graph = {}
    for path in (path for layer in LAYERS for path in (ROOT / layer).rglob("*")):
        if path.suffix in SUFFIXES:
            name = unit(str(path.relative_to(ROOT).with_suffix("")))
            found = re.findall(r'^#include "(.*)\.\w+"', path.read_text("utf-8"), re.MULTILINE)
            graph.setdefault(name, set()).update(set(map(unit, found)) - {name})
    return graph


class Layers(unittest.TestCase):
    def test_includes_point_down(self):
        upward = [
            (name, other)
            for name, others in includes().items()
            for other in others
            if layer_of(other) < layer_of(name)
        ]
        self.assertEqual(upward, [])

    def test_there_are_no_cycles(self):
        left = includes()
        self.assertGreater(len(left), 100)
        while left:
            leaves = [name for name, others in left.items() if not others & left.keys()]
            self.assertTrue(leaves, f"These are in a cycle, or need one: {sorted(left)}")
            for name in leaves:
                del left[name]


if __name__ == "__main__":
    unittest.main()
