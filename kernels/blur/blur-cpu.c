/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/blur/blur-private.h"

void
blur_cpu_columns (const void *data, int first, int end)
{
  const BlurArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int index = 0; index < args->layer.in.width * args->layer.lanes; index++)
      blur_down (args, index, y);
  }
}

void
blur_cpu_rows (const void *data, int first, int end)
{
  const BlurArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int index = 0; index < args->layer.in.width * args->layer.lanes; index++)
      blur_across (args, index, y);
  }
}

void
median_cpu_samples (const void *data, int first, int end)
{
  const MedianArgs *args = data;

  for (int run = first; run < end; run++) {
    for (int index = 0; index < args->layer.in.width * args->layer.lanes; index++)
      median_run (args, index, run * MEDIAN_RUN);
  }
}
