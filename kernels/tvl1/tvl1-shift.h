/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A seed's shift, and what it costs: what both back ends compute. Costs are integers. */
#pragma once

#include "kernels/tvl1/tvl1-patch.h"

/* Shifts are whole pixels, so even the right one leaves a difference, and in a regular pattern a
 * wrong period often leaves less. So all shifts that fit as well as the right one can be expected
 * to are equal, and of those the shortest wins. Each pixel of length costs this much, up to a
 * limit. */
#define TVL1_LENGTH_COST 25
#define TVL1_MAX_LENGTH_COST 215

/* About what the right shift leaves at worst, which is when it is half a pixel out each way. */
CUV_INLINE int
tvl1_expected_difference (const Tvl1Patch *patch, Tvl1Features own, int x, int y, int zoom)
{
  const int across = tvl1_compare (patch, own, x > 0 ? x - 1 : 1, y, zoom);
  const int down = tvl1_compare (patch, own, x, y > 0 ? y - 1 : 1, zoom);

  return (across + down) * 27 / 64;
}

CUV_INLINE int
tvl1_cost (int difference, int expected, int u, int v)
{
  const int length = TVL1_LENGTH_COST * (abs (u) + abs (v));

  if (difference >= expected)
    return difference + TVL1_MAX_LENGTH_COST;
  return expected + (length < TVL1_MAX_LENGTH_COST ? length : TVL1_MAX_LENGTH_COST);
}

CUV_INLINE void
tvl1_store_shift (Tvl1Shifts shifts, int column, int row, int u, int v, int zoom)
{
  const Tvl1Shift shift = { u, v, zoom };

  shifts.data[row * shifts.width + column] = shift;
}

CUV_INLINE Tvl1Shift
tvl1_shift_at (Tvl1Shifts shifts, int column, int row)
{
  const int i = tvl1_index (row, shifts.height) * shifts.width + tvl1_index (column, shifts.width);

  return shifts.data[i];
}
