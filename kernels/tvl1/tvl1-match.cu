/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of the matching. The grid's third dimension is the way. */
#include "kernels/kernel.cuh"
#include "kernels/tvl1/tvl1-fill.h"
#include "kernels/tvl1/tvl1-match.h"
#include "kernels/tvl1/tvl1-search.h"

#define FILL_THREADS (TVL1_FILL_PLACES * TVL1_RAYS)

CUV_DEVICE bool
find_place (int width, int height, int &x, int &y)
{
  x = blockIdx.x * blockDim.x + threadIdx.x;
  y = blockIdx.y * blockDim.y + threadIdx.y;
  cuv_follow_previous_kernel ();
  return x < width && y < height;
}

CUV_KERNEL (tvl1_describe_kernel, Tvl1DescribeArgs, 256)
{
  int x, y;

  if (find_place (args.in.width + 2 * TVL1_MARGIN, args.in.height + 2 * TVL1_MARGIN, x, y))
    tvl1_describe (&args, x, y);
}

/* The threads of a block share the shifts of one seed. */
CUV_KERNEL (tvl1_search_kernel, Tvl1SearchArgs, TVL1_SEARCH_THREADS)
{
  __shared__ uint32_t least;
  Tvl1Search search;

  if (threadIdx.x == 0)
    least = TVL1_NO_RESULT;
  cuv_follow_previous_kernel ();
  tvl1_begin_search (&search, &args, blockIdx.z, blockIdx.x, blockIdx.y);

  uint32_t best = tvl1_search_near (&search, threadIdx.x, TVL1_SEARCH_THREADS);
  if (__syncthreads_and (best == TVL1_NO_RESULT))
    best = tvl1_search_far (&search, threadIdx.x, TVL1_SEARCH_THREADS);
  atomicMin (&least, best);
  __syncthreads ();
  if (threadIdx.x == 0)
    tvl1_store_result (&args, blockIdx.z, blockIdx.x, blockIdx.y, least);
}

CUV_KERNEL (tvl1_propagate_kernel, Tvl1PropagateArgs, 128)
{
  int x, y;

  if (find_place (args.out[0].width, args.out[0].height, x, y))
    tvl1_propagate (&args, blockIdx.z, x, y);
}

CUV_KERNEL (tvl1_check_kernel, Tvl1CheckArgs, 128)
{
  int x, y;

  if (find_place (args.out[0].width, args.out[0].height, x, y))
    tvl1_check (&args, blockIdx.z, x, y);
}

CUV_KERNEL (tvl1_support_kernel, Tvl1CheckArgs, 128)
{
  int x, y;

  if (find_place (args.out[0].width, args.out[0].height, x, y))
    tvl1_support (&args, blockIdx.z, x, y);
}

/* Threads beyond the last column run too, because the rest of their warp waits for them. */
CUV_KERNEL (tvl1_fill_kernel, Tvl1FillArgs, FILL_THREADS)
{
  __shared__ Tvl1Poll polls[TVL1_FILL_PLACES];
  const int place = threadIdx.x / TVL1_RAYS;

  cuv_follow_previous_kernel ();
  tvl1_fill (&args, blockIdx.z, blockIdx.x * TVL1_FILL_PLACES + place, blockIdx.y, &polls[place]);
}
