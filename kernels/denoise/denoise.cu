/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/denoise/denoise-math.h"

/* A thread for each of a layer's @columns by @rows. The steps' rows are those of thread blocks. */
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

CUV_KERNEL (denoise_estimate_step, DenoiseArgs, DENOISE_BANDS)
{
  __shared__ DenoiseTally tally;

  denoise_tally (&args.layers[blockIdx.y], threadIdx.x, &tally);
  __syncthreads ();
  denoise_estimate (&args, &args.layers[blockIdx.y], threadIdx.x, &tally);
}

CUV_KERNEL (denoise_filter_step, DenoiseArgs, DENOISE_THREADS, 6)
{
  __shared__ DenoiseTile tile;
  int row = blockIdx.y;
  const DenoiseLayer *layer = denoise_layer_of (&args, &row);

  denoise_filter (&args, layer, blockIdx.x, row, &tile);
}
