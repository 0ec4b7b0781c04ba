/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How two patches differ in ways that light does not explain, on either back end. */
#pragma once

#include "kernels/global-motion/pair-math.h"

/* Added to both levels of a ratio, so that nearly black patches do not allow every gain. */
#define MOTION_DARK 4.0f

#define MOTION_FLOW_RADIUS 2
#define MOTION_FAINT_RADIUS 3

/* The side of the box that blurs the second pass's cells. */
#define MOTION_BLUR 3

/* On a scale of 0 to 255. All but the first are variances. */
typedef struct {
  float level; /* of the brighter patch */
  float contrast; /* the sum of the two patches' own */
  float mismatch; /* of their difference, once brightness and gain are fitted */
  float residue; /* the same, once a slope of brightness is fitted too */
  float shared; /* twice their covariance, without their slopes */
} MotionFit;

typedef struct {
  float from, to, both;
} MotionMoments;

/* Light changes contrast as it changes brightness, and haze or a lifted black changes only the
 * second, so the gain may be anything from 1 to @ratio. Noise counts the same at every gain. */
CUV_INLINE float
motion_mismatch (MotionMoments m, float ratio)
{
  const float best = sqrtf (fmaxf (m.to, 0) / fmaxf (m.from, 1e-6f));
  const float gain = fminf (fmaxf (best, fminf (ratio, 1)), fmaxf (ratio, 1));

  return 2 * (gain * gain * m.from + m.to - 2 * gain * m.both) / (1 + gain * gain);
}

/* Compares the cells within @radius strides of (@x, @y) with those (@dx + @s, @dy + @t) cells on.
 * If @is_between, @stride is 1. Otherwise @s and @t are 0. */
CUV_INLINE MotionFit
motion_fit (const CuvPair *pair, int x, int y, int radius, int stride, int dx, int dy,
    int is_between, float s, float t)
{
  const float from_origin = cuv_pair_level (pair, pair->from, x, y);
  const float to_origin = cuv_pair_level (pair, pair->to, x + dx, y + dy);
  float from = 0, to = 0;
  CuvVector from_slope = { 0, 0 }, to_slope = { 0, 0 };
  MotionMoments m = { 0, 0, 0 };

  for (int j = -radius; j <= radius; j++) {
    float left = 0;

    for (int i = -radius - is_between; i <= radius; i++) {
      float b =
          cuv_pair_level (pair, pair->to, x + i * stride + dx + is_between, y + j * stride + dy);

      if (is_between) {
        float below = cuv_pair_level (pair, pair->to, x + i + dx + 1, y + j + dy + 1);
        float right = b + t * (below - b);

        b = left + s * (right - left);
        left = right;
      }
      if (i < -radius)
        continue;

      const float a =
          cuv_pair_level (pair, pair->from, x + i * stride, y + j * stride) - from_origin;
      b -= to_origin;
      from += a;
      to += b;
      from_slope.x += (float) i * a;
      from_slope.y += (float) j * a;
      to_slope.x += (float) i * b;
      to_slope.y += (float) j * b;
      m.from += a * a;
      m.to += b * b;
      m.both += a * b;
    }
  }

  const float share = 1 / (float) ((2 * radius + 1) * (2 * radius + 1));
  const float slope_share = 3 * share * share / (float) (radius * (radius + 1));
  from *= share;
  to *= share;

  const MotionMoments whole = { m.from * share - from * from, m.to * share - to * to,
    m.both * share - from * to };
  const MotionMoments level = {
    whole.from - slope_share * (from_slope.x * from_slope.x + from_slope.y * from_slope.y),
    whole.to - slope_share * (to_slope.x * to_slope.x + to_slope.y * to_slope.y),
    whole.both - slope_share * (from_slope.x * to_slope.x + from_slope.y * to_slope.y),
  };
  const float ratio = (to_origin + to + MOTION_DARK) / (from_origin + from + MOTION_DARK);
  const MotionFit fit = { fmaxf (from_origin + from, to_origin + to), whole.from + whole.to,
    motion_mismatch (whole, ratio), motion_mismatch (level, ratio), 2 * level.both };

  return fit;
}

/* For a shift in whole cells. */
CUV_INLINE MotionFit
motion_fit_cells (const CuvPair *pair, int x, int y, int radius, int dx, int dy)
{
  return motion_fit (pair, x, y, radius, 1, dx, dy, 0, 0, 0);
}

/* The same for cells that have been blurred, in a patch that is wider than the noise's blotches. */
CUV_INLINE MotionFit
motion_fit_wide (const CuvPair *pair, int x, int y, int dx, int dy)
{
  return motion_fit (pair, x, y, MOTION_FAINT_RADIUS, MOTION_BLUR, dx, dy, 0, 0, 0);
}

/* For a @shift in pixels, which is known. */
CUV_INLINE MotionFit
motion_fit_pixels (const CuvPair *pair, int x, int y, int radius, CuvVector shift)
{
  const float across = shift.x / pair->cell.x, down = shift.y / pair->cell.y;
  const float dx = floorf (across), dy = floorf (down);

  return motion_fit (pair, x, y, radius, 1, (int) dx, (int) dy, 1, across - dx, down - dy);
}
