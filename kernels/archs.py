# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the architectures that the gpu_archs option stands for: archs.py NVCC [WORD...]."""

import ctypes
import re
import subprocess
import sys
from typing import List, Set

# Machine code also runs on later GPUs of its major version. 53, 62, 72, 87 and 110 are Jetsons.
COMMON = {53, 60, 62, 70, 72, 75, 80, 86, 87, 90, 100, 110, 120}

CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


def installed_gpus() -> List[int]:
    """Asks the driver, because Jetsons have no nvidia-smi."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return []

    def attribute(which: int, device: int) -> int:
        value = ctypes.c_int()
        driver.cuDeviceGetAttribute(ctypes.byref(value), which, device)
        return value.value

    count = ctypes.c_int()
    if driver.cuInit(0) == 0:
        driver.cuDeviceGetCount(ctypes.byref(count))
    return [
        10 * attribute(CAPABILITY_MAJOR, device) + attribute(CAPABILITY_MINOR, device)
        for device in range(count.value)
    ]


def resolve(word: str, known: Set[int]) -> Set[int]:
    common = COMMON & known
    if word == "common":
        return common
    if word == "oldest":
        return {min(common)}
    if word == "newest":
        return {max(common)}
    if word == "native":
        # A GPU that the toolkit does not know runs an earlier one's machine code, or its PTX.
        found = {
            gpu if gpu in known else max((arch for arch in common if arch < gpu), default=gpu)
            for gpu in installed_gpus()
        } or {min(common)}
        return {arch for gpu in found for arch in resolve(str(gpu), known)}
    if word.isdigit() and int(word) in known and int(word) >= min(COMMON):
        return {int(word)}
    usable = ", ".join(str(arch) for arch in sorted(known) if arch >= min(COMMON))
    sys.exit(
        f"Cannot compile for GPU architecture '{word}'. With this nvcc, gpu_archs takes {usable}, "
        "native, common, oldest and newest. Choose among those, use another CUDA toolkit, or build "
        "for the CPU alone with -Dcuda=disabled"
    )


if __name__ == "__main__":
    nvcc, *words = sys.argv[1:]
    usage = subprocess.check_output([nvcc, "--help"]).decode()
    supported = {int(arch) for arch in re.findall(r"'sm_(\d+)'", usage)}
    print(*sorted({arch for word in words or ["common"] for arch in resolve(word, supported)}))
