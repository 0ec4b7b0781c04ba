# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compare interface.txt with a build, or rewrite it: record.py check|update ELEMENTS LIBRARY..."""

import ast
import difflib
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, List, Set, Tuple

RECORD = Path(__file__).with_name("interface.txt")
RELEASED = Path(__file__).with_name("released.txt")
PYTHON_MODULE = Path(__file__).parents[2] / "python/cudavision/__init__.py"

# Whether we register these depends on the machine, as does NVMM in the caps.
ALIASES = ("cudaupload ", "cudadownload ")

# Released lines that have changed on purpose. This default hung pipelines that fork.
MENDED = {
    "cudastabilize property lookahead: gint from 0 to 250, default 60": (
        "cudastabilize property lookahead: gint from -1 to 250, default -1"
    ),
}


def output(*command: str) -> List[str]:
    return subprocess.check_output(command).decode().splitlines()


def elements(program: str) -> Iterator[str]:
    lines = output(program)
    return (line for line in lines if not line.startswith(ALIASES) and "memory:NVMM" not in line)


def symbols(library: str) -> Iterator[str]:
    name = Path(library).name.split(".so")[0]
    for line in output("objdump", "--private-headers", library):
        if line.split()[:1] == ["SONAME"]:
            yield f"{name} is loaded as {line.split()[1]}"
    for line in output("nm", "--dynamic", "--defined-only", library):
        if not line.split()[-1].startswith("_"):  # older linkers export their own
            yield f"{name} exports {line.split()[-1]}"


def python_names() -> Iterator[str]:
    names = re.search(r"__all__ = (\[.*?\])", PYTHON_MODULE.read_text("utf-8"), re.DOTALL)
    assert names
    return (f"python exports cudavision.{name}" for name in ast.literal_eval(names[1]))


def facts(lines: List[str]) -> Set[Tuple[str, ...]]:
    """One for each line; but one for each format of a pad and each value of an enum, so that
    those may be added."""
    result: Set[Tuple[str, ...]] = set()
    for line in lines:
        pad = re.match(r"(.* pad .*?), format=(\{.*?\}|\w+)(.*framerate=\[.*?\])", line)
        enum = re.match(r"(.* property \S+:) ((?:[\w-]+=\d+ ?)+)(, .*)", line)
        if enum:
            result.update((enum[1], value, enum[3]) for value in enum[2].split())
        elif pad:
            result.update((pad[1], name, pad[3]) for name in re.findall(r"\w+", pad[2]))
        else:
            result.add((line,))
    return result


def main(action: str, program: str, *libraries: str) -> None:
    exports = [line for library in libraries for line in symbols(library)]
    built = sorted([*elements(program), *exports, *python_names()])

    released = [MENDED.get(line, line) for line in RELEASED.read_text("utf-8").splitlines()]
    lost = facts(released) - facts(built)
    if lost:
        print(*sorted(" ".join(fact) for fact in lost), sep="\n")
        sys.exit("The last release had all this, and programs may rely on it. Put it back.")

    if action == "update":
        RECORD.write_text("".join(line + "\n" for line in built), "utf-8")
        return

    recorded = RECORD.read_text("utf-8").splitlines()
    changes = list(
        difflib.unified_diff(recorded, built, RECORD.name, "the build", n=0, lineterm="")
    )
    if changes:
        print(*changes, sep="\n")
        sys.exit(
            "The public interface has changed. If all this is meant, run "
            "`ninja -C build update-interface`, and commit the result."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
