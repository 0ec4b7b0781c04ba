/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/denoise/denoise-steps.h"

#define GRID_KERNEL(name, columns, rows) \
  CUV_KERNEL (denoise_##name##_step, DenoiseArgs, DENOISE_THREADS) \
  { \
    int group = blockIdx.y; \
    const DenoiseLayer *layer = denoise_layer_of (&args, &group); \
    const int column = blockIdx.x * blockDim.x + threadIdx.x; \
    const int row = group * blockDim.y + threadIdx.y; \
\
    if (column < (columns) && row < (rows)) \
      denoise_##name (&args, layer, column, row); \
  }
DENOISE_EACH_GRID (GRID_KERNEL)

#define TEAM_KERNEL(name, Shared, columns, rows) \
  CUV_KERNEL (denoise_##name##_step, DenoiseArgs, DENOISE_THREADS) \
  { \
    __shared__ Shared shared; \
    int row = blockIdx.y; \
    const DenoiseLayer *layer = denoise_layer_of (&args, &row); \
\
    denoise_##name (&args, layer, blockIdx.x, row, &shared); \
  }
DENOISE_EACH_TEAM (TEAM_KERNEL)
