/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Medians: of 3x3 and 5x5 samples by comparisons, and of larger windows by a histogram. */
#pragma once

#include "kernels/blur/blur-math.h"

/* The rows that one thread slides its window down. */
#define MEDIAN_RUN 16

typedef struct {
  BlurLayer layer;
  int radius;
} MedianArgs;

/* A key is one unsigned number or, on a GPU if it @is_pair, two of 16 bits. */
CUV_INLINE uint32_t
median_min (uint32_t a, uint32_t b, int is_pair)
{
#ifdef __CUDA_ARCH__
  if (is_pair)
    return __vminu2 (a, b);
#endif
  return a < b ? a : b;
}

CUV_INLINE uint32_t
median_max (uint32_t a, uint32_t b, int is_pair)
{
#ifdef __CUDA_ARCH__
  if (is_pair)
    return __vmaxu2 (a, b);
#endif
  return a > b ? a : b;
}

CUV_INLINE void
median_order (uint32_t *keys, int i, int j, int is_pair)
{
  const uint32_t least = median_min (keys[i], keys[j], is_pair);

  keys[j] = median_max (keys[i], keys[j], is_pair);
  keys[i] = least;
}

/* Three or five keys. The compiler leaves out whatever only serves keys that go unused. */
CUV_INLINE void
median_sort (uint32_t *keys, int count, int is_pair)
{
  median_order (keys, 0, 1, is_pair);
  if (count == 3) {
    median_order (keys, 1, 2, is_pair);
    median_order (keys, 0, 1, is_pair);
    return;
  }
  median_order (keys, 3, 4, is_pair);
  median_order (keys, 2, 4, is_pair);
  median_order (keys, 2, 3, is_pair);
  median_order (keys, 0, 3, is_pair);
  median_order (keys, 0, 2, is_pair);
  median_order (keys, 1, 4, is_pair);
  median_order (keys, 1, 3, is_pair);
  median_order (keys, 1, 2, is_pair);
}

typedef struct {
  uint32_t keys[5];
} MedianRow;

/* Of @side sorted @rows. Once the columns are sorted too, the median lies on the middle diagonal
 * or, in five rows, is the greatest of the diagonal before that or the least of the one after. */
CUV_INLINE uint32_t
median_of_rows (const MedianRow *rows, int side, int is_pair)
{
  uint32_t middle[5], three[3] = { 0, 0, ~0u };

  CUV_UNROLL
  for (int i = 0; i < side; i++) {
    uint32_t column[5];

    CUV_UNROLL
    for (int j = 0; j < side; j++)
      column[j] = rows[j].keys[i];
    median_sort (column, side, is_pair);

    middle[i] = column[side - 1 - i];
    if (side == 5 && i < 4)
      three[0] = i == 0 ? column[3] : median_max (three[0], column[3 - i], is_pair);
    if (side == 5 && i > 0)
      three[2] = i == 1 ? column[4] : median_min (three[2], column[5 - i], is_pair);
  }

  median_sort (middle, side, is_pair);
  if (side == 3)
    return middle[1];
  three[1] = middle[2];
  median_sort (three, 3, is_pair);
  return three[1];
}

/* The bits of a float, changed so that they are in its order. */
CUV_INLINE uint32_t
median_load_key (const uint8_t *at, int size)
{
  if (size < 4)
    return size == 2 ? *(const uint16_t *) at : *at;

  const uint32_t bits = *(const uint32_t *) at;
  return bits >> 31 ? ~bits : bits | 1u << 31;
}

CUV_INLINE void
median_store_key (uint8_t *at, int size, uint32_t key)
{
  if (size == 4)
    *(uint32_t *) at = key >> 31 ? key ^ 1u << 31 : ~key;
  else if (size == 2)
    *(uint16_t *) at = (uint16_t) key;
  else
    *at = (uint8_t) key;
}

/* The neighbour at (@dx, @dy) of sample @index of row @y. The edge repeats. */
CUV_INLINE const uint8_t *
median_neighbour (const BlurLayer *layer, int index, int y, int dx, int dy)
{
  return cuv_channel_at (layer->in, cuv_replicate (index / layer->lanes + dx, layer->in.width),
             cuv_replicate (y + dy, layer->in.height)) +
      index % layer->lanes * layer->size;
}

CUV_INLINE void
median_compare (const BlurLayer *layer, int side, int index, int y)
{
  MedianRow rows[5];

  CUV_UNROLL
  for (int j = 0; j < side; j++) {
    CUV_UNROLL
    for (int i = 0; i < side; i++)
      rows[j].keys[i] = median_load_key (
          median_neighbour (layer, index, y, i - side / 2, j - side / 2), layer->size);
    median_sort (rows[j].keys, side, 0);
  }
  median_store_key (
      blur_sample_at (layer, layer->out, index, y), layer->size, median_of_rows (rows, side, 0));
}

/* Huang's method, down the MEDIAN_RUN rows from @top. Of 8-bit samples. */
CUV_INLINE void
median_count (const BlurLayer *layer, int radius, int index, int top)
{
  const int rank = (2 * radius + 1) * (2 * radius + 1) / 2;
  uint16_t counts[256] = { 0 };
  int median = 0, below = 0;

  for (int y = top - 2 * radius; y < top + MEDIAN_RUN && y < layer->in.height; y++) {
    for (int dx = -radius; dx <= radius; dx++) {
      const int entering = *median_neighbour (layer, index, y, dx, radius);

      counts[entering]++;
      below += entering < median;
      if (y > top) {
        const int leaving = *median_neighbour (layer, index, y, dx, -radius - 1);

        counts[leaving]--;
        below -= leaving < median;
      }
    }
    if (y < top)
      continue;

    while (below > rank)
      below -= counts[--median];
    while (below + counts[median] <= rank)
      below += counts[median++];
    *blur_sample_at (layer, layer->out, index, y) = (uint8_t) median;
  }
}

/* Sample @index of the MEDIAN_RUN rows from @top, by whichever way suits. */
CUV_INLINE void
median_run (const MedianArgs *args, int index, int top)
{
  const BlurLayer *layer = &args->layer;

  if (args->radius > 2) {
    median_count (layer, args->radius, index, top);
    return;
  }
  for (int y = top; y < top + MEDIAN_RUN && y < layer->in.height; y++) {
    if (args->radius == 2)
      median_compare (layer, 5, index, y);
    else if (args->radius == 1)
      median_compare (layer, 3, index, y);
    else
      median_store_key (blur_sample_at (layer, layer->out, index, y), layer->size,
          median_load_key (blur_sample_at (layer, layer->in, index, y), layer->size));
  }
}
