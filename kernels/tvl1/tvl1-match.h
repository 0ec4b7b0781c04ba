/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Improving and checking the match of one seed: what both back ends compute. */
#pragma once

#include "kernels/tvl1/tvl1-shift.h"

/* How much worse than a seed's own shift the filled flow may fit, and still replace it. */
#define TVL1_FILL_BONUS 450

/* The most by which the shifts of the two ways may fail to cancel, in pixels. */
#define TVL1_MUTUAL_TOLERANCE 3

/* A match that ends nearer to the border is not trusted: its pixel may have left the frame. */
#define TVL1_BORDER 3

/* A seed, and the best shift for it so far. */
typedef struct {
  Tvl1Patch patch;
  Tvl1Features to;
  int x, y, expected;
  int u, v, zoom, difference, cost;
} Tvl1Trial;

CUV_INLINE void
tvl1_try (Tvl1Trial *t, int u, int v, int zoom)
{
  const int difference = tvl1_compare (&t->patch, t->to, t->x + u, t->y + v, zoom);
  const int cost = tvl1_cost (difference, t->expected, u, v);

  if (cost < t->cost) {
    t->cost = cost;
    t->difference = difference;
    t->u = u;
    t->v = v;
    t->zoom = zoom;
  }
}

/* Steps towards the least difference, which the liking for short shifts may have missed. */
CUV_INLINE void
tvl1_descend (Tvl1Trial *t)
{
  const int u = t->u, v = t->v;

  t->expected = 0;
  t->cost = tvl1_cost (t->difference, t->expected, u, v);
  tvl1_try (t, u - 1, v, t->zoom);
  tvl1_try (t, u + 1, v, t->zoom);

  const int best_u = t->u;
  tvl1_try (t, best_u, v - 1, t->zoom);
  tvl1_try (t, best_u, v + 1, t->zoom);
}

/* 31 bits that look random. */
CUV_INLINE int
tvl1_hash (int x, int y, int round)
{
  uint32_t h =
      (uint32_t) x * 0x9e3779b1U + (uint32_t) y * 0x85ebca6bU + (uint32_t) round * 0xc2b2ae35U;

  h = (h ^ h >> 15) * 0x2c1b3c6dU;
  return (int) ((h ^ h >> 13) >> 1);
}

/* One round of PatchMatch (Barnes et al.), in which all seeds move at once. */
CUV_INLINE void
tvl1_propagate (const Tvl1PropagateArgs *a, int way, int column, int row)
{
  const int noise = tvl1_hash (column, row, a->round);
  Tvl1Trial t;

  t.to = a->features[!way];
  t.x = TVL1_SEED_STEP * column;
  t.y = TVL1_SEED_STEP * row;
  t.u = t.v = t.zoom = t.difference = 0;
  t.cost = INT32_MAX;
  tvl1_load_patch (&t.patch, a->features[way], t.x, t.y, 0);
  tvl1_weigh_patch (&t.patch);
  t.expected = tvl1_expected_difference (&t.patch, a->features[way], t.x, t.y, 0);

  /* Its own shift, those of the four seeds beside it, and four from further away. */
  TVL1_UNROLL_ON_GPU
  for (int i = 0; i < 9; i++) {
    const int dx = i % 3 - 1, dy = i / 3 - 1, reach = dx && dy ? a->reach : 1;
    const Tvl1Shift offer = tvl1_shift_at (
        a->in[way], (column >> a->is_sparser) + reach * dx, (row >> a->is_sparser) + reach * dy);

    tvl1_try (&t, a->gain * offer.u, a->gain * offer.v, offer.zoom);
  }

  if (a->filled[way].data) {
    const Tvl1Vec offer = tvl1_bilinear (
        a->filled[way], tvl1_vec ((float) t.x / TVL1_FILL_STEP, (float) t.y / TVL1_FILL_STEP));

    t.cost += TVL1_FILL_BONUS;
    tvl1_try (&t, tvl1_round (offer.x), tvl1_round (offer.y), 0);
  }

  /* A jump of up to four pixels, and another zoom. */
  tvl1_try (&t, t.u + (noise >> 16 & 0x7f) % 9 - 4, t.v + (noise >> 23) % 9 - 4, t.zoom);
  tvl1_try (&t, t.u, t.v, t.zoom ? 0 : (noise & 2) - 1);

  tvl1_descend (&t);
  tvl1_store_shift (a->out[way], column, row, t.u, t.v, t.zoom);
}

/* Where the point of a V through three differences lies, in TVL1_SUBPIXELS. */
CUV_INLINE int
tvl1_vertex (int before, int at, int after)
{
  const int lower = before < after ? before : after, higher = before + after - lower;

  return TVL1_SUBPIXELS / 2 * (before - after) / (higher - (at < lower ? at : lower) + 1);
}

/* From 0 to 1, by whether a difference is a minimum. @across and @down are the sums of those beside
 * it, of which the lesser counts more. */
CUV_INLINE float
tvl1_sharpness (int at, int across, int down)
{
  const float beside = (float) (across + down + 2 * (across < down ? across : down)) / 8;

  return cuv_clamp (4 + 16 * (beside - (float) at) / (float) (at + 18), 0, 1);
}

CUV_INLINE void
tvl1_check (const Tvl1CheckArgs *a, int way, int column, int row)
{
  const Tvl1Features to = a->features[!way];
  const Tvl1Shift shift = tvl1_shift_at (a->shifts[way], column, row);
  const int x = TVL1_SEED_STEP * column, y = TVL1_SEED_STEP * row, p = x + shift.u, q = y + shift.v;
  const Tvl1Shift back = tvl1_shift_at (a->shifts[!way], p / TVL1_SEED_STEP, q / TVL1_SEED_STEP);
  Tvl1Match match = { 0, 0, 0, (int16_t) tvl1_at (a->pictures[way], x, y) };

  if (TVL1_IS_INSIDE (to, p, q, TVL1_BORDER) &&
      abs (shift.u + back.u) + abs (shift.v + back.v) <= TVL1_MUTUAL_TOLERANCE) {
    Tvl1Patch patch;

    tvl1_load_patch (&patch, a->features[way], x, y, 0);

    const int at = tvl1_compare (&patch, to, p, q, shift.zoom);
    const int left = tvl1_compare (&patch, to, p - 1, q, shift.zoom);
    const int right = tvl1_compare (&patch, to, p + 1, q, shift.zoom);
    const int above = tvl1_compare (&patch, to, p, q - 1, shift.zoom);
    const int below = tvl1_compare (&patch, to, p, q + 1, shift.zoom);

    match.u = (int16_t) (TVL1_SUBPIXELS * shift.u + tvl1_vertex (left, at, right));
    match.v = (int16_t) (TVL1_SUBPIXELS * shift.v + tvl1_vertex (above, at, below));
    match.trust = (int16_t) (TVL1_FULL_TRUST * tvl1_sharpness (at, left + right, above + below));
  }
  a->mutual[way].data[row * a->mutual[way].width + column] = match;
}

/* A match keeps no trust unless more than 13 of the 25 round it agree, and all of it if 21 do.
 * Those further away may differ more, as they do on a slanted surface. */
CUV_INLINE void
tvl1_support (const Tvl1CheckArgs *a, int way, int column, int row)
{
  const Tvl1Seeds in = a->mutual[way];
  Tvl1Match match = in.data[row * in.width + column];
  int support = 0;

  TVL1_UNROLL
  for (int i = 0; i < 25; i++) {
    const int dx = i % 5 - 2, dy = i / 5 - 2, tolerance = 40 + 18 * (abs (dx) + abs (dy));
    const Tvl1Match other =
        in.data[tvl1_index (row + dy, in.height) * in.width + tvl1_index (column + dx, in.width)];

    if (abs (other.u - match.u) + abs (other.v - match.v) <= tolerance)
      support += other.trust;
  }

  const float share = cuv_clamp (((float) support / TVL1_FULL_TRUST - 13) / (21 - 13), 0, 1);
  match.trust = (int16_t) (share * (float) match.trust);
  a->out[way].data[row * in.width + column] = match;
}
