/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flow that a warp starts from, for one pixel: what both back ends compute. */
#pragma once

#include "kernels/tvl1/tvl1-window.h"

/* The pictures say nothing against a flow that leaves the frame. */
CUV_INLINE float
tvl1_fusion_cost (const Tvl1WarpArgs *a, const Tvl1Window *window, int x, int y, Tvl1Vec flow)
{
  const Tvl1Vec at = tvl1_vec ((float) x + flow.x, (float) y + flow.y);

  return tvl1_is_outside (a->to, at) ? 0.06f : tvl1_mismatch (window, a->to, at, 1.5f);
}

/* The coarser level's flow or the matches', whichever fits better. The matches win a near tie,
 * unless the level is finer than they are. */
CUV_INLINE Tvl1Vec
tvl1_fuse (const Tvl1WarpArgs *a, int x, int y)
{
  const Tvl1Matches *m = &a->matches;
  const Tvl1Vec matched = tvl1_scale (tvl1_bilinear (m->flow, tvl1_map (m->map, x, y)), m->gain);

  if (!a->in.data)
    return matched;

  const Tvl1Vec coarser = tvl1_scale (tvl1_bilinear (a->in, tvl1_map (a->map, x, y)), a->gain);
  if (tvl1_distance (matched, coarser) < 0.5f * cuv_max (m->gain.x, 1))
    return coarser;

  const Tvl1Window window = tvl1_window (a->from, x, y);
  const float handicap = m->gain.x > 1 ? 0.15f : -0.05f;

  return tvl1_fusion_cost (a, &window, x, y, matched) + handicap <
          tvl1_fusion_cost (a, &window, x, y, coarser)
      ? matched
      : coarser;
}

CUV_INLINE int
tvl1_begins_level (Tvl1Fetch fetch)
{
  return fetch == TVL1_FETCH_ZERO || fetch == TVL1_FETCH_RESIZE || fetch == TVL1_FETCH_FUSE;
}

/* @fetch is a->fetch, apart so that it can be a constant. */
CUV_INLINE Tvl1Vec
tvl1_fetch (const Tvl1WarpArgs *a, Tvl1Fetch fetch, int x, int y)
{
  switch (fetch) {
    case TVL1_FETCH_COPY:
      return a->in.data[y * a->in.pitch + x];
    case TVL1_FETCH_RESIZE:
      return tvl1_scale (tvl1_bilinear (a->in, tvl1_map (a->map, x, y)), a->gain);
    case TVL1_FETCH_FUSE:
      return tvl1_fuse (a, x, y);
    case TVL1_FETCH_MEDIAN:
      return TVL1_IS_INSIDE (a->in, x, y, 1) ? tvl1_median_at (a->in, x, y, 1)
                                             : tvl1_median_at (a->in, x, y, 0);
    case TVL1_FETCH_GUIDED_MEDIAN:
      return tvl1_guided_median_at (a, x, y);
    default:
      return tvl1_vec (0, 0);
  }
}

/* How badly @flow fits nine pixels round (x, y). */
CUV_INLINE float
tvl1_misfit (const Tvl1WarpArgs *a, int x, int y, Tvl1Vec flow)
{
  float left = floorf (flow.x), top = floorf (flow.y), s = flow.x - left, t = flow.y - top;
  float sum = 0;

  for (int j = y - 2; j <= y + 2; j += 2) {
    for (int i = x - 2; i <= x + 2; i += 2) {
      int p = i + (int) left, q = j + (int) top;
      float above = (1 - s) * tvl1_at (a->to, p, q) + s * tvl1_at (a->to, p + 1, q);
      float below = (1 - s) * tvl1_at (a->to, p, q + 1) + s * tvl1_at (a->to, p + 1, q + 1);

      sum += fabsf ((1 - t) * above + t * below - tvl1_at (a->from, i, j));
    }
  }
  return sum;
}

/* The last flow where it fits clearly better than @flow. That also discards it after a scene
 * cut. */
CUV_INLINE Tvl1Vec
tvl1_warm_start (const Tvl1WarpArgs *a, int x, int y, Tvl1Vec flow)
{
  Tvl1Vec last = tvl1_bilinear (a->guess, tvl1_map (a->guess_map, x, y));

  if (isnan (last.x))
    return flow;
  last = tvl1_vec (last.x / a->guess_map.scale.x, last.y / a->guess_map.scale.y);
  return tvl1_misfit (a, x, y, last) < 0.9f * tvl1_misfit (a, x, y, flow) ? last : flow;
}
