/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cosine transform of eight values, on either back end. */
#pragma once

#include "kernels/denoise/denoise-args.h"

/* Element (@k, @n) of the orthonormal DCT-II, for constants. */
CUV_INLINE float
denoise_basis (int k, int n)
{
  const float halves[] = { 0.5f, 0.49039264f, 0.46193977f, 0.41573481f, 0.35355339f, 0.27778512f,
    0.19134172f, 0.09754516f, 0 }; /* of the cosines of sixteenths of pi */
  const int turn = k * (2 * n + 1) % 32, angle = turn > 16 ? 32 - turn : turn;

  return k == 0 ? halves[4] : angle > 8 ? -halves[16 - angle] : halves[angle];
}

/* Along one line of a block. Even frequencies are symmetric and odd ones antisymmetric. */
CUV_INLINE void
denoise_transform (float *line, int stride, int is_inverse)
{
  float halves[2][DENOISE_HOP] = { { 0 } };

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < DENOISE_HOP && !is_inverse; n++) {
    halves[0][n] = line[n * stride] + line[(DENOISE_BLOCK - 1 - n) * stride];
    halves[1][n] = line[n * stride] - line[(DENOISE_BLOCK - 1 - n) * stride];
  }

  CUV_ALWAYS_UNROLL
  for (int k = 0; k < DENOISE_BLOCK; k++) {
    float sum = 0;

    CUV_ALWAYS_UNROLL
    for (int n = 0; n < DENOISE_HOP; n++) {
      if (is_inverse)
        halves[k % 2][n] += denoise_basis (k, n) * line[k * stride];
      else
        sum += denoise_basis (k, n) * halves[k % 2][n];
    }
    line[k * stride] = sum;
  }

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < DENOISE_HOP && is_inverse; n++) {
    line[n * stride] = halves[0][n] + halves[1][n];
    line[(DENOISE_BLOCK - 1 - n) * stride] = halves[0][n] - halves[1][n];
  }
}
