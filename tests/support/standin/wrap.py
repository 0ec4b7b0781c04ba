# SPDX-License-Identifier: LGPL-2.1-or-later
"""Write the C++ file that compiles a .cu file for the CPU: wrap.py NAME SOURCE OUTPUT."""

import sys
from pathlib import Path

name, source, output = sys.argv[1:]
Path(output).write_text(
    '#include "tests/support/standin/emulation/cuda.hpp"\n'
    f'#include "{Path(source).resolve()}"\n'
    f"STANDIN_MODULE (cuv_module_{name})\n"
)
