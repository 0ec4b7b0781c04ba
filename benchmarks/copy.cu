/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The limit for any operator that reads and writes each byte once. */
#include "benchmarks/copy-args.h"
#include "kernels/kernel.cuh"

CUV_KERNEL (copy, CopyArgs, COPY_THREADS)
{
  unsigned i = blockIdx.x * COPY_THREADS + threadIdx.x;

  if (i < args.vectors)
    static_cast<uint4 *> (args.dst)[i] = static_cast<const uint4 *> (args.src)[i];
}
