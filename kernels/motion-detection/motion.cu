/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/motion-detection/motion-math.h"

CUV_KERNEL (motion_mark_cells, MotionArgs, MOTION_THREADS)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < args.pair.columns && y < args.pair.rows)
    motion_mark (&args, x, y);
}

#define SEGMENT_KERNEL(name) \
  CUV_KERNEL (motion_##name##_segments, MotionArgs, MOTION_THREADS) \
  { \
    int i = blockIdx.x * blockDim.x + threadIdx.x; \
\
    if (i < args.segments * args.pair.rows) \
      motion_##name (&args, i % args.segments, i / args.segments); \
  }
MOTION_SEGMENT_STEPS (SEGMENT_KERNEL)

CUV_KERNEL (motion_report_regions, MotionArgs, MOTION_THREADS)
{
  motion_report (&args, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
}

/* A row of blocks for each region. */
CUV_KERNEL (motion_draw_regions, MotionDrawArgs, MOTION_THREADS)
{
  motion_draw (&args, blockIdx.y, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
}
