/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Denoising the blocks of one tile, and blending them, on either back end.
 *
 * The threads go down the tile a row of blocks at a time. Blocks that lie side by side share the
 * transforms of their columns, in both directions. */
#pragma once

#include "kernels/denoise/denoise-block.h"

/* With one that lies half outside, and is of no use. */
#define DENOISE_TILE_BLOCKS (DENOISE_THREADS / DENOISE_HOP)

/* Half a block's width. */
typedef struct __attribute__ ((aligned (16))) {
  float at[DENOISE_HOP];
} DenoiseHop;

/* By vertical frequency. The one hop to spare also keeps those in different banks. */
typedef DenoiseHop DenoiseBand[DENOISE_BLOCK][DENOISE_TILE_BLOCKS + 1];

typedef struct {
  DenoiseBand now, history[2];
  DenoiseBand kept[2], shown[2]; /* from the left and the right halves of the blocks */
} DenoiseTile;

/* What the blocks above have made of a column's next samples. */
typedef struct {
  float kept[DENOISE_HOP], shown[DENOISE_HOP];
} DenoiseCarry;

/* A raised cosine. Its halves add up to 1. */
CUV_INLINE float
denoise_window (int i)
{
  const float rise[] = { 0.0381f, 0.3087f, 0.6913f, 0.9619f };

  return i < DENOISE_HOP ? rise[i] : 1 - rise[i - DENOISE_HOP];
}

CUV_INLINE void
denoise_enter (const float *plane, const int *places, DenoiseBand band, int t)
{
  float column[DENOISE_BLOCK];

  CUV_ALWAYS_UNROLL
  for (int i = 0; i < DENOISE_BLOCK; i++)
    column[i] = plane[places[i]];
  denoise_transform (column, 1);
  CUV_ALWAYS_UNROLL
  for (int i = 0; i < DENOISE_BLOCK; i++)
    band[i][t / DENOISE_HOP].at[t % DENOISE_HOP] = column[i];
}

/* The layer is mirrored at its edges. */
CUV_INLINE void
denoise_enter_column (
    const DenoiseArgs *args, const DenoiseLayer *layer, DenoiseTile *tile, int t, int x, int top)
{
  int places[DENOISE_BLOCK];

  if (top >= 0 && top + DENOISE_BLOCK <= layer->height) {
    CUV_UNROLL
    for (int i = 0; i < DENOISE_BLOCK; i++)
      places[i] = (top + i) * layer->pitch + x;
  } else {
    CUV_UNROLL
    for (int i = 0; i < DENOISE_BLOCK; i++)
      places[i] = cuv_reflect_101 (top + i, layer->height) * layer->pitch + x;
  }

  /* Without history, nothing comes of these two. */
  denoise_enter (layer->history[0], places, tile->history[0], t);
  denoise_enter (layer->history[1], places, tile->history[1], t);
  denoise_enter (layer->now, places, tile->now, t);
}

/* Asks for the next hop of each plane, so that it comes while this one is worked on. */
CUV_INLINE void
denoise_prefetch (const DenoiseLayer *layer, int t, int left, int top)
{
#if __CUDA_ARCH__ >= 300
  const float *plane = t < 32 ? layer->now : layer->history[t / 64];
  const int y = cuv_replicate (top + t / 8 % DENOISE_HOP, layer->height);
  const int x = cuv_replicate (left + t % 8 * (DENOISE_THREADS / 7), layer->width);

  if (t < 3 * 32)
    asm volatile("prefetch.global.L2 [%0];" : : "l"(plane + (y * layer->pitch + x)));
#endif
}

CUV_INLINE void
denoise_take_rows (DenoiseRows *rows, DenoiseBand band, int index, int first)
{
  DENOISE_FOR_EACH_LANE (l) {
    const DenoiseHop left = band[first + l][index], right = band[first + l][index + 1];

    CUV_ALWAYS_UNROLL
    for (int i = 0; i < DENOISE_HOP; i++) {
      rows->at[i][l] = left.at[i];
      rows->at[DENOISE_HOP + i][l] = right.at[i];
    }
  }
}

CUV_INLINE void
denoise_give_rows (const DenoiseRows *rows, DenoiseBand halves[2], int index, int first)
{
  DENOISE_FOR_EACH_LANE (l) {
    DenoiseHop left, right;

    CUV_ALWAYS_UNROLL
    for (int i = 0; i < DENOISE_HOP; i++) {
      left.at[i] = rows->at[i][l];
      right.at[i] = rows->at[DENOISE_HOP + i][l];
    }
    halves[0][first + l][index] = left;
    halves[1][first + l][index + 1] = right;
  }
}

/* The tile's block number @index, which is the layer's (@column, @row). */
CUV_INLINE void
denoise_in_tile (const DenoiseArgs *args, const DenoiseLayer *layer, DenoiseTile *tile, int index,
    int first, int column, int row, int is_top)
{
  const int left = (args->origin_x + column * DENOISE_HOP) >> 1;
  const int top = (args->origin_y + row * DENOISE_HOP) >> 1;
  DenoiseBlock block;

  DENOISE_FOR_EACH_LANE (l) {
    const int k = first + l, y = cuv_replicate (top + k / 2, layer->quad_rows);
    const int x = cuv_replicate (left + k % 2 * 2 + k / 2 % 2, layer->quad_columns);
    const DenoisePair doubts = layer->doubts[y * layer->quad_columns + x];

    block.doubts[0][l] = doubts.at[0];
    block.doubts[1][l] = doubts.at[1];
  }
  denoise_take_rows (&block.now, tile->now, index, first);
  denoise_take_rows (&block.history[0], tile->history[0], index, first);
  denoise_take_rows (&block.history[1], tile->history[1], index, first);

  const float variance = denoise_block (args, layer, &block, first);
  denoise_give_rows (&block.now, tile->kept, index, first);
  denoise_give_rows (&block.history[0], tile->shown, index, first);

  /* A tile's first blocks are the last of those to the left and above. */
  if (first == 0 && index < DENOISE_TILE_BLOCKS - 1 && column < layer->columns &&
      (index > 0 || column == 0) && (!is_top || row == 0))
    layer->variances[row * layer->columns + column] = variance;
}

/* Finishes the column's upper four samples in @carry, which it swaps for the lower four. */
CUV_INLINE void
denoise_leave (DenoiseBand halves[2], int t, float *carry, float *done)
{
  const int hop = t / DENOISE_HOP, i = t % DENOISE_HOP;
  const float rise = i < 2 ? (i ? denoise_window (1) : denoise_window (0))
      : i == 2             ? denoise_window (2)
                           : denoise_window (3);
  float column[DENOISE_BLOCK];

  CUV_ALWAYS_UNROLL
  for (int k = 0; k < DENOISE_BLOCK; k++)
    column[k] = rise * halves[0][k][hop].at[i] + (1 - rise) * halves[1][k][hop].at[i];
  denoise_transform_back (column, 1);
  CUV_ALWAYS_UNROLL
  for (int j = 0; j < DENOISE_HOP; j++) {
    done[j] = carry[j] + denoise_window (j) / DENOISE_AREA * column[j];
    carry[j] = denoise_window (DENOISE_HOP + j) / DENOISE_AREA * column[DENOISE_HOP + j];
  }
}

/* Stores only the rows from @from on. */
CUV_INLINE void
denoise_leave_column (const DenoiseLayer *layer, DenoiseTile *tile, DenoiseCarry *carry, int t,
    int x, int top, int from)
{
  DenoiseCarry done;

  denoise_leave (tile->kept, t, carry->kept, done.kept);
  denoise_leave (tile->shown, t, carry->shown, done.shown);
  CUV_ALWAYS_UNROLL
  for (int j = 0; j < DENOISE_HOP; j++) {
    if (top + j >= from && top + j < layer->height) {
      layer->next[(top + j) * layer->pitch + x] = done.kept[j];
      layer->shown[(top + j) * layer->pitch + x] = done.shown[j];
    }
  }
}

CUV_INLINE void
denoise_filter (
    const DenoiseArgs *args, const DenoiseLayer *layer, int tile_x, int tile_y, DenoiseTile *tile)
{
  const int column = tile_x * (DENOISE_TILE_WIDTH / DENOISE_HOP);
  const int left = args->origin_x + column * DENOISE_HOP;
  const int first_row = tile_y * layer->tile_rows;
  const int last_row = cuv_replicate (first_row + layer->tile_rows, layer->rows);
  const int from = cuv_replicate (args->origin_y + (first_row + 1) * DENOISE_HOP, INT32_MAX);
  DenoiseCarry carries[DENOISE_OWNERS] = { { { 0 }, { 0 } } };

  if (column + 1 >= layer->columns)
    return;

  for (int row = first_row; row <= last_row; row++) {
    const int top = args->origin_y + row * DENOISE_HOP;

    DENOISE_FOR_EACH_THREAD (t) {
      if (column + t / DENOISE_HOP <= layer->columns)
        denoise_enter_column (args, layer, tile, t, cuv_reflect_101 (left + t, layer->width), top);
    }
    DENOISE_MEET ();

    DENOISE_FOR_EACH_THREAD (t) {
      denoise_prefetch (layer, t, left, top + DENOISE_BLOCK);

      CUV_UNROLL
      for (int start = 0; start < DENOISE_TILE_BLOCKS; start += DENOISE_THREADS / DENOISE_BLOCK) {
        const int index = start + t / DENOISE_BLOCK, first = t % DENOISE_BLOCK;

        /* A warp has four blocks, and stays together. */
        if (first % DENOISE_LANES == 0 && DENOISE_ANY (column + index < layer->columns))
          denoise_in_tile (args, layer, tile, index, first, column + index, row, row == first_row);
      }
    }
    DENOISE_MEET ();

    DENOISE_FOR_EACH_THREAD (t) {
      if (t >= DENOISE_HOP && t < DENOISE_HOP + DENOISE_TILE_WIDTH &&
          (unsigned) (left + t) < (unsigned) layer->width)
        denoise_leave_column (layer, tile, &carries[t % DENOISE_OWNERS], t, left + t, top, from);
    }
  }
}
