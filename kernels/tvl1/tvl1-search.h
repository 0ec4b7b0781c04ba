/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cheapest of all shifts within reach of a seed: what both back ends compute.
 *
 * A short shift that fits as well as expected costs less than any other, so most seeds of most
 * scenes need look no further. Where there is none, length makes no difference to the cost. */
#pragma once

#include "kernels/tvl1/tvl1-shift.h"

/* The greatest length that costs less than the limit. */
#define TVL1_SHORT ((TVL1_MAX_LENGTH_COST - 1) / TVL1_LENGTH_COST)

/* More than any two patches differ by. */
#define TVL1_BEYOND_DIFFERENCES (1 << 15)

#define TVL1_NO_RESULT UINT32_MAX

typedef struct {
  Tvl1Patch patch;
  Tvl1Features to;
  int x, y, expected;
  int left, right, top, bottom; /* the furthest shifts */
} Tvl1Search;

/* Results have the cost above the shift, so that the least is the best, in whatever order they are
 * compared. Their shifts are offset by TVL1_MAX_REACH. */
CUV_INLINE uint32_t
tvl1_result (int cost, int u, int v)
{
  return ((uint32_t) cost << 16) + (uint32_t) ((v + TVL1_MAX_REACH) * 256 + u + TVL1_MAX_REACH);
}

CUV_INLINE uint32_t
tvl1_better (uint32_t a, uint32_t b)
{
  return a < b ? a : b;
}

/* Half of the seeds look for a surface that keeps its size, and the rest for one that does not. */
CUV_INLINE int
tvl1_search_zoom (int column, int row)
{
  return column % 2 - row % 2;
}

CUV_INLINE void
tvl1_begin_search (Tvl1Search *s, const Tvl1SearchArgs *a, int way, int column, int row)
{
  const int zoom = -tvl1_search_zoom (column, row);

  s->to = a->features[!way];
  s->x = TVL1_SEARCH_STEP * column;
  s->y = TVL1_SEARCH_STEP * row;
  s->left = tvl1_index (s->x - a->reach, s->to.width) - s->x;
  s->right = tvl1_index (s->x + a->reach, s->to.width) - s->x;
  s->top = tvl1_index (s->y - a->reach, s->to.height) - s->y;
  s->bottom = tvl1_index (s->y + a->reach, s->to.height) - s->y;
  tvl1_load_patch (&s->patch, a->features[way], s->x, s->y, zoom);
  s->expected = tvl1_expected_difference (&s->patch, a->features[way], s->x, s->y, zoom);
}

/* Tries the share number @part, of @parts, of the short shifts. They form a diamond: every second
 * cell of a square, turned by 45 degrees. */
CUV_INLINE uint32_t
tvl1_search_near (const Tvl1Search *s, int part, int parts)
{
  const int side = 2 * TVL1_SHORT + 1;
  uint32_t best = TVL1_NO_RESULT;

  for (int i = 2 * part; i < side * side; i += 2 * parts) {
    const int u = (i % side + i / side) / 2 - TVL1_SHORT, v = (i % side - i / side) / 2;

    if (u < s->left || u > s->right || v < s->top || v > s->bottom)
      continue;

    const int difference = tvl1_compare (&s->patch, s->to, s->x + u, s->y + v, 0);
    if (difference < s->expected)
      best = tvl1_better (best, tvl1_result (tvl1_cost (difference, s->expected, u, v), u, v));
  }
  return best;
}

/* The best of the shifts (@u, v), for every second v from @first on. Each row of features is loaded
 * once, and adds to all the patches that have it. Those that begin above the first cannot win. */
CUV_INLINE uint32_t
tvl1_search_column (const Tvl1Search *s, int u, int first)
{
  const int radius = TVL1_PATCH - 1;
  const uint32_t *column = &s->to.data[(s->y + radius) * s->to.pitch + s->x + u - radius];
  int differences[TVL1_PATCH];
  uint32_t best = TVL1_NO_RESULT;

  TVL1_UNROLL
  for (int j = 0; j < TVL1_PATCH; j++)
    differences[j] = TVL1_BEYOND_DIFFERENCES;

  TVL1_UNROLL_A_LITTLE
  for (int v = first - 2 * radius; v <= s->bottom; v += 2) {
    TVL1_UNROLL
    for (int j = TVL1_PATCH - 1; j >= 0; j--)
      differences[j] = tvl1_add_row_difference (
          j > 0 ? differences[j - 1] : 0, &s->patch.at[j * TVL1_PATCH], &column[v * s->to.pitch]);

    const int difference = differences[TVL1_PATCH - 1];
    best =
        tvl1_better (best, tvl1_result (difference > s->expected ? difference : s->expected, u, v));
  }
  return best;
}

/* Tries a share of all shifts, once no share of the short ones has a result. */
CUV_INLINE uint32_t
tvl1_search_far (const Tvl1Search *s, int part, int parts)
{
  uint32_t best = TVL1_NO_RESULT;

  for (int i = part; i < 2 * (s->right + 1 - s->left); i += parts)
    best = tvl1_better (best, tvl1_search_column (s, s->left + i / 2, s->top + i % 2));
  return best;
}

CUV_INLINE void
tvl1_store_result (const Tvl1SearchArgs *a, int way, int column, int row, uint32_t result)
{
  tvl1_store_shift (a->out[way], column, row, (int) (result & 0xff) - TVL1_MAX_REACH,
      (int) (result >> 8 & 0xff) - TVL1_MAX_REACH, tvl1_search_zoom (column, row));
}
