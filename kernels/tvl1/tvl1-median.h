/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Medians without branches. The compiler drops the comparisons whose results are not needed. */
#pragma once

#include "kernels/tvl1/tvl1-scalar.h"

CUV_INLINE void
tvl1_order (float *a, float *b)
{
  float low = tvl1_min (*a, *b);

  *b = tvl1_max (*a, *b);
  *a = low;
}

/* Sorts 3 or 5 values that lie @step apart. */
CUV_INLINE void
tvl1_sort (float *v, int step, int count)
{
  float *a = v, *b = a + step, *c = b + step;

  if (count == 5) {
    float *d = c + step, *e = d + step;

    tvl1_order (a, d);
    tvl1_order (b, e);
    tvl1_order (a, c);
    tvl1_order (b, d);
    tvl1_order (a, b);
    tvl1_order (c, e);
    tvl1_order (b, c);
    tvl1_order (d, e);
    tvl1_order (c, d);
  } else {
    tvl1_order (a, c);
    tvl1_order (a, b);
    tvl1_order (b, c);
  }
}

/* The median of a square of 3x3 or 5x5 values, which it reorders. Once the columns and the rows are
 * sorted, the median lies on the rising diagonal or beside it. */
CUV_INLINE float
tvl1_median (float *v, int size)
{
  TVL1_UNROLL
  for (int i = 0; i < size; i++)
    tvl1_sort (&v[i], size, size);
  TVL1_UNROLL
  for (int i = 0; i < size; i++)
    tvl1_sort (&v[i * size], 1, size);
  tvl1_sort (&v[size - 1], size - 1, size);
  if (size == 3)
    return v[4];

  v[11] = tvl1_max (tvl1_max (v[3], v[7]), tvl1_max (v[11], v[15]));
  v[13] = tvl1_min (tvl1_min (v[9], v[13]), tvl1_min (v[17], v[21]));
  tvl1_sort (&v[11], 1, 3);
  return v[12];
}
