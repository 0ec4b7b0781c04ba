/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/unpack/unpack-math.h"

CUV_KERNEL (unpack_pixels, UnpackArgs, 256)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c < args.n_components)
      unpack_sample (&args, c, x, y);
  }
}
