# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compiles kernels with the NVRTC of a CUDA toolkit whose nvcc is not at hand.

NVRTC has nvcc's front end and optimiser, so it rejects the same language and built-in functions.
It makes machine code from 11.1 on, and before that stops at PTX.
"""

import argparse
import ctypes
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Iterable

ROOT = Path(__file__).resolve().parents[1]

# NVRTC for x86 lacks some Jetsons' architectures. Each is compiled as the desktop one just below
# it, with its own __CUDA_ARCH__, which is what the kernels and cuda_fp16.h choose their code by.
DESKTOP_ARCHS = {53: 52, 62: 61, 72: 70, 87: 86}

# What the kernels use of the C library. NVRTC itself declares the functions, size_t and ptrdiff_t.
HEADERS = {
    "math.h": """
        #pragma once
        #define INFINITY __int_as_float (0x7f800000)
        #define NAN __int_as_float (0x7fc00000)
    """,
    "stddef.h": "",
    "stdlib.h": "",
    "stdint.h": """
        #pragma once
        typedef signed char int8_t;
        typedef short int16_t;
        typedef int int32_t;
        typedef long int64_t;
        typedef unsigned char uint8_t;
        typedef unsigned short uint16_t;
        typedef unsigned uint32_t;
        typedef unsigned long uint64_t;
        typedef unsigned long uintptr_t;
        #define INT32_MAX 0x7fffffff
        #define INT32_MIN (-INT32_MAX - 1)
        #define UINT32_MAX 0xffffffffu
    """,
    "string.h": "",
}

# NVRTC declares these two but lacks the definitions, which nvcc has in sm_61_intrinsics.hpp.
PROLOGUE = """
#if __CUDA_ARCH__ >= 610
#define DEFINE_DP2A(half) \\
  __device__ inline unsigned __dp2a_##half (unsigned a, unsigned b, unsigned c) { \\
    asm ("dp2a." #half ".u32.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b)); \\
    return c; \\
  }
DEFINE_DP2A (lo)
DEFINE_DP2A (hi)
#endif
#line 1
"""


def strings(items: Iterable[str]) -> "ctypes.Array[ctypes.c_char_p]":
    encoded = [item.encode() for item in items]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def output(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, name: str) -> str:
    """Reads a program's ProgramLog or PTX."""
    size = ctypes.c_size_t()
    nvrtc[f"nvrtcGet{name}Size"](program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value + 1)
    nvrtc[f"nvrtcGet{name}"](program, text)
    return text.value.decode().strip()


def complaints(library: Path, include: Path, source: Path, arch: int) -> str:
    """Compiles one file, and returns its errors and warnings."""
    nvrtc = ctypes.CDLL(str(library))
    kind = "sm" if hasattr(nvrtc, "nvrtcGetCUBIN") else "compute"
    target = f"--gpu-architecture={kind}_{DESKTOP_ARCHS.get(arch, arch)}"
    options = strings([target, "--std=c++14", f"-I{ROOT}", f"-I{include}", "-D__NVCC__"])
    text = f"#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {arch}0{PROLOGUE}".encode()

    program = ctypes.c_void_p()
    status = nvrtc.nvrtcCreateProgram(
        ctypes.byref(program),
        text + source.read_bytes(),
        bytes(source),
        len(HEADERS),
        strings(HEADERS.values()),
        strings(HEADERS),
    )
    if status != 0:
        return f"nvrtcCreateProgram() failed with error {status}"

    status = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log, ptx = output(nvrtc, program, "ProgramLog"), output(nvrtc, program, "PTX")
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    if status != 0 or log:
        return log or f"nvrtcCompileProgram() failed with error {status}"

    # Where NVRTC stops at PTX, nothing else would notice these.
    undefined = re.findall(r"^\.extern \.func\s+(?:\(.*\)\s*)?(\w+)", ptx, re.MULTILINE)
    return "\n".join(f"{name} is declared, but not defined" for name in undefined)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, required=True, help="the toolkit's libnvrtc.so")
    parser.add_argument("--include", type=Path, required=True, help="the folder of cuda_fp16.h")
    parser.add_argument("--arch", type=int, action="append", required=True, help="such as 53")
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()

    failed = False
    with ProcessPoolExecutor() as pool:
        jobs = {
            (source, arch): pool.submit(complaints, args.library, args.include, source, arch)
            for source, arch in product(args.sources, args.arch)
        }
        for (source, arch), job in jobs.items():
            messages = job.result()
            verdict = f"FAILED\n{messages}" if messages else "compiled"
            print(f"{source} for sm_{arch}: {verdict}", flush=True)
            failed |= bool(messages)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
