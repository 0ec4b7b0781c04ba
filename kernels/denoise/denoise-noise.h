/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measuring the noise, on either back end.
 *
 * A filter that is blind to slopes and to straight edges is applied to a sample of patches, and to
 * their differences from the history, which are blind to still detail too. */
#pragma once

#include "kernels/atomic.h"
#include "kernels/denoise/denoise-args.h"

/* The most patches along a side. */
#define DENOISE_SURVEY 48

/* The histograms start at this variance. */
#define DENOISE_LEAST_VARIANCE (1.0f / 16)
#define DENOISE_BINS_PER_OCTAVE 8

/* A band borrows from its neighbours until it has this share of the patches. */
#define DENOISE_BAND_SHARE 0.08f

/* The share of each frame's measurement in the estimate. */
#define DENOISE_NOISE_RATE 0.25f

CUV_INLINE int
denoise_survey_side (int size)
{
  const int patches = (size + DENOISE_HOP - 1) / DENOISE_HOP;

  return patches < DENOISE_SURVEY ? patches : DENOISE_SURVEY;
}

/* The second differences along both axes, in Immerkaer's way. They have 36 times the variance. */
CUV_INLINE float
denoise_roughness (const float *patch)
{
  float sum = 0;

  CUV_UNROLL
  for (int y = 0; y < DENOISE_BLOCK - 2; y++) {
    CUV_UNROLL
    for (int x = 0; x < DENOISE_BLOCK - 2; x++) {
      const float *a = patch + y * DENOISE_BLOCK + x, *b = a + DENOISE_BLOCK,
                  *c = b + DENOISE_BLOCK;
      const float response =
          (a[0] - 2 * a[1] + a[2]) - 2 * (b[0] - 2 * b[1] + b[2]) + (c[0] - 2 * c[1] + c[2]);

      sum += response * response;
    }
  }
  return sum / (36 * (DENOISE_BLOCK - 2) * (DENOISE_BLOCK - 2));
}

CUV_INLINE void
denoise_survey (const DenoiseArgs *args, const DenoiseLayer *layer, int column, int row)
{
  if (column >= denoise_survey_side (layer->width))
    return;

  const int left = column * (layer->width - DENOISE_BLOCK) / denoise_survey_side (layer->width);
  const int top = row * (layer->height - DENOISE_BLOCK) / denoise_survey_side (layer->height);
  float patch[DENOISE_AREA], change[DENOISE_AREA], level = 0, history = 0;

  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i++) {
    const int at = cuv_reflect_101 (top + i / DENOISE_BLOCK, layer->height) * layer->width +
        cuv_reflect_101 (left + i % DENOISE_BLOCK, layer->width);

    patch[i] = layer->now[at];
    level += patch[i] / DENOISE_AREA;
    if (args->flow.data) {
      change[i] = patch[i] - layer->moved[at].mean;
      history += layer->moved[at].variance / DENOISE_AREA;
    }
  }

  /* Resampling has smoothed the history, so that it adds less than its variance. */
  float variance = denoise_roughness (patch);
  if (args->flow.data)
    variance = fminf (variance, 1.15f * denoise_roughness (change) / (1 + history / 2));

  const float bin = DENOISE_BINS_PER_OCTAVE * log2f (fmaxf (variance / DENOISE_LEAST_VARIANCE, 1));
  const int band = (int) cuv_clamp (level * (DENOISE_BANDS / 256.0f), 0, DENOISE_BANDS - 1);
  cuv_atomic_add (&layer->histograms[band * DENOISE_BINS + cuv_nearest (bin, DENOISE_BINS)], 1);
}

/* The patches in @bin of the bands within @reach of @band. */
CUV_INLINE int
denoise_count (const DenoiseLayer *layer, int band, int reach, int bin)
{
  int count = 0;

  for (int other = band > reach ? band - reach : 0; other <= band + reach && other < DENOISE_BANDS;
       other++)
    count += layer->histograms[other * DENOISE_BINS + bin];
  return count;
}

/* Takes the median of @band. */
CUV_INLINE void
denoise_estimate (const DenoiseArgs *args, const DenoiseLayer *layer, int band, int unused)
{
  if (band >= DENOISE_BANDS)
    return;

  const int patches = denoise_survey_side (layer->width) * denoise_survey_side (layer->height);
  int reach = -1, total = 0, below = 0, bin = -1;

  /* The histograms are empty if the survey could not be launched. */
  while (reach < DENOISE_BANDS && (float) total < DENOISE_BAND_SHARE * (float) patches) {
    reach++;
    total = 0;
    for (int i = 0; i < DENOISE_BINS; i++)
      total += denoise_count (layer, band, reach, i);
  }
  while (2 * below < total)
    below += denoise_count (layer, band, reach, ++bin);

  const float noise =
      sqrtf (DENOISE_LEAST_VARIANCE * exp2f ((float) bin / DENOISE_BINS_PER_OCTAVE));
  float *estimate = &layer->noise[band];

  *estimate = args->has_noise ? *estimate + DENOISE_NOISE_RATE * (noise - *estimate) : noise;
}
