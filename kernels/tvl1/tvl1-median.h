/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Medians without branches. The compiler drops the comparisons whose results are not needed. */
#pragma once

#include "kernels/tvl1/tvl1-scalar.h"

CUV_INLINE void
tvl1_order (float *a, float *b)
{
  float low = cuv_min (*a, *b);

  *b = cuv_max (*a, *b);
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

/* A vote is a value, in its high bits, and a weight. */
#define TVL1_VOTES 25
#define TVL1_WEIGHT_BITS 8
#define TVL1_MAX_WEIGHT ((1 << TVL1_WEIGHT_BITS) - 1)

/* One round of Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2). */
CUV_INLINE void
tvl1_exchange (int votes[TVL1_VOTES], int bit, int value, int distance)
{
  TVL1_UNROLL
  for (int i = 0; i < TVL1_VOTES; i++) {
    if (i + distance < TVL1_VOTES && (i & bit) == value) {
      const int a = votes[i], b = votes[i + distance];

      votes[i] = a < b ? a : b;
      votes[i + distance] = a < b ? b : a;
    }
  }
}

CUV_INLINE void
tvl1_merge (int votes[TVL1_VOTES], int bit)
{
  tvl1_exchange (votes, bit, 0, bit);
  TVL1_UNROLL
  for (int i = 0; i < 4; i++) {
    if (16 >> i > bit)
      tvl1_exchange (votes, bit, bit, (16 >> i) - bit);
  }
}

/* The least value that, with those below it, has half of the weight. It sorts @votes. */
CUV_INLINE int
tvl1_weighted_median (int votes[TVL1_VOTES], int total_weight)
{
  int median = 0, left = total_weight;

  tvl1_merge (votes, 16);
  tvl1_merge (votes, 8);
  tvl1_merge (votes, 4);
  tvl1_merge (votes, 2);
  tvl1_merge (votes, 1);

  TVL1_UNROLL
  for (int i = 0; i < TVL1_VOTES; i++) {
    median = left > 0 ? votes[i] : median;
    left -= 2 * (votes[i] & TVL1_MAX_WEIGHT);
  }
  return median >> TVL1_WEIGHT_BITS;
}
