/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cosine transform of eight values, on either back end.
 *
 * It is not normalised, which saves its multiplications for two of the frequencies: either
 * direction multiplies the energy by DENOISE_BLOCK. */
#pragma once

#include "kernels/denoise/denoise-args.h"

/* These two are their own transposes, and so serve both directions. The factors are the root of two
 * times the cosines of sixteenths of pi. */

CUV_INLINE void
denoise_turn_even (float a, float b, float *out)
{
  const float c2 = 1.30656296f, c6 = 0.54119610f;

  out[0] = c2 * a + c6 * b;
  out[1] = c6 * a - c2 * b;
}

CUV_INLINE void
denoise_turn_odd (float a, float b, float c, float d, float *out)
{
  const float c1 = 1.38703985f, c3 = 1.17587560f, c5 = 0.78569496f, c7 = 0.27589938f;

  out[0] = c1 * a + c3 * b + c5 * c + c7 * d;
  out[1] = c3 * a - c7 * b - c1 * c - c5 * d;
  out[2] = c5 * a - c1 * b + c7 * c + c3 * d;
  out[3] = c7 * a - c5 * b + c3 * c - c1 * d;
}

/* Even frequencies are symmetric and odd ones antisymmetric. */
CUV_INLINE void
denoise_transform (float *line, int stride)
{
  float sums[DENOISE_HOP], gaps[DENOISE_HOP], even[2], odd[DENOISE_HOP];

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < DENOISE_HOP; n++) {
    sums[n] = line[n * stride] + line[(DENOISE_BLOCK - 1 - n) * stride];
    gaps[n] = line[n * stride] - line[(DENOISE_BLOCK - 1 - n) * stride];
  }
  denoise_turn_even (sums[0] - sums[3], sums[1] - sums[2], even);
  denoise_turn_odd (gaps[0], gaps[1], gaps[2], gaps[3], odd);

  const float outer = sums[0] + sums[3], inner = sums[1] + sums[2];
  const float out[] = { outer + inner, odd[0], even[0], odd[1], outer - inner, odd[2], even[1],
    odd[3] };

  CUV_ALWAYS_UNROLL
  for (int k = 0; k < DENOISE_BLOCK; k++)
    line[k * stride] = out[k];
}

CUV_INLINE void
denoise_transform_back (float *line, int stride)
{
  const float outer = line[0] + line[4 * stride], inner = line[0] - line[4 * stride];
  float even[2], gaps[DENOISE_HOP];

  denoise_turn_even (line[2 * stride], line[6 * stride], even);
  denoise_turn_odd (line[stride], line[3 * stride], line[5 * stride], line[7 * stride], gaps);

  const float sums[] = { outer + even[0], inner + even[1], inner - even[1], outer - even[0] };

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < DENOISE_HOP; n++) {
    line[n * stride] = sums[n] + gaps[n];
    line[(DENOISE_BLOCK - 1 - n) * stride] = sums[n] - gaps[n];
  }
}
