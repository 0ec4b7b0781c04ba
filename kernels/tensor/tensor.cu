/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/tensor/tensor-math.h"

#define TENSOR_KERNEL(name, sample_size, n_channels) \
  CUV_KERNEL (name, TensorArgs, 256) \
  { \
    const int x = blockIdx.x * blockDim.x + threadIdx.x; \
    const int y = blockIdx.y * blockDim.y + threadIdx.y; \
\
    if (x < args.width && y < args.height) \
      tensor_pixel (&args, sample_size, n_channels, x, y); \
  }

TENSOR_KERNEL (tensor_of_colour, 1, 3)
TENSOR_KERNEL (tensor_of_gray, args.sample_size, 1)
