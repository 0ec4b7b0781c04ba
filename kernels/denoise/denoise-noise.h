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

/* The share of each measurement in the estimate. */
#define DENOISE_NOISE_RATE 0.4f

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
  const int left = column * (layer->width - DENOISE_BLOCK) / denoise_survey_side (layer->width) / 2;
  const int top = row * (layer->height - DENOISE_BLOCK) / denoise_survey_side (layer->height);
  const DenoisePair doubts =
      layer->doubts[cuv_replicate (top / 2 + 2, layer->quad_rows) * layer->quad_columns +
          cuv_replicate (left + 2, layer->quad_columns)];
  float patch[DENOISE_AREA], change[DENOISE_AREA], level = 0;

  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i += 2) {
    const int x = cuv_replicate (left + i % DENOISE_BLOCK / 2, layer->quad_columns);
    const int y = cuv_replicate (top + i / DENOISE_BLOCK, layer->height);
    const DenoisePair now = *denoise_pair (layer, layer->now, x, y);
    const DenoisePair moved = *denoise_pair (layer, layer->history[DENOISE_MOVED], x, y);

    CUV_UNROLL
    for (int n = 0; n < 2; n++) {
      patch[i + n] = now.at[n];
      change[i + n] = now.at[n] - moved.at[n];
      level += now.at[n] / DENOISE_AREA;
    }
  }

  /* Resampling has smoothed the history, so that it adds less than its variance. */
  float variance = denoise_roughness (patch);
  if (args->flow.data)
    variance =
        fminf (variance, 1.15f * denoise_roughness (change) / (1 + doubts.at[DENOISE_MOVED] / 2));

  const float bin = DENOISE_BINS_PER_OCTAVE * log2f (fmaxf (variance / DENOISE_LEAST_VARIANCE, 1));
  const int band = (int) cuv_clamp (level * (DENOISE_BANDS / 256.0f), 0, DENOISE_BANDS - 1);
  cuv_atomic_add (&layer->histograms[band * DENOISE_BINS + cuv_nearest (bin, DENOISE_BINS)], 1);
}

/* By band, the patches in each bin and in those below it. */
typedef struct {
  int at[DENOISE_BANDS][DENOISE_BINS + 1];
} DenoiseTally;

typedef struct {
  DenoiseTally of[2];
} DenoiseTallies;

/* Also empties the histogram, for the next frame. */
CUV_INLINE void
denoise_tally (const DenoiseLayer *layer, int band, DenoiseTally *tally)
{
  int *histogram = layer->histograms + band * DENOISE_BINS, counts[DENOISE_BINS], sum = 0;

  CUV_UNROLL
  for (int bin = 0; bin < DENOISE_BINS; bin++)
    counts[bin] = histogram[bin];
  CUV_UNROLL
  for (int bin = 0; bin < DENOISE_BINS; bin++) {
    tally->at[band][bin] = sum += counts[bin];
    histogram[bin] = 0;
  }
}

/* The patches up to @bin of the bands within @reach of @band. */
CUV_INLINE int
denoise_count (const DenoiseTally *tally, int band, int reach, int bin)
{
  int count = 0;

  CUV_UNROLL
  for (int other = 0; other < DENOISE_BANDS; other++)
    count += other >= band - reach && other <= band + reach ? tally->at[other][bin] : 0;
  return count;
}

CUV_INLINE void
denoise_take_median (
    const DenoiseArgs *args, const DenoiseLayer *layer, int band, const DenoiseTally *tally)
{
  const int patches = denoise_survey_side (layer->width) * denoise_survey_side (layer->height);
  int reach = -1, total = 0, bin = 0;

  /* The histograms are empty if the survey could not be launched. */
  while (reach < DENOISE_BANDS && (float) total < DENOISE_BAND_SHARE * (float) patches)
    total = denoise_count (tally, band, ++reach, DENOISE_BINS - 1);
  for (int step = DENOISE_BINS / 2; step > 0; step /= 2)
    bin += 2 * denoise_count (tally, band, reach, bin + step - 1) < total ? step : 0;

  const float noise =
      sqrtf (DENOISE_LEAST_VARIANCE * exp2f ((float) bin / DENOISE_BINS_PER_OCTAVE));
  float *estimate = &layer->noise[band];

  *estimate = args->has_noise ? *estimate + DENOISE_NOISE_RATE * (noise - *estimate) : noise;
}

CUV_INLINE float
denoise_between_bands (const DenoiseLayer *layer, int level)
{
  const float place = cuv_clamp (
      (float) level * ((float) DENOISE_BANDS / DENOISE_LEVELS) - 0.5f, 0, DENOISE_BANDS - 1.001f);
  const float *noise = layer->noise + (int) place;

  return noise[0] + (place - floorf (place)) * (noise[1] - noise[0]);
}

/* Draws the curves of a @fine layer and its coarse one. */
CUV_INLINE void
denoise_estimate (const DenoiseArgs *args, const DenoiseLayer *fine, int tile_x, int tile_y,
    DenoiseTallies *tallies)
{
  const int bands = args->strength < 0 ? 2 * DENOISE_BANDS : 0;

  DENOISE_FOR_EACH_THREAD (t) {
    if (t < bands)
      denoise_tally (fine + t / DENOISE_BANDS, t % DENOISE_BANDS, &tallies->of[t / DENOISE_BANDS]);
  }
  DENOISE_MEET ();
  DENOISE_FOR_EACH_THREAD (t) {
    if (t < bands)
      denoise_take_median (
          args, fine + t / DENOISE_BANDS, t % DENOISE_BANDS, &tallies->of[t / DENOISE_BANDS]);
  }
  DENOISE_MEET ();
  DENOISE_FOR_EACH_THREAD (t) {
    for (int level = t; level < DENOISE_LEVELS; level += DENOISE_THREADS) {
      const float noise =
          bands ? denoise_between_bands (fine, level) : cuv_max (args->strength, 2e-3f);
      const float broad = bands ? denoise_between_bands (fine + 1, level) : 0;

      /* Averaging four samples halves white noise, and leaves blotches as they are. */
      fine[0].curve[level] = noise;
      fine[1].curve[level] = cuv_clamp (broad, noise / 2, noise);
    }
  }
}
