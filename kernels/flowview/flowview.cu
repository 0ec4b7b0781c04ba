/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/flowview/flowview-math.h"

/* One block. */
CUV_KERNEL (flow_view_measure, FlowViewArgs, FLOW_VIEW_TRACK_THREADS)
{
  const int per_thread = FLOW_VIEW_SAMPLES / FLOW_VIEW_TRACK_THREADS;
  __shared__ int counts[FLOW_VIEW_BINS];
  int thread = threadIdx.x, bins[per_thread];

  for (int i = 0; i < per_thread; i++)
    bins[i] = flow_view_sample_bin (&args, i * FLOW_VIEW_TRACK_THREADS + thread);

  if (thread < FLOW_VIEW_BINS)
    counts[thread] = 0;
  __syncthreads ();
  for (int i = 0; i < per_thread; i++)
    atomicAdd (&counts[bins[i]], 1);
  __syncthreads ();

  if (thread < FLOW_VIEW_BINS) {
    int above = 0;

    for (int bin = 0; bin < FLOW_VIEW_BINS; bin++)
      above += bin > thread ? counts[bin] : 0;
    if (above <= FLOW_VIEW_OUTLIERS && above + counts[thread] > FLOW_VIEW_OUTLIERS)
      flow_view_track (&args, thread);
  }
}

CUV_KERNEL (flow_view_paint, FlowViewArgs, 256)
{
  int x = 2 * (blockIdx.x * blockDim.x + threadIdx.x), y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < args.width && y < args.height)
    flow_view_paint_pair (&args, x, y);
}

/* One block for each cell. */
CUV_KERNEL (flow_view_arrows, FlowViewArgs, FLOW_VIEW_ARROW_THREADS)
{
  int left = flow_view_cell_start (&args, args.width, blockIdx.x);
  int top = flow_view_cell_start (&args, args.height, blockIdx.y);
  FlowArrow arrow = flow_view_arrow (&args, left, top);

  if (arrow.half_length == 0)
    return;
  for (int y = threadIdx.y; y < args.cell; y += blockDim.y) {
    for (int x = threadIdx.x; x < args.cell; x += blockDim.x)
      flow_view_paint_arrow (&args, &arrow, left + x, top + y);
  }
}
