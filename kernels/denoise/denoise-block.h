/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Denoising one block, on either back end.
 *
 * Each coefficient of the block's cosine transform is averaged with the history's by a Kalman
 * filter, which trusts the history less the worse the two match. What is then small beside the
 * noise that remains is shrunk. Without history only the second step is left. */
#pragma once

#include "kernels/denoise/denoise-transform.h"

/* All of these are in units of the noise's variance. */

/* The history stays where it is, unless moving it along the flow fits this much better. In flat
 * parts the flow follows the noise. */
#define DENOISE_STILL_BONUS 0.1f

/* The history's variance grows by this factor and this amount from frame to frame. */
#define DENOISE_AGEING 1.3f
#define DENOISE_DRIFT 0.05f

/* It also grows by a share of the mismatch, beyond a multiple of what the noise explains: that of
 * the whole block, and that of the one coefficient. */
#define DENOISE_BLOCK_SHARE 2.0f
#define DENOISE_BLOCK_SLACK 1.1f
#define DENOISE_OWN_SHARE 0.15f
#define DENOISE_OWN_SLACK 7.0f

/* A coefficient is halved where the energy round it is this many times its variance. */
#define DENOISE_THRESHOLD 4.5f
#define DENOISE_NEIGHBOURS 0.65f /* their share in that energy */

/* The share of the shrinking that the history keeps. */
#define DENOISE_FEEDBACK 0.3f

/* A block has a row for each vertical frequency. On a GPU, eight neighbouring threads take one
 * each. The CPU takes all of them, as the lanes of a vector. */
#ifdef __CUDA_ARCH__
#define DENOISE_LANES 1
#else
#define DENOISE_LANES DENOISE_BLOCK
#endif
#define DENOISE_FOR_EACH_LANE(l) for (int l = 0; l < DENOISE_LANES; l++)
#define DENOISE_FOR_EACH_VALUE(i, l) \
  CUV_UNROLL \
  for (int i = 0; i < DENOISE_BLOCK; i++) \
    DENOISE_FOR_EACH_LANE (l)

/* Its first lane has the row that is called `first` below. */
typedef struct {
  float at[DENOISE_BLOCK][DENOISE_LANES];
} DenoiseRows;

/* Over all the rows of the block. */
CUV_INLINE float
denoise_total (const float *lanes)
{
  float sum = lanes[0];

#ifdef __CUDA_ARCH__
  CUV_UNROLL
  for (int distance = 1; distance < DENOISE_BLOCK; distance *= 2)
    sum += __shfl_xor_sync (~0u, sum, distance);
#else
  for (int l = 1; l < DENOISE_LANES; l++)
    sum += lanes[l];
#endif
  return sum;
}

CUV_INLINE float
denoise_of_top_row (const float *lanes)
{
#ifdef __CUDA_ARCH__
  return __shfl_sync (~0u, lanes[0], 0, DENOISE_BLOCK);
#else
  return lanes[0];
#endif
}

/* The sum of the rows above and below lane @l's, where the block has them. */
CUV_INLINE float
denoise_beside (const float *lanes, int first, int l)
{
#ifdef __CUDA_ARCH__
  return (first > 0 ? 1.f : 0.f) * __shfl_up_sync (~0u, lanes[0], 1, DENOISE_BLOCK) +
      (first < DENOISE_BLOCK - 1 ? 1.f : 0.f) * __shfl_down_sync (~0u, lanes[0], 1, DENOISE_BLOCK);
#else
  return (l > 0 ? lanes[l - 1] : 0) + (l < DENOISE_LANES - 1 ? lanes[l + 1] : 0);
#endif
}

CUV_INLINE void
denoise_transform_rows (DenoiseRows *rows, int is_inverse)
{
  DENOISE_FOR_EACH_LANE (l) {
    if (is_inverse)
      denoise_transform_back (&rows->at[0][l], DENOISE_LANES);
    else
      denoise_transform (&rows->at[0][l], DENOISE_LANES);
  }
}

/* The variance of the difference between the samples of two blocks, by Parseval's theorem. It is on
 * the scale of their coefficients. */
CUV_INLINE float
denoise_mismatch (const DenoiseRows *now, const DenoiseRows *history, int first)
{
  float sums[DENOISE_LANES] = { 0 }, squares[DENOISE_LANES] = { 0 };

  DENOISE_FOR_EACH_VALUE (i, l) {
    const float difference = now->at[i][l] - history->at[i][l];

    sums[l] += difference;
    squares[l] += difference * difference;
  }
  if (first == 0)
    squares[0] -= sums[0] * sums[0] / DENOISE_BLOCK;
  return denoise_total (squares) * ((float) DENOISE_BLOCK / (DENOISE_AREA - 1));
}

/* Averages the coefficients in @values with those of the history in @shares. Leaves their variances
 * there, as shares of the noise's. */
CUV_INLINE void
denoise_average (DenoiseRows *values, DenoiseRows *shares, float variance, float mismatch,
    float per_noise, int first)
{
  const float expected = 1 + variance;
  const float prior = DENOISE_AGEING * variance + DENOISE_DRIFT +
      DENOISE_BLOCK_SHARE * cuv_max (mismatch - DENOISE_BLOCK_SLACK * expected, 0);
  const float own_share = DENOISE_OWN_SHARE * per_noise;
  const float least = 1 + prior, start = least - DENOISE_OWN_SHARE * DENOISE_OWN_SLACK * expected;

  DENOISE_FOR_EACH_VALUE (i, l) {
    const float difference = values->at[i][l] - shares->at[i][l], energy = difference * difference;
    float doubt = cuv_max (start + own_share * energy, least);

    /* The mean follows the light. */
    if (i == 0)
      doubt += (first + l == 0 ? per_noise : 0) * energy;

    const float trust = cuv_reciprocal (doubt);
    values->at[i][l] -= trust * difference;
    shares->at[i][l] = 1 + trust * (expected * trust - 2);
  }
}

/* Replaces @shares with the shrunk @values. Returns their mean. */
CUV_INLINE float
denoise_shrink (const DenoiseRows *values, DenoiseRows *shares, float per_noise, int first)
{
  const float own = (1 - DENOISE_NEIGHBOURS) / (DENOISE_NEIGHBOURS / 4);
  const float gain = DENOISE_NEIGHBOURS / 4 / DENOISE_THRESHOLD * per_noise;
  float sums[DENOISE_LANES] = { 0 };
  DenoiseRows energies;

  DENOISE_FOR_EACH_VALUE (i, l)
    energies.at[i][l] = i + first + l > 0 ? values->at[i][l] * values->at[i][l] : 0;

  DENOISE_FOR_EACH_VALUE (i, l) {
    float energy = own * energies.at[i][l] + denoise_beside (energies.at[i], first, l);

    if (i > 0)
      energy += energies.at[i - 1][l];
    if (i < DENOISE_BLOCK - 1)
      energy += energies.at[i + 1][l];
    energy *= gain;

    const float share = shares->at[i][l], square = share * share;
    const float lost = square * cuv_reciprocal (square + energy * energy);

    sums[l] += share;
    shares->at[i][l] =
        i + first + l > 0 ? values->at[i][l] - lost * values->at[i][l] : values->at[i][l];
  }
  return denoise_total (sums) / DENOISE_AREA;
}

/* A block whose columns have been transformed. */
typedef struct {
  DenoiseRows now, history[2];
  float doubts[2][DENOISE_LANES]; /* at eight of its quads */
} DenoiseBlock;

/* Leaves what the history is to keep in `now`, and what is to be shown in `history[0]`, with only
 * their columns transformed. Returns the variance of what is kept. */
CUV_INLINE float
denoise_block (const DenoiseArgs *args, const DenoiseLayer *layer, DenoiseBlock *b, int first)
{
  DenoiseRows *kept = &b->now, *shown = &b->history[0];
  const int has_history = args->flow.data != NULL;
  const float still = denoise_mismatch (&b->now, &b->history[DENOISE_STILL], first);
  const float moved = denoise_mismatch (&b->now, &b->history[DENOISE_MOVED], first);

  denoise_transform_rows (kept, 0);

  const float deviation = denoise_noise_at (layer, denoise_of_top_row (kept->at[0]) / DENOISE_AREA);
  const float per_noise = cuv_reciprocal (DENOISE_AREA * deviation * deviation);

  if (has_history) {
    const int stays = (still - moved) * per_noise < DENOISE_STILL_BONUS;
    float doubts[DENOISE_LANES];

    DENOISE_FOR_EACH_LANE (l)
      doubts[l] = stays ? b->doubts[DENOISE_STILL][l] : b->doubts[DENOISE_MOVED][l];
    DENOISE_FOR_EACH_VALUE (i, l)
      shown->at[i][l] =
          stays ? b->history[DENOISE_STILL].at[i][l] : b->history[DENOISE_MOVED].at[i][l];
    denoise_transform_rows (shown, 0);
    denoise_average (kept, shown, denoise_total (doubts) / DENOISE_BLOCK,
        (stays ? still : moved) * per_noise, per_noise, first);
  } else {
    DENOISE_FOR_EACH_VALUE (i, l)
      shown->at[i][l] = 1;
  }

  const float variance = denoise_shrink (kept, shown, per_noise, first);
  DENOISE_FOR_EACH_VALUE (i, l)
    kept->at[i][l] += DENOISE_FEEDBACK * (shown->at[i][l] - kept->at[i][l]);
  denoise_transform_rows (kept, 1);
  denoise_transform_rows (shown, 1);
  return variance;
}
