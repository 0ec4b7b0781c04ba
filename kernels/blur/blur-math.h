/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The linear filters: down the columns, and then along the rows.
 *
 * For 8-bit samples the weights are whole numbers, as OpenCV's are. Every sum is then below 2^24
 * and exact in a float, so the order of the additions does not matter. */
#pragma once

#include "kernels/samples.h"

#define BLUR_MAX_RADIUS 127

/* X (radius, threads): the kernels that filter a tile of 8-bit samples in shared memory. */
#define BLUR_TILE_KERNELS(X) X (1, 128) X (2, 128) X (4, 128) X (8, 256) X (15, 256) X (32, 256)
#define BLUR_TILE_HEIGHT 8

/* A thread of blur-small.cuh makes eight samples of this many rows. */
#define BLUR_SMALL_ROWS(lanes) ((lanes) > 2 ? 16 : 8)
#define BLUR_SMALL_THREADS 128

/* Components that lie side by side in a plane, at one resolution. */
typedef struct {
  CuvChannel in, out; /* of the first */
  int lanes; /* their number */
  int size; /* of a sample */
} BlurLayer;

/* The weight of the sample at distance d is weights[BLUR_MAX_RADIUS + d]. */
typedef struct {
  int radius;
  float weights[2 * BLUR_MAX_RADIUS + 1];
} BlurTaps;

typedef struct {
  BlurLayer layer;
  BlurTaps across, down;
  float scale; /* of the sum */
  int replicates;
  CuvPlane sums; /* floats, between the two passes that work without a tile */
  int low_bit; /* of a 16-bit sample: those below it stay clear */
} BlurArgs;

/* Each thread fills four of a tile's columns. This many on either side only serve the others. */
CUV_INLINE int
blur_tile_margin (int radius, int lanes)
{
  return (radius * lanes + 3) & ~3;
}

CUV_INLINE int
blur_tile_width (int radius, int lanes, int threads)
{
  return (4 * threads - 2 * blur_tile_margin (radius, lanes)) & ~15;
}

CUV_INLINE int
blur_border (const BlurArgs *args, int index, int count)
{
  return args->replicates ? cuv_replicate (index, count) : cuv_reflect_101 (index, count);
}

/* Sample @index of a row counts through the lanes of each pixel. */
CUV_INLINE uint8_t *
blur_sample_at (const BlurLayer *layer, CuvChannel channel, int index, int y)
{
  return cuv_channel_at (channel, index / layer->lanes, y) + index % layer->lanes * layer->size;
}

CUV_INLINE void
blur_down (const BlurArgs *args, int index, int y)
{
  const BlurLayer *layer = &args->layer;
  const uint8_t *column = blur_sample_at (layer, layer->in, index, 0);
  float sum = 0;

  for (int d = -args->down.radius; d <= args->down.radius; d++) {
    const ptrdiff_t row = blur_border (args, y + d, layer->in.height);

    sum += args->down.weights[BLUR_MAX_RADIUS + d] *
        cuv_sample_load (column + row * layer->in.pitch, layer->size);
  }
  ((float *) cuv_plane_row (args->sums, y))[index] = sum;
}

CUV_INLINE void
blur_across (const BlurArgs *args, int index, int y)
{
  const BlurLayer *layer = &args->layer;
  const float *row = (const float *) cuv_plane_row (args->sums, y) + index % layer->lanes;
  const int x = index / layer->lanes;
  float sum = 0;

  for (int d = -args->across.radius; d <= args->across.radius; d++)
    sum += args->across.weights[BLUR_MAX_RADIUS + d] *
        row[blur_border (args, x + d, layer->in.width) * layer->lanes];

  const float unit = (float) (1 << args->low_bit), mean = sum * args->scale;
  cuv_sample_store (blur_sample_at (layer, layer->out, index, y), layer->size,
      args->low_bit ? floorf (mean / unit + 0.5f) * unit : mean);
}
