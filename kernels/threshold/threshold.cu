/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/threshold/threshold-math.h"

CUV_KERNEL (threshold_apply, ThresholdArgs, 256)
{
  const int x = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
  const int y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < args.row_bytes && y < args.rows)
    threshold_bytes (&args, x, y);
}

/* A block for each THRESHOLD_COUNT_ROWS rows, with a thread for each bin. */
CUV_KERNEL (threshold_count, ThresholdArgs, THRESHOLD_BINS)
{
  __shared__ uint32_t counts[THRESHOLD_BINS];
  const int top = blockIdx.x * THRESHOLD_COUNT_ROWS;

  counts[threadIdx.x] = 0;
  __syncthreads ();

  for (int y = top; y < min (top + THRESHOLD_COUNT_ROWS, args.rows); y++) {
    for (int x = 16 * threadIdx.x; x < args.row_bytes; x += 16 * THRESHOLD_BINS) {
      const ThresholdBytes bytes = *(const ThresholdBytes *) (cuv_plane_row (args.in, y) + x);

#pragma unroll
      for (int i = 0; i < 16; i++) {
        if (threshold_is_counted (&args, x + i))
          atomicAdd (&counts[bytes.words[i / 4] >> i % 4 * 8 & 255], 1u);
      }
    }
  }
  __syncthreads ();

  if (counts[threadIdx.x] > 0)
    atomicAdd (&args.otsu->counts[threadIdx.x], counts[threadIdx.x]);
}

/* One block, with a thread for each level. */
CUV_KERNEL (threshold_choose, ThresholdArgs, THRESHOLD_BINS)
{
  __shared__ uint32_t counts[THRESHOLD_BINS];
  __shared__ double scores[THRESHOLD_BINS];

  counts[threadIdx.x] = args.otsu->counts[threadIdx.x];
  __syncthreads ();
  scores[threadIdx.x] = otsu_score (counts, threadIdx.x);
  __syncthreads ();
  if (threadIdx.x == 0)
    args.otsu->level = otsu_choose (scores);
}
