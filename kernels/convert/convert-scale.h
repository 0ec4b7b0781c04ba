/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Any conversion, a patch of the output at a time.
 *
 * The input under a patch is first filtered down its columns into a buffer. That step treats a
 * plane as plain samples, so it reads whole words whatever the packing. Each column of the patch
 * then filters across the buffer, and what comes out goes through the matrix. */
#pragma once

#include "kernels/convert/convert-math.h"

#define CONVERT_PATCH_HEIGHT 4
#define CONVERT_MAX_PATCH_WIDTH 128

/* The rows that one thread of convert-resize.cuh makes. */
#define CONVERT_ENLARGE_ROWS 16
#define CONVERT_DOUBLE_ROWS 8

/* The first step takes samples in fours: at most one four for each thread. */
#define CONVERT_BUFFER_SAMPLES (4 * CONVERT_MAX_PATCH_WIDTH)

/* One value for each row of a patch. */
typedef struct __attribute__ ((aligned (16))) {
  float row[CONVERT_PATCH_HEIGHT];
} ConvertColumn;

/* With a gap after every eight, so that the usual strides do not meet in one memory bank. */
#define CONVERT_SLOT(sample) ((sample) + (sample) / 8)
#define CONVERT_BUFFER_SLOTS CONVERT_SLOT (CONVERT_BUFFER_SAMPLES)

/* The input positions under one output position. The two at the ends count in part. They may lie
 * outside the picture, whose edges repeat. */
typedef struct {
  int first, last;
  float first_weight, last_weight;
} ConvertSpan;

CUV_INLINE int
convert_position (const ConvertAxis *axis, int position)
{
  return convert_max (convert_min (position, axis->most), axis->least);
}

CUV_INLINE ConvertSpan
convert_span (const ConvertAxis *axis, int sample)
{
  int index = convert_max (convert_min (sample, axis->last), axis->first);
  float unit = axis->weight * (1.0f / 4294967296.0f);
  int64_t start = axis->origin + index * axis->step, end = start + axis->span - 1;
  ConvertSpan span = { (int) (start >> 32), (int) (end >> 32),
    (float) ~(uint32_t) start * unit + unit, (float) (uint32_t) end * unit + unit };

  return span;
}

CUV_INLINE float
convert_weight (const ConvertAxis *axis, ConvertSpan span, int index)
{
  return index == span.first ? span.first_weight
      : index == span.last   ? span.last_weight
                             : axis->weight;
}

/* As much of the input under a patch as the buffer holds. */
typedef struct {
  int first, last; /* positions */
  unsigned base, fours; /* the samples of a row that they take */
} ConvertChunk;

/* Up to position @last, if that fits. */
CUV_INLINE ConvertChunk
convert_chunk (const ConvertPass *pass, int first, int last)
{
  ConvertChunk chunk = { first, convert_min (last, first + pass->chunk_length - 1) };

  chunk.base = (unsigned) (convert_position (&pass->x, first) * pass->step) & ~3u;
  chunk.fours = ((convert_position (&pass->x, chunk.last) + 1) * pass->step - chunk.base + 3) / 4;
  return chunk;
}

/* @packing is one of the gray ones, and stands for the size of a sample. */
CUV_INLINE void
convert_sum_down (const ConvertPass *pass, CuvPlane plane, ConvertPacking packing, unsigned four,
    int y, ConvertColumn *sums)
{
  ConvertSpan spans[CONVERT_PATCH_HEIGHT];
  int taps = 0;

  for (int r = 0; r < CONVERT_PATCH_HEIGHT; r++) {
    spans[r] = convert_span (&pass->y, y + r);
    taps = convert_max (taps, spans[r].last - spans[r].first + 1);
  }

  /* The rows advance together, so that their loads are in flight at once. */
  CONVERT_PRAGMA (unroll 2)
  for (int tap = 0; tap < taps; tap++) {
    for (int r = 0; r < CONVERT_PATCH_HEIGHT; r++) {
      int j = spans[r].first + tap;
      float weight = convert_weight (&pass->y, spans[r], j), samples[4];

      convert_load_four (
          cuv_plane_row (plane, convert_position (&pass->y, j)), packing, four, samples);
      /* Not a weight of 0, which would turn an infinite float into NaN. */
      for (int i = 0; i < 4; i++)
        sums[i].row[r] = j <= spans[r].last ? sums[i].row[r] + weight * samples[i] : sums[i].row[r];
    }
  }
}

/* Fills in four number @index of @chunk, for the patch whose top row is @y. */
CUV_INLINE void
convert_filter_down (const ConvertArgs *args, const ConvertPass *pass, ConvertChunk chunk,
    unsigned index, int y, ConvertColumn *buffer)
{
  ConvertColumn sums[4] = { { { 0 } } };
  CuvPlane plane = args->in.planes[pass->plane];
  unsigned four = chunk.base / 4 + index;

  if (args->in.packing == CONVERT_FLOAT)
    convert_sum_down (pass, plane, CONVERT_FLOAT, four, y, sums);
  else if (args->in.packing == CONVERT_GRAY16)
    convert_sum_down (pass, plane, CONVERT_GRAY16, four, y, sums);
  else
    convert_sum_down (pass, plane, CONVERT_GRAY8, four, y, sums);

  for (int i = 0; i < 4; i++)
    buffer[CONVERT_SLOT (4 * index) + i] = sums[i];
}

/* Adds what @chunk has of output column @x to its four components. */
CUV_INLINE void
convert_filter_across (const ConvertPass *pass, ConvertChunk chunk, const ConvertColumn *buffer,
    int x, ConvertColumn *components)
{
  ConvertSpan span = convert_span (&pass->x, x);

  CONVERT_PRAGMA (unroll 1)
  for (int i = convert_max (span.first, chunk.first); i <= convert_min (span.last, chunk.last);
       i++) {
    unsigned start = convert_position (&pass->x, i) * pass->step - chunk.base;
    float weight = convert_weight (&pass->x, span, i);

    for (int c = 0; c < 4; c++) {
      if (pass->offsets[c] < 0)
        continue;

      ConvertColumn column = buffer[CONVERT_SLOT (start + pass->offsets[c])];
      for (int r = 0; r < CONVERT_PATCH_HEIGHT; r++)
        components[c].row[r] += weight * column.row[r];
    }
  }
}

CUV_INLINE void
convert_write (const ConvertArgs *args, int grid, int x, int y, ConvertPixel pixel)
{
  const CuvChannel *out = args->out.channels;
  ConvertPacking packing = args->out.packing;

  if (grid == CONVERT_CHROMA) {
    for (int c = 1; c < 3; c++)
      *cuv_channel_at (out[c], x, y) = (uint8_t) convert_component_8 (args, pixel, c);
    return;
  }

  uint8_t *sample = cuv_channel_at (out[0], x, y);
  if (packing == CONVERT_RGB32) {
    *(uint32_t *) sample = convert_rgb32 (args, pixel);
  } else if (packing == CONVERT_RGB24) {
    for (int c = 0; c < 3; c++)
      sample[c] = (uint8_t) convert_component_8 (args, pixel, c);
  } else if (packing == CONVERT_FLOAT) {
    *(float *) sample = convert_component (args, pixel, 0);
  } else if (packing == CONVERT_GRAY16) {
    *(uint16_t *) sample = convert_gray16 (args, pixel);
  } else {
    uint8_t luma = (uint8_t) convert_component_8 (args, pixel, 0);

    sample[0] = luma;
    if (convert_has_spare_luma (args, x))
      sample[2] = luma;
  }
}

CUV_INLINE void
convert_write_planar (const ConvertArgs *args, int grid, int x, int y, ConvertPixel pixel)
{
  const float white = (float) ((1 << args->planar.bits) - 1);

  CONVERT_PRAGMA (unroll)
  for (int c = 0; c < 4; c++) {
    const int is_chroma = args->out.packing == CONVERT_PLANAR_YUV && (c == 1 || c == 2);

    if (c >= args->planar.n_components || is_chroma != (grid == CONVERT_CHROMA))
      continue;

    const float alpha = args->keeps_alpha ? pixel.c[3] * (1.0f / 255) : 1;
    const uint32_t level = cuv_quantize (c < 3 ? convert_component (args, pixel, c) : alpha, white);
    uint8_t *sample = cuv_channel_at (args->out.channels[c], x, y);

    if (args->planar.size == 2)
      *(uint16_t *) sample = (uint16_t) (level << args->planar.low_bit);
    else
      *sample = (uint8_t) level;
  }
}

CUV_INLINE void
convert_place_column (const ConvertArgs *args, int is_general, int is_framed, int grid, int x,
    int y, const ConvertColumn *components)
{
  const CuvChannel *out = &args->out.channels[grid];
  const ConvertPass *pass = &args->passes[grid][0];

  CONVERT_PRAGMA (unroll)
  for (int r = 0; r < CONVERT_PATCH_HEIGHT; r++) {
    int column = x, row = y + r;
    ConvertPixel pixel;

    for (int c = 0; c < 4; c++)
      pixel.c[c] = components[c].row[r];
    if (args->in.packing == CONVERT_FLOAT)
      pixel.c[0] = convert_limit_float (args, pixel.c[0]);
    if (is_general)
      pixel.c[3] *= args->alpha_gain;

    if (is_framed) {
      if (x < pass->x.first || x > pass->x.last || row < pass->y.first || row > pass->y.last) {
        for (int c = 0; c < 4; c++)
          pixel.c[c] = c < 3 ? args->black[c] : 255;
      }
      column = args->transposes ? y + r : x;
      row = args->transposes ? x : y + r;
      column = args->flips_x ? out->width - 1 - column : column;
      row = args->flips_y ? out->height - 1 - row : row;
    }
    if (y + r >= args->heights[grid])
      continue;
    if (is_general && args->planar.n_components > 0)
      convert_write_planar (args, grid, column, row, pixel);
    else
      convert_write (args, grid, column, row, pixel);
  }
}

/* Writes column @x of the patch whose top row is @y. Plain scaling gets code of its own. */
CUV_INLINE void
convert_write_column (const ConvertArgs *args, int is_general, int grid, int x, int y,
    const ConvertColumn *components)
{
  if (args->is_framed)
    convert_place_column (args, is_general, 1, grid, x, y, components);
  else
    convert_place_column (args, is_general, 0, grid, x, y, components);
}
