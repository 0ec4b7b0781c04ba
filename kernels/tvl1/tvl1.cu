/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps round the iterations. Each has a thread for every pixel. */
#include "kernels/tvl1/tvl1-confidence.h"
#include "kernels/tvl1/tvl1-fetch.h"
#include "kernels/tvl1/tvl1-precision.cuh"

#define THREADS 256

template <typename Plane>
CUV_DEVICE bool
find_pixel (const Plane &plane, int &x, int &y, bool upwards = false)
{
  x = blockIdx.x * blockDim.x + threadIdx.x;
  y = (upwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y) * blockDim.y + threadIdx.y;
  cuv_follow_previous_kernel ();
  return x < plane.width && y < plane.height;
}

CUV_KERNEL (tvl1_gray_kernel, Tvl1GrayArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.out, x, y))
    args.out.data[y * args.out.pitch + x] = tvl1_gray (&args, x, y);
}

CUV_KERNEL (tvl1_shrink_tent_kernel, Tvl1ShrinkArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.out, x, y))
    args.out.data[y * args.out.pitch + x] = tvl1_shrink (&args, x, y, 0);
}

CUV_KERNEL (tvl1_shrink_bell_kernel, Tvl1ShrinkArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.out, x, y))
    args.out.data[y * args.out.pitch + x] = tvl1_shrink_bell (&args, x, y);
}

CUV_KERNEL (tvl1_fit_kernel, Tvl1FitArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.flow, x, y))
    args.out[y * args.flow.pitch + x] = tvl1_fit (&args, x, y);
}

CUV_KERNEL (tvl1_texture_kernel, Tvl1TextureArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.in, x, y))
    args.out.data[y * args.in.pitch + x] = tvl1_texture (&args, x, y);
}

CUV_KERNEL (tvl1_confidence_kernel, Tvl1ConfidenceArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.flow, x, y))
    ((float *) cuv_plane_row (args.out, y))[x] = tvl1_confidence (&args, x, y);
}

CUV_DEVICE void
warp (const Tvl1WarpArgs &args, Tvl1Fetch fetch)
{
  int x, y;

  if (!find_pixel (args.out, x, y, args.upwards))
    return;

  const int i = y * args.out.pitch + x;
  Tvl1Vec flow = tvl1_limit (args.out, tvl1_fetch (&args, fetch, x, y));

  if (tvl1_begins_level (fetch) && args.guess.data)
    flow = tvl1_warm_start (&args, x, y, flow);
  if (args.out.data != args.in.data)
    args.out.data[i] = flow;
  if (!args.to.data)
    return;

  const Tvl1Sample error = tvl1_linearise (&args, x, y, flow);
  if (args.half)
    Half::store_linear (args.linear, i, error, flow);
  else
    Single::store_linear (args.linear, i, error, flow);

  if (i == 0) {
#pragma unroll 1
    for (int n = 0; n < args.n_changes; n++)
      args.changes[n] = 0;
  }
}

#define WARP_KERNEL(name, fetch) \
  CUV_KERNEL (name, Tvl1WarpArgs, THREADS) \
  { \
    warp (args, fetch); \
  }

WARP_KERNEL (tvl1_warp_zero, TVL1_FETCH_ZERO)
WARP_KERNEL (tvl1_warp_copy, TVL1_FETCH_COPY)
WARP_KERNEL (tvl1_warp_resize, TVL1_FETCH_RESIZE)
WARP_KERNEL (tvl1_warp_fuse, TVL1_FETCH_FUSE)
WARP_KERNEL (tvl1_warp_median, TVL1_FETCH_MEDIAN)

/* The bounds hold it to the 128 registers a thread that a Nano allows. */
CUV_KERNEL (tvl1_warp_guided_median, Tvl1WarpArgs, THREADS, 2)
{
  warp (args, TVL1_FETCH_GUIDED_MEDIAN);
}
