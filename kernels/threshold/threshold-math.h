/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a threshold does to 16 bytes of a row, and how Otsu's method finds its level. */
#pragma once

#include "kernels/samples.h"
#include "kernels/threshold/threshold-type.h"

#define THRESHOLD_BINS 256

/* The rows that one block of threads counts. */
#define THRESHOLD_COUNT_ROWS 8

typedef struct {
  uint32_t counts[THRESHOLD_BINS];
  int level;
} OtsuState;

typedef struct {
  CuvPlane in, out;
  int row_bytes, rows;
  int size; /* of a sample */
  uint32_t chroma; /* the bytes of each word that are not to be compared, in packed YUV */

  CuvThresholdType type;
  float level, max_value; /* whole numbers, for integer samples */
  CuvPlane means; /* or no data. Laid out as the input, and added to `level` */
  OtsuState *otsu; /* or NULL. Its level replaces `level` */
} ThresholdArgs;

typedef union __attribute__ ((aligned (16))) {
  uint32_t words[4];
  float floats[4];
} ThresholdBytes;

CUV_INLINE float
threshold_sample (CuvThresholdType type, float sample, float level, float max_value)
{
  if (sample > level)
    return type == CUV_THRESHOLD_BINARY ? max_value
        : type == CUV_THRESHOLD_TRUNC   ? level
        : type == CUV_THRESHOLD_TOZERO  ? sample
                                        : 0;
  return type == CUV_THRESHOLD_BINARY_INV                            ? max_value
      : type == CUV_THRESHOLD_BINARY || type == CUV_THRESHOLD_TOZERO ? 0
                                                                     : sample;
}

/* The same for a word of integers of @bits each. Choosing by masks leaves one comparison for each.
 */
CUV_INLINE uint32_t
threshold_word (const ThresholdArgs *args, uint32_t word, uint32_t means, int level, int bits)
{
  const uint32_t most = (1u << bits) - 1, ones = ~0u / most;
  const uint32_t max_values = ones * (uint32_t) args->max_value;
  uint32_t above = 0, levels = 0;

  CUV_UNROLL
  for (int shift = 0; shift < 32; shift += bits) {
    const int own = level + (int) (means >> shift & most);

    above |= (int) (word >> shift & most) > own ? most << shift : 0;
    levels |= ((uint32_t) (own > 0 ? own : 0) & most) << shift;
  }

  const uint32_t result = args->type == CUV_THRESHOLD_BINARY ? above & max_values
      : args->type == CUV_THRESHOLD_BINARY_INV               ? ~above & max_values
      : args->type == CUV_THRESHOLD_TRUNC                    ? (above & levels) | (~above & word)
      : args->type == CUV_THRESHOLD_TOZERO                   ? above & word
                                                             : ~above & word;
  return (result & ~args->chroma) | (0x80808080u & args->chroma);
}

/* From byte @x, which is a multiple of 16. */
CUV_INLINE void
threshold_bytes (const ThresholdArgs *args, int x, int y)
{
  ThresholdBytes bytes = *(const ThresholdBytes *) (cuv_plane_row (args->in, y) + x);
  const int level = args->otsu ? args->otsu->level : (int) args->level;

  if (args->means.data) {
    const ThresholdBytes means = *(const ThresholdBytes *) (cuv_plane_row (args->means, y) + x);

    CUV_UNROLL
    for (int i = 0; i < 4; i++)
      bytes.words[i] = threshold_word (args, bytes.words[i], means.words[i], level, 8);
  } else if (args->size == 1) {
    CUV_UNROLL
    for (int i = 0; i < 4; i++)
      bytes.words[i] = threshold_word (args, bytes.words[i], 0, level, 8);
  } else if (args->size == 2) {
    CUV_UNROLL
    for (int i = 0; i < 4; i++)
      bytes.words[i] = threshold_word (args, bytes.words[i], 0, level, 16);
  } else {
    CUV_UNROLL
    for (int i = 0; i < 4; i++)
      bytes.floats[i] =
          threshold_sample (args->type, bytes.floats[i], args->level, args->max_value);
  }
  *(ThresholdBytes *) (cuv_plane_row (args->out, y) + x) = bytes;
}

/* Whether byte @x of a row is a sample that Otsu's method counts. */
CUV_INLINE int
threshold_is_counted (const ThresholdArgs *args, int x)
{
  return x < args->row_bytes && !(args->chroma >> x % 4 * 8 & 1);
}

/* The variance between the samples up to @level and those above, but for a constant factor. */
CUV_INLINE double
otsu_score (const uint32_t *counts, int level)
{
  uint64_t low = 0, low_sum = 0, all = 0, all_sum = 0;

  for (int bin = 0; bin < THRESHOLD_BINS; bin++) {
    all += counts[bin];
    all_sum += (uint64_t) counts[bin] * bin;
    if (bin == level) {
      low = all;
      low_sum = all_sum;
    }
  }
  if (low == 0 || low == all)
    return 0;

  const double apart =
      (double) low_sum / (double) low - (double) (all_sum - low_sum) / (double) (all - low);
  return (double) low * (double) (all - low) * apart * apart;
}

/* The first of the best. */
CUV_INLINE int
otsu_choose (const double *scores)
{
  int best = 0;

  for (int level = 1; level < THRESHOLD_BINS; level++)
    best = scores[level] > scores[best] ? level : best;
  return best;
}
