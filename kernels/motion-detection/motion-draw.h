/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drawing the boxes of regions, on either back end. */
#pragma once

#include "common/device/view.h"
#include "kernels/motion-detection/motion-result.h"

typedef struct {
  CuvChannel channel;
  int shift_x, shift_y;
  float value;
} MotionPaint;

typedef struct {
  const CuvMotionResult *result;
  MotionPaint paints[4];
  int n_paints, sample_size;
  int thickness;
} MotionDrawArgs;

CUV_INLINE void
motion_paint (const MotionDrawArgs *args, int x, int y)
{
  for (int c = 0; c < args->n_paints; c++) {
    const MotionPaint *paint = &args->paints[c];
    uint8_t *sample = cuv_channel_at (paint->channel, x >> paint->shift_x, y >> paint->shift_y);

    if (args->sample_size == 4)
      *(float *) sample = paint->value;
    else if (args->sample_size == 2)
      *(uint16_t *) sample = (uint16_t) paint->value;
    else
      *sample = (uint8_t) paint->value;
  }
}

/* Draws a line just inside the box of region @index, as thread number @thread of @threads. */
CUV_INLINE void
motion_draw (const MotionDrawArgs *args, int index, int thread, int threads)
{
  if (index >= args->result->n_regions)
    return;

  const CuvMotionRegion r = args->result->regions[index];
  for (int inset = 0; inset < args->thickness && 2 * inset < r.width && 2 * inset < r.height;
       inset++) {
    for (int x = r.x + thread; x < r.x + r.width; x += threads) {
      motion_paint (args, x, r.y + inset);
      motion_paint (args, x, r.y + r.height - 1 - inset);
    }
    for (int y = r.y + thread; y < r.y + r.height; y += threads) {
      motion_paint (args, r.x + inset, y);
      motion_paint (args, r.x + r.width - 1 - inset, y);
    }
  }
}
