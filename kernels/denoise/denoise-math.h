/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The denoiser's steps that take a quad each, on either back end. */
#pragma once

#include "kernels/denoise/denoise-noise.h"
#include "kernels/denoise/denoise-tile.h"

/* Floats beyond this, and NaN, would spoil their neighbours for good. */
#define DENOISE_FARTHEST 1e4f

/* A quad of a fine layer as it is stored, and as it is worked on. */
CUV_INLINE void
denoise_read (const DenoiseArgs *args, const DenoiseLayer *fine, int column, int row,
    float *samples, float *levels, int size)
{
  const uint8_t *at = cuv_channel_at (fine->in, 2 * column, 2 * row);
  const int across = 2 * column + 1 < fine->width ? fine->in.step : 0;
  const int down = 2 * row + 1 < fine->height ? fine->in.pitch : 0;

  CUV_ALWAYS_UNROLL
  for (int i = 0; i < 4; i++) {
    samples[i] = cuv_level_at (at + (i % 2 * across + i / 2 * down), size);
    levels[i] = samples[i] * args->gain;
    if (size == 4 && !(fabsf (levels[i]) < DENOISE_FARTHEST))
      levels[i] = 0;
  }
}

CUV_INLINE void
denoise_put_quad (const DenoiseLayer *layer, float *plane, int column, int row, const float *quad)
{
  const DenoisePair upper = { { quad[0], quad[1] } }, lower = { { quad[2], quad[3] } };

  *denoise_pair (layer, plane, column, 2 * row) = upper;
  *denoise_pair (layer, plane, column, 2 * row + 1) = lower;
}

/* Where @pixel was in the previous frame. Forward flow starts there, so that takes a second look.
 */
CUV_INLINE CuvVector
denoise_way_back (const DenoiseArgs *args, CuvVector pixel)
{
  CuvVector flow = cuv_flow_near (args->flow, args->width, args->height, pixel);

  if (!args->is_backward)
    flow = cuv_flow_near (args->flow, args->width, args->height, cuv_vector_step (pixel, -1, flow));
  return args->is_backward ? flow : cuv_vector (-flow.x, -flow.y);
}

/* The variance that the previous frame left round @place. */
CUV_INLINE float
denoise_doubt (const DenoiseArgs *args, const DenoiseLayer *layer, CuvVector place)
{
  const CuvVector block = cuv_vector_step (args->old_blocks, 2.f / DENOISE_BLOCK, place);

  return layer->variances[cuv_nearest (block.y, layer->rows) * layer->columns +
      cuv_nearest (block.x, layer->columns)];
}

/* Brings a quad's history to it. */
CUV_INLINE void
denoise_follow (const DenoiseArgs *args, const DenoiseLayer *layer, int column, int row)
{
  const CuvVector scale = layer->scale, here = cuv_vector ((float) (2 * column), (float) (2 * row));
  const CuvVector back = denoise_way_back (
      args, cuv_vector ((here.x + 1) * scale.x - 0.5f, (here.y + 1) * scale.y - 0.5f));
  const CuvVector from = { here.x + back.x * cuv_reciprocal (scale.x),
    here.y + back.y * cuv_reciprocal (scale.y) };
  const CuvCubic cubic = cuv_cubic_at (from, layer->width, layer->height);
  const CuvChannel still = { (uint8_t *) layer->history[DENOISE_STILL],
    layer->pitch * (int) sizeof (float), sizeof (float), layer->width, layer->height };
  const DenoisePair doubts = { { denoise_doubt (args, layer, here),
      denoise_doubt (args, layer, from) } };
  float quad[4];

  cuv_cubic_sample (&cubic, still, 2, sizeof (float), quad);
  denoise_put_quad (layer, layer->history[DENOISE_MOVED], column, row, quad);
  layer->doubts[row * layer->quad_columns + column] = doubts;
}

/* A fine layer's quad is also a sample of the coarse one. */
CUV_INLINE void
denoise_load (const DenoiseArgs *args, const DenoiseLayer *layer, int column, int row)
{
  const int is_fine = !denoise_is_coarse (layer);
  float samples[4], now[4];

  if (is_fine)
    CUV_WITH_SIZE (args->levels.size, denoise_read, args, layer, column, row, samples, now);
  if (args->flow.data)
    denoise_follow (args, layer, column, row);
  if (is_fine) {
    denoise_put_quad (layer, layer->now, column, row, now);
    layer[1].now[row * layer[1].pitch + column] = (now[0] + now[1] + now[2] + now[3]) / 4;
  }
}

/* Leaves the coarse layer with only what the fine one has not changed already. */
CUV_INLINE void
denoise_subtract (const DenoiseArgs *args, const DenoiseLayer *fine, int column, int row)
{
  const int has_right = 2 * column + 1 < fine->width;
  float sum = 0;

  CUV_UNROLL
  for (int j = 0; j < 2; j++) {
    const DenoisePair pair =
        *denoise_pair (fine, fine->shown, column, cuv_replicate (2 * row + j, fine->height));

    sum += pair.at[0] + (has_right ? pair.at[1] : pair.at[0]);
  }
  fine[1].shown[row * fine[1].pitch + column] -= sum / 4;
}

/* Enlarges the coarse layer's part and smooths it, for that layer knows only the broad noise. */
CUV_INLINE void
denoise_enlarge (const DenoiseLayer *coarse, int column, int row, float *quad)
{
  const float w[] = { 0.055f, 0.305f, 0.475f, 0.165f };
  const int is_inside = column >= 2 && column + 2 < coarse->width;

  CUV_ALWAYS_UNROLL
  for (int j = 0; j < 5; j++) {
    const float *line = coarse->shown + cuv_replicate (row + j - 2, coarse->height) * coarse->pitch;
    float taps[5];

    CUV_ALWAYS_UNROLL
    for (int i = 0; i < 5 && is_inside; i++)
      taps[i] = (line + column)[i - 2];
    CUV_ALWAYS_UNROLL
    for (int i = 0; i < 5 && !is_inside; i++)
      taps[i] = line[cuv_replicate (column + i - 2, coarse->width)];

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
denoise_store_quad (
    const DenoiseArgs *args, const DenoiseLayer *fine, int column, int row, int size)
{
  const DenoisePair upper = *denoise_pair (fine, fine->shown, column, 2 * row);
  const DenoisePair lower = *denoise_pair (fine, fine->shown, column, 2 * row + 1);
  float samples[4], now[4], shown[4] = { upper.at[0], upper.at[1], lower.at[0], lower.at[1] };
  uint8_t *at = cuv_channel_at (fine->out, 2 * column, 2 * row);

  denoise_read (args, fine, column, row, samples, now, size);
  denoise_enlarge (fine + 1, column, row, shown);

  /* The bands at the ends have measured noise that is clipped already. */
  const float noise = denoise_noise_at (args, fine, cuv_clamp (shown[0], 48, 208));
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
denoise_store (const DenoiseArgs *args, const DenoiseLayer *fine, int column, int row)
{
  CUV_WITH_SIZE (args->levels.size, denoise_store_quad, args, fine, column, row);
}

/* X (name, columns, rows): the steps whose threads work alone, and how many `layer` has. They go
 * in groups of DENOISE_GROUP rows. */
#define DENOISE_GROUP 4
#define DENOISE_EACH_GRID(X) \
  X (load, layer->quad_columns, layer->quad_rows) \
  X (survey, denoise_survey_side (layer->width), denoise_survey_side (layer->height)) \
  X (subtract, layer->quad_columns, denoise_is_coarse (layer) ? 0 : layer->quad_rows) \
  X (store, layer->quad_columns, denoise_is_coarse (layer) ? 0 : layer->quad_rows)
