/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/interpolate/interpolate-math.h"

/* A thread for each of @columns by @rows. */
#define GRID_KERNEL(name, Args, columns, rows, call) \
  CUV_KERNEL (name, Args, INTERPOLATE_THREADS) \
  { \
    const int x = blockIdx.x * blockDim.x + threadIdx.x; \
    const int y = blockIdx.y * blockDim.y + threadIdx.y; \
\
    if (x < (columns) && y < (rows)) \
      call (&args, x, y); \
  }

GRID_KERNEL (interpolate_colors, InterpolateColorArgs, args.pair.columns, args.pair.rows,
    interpolate_pack_colors)
GRID_KERNEL (interpolate_survey_places, InterpolatePair, INTERPOLATE_SURVEY, INTERPOLATE_SURVEY,
    interpolate_survey)
GRID_KERNEL (interpolate_rate_cells, InterpolatePair, args.columns, args.rows, interpolate_rate)
GRID_KERNEL (
    interpolate_move_cells, InterpolateArgs, args.pair.columns, args.pair.rows, interpolate_move)
GRID_KERNEL (interpolate_luma_cells, InterpolateArgs, args.pair.columns, args.pair.rows,
    interpolate_render_luma)
GRID_KERNEL (interpolate_chroma_samples, InterpolateArgs, args.out[0].width, args.out[0].height,
    interpolate_render_chroma)
GRID_KERNEL (interpolate_color_cells, InterpolateArgs, args.pair.columns, args.pair.rows,
    interpolate_render_colors)
