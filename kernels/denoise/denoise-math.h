/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The denoiser's steps that take a sample each, on either back end. */
#pragma once

#include "kernels/denoise/denoise-block.h"
#include "kernels/denoise/denoise-noise.h"

/* Floats beyond this, and NaN, would spoil their neighbours for good. */
#define DENOISE_FARTHEST 1e4f

CUV_INLINE float
denoise_read (const DenoiseArgs *args, const DenoiseLayer *fine, int x, int y)
{
  const uint8_t *at =
      cuv_channel_at (fine->in, cuv_replicate (x, fine->width), cuv_replicate (y, fine->height));
  const float level = cuv_sample_load (at, args->levels.size) * (255 / args->levels.most);

  return fabsf (level) < DENOISE_FARTHEST ? level : 0;
}

/* Where @pixel was in the previous frame. Forward flow starts there, so that takes a search. */
CUV_INLINE CuvVector
denoise_way_back (const DenoiseArgs *args, CuvVector pixel)
{
  CuvVector flow = cuv_flow_near (args->flow, args->width, args->height, pixel);

  for (int i = 0; i < 2 && !args->is_backward; i++)
    flow = cuv_flow_near (args->flow, args->width, args->height, cuv_vector_step (pixel, -1, flow));
  return args->is_backward ? flow : cuv_vector (-flow.x, -flow.y);
}

/* Reads a sample of the frame, and brings its history to it. */
CUV_INLINE void
denoise_load (const DenoiseArgs *args, const DenoiseLayer *layer, int x, int y)
{
  if (x >= layer->width)
    return;

  const int at = y * layer->width + x;
  float now = 0;

  if (!denoise_is_coarse (args, layer))
    now = denoise_read (args, layer, x, y);
  for (int i = 0; i < 4 && denoise_is_coarse (args, layer); i++)
    now += denoise_read (args, layer - 1, 2 * x + i % 2, 2 * y + i / 2) / 4;
  layer->now[at] = now;
  if (!args->flow.data)
    return;

  const CuvVector scale = layer->scale;
  const CuvVector back = denoise_way_back (
      args, cuv_vector (((float) x + 0.5f) * scale.x - 0.5f, ((float) y + 0.5f) * scale.y - 0.5f));
  const CuvVector from = { (float) x + back.x / scale.x, (float) y + back.y / scale.y };
  const CuvCubic cubic = cuv_cubic_at (from, layer->width, layer->height);
  const CuvChannel means = { (uint8_t *) layer->state, layer->width * (int) sizeof *layer->state,
    sizeof *layer->state, layer->width, layer->height };
  const DenoiseState moved = { cuv_cubic_sample (&cubic, means, sizeof (float)),
    layer
        ->state[cuv_nearest (from.y, layer->height) * layer->width +
            cuv_nearest (from.x, layer->width)]
        .variance };

  layer->moved[at] = moved;
}

/* Blends the four blocks that have a sample, by a raised cosine. */
CUV_INLINE void
denoise_gather (const DenoiseArgs *args, const DenoiseLayer *layer, int x, int y)
{
  if (x >= layer->width)
    return;

  const int p = x - args->origin_x, q = y - args->origin_y, at = y * layer->width + x;
  const int i = p % DENOISE_HOP, j = q % DENOISE_HOP;
  const float rise_x = i < 2 ? (i ? 0.3087f : 0.0381f) : i == 2 ? 0.6913f : 0.9619f;
  const float rise_y = j < 2 ? (j ? 0.3087f : 0.0381f) : j == 2 ? 0.6913f : 0.9619f;
  float shown = 0, kept = 0, variance = 0;

  CUV_UNROLL
  for (int n = 0; n < 4; n++) {
    const int left = n % 2, up = n / 2;
    const int block = (q / DENOISE_HOP - up) * layer->columns + p / DENOISE_HOP - left;
    const int place = (j + up * DENOISE_HOP) * DENOISE_BLOCK + i + left * DENOISE_HOP;
    const DenoiseChange change =
        layer->changes[(size_t) place * layer->columns * layer->rows + block];
    const float weight = (left ? 1 - rise_x : rise_x) * (up ? 1 - rise_y : rise_y);

    shown += weight * (float) change.shown;
    kept += weight * (float) change.kept;
    variance += weight * layer->variances[block];
  }

  const DenoiseState state = { layer->now[at] + kept / DENOISE_STEPS, variance };
  layer->state[at] = state;
  layer->shown[at] = shown / DENOISE_STEPS;
}

/* Leaves a coarse layer with only what its fine one has not changed already. */
CUV_INLINE void
denoise_subtract (const DenoiseArgs *args, const DenoiseLayer *layer, int x, int y)
{
  const DenoiseLayer *fine = layer - 1;

  for (int i = 0; i < 4 && x < layer->width; i++)
    layer->shown[y * layer->width + x] -=
        fine->shown[cuv_replicate (2 * y + i / 2, fine->height) * fine->width +
            cuv_replicate (2 * x + i % 2, fine->width)] /
        4;
}

/* What clipping takes from the mean of noise, by that mean's @distance from the limit. The curve is
 * fitted to a clipped Gaussian's, and both are in units of the noise. */
CUV_INLINE float
denoise_clipped_part (float distance)
{
  return expf (-2.3f * fmaxf (distance, 0.4f));
}

CUV_INLINE void
denoise_store (const DenoiseArgs *args, const DenoiseLayer *layer, int x, int y)
{
  if (x >= layer->width)
    return;

  /* Enlarges the coarse layer's part and smooths it, for that layer knows only the broad noise. */
  const float weights[] = { 0.055f, 0.305f, 0.475f, 0.165f };
  const DenoiseLayer *coarse = layer + 1;
  float change = layer->shown[y * layer->width + x];

  CUV_UNROLL
  for (int n = 0; n < 16; n++) {
    const int i = cuv_replicate (x / 2 + (x % 2 ? 2 - n % 4 : n % 4 - 2), coarse->width);
    const int j = cuv_replicate (y / 2 + (y % 2 ? 2 - n / 4 : n / 4 - 2), coarse->height);

    change += weights[n % 4] * weights[n / 4] * coarse->shown[j * coarse->width + i];
  }

  /* The bands at the ends have measured noise that is clipped already. */
  if (args->levels.size != 4) {
    const float level = layer->now[y * layer->width + x] + change;
    const float noise = denoise_noise_at (args, layer, cuv_clamp (level, 48, 208));

    change += noise *
        (denoise_clipped_part ((255 - level) / noise) - denoise_clipped_part (level / noise));
  }

  const float sample = cuv_sample_load (cuv_channel_at (layer->in, x, y), args->levels.size);
  cuv_levels_store (
      args->levels, cuv_channel_at (layer->out, x, y), sample + change * (args->levels.most / 255));
}

/* X (name): the steps, in their order. */
#define DENOISE_EACH_STEP(X) \
  X (load) X (survey) X (estimate) X (block) X (gather) X (subtract) X (store)
