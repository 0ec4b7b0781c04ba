/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joining a fine layer and its coarse one into the output, on either back end. */
#pragma once

#include "kernels/denoise/denoise-load.h"

/* Threads that work together take this many quads, in columns of two. */
#define DENOISE_STORE_COLUMNS 32
#define DENOISE_STORE_ROWS (2 * DENOISE_THREADS / DENOISE_STORE_COLUMNS)
#define DENOISE_RIM 2

/* What the coarse layer has changed round those quads, and the fine one has not. */
typedef struct {
  float at[DENOISE_STORE_ROWS + 2 * DENOISE_RIM][DENOISE_STORE_COLUMNS + 2 * DENOISE_RIM];
} DenoiseRest;

CUV_INLINE float
denoise_rest_at (const DenoiseLayer *fine, int column, int row)
{
  const int has_right = 2 * column + 1 < fine->width;
  float sum = 0;

  CUV_UNROLL
  for (int j = 0; j < 2; j++) {
    const DenoisePair pair =
        *denoise_pair (fine, fine->shown, column, cuv_replicate (2 * row + j, fine->height));

    sum += pair.at[0] + (has_right ? pair.at[1] : pair.at[0]);
  }
  return fine[1].shown[row * fine[1].pitch + column] - sum / 4;
}

/* Enlarges the rest and smooths it, for the coarse layer knows only the broad noise. */
CUV_INLINE void
denoise_enlarge (const DenoiseRest *rest, int column, int row, float *quad)
{
  const float w[] = { 0.055f, 0.305f, 0.475f, 0.165f };

  CUV_ALWAYS_UNROLL
  for (int j = 0; j < 5; j++) {
    const float *taps = &rest->at[row + j][column];
    const float left = w[0] * taps[0] + w[1] * taps[1] + w[2] * taps[2] + w[3] * taps[3];
    const float right = w[3] * taps[1] + w[2] * taps[2] + w[1] * taps[3] + w[0] * taps[4];
    if (j < 4) {
      quad[0] += w[j] * left;
      quad[1] += w[j] * right;
    }
    if (j > 0) {
      quad[2] += w[4 - j] * left;
      quad[3] += w[4 - j] * right;
    }
  }
}

/* What clipping has added to the mean of noise, by that mean's distance from the nearer limit. The
 * curve is fitted to a clipped Gaussian's. */
CUV_INLINE float
denoise_clipped_part (float level, float noise, float per_noise)
{
  const float distance = cuv_min (level, 255 - level) * per_noise;

  return copysignf (noise * cuv_exp2 (-3.32f * cuv_max (distance, 0.4f)), 127.5f - level);
}

CUV_INLINE void
denoise_store_quad (const DenoiseArgs *args, const DenoiseLayer *fine, const DenoiseRest *rest,
    int column, int row, int size)
{
  const DenoisePair upper = *denoise_pair (fine, fine->shown, column, 2 * row);
  const DenoisePair lower = *denoise_pair (fine, fine->shown, column, 2 * row + 1);
  float samples[4], now[4], shown[4] = { upper.at[0], upper.at[1], lower.at[0], lower.at[1] };
  uint8_t *at = cuv_channel_at (fine->out, 2 * column, 2 * row);

  denoise_read (args, fine, column, row, samples, now, size);
  denoise_enlarge (rest, column % DENOISE_STORE_COLUMNS, row % DENOISE_STORE_ROWS, shown);

  /* The bands at the ends have measured noise that is clipped already. */
  const float noise = denoise_noise_at (fine, cuv_clamp (shown[0], 48, 208));
  const float per_noise = cuv_reciprocal (noise);

  CUV_ALWAYS_UNROLL
  for (int i = 0; i < 4; i++) {
    const float clipped = size == 4 ? 0 : denoise_clipped_part (shown[i], noise, per_noise);

    if (2 * column + i % 2 < fine->width && 2 * row + i / 2 < fine->height)
      cuv_levels_store (args->levels, size, at + (i % 2 * fine->out.step + i / 2 * fine->out.pitch),
          samples[i] + (shown[i] - clipped - now[i]) * (args->levels.most * (1.f / 255)));
  }
}

CUV_INLINE void
denoise_store (
    const DenoiseArgs *args, const DenoiseLayer *fine, int tile_x, int tile_y, DenoiseRest *rest)
{
  const int left = tile_x * DENOISE_STORE_COLUMNS, top = tile_y * DENOISE_STORE_ROWS;
  const unsigned width = DENOISE_STORE_COLUMNS + 2 * DENOISE_RIM;
  const unsigned count = width * (DENOISE_STORE_ROWS + 2 * DENOISE_RIM);

  if (left >= fine->quad_columns)
    return;

  DENOISE_FOR_EACH_THREAD (t) {
    CUV_UNROLL
    for (unsigned start = 0; start < count; start += DENOISE_THREADS) {
      const int x = (int) ((start + t) % width), y = (int) ((start + t) / width);
      const float value =
          denoise_rest_at (fine, cuv_replicate (left + x - DENOISE_RIM, fine->quad_columns),
              cuv_replicate (top + y - DENOISE_RIM, fine->quad_rows));

      if (start + t < count)
        rest->at[y][x] = value;
    }
  }
  DENOISE_MEET ();

  DENOISE_FOR_EACH_THREAD (t) {
    const int column = left + t % DENOISE_STORE_COLUMNS,
              first = top + t / DENOISE_STORE_COLUMNS * 2;

    for (int row = first; row < first + 2 && row < fine->quad_rows && column < fine->quad_columns;
         row++)
      CUV_WITH_SIZE (args->levels.size, denoise_store_quad, args, fine, rest, column, row);
  }
}
