/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a frame, and bringing the history to it, on either back end. */
#pragma once

#include "kernels/denoise/denoise-args.h"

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
    samples[i] = cuv_sample_load (at + (i % 2 * across + i / 2 * down), size);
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
