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

/* Sorts three values that lie @step apart. */
CUV_INLINE void
tvl1_sort (float *v, int step)
{
  tvl1_order (v, v + 2 * step);
  tvl1_order (v, v + step);
  tvl1_order (v + step, v + 2 * step);
}

/* The median of a square of values, which it reorders. Once the columns and the rows are sorted,
 * it lies on the rising diagonal. */
CUV_INLINE float
tvl1_median (float v[9])
{
  TVL1_UNROLL
  for (int i = 0; i < 3; i++)
    tvl1_sort (&v[i], 3);
  TVL1_UNROLL
  for (int i = 0; i < 3; i++)
    tvl1_sort (&v[3 * i], 1);
  tvl1_sort (&v[2], 2);
  return v[4];
}

/* 25, and some without weight to fill the CPU's last vector. */
#define TVL1_VOTES 28

/* The least value that, with those below it, has half of the weight. The weights are integers, so
 * that their sums may be taken in any order. */
CUV_INLINE float
tvl1_weighted_median (const float values[TVL1_VOTES], const int weights[TVL1_VOTES])
{
  float median = INFINITY;
  int total = 0;

  TVL1_UNROLL_ON_GPU
  for (int i = 0; i < TVL1_VOTES; i++)
    total += weights[i];

  TVL1_UNROLL_ON_GPU
  for (int i = 0; i < 25; i++) {
    int up_to = 0;

    TVL1_UNROLL_ON_GPU
    for (int j = 0; j < TVL1_VOTES; j++)
      up_to += weights[j] & -(int) (values[j] <= values[i]);
    median = tvl1_min (2 * up_to >= total ? values[i] : INFINITY, median);
  }
  return median;
}
