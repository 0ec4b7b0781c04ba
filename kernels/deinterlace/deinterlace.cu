/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/deinterlace/deinterlace-math.h"

CUV_KERNEL (deinterlace_words, DeinterlaceArgs, 256)
{
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;

  if (index < args.words && y < args.rows)
    deinterlace_word (&args, index, y);
}
