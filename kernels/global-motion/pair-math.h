/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two frames and the flow between them, with the means to check the one against the others.
 *
 * Flow is a guess wherever the picture is flat, and a change of exposure can make that guess tens
 * of pixels long. What believes it unchecked sees motion on an empty road. */
#pragma once

#include "kernels/global-motion/similarity.h"

typedef struct {
  CuvPlane flow; /* without data if there is no flow, or no previous frame */
  int is_backward;
  int width, height;
  float aspect; /* of a pixel: its width over its height */

  /* Thumbnails in 16-bit gray, whose pixels are called cells. The flow starts in `from`. */
  CuvPlane from, to;
  int columns, rows;
  CuvVector cell; /* its size in pixels */
} CuvPair;

/* Of two patches, on a scale of 0 to 255. */
typedef struct {
  float from_mean, to_mean;
  float variances; /* their sum */
  float mismatch; /* the variance of the difference, which ignores a change of brightness */
} CuvMatch;

/* The pixel in the middle of a cell, along one axis. */
CUV_INLINE int
cuv_pair_middle (int index, float cell)
{
  return (int) (((float) index + 0.5f) * cell);
}

/* Where the cell (@x, @y) has its flow, from the frame's centre. */
CUV_INLINE CuvVector
cuv_pair_position (const CuvPair *pair, int x, int y)
{
  CuvVector p = { (float) cuv_pair_middle (x, pair->cell.x) - 0.5f * (float) (pair->width - 1),
    (float) cuv_pair_middle (y, pair->cell.y) - 0.5f * (float) (pair->height - 1) };

  return p;
}

CUV_INLINE CuvVector
cuv_pair_flow (const CuvPair *pair, int x, int y)
{
  const uint8_t *row = cuv_plane_row (pair->flow, cuv_pair_middle (y, pair->cell.y));

  return ((const CuvVector *) row)[cuv_pair_middle (x, pair->cell.x)];
}

/* A turn keeps shapes only where pixels are square, so similarities measure in their heights. */
CUV_INLINE CuvVector
cuv_pair_square (const CuvPair *pair, CuvVector pixels)
{
  pixels.x *= pair->aspect;
  return pixels;
}

/* How far @s moves @p, both in pixels. */
CUV_INLINE CuvVector
cuv_pair_shift (const CuvPair *pair, CuvSimilarity s, CuvVector p)
{
  CuvVector shift = cuv_similarity_at (s, cuv_pair_square (pair, p));

  shift.x /= pair->aspect;
  return shift;
}

CUV_INLINE int
cuv_pair_stays_inside (const CuvPair *pair, CuvVector p, CuvVector shift)
{
  return 2 * fabsf (p.x + shift.x) < (float) pair->width &&
      2 * fabsf (p.y + shift.y) < (float) pair->height;
}

CUV_INLINE float
cuv_pair_level (const CuvPair *pair, CuvPlane thumbnail, int x, int y)
{
  x = x < 0 ? 0 : x < pair->columns ? x : pair->columns - 1;
  y = y < 0 ? 0 : y < pair->rows ? y : pair->rows - 1;
  return (float) ((const uint16_t *) cuv_plane_row (thumbnail, y))[x] * (1.0f / 257);
}

/* Compares the cells within @radius of (@x, @y) with those @shift pixels on, which is known. */
CUV_INLINE CuvMatch
cuv_pair_match (const CuvPair *pair, int x, int y, int radius, CuvVector shift)
{
  const float across = shift.x / pair->cell.x, down = shift.y / pair->cell.y;
  const int dx = (int) floorf (across), dy = (int) floorf (down);
  const float s = across - (float) dx, t = down - (float) dy;
  const float origin = cuv_pair_level (pair, pair->from, x, y);
  float from = 0, to = 0, squares = 0, differences = 0;

  for (int j = y - radius; j <= y + radius; j++) {
    float left = 0;

    for (int i = -radius - 1; i <= radius; i++) {
      float above = cuv_pair_level (pair, pair->to, x + i + dx + 1, j + dy);
      float right =
          above + t * (cuv_pair_level (pair, pair->to, x + i + dx + 1, j + dy + 1) - above);

      if (i >= -radius) {
        float a = cuv_pair_level (pair, pair->from, x + i, j) - origin;
        float b = left + s * (right - left) - origin;

        from += a;
        to += b;
        squares += a * a + b * b;
        differences += (a - b) * (a - b);
      }
      left = right;
    }
  }

  const float share = 1 / (float) ((2 * radius + 1) * (2 * radius + 1));
  from *= share;
  to *= share;

  CuvMatch match = { origin + from, origin + to, squares * share - from * from - to * to,
    differences * share - (from - to) * (from - to) };
  return match;
}
