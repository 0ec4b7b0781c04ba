# SPDX-License-Identifier: LGPL-2.1-or-later
"""Write a C file that holds other files.

embed.py NAME OUTPUT [FATBIN] defines a CuvModule. A build without nvcc has no fatbin, and never
opens a CUDA device. embed.py --text NAME OUTPUT FILE... defines one string of the files.
"""

import sys
from pathlib import Path

BYTES_PER_LINE = 64


def literal(data: bytes) -> str:
    # Compilers read a string far faster than a list of numbers.
    lines = (
        "".join(f"\\x{byte:02x}" for byte in data[start : start + BYTES_PER_LINE])
        for start in range(0, len(data), BYTES_PER_LINE)
    )
    return '"' + '"\n"'.join(lines) + '"'


def module(name: str, fatbin: bytes) -> str:
    return (
        '#include "common/device/kernel.h"\n'
        f"static _Alignas(16) const char fatbin[] =\n{literal(fatbin)};\n"
        f"CUV_DEFINE_MODULE ({name}, fatbin);\n"
    )


def text(name: str, data: bytes) -> str:
    return f"const char {name}[] =\n{literal(data)};\n"


if __name__ == "__main__":
    is_text = sys.argv[1] == "--text"
    symbol, output, *inputs = sys.argv[1 + is_text :]
    content = b"".join(Path(path).read_bytes() for path in inputs)
    Path(output).write_text((text if is_text else module)(symbol, content))
