# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compare interface.txt with a build, or rewrite it: record.py check|update ELEMENTS LIBRARY..."""

import ast
import difflib
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, List

RECORD = Path(__file__).with_name("interface.txt")
PYTHON_MODULE = Path(__file__).parents[2] / "python/cudavision/__init__.py"

# Whether we register these depends on the machine.
ALIASES = ("cudaupload ", "cudadownload ")


def output(*command: str) -> List[str]:
    return subprocess.check_output(command).decode().splitlines()


def elements(program: str) -> Iterator[str]:
    return (line for line in output(program) if not line.startswith(ALIASES))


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


def main(action: str, program: str, *libraries: str) -> None:
    exports = [line for library in libraries for line in symbols(library)]
    built = sorted([*elements(program), *exports, *python_names()])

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
            "The public interface has changed. A line that goes may break somebody's program. If "
            "all this is meant, run `ninja -C build update-interface`, and commit the result."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
