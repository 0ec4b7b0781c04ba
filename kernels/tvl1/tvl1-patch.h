/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the matching compares: features, and patches of them. Both back ends compute this. */
#pragma once

#include <stdlib.h>

#include "kernels/tvl1/tvl1-match-steps.h"
#include "kernels/tvl1/tvl1-math.h"

#if defined(__SSE2__) && !defined(__CUDACC__) && !defined(__CUDA_ARCH__)
#include <emmintrin.h>
#define TVL1_SSE2
#endif

/* A patch is a square of features, which lie two pixels apart. */
#define TVL1_PATCH 5
#define TVL1_PATCH_SIZE (TVL1_PATCH * TVL1_PATCH)

/* The mean weight of a patch's features. */
#define TVL1_PATCH_WEIGHT 256

typedef struct {
  uint32_t at[TVL1_PATCH_SIZE];
  int weights[TVL1_PATCH_SIZE];
} Tvl1Patch;

CUV_INLINE uint32_t
tvl1_byte (float value, int place)
{
  return (uint32_t) cuv_clamp (value, 0, 255) << 8 * place;
}

/* From the lowest byte, a feature is the slopes across and down, the contrast and the brightness.
 * The slopes weigh most. They are divided by their own size, so that exposure does not matter and a
 * faint texture counts beside a strong edge. (@column, @row) counts from the margin's corner. */
CUV_INLINE void
tvl1_describe (const Tvl1DescribeArgs *a, int column, int row)
{
  const int x = column - TVL1_MARGIN, y = row - TVL1_MARGIN;
  float p[5][5], contrast = 0;

  TVL1_UNROLL
  for (int i = 0; i < 25; i++)
    p[i / 5][i % 5] = tvl1_at (a->in, x + i % 5 - 2, y + i / 5 - 2);
  TVL1_UNROLL
  for (int i = 0; i < 25; i++)
    contrast += fabsf (p[i / 5][i % 5] - p[2][2]) * (1.f / 25);

  const float across = (p[1][3] - p[1][1] + 2 * (p[2][3] - p[2][1]) + (p[3][3] - p[3][1])) / 4;
  const float down = (p[3][1] - p[1][1] + 2 * (p[3][2] - p[1][2]) + (p[3][3] - p[1][3])) / 4;
  const float brightness = (p[1][2] + p[3][2] + p[2][1] + p[2][3] + 4 * p[2][2]) / 8;
  const float gain = 127 / (fabsf (across) + fabsf (down) + 0.3f * contrast + 0.3f);

  a->out.data[y * a->out.pitch + x] = tvl1_byte (128.5f + gain * across, 0) |
      tvl1_byte (128.5f + gain * down, 1) | tvl1_byte (3 * sqrtf (contrast), 2) |
      tvl1_byte (13 * sqrtf (cuv_max (brightness, 0)), 3);
}

/* The patch round (@x, @y), or round the nearest pixel of the picture, with equal weights. A @zoom
 * of 1 makes it about a third larger, and -1 a quarter smaller. */
CUV_INLINE void
tvl1_load_patch (Tvl1Patch *patch, Tvl1Features features, int x, int y, int zoom)
{
  const int offsets[TVL1_PATCH] = { -4 - zoom, -2 - (zoom > 0), 0, 2 + (zoom > 0), 4 + zoom };
  const int centre =
      tvl1_index (y, features.height) * features.pitch + tvl1_index (x, features.width);

  TVL1_UNROLL
  for (int i = 0; i < TVL1_PATCH_SIZE; i++) {
    patch->at[i] =
        features.data[centre + offsets[i / TVL1_PATCH] * features.pitch + offsets[i % TVL1_PATCH]];
    patch->weights[i] = TVL1_PATCH_WEIGHT;
  }
}

/* Favours the features whose brightness is like the middle one's, as they are more likely to lie on
 * its surface (after Yoon and Kweon). */
CUV_INLINE void
tvl1_weigh_patch (Tvl1Patch *patch)
{
  const int middle = (int) (patch->at[TVL1_PATCH_SIZE / 2] >> 24);
  float likeness[TVL1_PATCH_SIZE], total = 0;

  TVL1_UNROLL
  for (int i = 0; i < TVL1_PATCH_SIZE; i++) {
    likeness[i] = cuv_reciprocal ((float) (4 + abs ((int) (patch->at[i] >> 24) - middle)));
    total += likeness[i];
  }

  const float gain = TVL1_PATCH_WEIGHT * TVL1_PATCH_SIZE * cuv_reciprocal (total);
  TVL1_UNROLL
  for (int i = 0; i < TVL1_PATCH_SIZE; i++)
    patch->weights[i] = (int) (gain * likeness[i]);
}

/* @sum, plus the absolute differences of four bytes. */
CUV_INLINE int
tvl1_add_difference (int sum, uint32_t a, uint32_t b)
{
#if __CUDA_ARCH__ >= 300
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#elif defined(TVL1_SSE2)
  sum +=
      _mm_cvtsi128_si32 (_mm_sad_epu8 (_mm_cvtsi32_si128 ((int) a), _mm_cvtsi32_si128 ((int) b)));
#else
  for (int i = 0; i < 32; i += 8)
    sum += abs ((int) (a >> i & 0xff) - (int) (b >> i & 0xff));
#endif
  return sum;
}

/* The same for one row of a patch, and the features of a picture from @row on. */
CUV_INLINE int
tvl1_add_row_difference (int sum, const uint32_t own[TVL1_PATCH], const uint32_t *row)
{
#ifdef TVL1_SSE2
  const __m128i four =
      _mm_sad_epu8 (_mm_set_epi32 ((int) row[6], (int) row[4], (int) row[2], (int) row[0]),
          _mm_loadu_si128 ((const __m128i *) own));
  const __m128i five = _mm_add_epi32 (
      four, _mm_sad_epu8 (_mm_cvtsi32_si128 ((int) row[8]), _mm_cvtsi32_si128 ((int) own[4])));

  sum += _mm_cvtsi128_si32 (_mm_add_epi32 (five, _mm_unpackhi_epi64 (five, five)));
#else
  TVL1_UNROLL
  for (int i = 0; i < TVL1_PATCH; i++)
    sum = tvl1_add_difference (sum, own[i], row[2 * i]);
#endif
  return sum;
}

/* How much @patch differs from the one round (@x, @y). */
CUV_INLINE int
tvl1_compare (const Tvl1Patch *patch, Tvl1Features features, int x, int y, int zoom)
{
  Tvl1Patch other;
  unsigned sum = 0;

  tvl1_load_patch (&other, features, x, y, zoom);
  TVL1_UNROLL
  for (int i = 0; i < TVL1_PATCH_SIZE; i++)
    sum += patch->weights[i] * tvl1_add_difference (0, patch->at[i], other.at[i]);
  return (int) (sum / TVL1_PATCH_WEIGHT);
}
