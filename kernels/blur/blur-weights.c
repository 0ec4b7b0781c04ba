/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weights that OpenCV's filters have. */
#include "kernels/blur/blur-private.h"

#define LARGEST_TABLED 9

/* By the distance from the middle. Without a sigma, small kernels have round weights. */
static void
gaussian_weights (double *weights, int size, double sigma)
{
  static const int tabled[][LARGEST_TABLED / 2 + 1] = { { 256 }, { 128, 64 }, { 96, 64, 16 },
    { 72, 56, 28, 8 }, { 60, 51, 30, 13, 4 } };
  const int radius = size / 2;
  const double spread = sigma > 0 ? sigma : 0.3 * (radius - 1) + 0.8;
  double sum = 0;

  for (int d = 0; d <= radius; d++) {
    weights[d] =
        sigma <= 0 && size <= LARGEST_TABLED ? tabled[radius][d] : exp (-0.5 * pow (d / spread, 2));
    sum += weights[d] * (d == 0 ? 1 : 2);
  }
  for (int d = 0; d <= radius; d++)
    weights[d] /= sum;
}

/* From the outside in, each weight makes up for the rounding of the last. */
static void
round_weights (double *weights, int radius, int total)
{
  double error = 0;

  weights[0] = total;
  for (int d = radius; d > 0; d--) {
    const double wanted = total * weights[d] + error;

    weights[d] = rint (wanted);
    error = wanted - weights[d];
    weights[0] -= 2 * weights[d];
  }
}

float
blur_make_taps (BlurTaps *taps, CuvBlurMethod method, int size, double sigma, int total)
{
  double weights[BLUR_MAX_RADIUS + 1] = { 0 };
  float *middle = taps->weights + BLUR_MAX_RADIUS;

  *taps = (BlurTaps){ size / 2 };
  if (method == CUV_BLUR_BOX) {
    for (int i = 0; i < size; i++)
      middle[i - size / 2] = 1;
    return (float) size;
  }

  gaussian_weights (weights, size, sigma);
  if (total > 1)
    round_weights (weights, taps->radius, total);
  for (int d = 0; d <= taps->radius; d++)
    middle[d] = middle[-d] = (float) weights[d];
  return (float) total;
}
