# SPDX-License-Identifier: LGPL-2.1-or-later
"""Write the C file that defines a CuvModule: embed.py NAME OUTPUT [FATBIN].

A build without nvcc has no fatbin, and never opens a CUDA device.
"""

import sys
from pathlib import Path

BYTES_PER_LINE = 64


def source(name: str, fatbin: bytes) -> str:
    # Compilers read a string far faster than a list of numbers.
    lines = (
        "".join(f"\\x{byte:02x}" for byte in fatbin[start : start + BYTES_PER_LINE])
        for start in range(0, len(fatbin), BYTES_PER_LINE)
    )
    literal = '"\n"'.join(lines)
    return (
        '#include "common/device/kernel.h"\n'
        f'static _Alignas(16) const char fatbin[] =\n"{literal}";\n'
        f"CUV_DEFINE_MODULE ({name}, fatbin);\n"
    )


if __name__ == "__main__":
    module, output, *inputs = sys.argv[1:]
    Path(output).write_text(source(module, Path(inputs[0]).read_bytes() if inputs else b""))
