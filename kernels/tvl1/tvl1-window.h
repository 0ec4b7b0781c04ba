/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How well a vector fits the pictures round one pixel: what both back ends compute. */
#pragma once

#include "kernels/tvl1/tvl1-math.h"

/* Nine pixels round one, less their mean. */
typedef struct {
  float at[9], contrast;
} Tvl1Window;

CUV_INLINE void
tvl1_centre_window (Tvl1Window *w)
{
  float mean = 0;

  TVL1_UNROLL
  for (int i = 0; i < 9; i++)
    mean += w->at[i] * (1.f / 9);
  w->contrast = 0;
  TVL1_UNROLL
  for (int i = 0; i < 9; i++) {
    w->at[i] -= mean;
    w->contrast += fabsf (w->at[i]);
  }
}

CUV_INLINE Tvl1Window
tvl1_window (Tvl1Image image, int x, int y)
{
  Tvl1Window w;

  TVL1_UNROLL
  for (int i = 0; i < 9; i++)
    w.at[i] = tvl1_at (image, x + i % 3 - 1, y + i / 3 - 1);
  tvl1_centre_window (&w);
  return w;
}

/* From 0, if @image looks like @window round @at, to 1. A contrast of about @noise, summed over
 * the window, counts for little. */
CUV_INLINE float
tvl1_mismatch (const Tvl1Window *window, Tvl1Image image, Tvl1Vec at, float noise)
{
  const float left = floorf (at.x), top = floorf (at.y), s = at.x - left, t = at.y - top;
  float rows[4][3], sum = 0;
  Tvl1Window other;

  TVL1_UNROLL
  for (int j = 0; j < 4; j++) {
    float p[4];

    TVL1_UNROLL
    for (int i = 0; i < 4; i++)
      p[i] = tvl1_at (image, (int) left + i - 1, (int) top + j - 1);
    TVL1_UNROLL
    for (int i = 0; i < 3; i++)
      rows[j][i] = p[i] + s * (p[i + 1] - p[i]);
  }
  TVL1_UNROLL
  for (int i = 0; i < 9; i++)
    other.at[i] = rows[i / 3][i % 3] + t * (rows[i / 3 + 1][i % 3] - rows[i / 3][i % 3]);
  tvl1_centre_window (&other);

  TVL1_UNROLL
  for (int i = 0; i < 9; i++)
    sum += fabsf (other.at[i] - window->at[i]);
  return sum * cuv_reciprocal (window->contrast + other.contrast + noise);
}

/* A pixel that has left the frame is neither a good fit nor a bad one. */
CUV_INLINE float
tvl1_fit (const Tvl1FitArgs *a, int x, int y)
{
  const Tvl1Vec flow = a->flow.data[y * a->flow.pitch + x];
  const Tvl1Vec at = tvl1_vec ((float) x + flow.x, (float) y + flow.y);

  if (tvl1_is_outside (a->to, at))
    return 0.6f;

  const Tvl1Window window = tvl1_window (a->from, x, y);
  const float doubt = 3.3f * tvl1_mismatch (&window, a->to, at, 24);

  return cuv_max (cuv_reciprocal (1 + (doubt * doubt) * (doubt * doubt)), 0.04f);
}
