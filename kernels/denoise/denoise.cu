/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/denoise/denoise-math.h"

#define STEP_KERNEL(name) \
  CUV_KERNEL (denoise_##name##_step, DenoiseArgs, DENOISE_THREADS) \
  { \
    int row = blockIdx.y * blockDim.y + threadIdx.y; \
\
    if (row < args.ends[args.n_layers - 1]) { \
      const DenoiseLayer *layer = denoise_layer_of (&args, &row); \
\
      denoise_##name (&args, layer, blockIdx.x *blockDim.x + threadIdx.x, row); \
    } \
  }
DENOISE_EACH_STEP (STEP_KERNEL)
