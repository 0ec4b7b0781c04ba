/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Denoising one block, on either back end.
 *
 * Each coefficient of the block's cosine transform is averaged with the history's by a Kalman
 * filter, which trusts the history less the worse the two match. What is then small beside the
 * noise that remains is shrunk. Without history only the second step is left. */
#pragma once

#include "kernels/denoise/denoise-args.h"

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
denoise_transform_line (float *line, int stride, int is_inverse)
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

CUV_INLINE void
denoise_transform (float *block, int is_inverse)
{
  CUV_UNROLL
  for (int i = 0; i < DENOISE_BLOCK; i++)
    denoise_transform_line (block + i * DENOISE_BLOCK, 1, is_inverse);
  CUV_UNROLL
  for (int i = 0; i < DENOISE_BLOCK; i++)
    denoise_transform_line (block + i, DENOISE_BLOCK, is_inverse);
}

/* The samples of a block, mirrored at the layer's edges. */
typedef struct {
  int x[DENOISE_BLOCK], rows[DENOISE_BLOCK];
} DenoisePlaces;

CUV_INLINE int
denoise_place (const DenoisePlaces *places, int i)
{
  return places->rows[i / DENOISE_BLOCK] + places->x[i % DENOISE_BLOCK];
}

/* The variance of the difference between @now and @history. */
CUV_INLINE float
denoise_mismatch (const DenoisePlaces *places, const float *now, const DenoiseState *history)
{
  float sum = 0, squares = 0;

  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i++) {
    const float difference = now[i] - history[denoise_place (places, i)].mean;

    sum += difference;
    squares += difference * difference;
  }
  return (squares - sum * sum / DENOISE_AREA) / (DENOISE_AREA - 1);
}

/* Takes the samples in @values. Leaves the averaged coefficients there, and their variances, as
 * shares of @noise, in @shares. */
CUV_INLINE void
denoise_average (const DenoiseLayer *layer, const DenoisePlaces *places, float noise, float *values,
    float *shares)
{
  const float still = denoise_mismatch (places, values, layer->state) / noise;
  const float moved = denoise_mismatch (places, values, layer->moved) / noise;
  const int stays = still < moved + DENOISE_STILL_BONUS;
  const DenoiseState *history = stays ? layer->state : layer->moved;
  float variance = 0;

  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i++) {
    const DenoiseState state = history[denoise_place (places, i)];

    shares[i] = state.mean;
    variance += state.variance / DENOISE_AREA;
  }
  denoise_transform (values, 0);
  denoise_transform (shares, 0);

  const float expected = 1 + variance, per_noise = 1 / noise;
  const float prior = DENOISE_AGEING * variance + DENOISE_DRIFT +
      DENOISE_BLOCK_SHARE * fmaxf ((stays ? still : moved) - DENOISE_BLOCK_SLACK * expected, 0);

  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i++) {
    const float difference = values[i] - shares[i], energy = difference * difference * per_noise;

    /* The first follows the light. */
    const float doubt = prior + (i == 0 ? energy : 0) +
        DENOISE_OWN_SHARE * fmaxf (energy - DENOISE_OWN_SLACK * expected, 0);
    const float trust = 1 / (1 + doubt);

    values[i] -= trust * difference;
    shares[i] = (1 - trust) * (1 - trust) + trust * trust * variance;
  }
}

/* That of coefficient (@x, @y); none outside the block, nor for the mean. */
CUV_INLINE float
denoise_energy (const float *values, int x, int y)
{
  const int counts = x >= 0 && y >= 0 && x < DENOISE_BLOCK && y < DENOISE_BLOCK && x + y > 0;

  return counts ? values[y * DENOISE_BLOCK + x] * values[y * DENOISE_BLOCK + x] : 0;
}

/* Replaces @shares with the shrunk @values. Returns their mean. */
CUV_INLINE float
denoise_shrink (float noise, const float *values, float *shares)
{
  float variance = shares[0];

  shares[0] = values[0];
  CUV_UNROLL
  for (int i = 1; i < DENOISE_AREA; i++) {
    const int x = i % DENOISE_BLOCK, y = i / DENOISE_BLOCK;
    const float round = denoise_energy (values, x - 1, y) + denoise_energy (values, x + 1, y) +
        denoise_energy (values, x, y - 1) + denoise_energy (values, x, y + 1);
    const float energy =
        (1 - DENOISE_NEIGHBOURS) * denoise_energy (values, x, y) + DENOISE_NEIGHBOURS / 4 * round;
    const float ratio = energy / (DENOISE_THRESHOLD * noise * shares[i]);

    variance += shares[i];
    shares[i] = values[i] - values[i] / (1 + ratio * ratio);
  }
  return variance / DENOISE_AREA;
}

CUV_INLINE int16_t
denoise_fixed (float change)
{
  return (int16_t) (int) rintf (cuv_clamp (change * DENOISE_STEPS, -32767, 32767));
}

CUV_INLINE void
denoise_block (const DenoiseArgs *args, const DenoiseLayer *layer, int column, int row)
{
  if (column >= layer->columns)
    return;

  float kept[DENOISE_AREA], shown[DENOISE_AREA], level = 0;
  DenoisePlaces places;

  CUV_UNROLL
  for (int i = 0; i < DENOISE_BLOCK; i++) {
    places.x[i] = cuv_reflect_101 (args->origin_x + column * DENOISE_HOP + i, layer->width);
    places.rows[i] =
        cuv_reflect_101 (args->origin_y + row * DENOISE_HOP + i, layer->height) * layer->width;
  }
  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i++) {
    kept[i] = layer->now[denoise_place (&places, i)];
    shown[i] = 1;
    level += kept[i] / DENOISE_AREA;
  }

  const float deviation = denoise_noise_at (args, layer, level), noise = deviation * deviation;
  if (args->flow.data)
    denoise_average (layer, &places, noise, kept, shown);
  else
    denoise_transform (kept, 0);

  const int block = row * layer->columns + column;
  layer->variances[block] = denoise_shrink (noise, kept, shown);
  denoise_transform (kept, 1);
  denoise_transform (shown, 1);

  CUV_UNROLL
  for (int i = 0; i < DENOISE_AREA; i++) {
    const float now = layer->now[denoise_place (&places, i)];
    const DenoiseChange change = { denoise_fixed (shown[i] - now),
      denoise_fixed (kept[i] + DENOISE_FEEDBACK * (shown[i] - kept[i]) - now) };

    layer->changes[(size_t) i * layer->columns * layer->rows + block] = change;
  }
}
