/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/flowview/flowview-cpu.h"

#include "kernels/flowview/flowview-math.h"

void
flow_view_cpu_measure (const void *args, int first, int end)
{
  int counts[FLOW_VIEW_BINS] = { 0 }, bin = FLOW_VIEW_BINS;

  for (int i = 0; i < FLOW_VIEW_SAMPLES; i++)
    counts[flow_view_sample_bin (args, i)]++;
  for (int seen = 0; seen <= FLOW_VIEW_OUTLIERS;)
    seen += counts[--bin];
  flow_view_track (args, bin);
}

void
flow_view_cpu_paint (const void *data, int first, int end)
{
  const FlowViewArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args->width; x += 2)
      flow_view_paint_pair (args, x, y);
  }
}

void
flow_view_cpu_arrows (const void *data, int first, int end)
{
  const FlowViewArgs *args = data;

  for (int row = first; row < end; row++) {
    for (int column = 0; column < args->width / args->cell; column++) {
      int left = flow_view_cell_start (args, args->width, column);
      int top = flow_view_cell_start (args, args->height, row);
      FlowArrow arrow = flow_view_arrow (args, left, top);

      for (int y = 0; arrow.half_length > 0 && y < args->cell; y++) {
        for (int x = 0; x < args->cell; x++)
          flow_view_paint_arrow (args, &arrow, left + x, top + y);
      }
    }
  }
}
