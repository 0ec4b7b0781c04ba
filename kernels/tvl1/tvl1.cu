/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps round the iterations. Each has a thread for every pixel. */
#include <cuda_fp16.h>

#include "kernels/kernel.cuh"
#include "kernels/tvl1/tvl1-math.h"

#define THREADS 256

template <typename Plane>
CUV_DEVICE bool
find_pixel (const Plane &plane, int &x, int &y)
{
  x = blockIdx.x * blockDim.x + threadIdx.x;
  y = blockIdx.y * blockDim.y + threadIdx.y;
  cuv_follow_previous_kernel ();
  return x < plane.width && y < plane.height;
}

CUV_KERNEL (tvl1_gray_kernel, Tvl1GrayArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.out, x, y))
    args.out.data[y * args.out.pitch + x] = tvl1_gray (&args, x, y);
}

CUV_KERNEL (tvl1_shrink_kernel, Tvl1ShrinkArgs, THREADS)
{
  int x, y;

  if (find_pixel (args.out, x, y))
    args.out.data[y * args.out.pitch + x] = tvl1_shrink (&args, x, y);
}

CUV_DEVICE void
warp (const Tvl1WarpArgs &args, Tvl1Fetch fetch)
{
  int x, y;

  if (!find_pixel (args.out, x, y))
    return;

  const int i = y * args.out.pitch + x;
  Tvl1Vec flow = tvl1_limit (args.out, tvl1_fetch (&args, fetch, x, y));

  if ((fetch == TVL1_FETCH_ZERO || fetch == TVL1_FETCH_RESIZE) && args.guess.data)
    flow = tvl1_warm_start (&args, x, y, flow);
  if (args.out.data != args.in.data)
    args.out.data[i] = flow;
  if (!args.to.data)
    return;

  Tvl1Sample error = tvl1_linearise (&args, x, y, flow);
  if (args.half) {
    /* The residual must cancel the gradient as it is stored, or long flows would magnify its
     * rounding. */
    const __half2 gradient = __floats2half2_rn (error.gradient.x, error.gradient.y);

    static_cast<__half2 *> (args.linear.gradient)[i] = gradient;
    error.gradient = tvl1_vec (__low2float (gradient), __high2float (gradient));
  } else {
    static_cast<Tvl1Vec *> (args.linear.gradient)[i] = error.gradient;
  }
  args.linear.residual[i] = tvl1_residual (error, flow);

  if (i == 0) {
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
WARP_KERNEL (tvl1_warp_median_3, TVL1_FETCH_MEDIAN_3)
WARP_KERNEL (tvl1_warp_median_5, TVL1_FETCH_MEDIAN_5)
