/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/convert/convert-scale.h"

CUV_KERNEL (convert_scale, ConvertArgs, 256)
{
  int row = blockIdx.y * blockDim.y + threadIdx.y;

  if (row < convert_scale_rows (&args))
    convert_scale_sample (&args, blockIdx.x * blockDim.x + threadIdx.x, row);
}
