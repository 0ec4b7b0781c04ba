/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/warp-private.h"

typedef struct {
  WarpArgs args;
  WarpPacking packing;
  int layer;
} Job;

/* Inlined, so that each call below becomes a loop for its own constants. */
CUV_INLINE void
warp_rows (const Job *job, int size, int channels, int first, int end)
{
  /* Copies, which the stores to the picture cannot alias. */
  const WarpArgs args = job->args;
  const WarpLayer layer = args.layers[job->layer];
  const WarpPacking packing = { size, channels, job->packing.stride, job->packing.step,
    job->packing.spare_low, job->packing.spare_high };

  for (int y = first; y < end; y++) {
    for (int x = 0; x < layer.out.width; x++) {
      if (warp_taps (args.interpolation) == 2)
        warp_pixel (&args, &layer, packing, 2, x, y);
      else
        warp_pixel (&args, &layer, packing, 4, x, y);
    }
  }
}

static void
run_job (const void *data, int first, int end)
{
  const Job *job = data;

  if (job->packing.size == 4)
    warp_rows (job, 4, 1, first, end);
  else if (job->packing.size == 2 && job->packing.channels == 1)
    warp_rows (job, 2, 1, first, end);
  else if (job->packing.size == 2)
    warp_rows (job, 2, 2, first, end);
  else if (job->packing.channels == 1)
    warp_rows (job, 1, 1, first, end);
  else if (job->packing.channels == 2)
    warp_rows (job, 1, 2, first, end);
  else if (job->packing.channels == 3)
    warp_rows (job, 1, 3, first, end);
  else
    warp_rows (job, 1, 4, first, end);
}

void
cuv_warp_cpu_run (const CuvWarp *warp, const WarpArgs *args)
{
  for (int i = 0; i < warp->n_layers; i++) {
    Job job = { *args, warp->packings[i], i };

    cuv_stream_run_rows (warp->stream, run_job, args->layers[i].out.height, &job, sizeof job);
  }
}
