/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Following a flow from one frame into another, in any format and on either back end. */
#pragma once

#include "kernels/global-motion/similarity.h"
#include "kernels/quantize.h"
#include "kernels/samples.h"
#include "kernels/scalar.h"

/* Sharper than Catmull-Rom's -0.5, because every resampling along a flow loses some detail. */
#define CUV_CUBIC_SLOPE -0.75f

/* How a format stores a sample. */
typedef struct {
  int size; /* as for cuv_sample_load() */
  int low_bit;
  float per_unit; /* 1 over the step between two integers */
  float most; /* white, as it is stored */
} CuvLevels;

#define CUV_LEVELS_OF(format) \
  ((CuvLevels){ (format)->sample, (format)->components[0].low_bit, \
      1 / (float) (1 << (format)->components[0].low_bit), \
      (format)->sample == CUV_SAMPLE_F32 ? 1 : (float) cuv_format_mask (format, 0) })

/* Calls @function with the size of a sample as its last argument, and as a constant. */
#define CUV_WITH_SIZE(size, function, ...) \
  ((size) == 1          ? function (__VA_ARGS__, 1) \
          : (size) == 2 ? function (__VA_ARGS__, 2) \
                        : function (__VA_ARGS__, 4))

/* The 4x4 samples round a place. */
typedef struct {
  int left, top;
  float across[4], down[4];
} CuvCubic;

/* A float is stored as it is. An integer is rounded to a level that the format has. @size is that
 * of the levels, as a constant. */
CUV_INLINE void
cuv_levels_store (CuvLevels levels, int size, uint8_t *at, float value)
{
  const uint32_t level = cuv_round (cuv_clamp (value, 0, levels.most) * levels.per_unit);

  if (size == 4)
    *(float *) at = value;
  else if (size == 2)
    *(uint16_t *) at = (uint16_t) (level << levels.low_bit);
  else
    *at = (uint8_t) level;
}

CUV_INLINE CuvVector
cuv_vector (float x, float y)
{
  const CuvVector v = { x, y };

  return v;
}

CUV_INLINE CuvVector
cuv_vector_step (CuvVector from, float times, CuvVector step)
{
  return cuv_vector (from.x + times * step.x, from.y + times * step.y);
}

/* The index of the sample nearest to @place, among @count. */
CUV_INLINE int
cuv_nearest (float place, int count)
{
  return (int) cuv_clamp (place + 0.5f, 0, (float) (count - 1));
}

/* A vector that is not known is taken for none. */
CUV_INLINE CuvVector
cuv_flow_near (CuvPlane flow, int width, int height, CuvVector place)
{
  const CuvVector *row = (const CuvVector *) cuv_plane_row (flow, cuv_nearest (place.y, height));
  const CuvVector v = row[cuv_nearest (place.x, width)];

  return cuv_vector_is_known (v) ? v : cuv_vector (0, 0);
}

/* Returns the first index. */
CUV_INLINE int
cuv_cubic_axis (float place, int count, float *weights)
{
  const float near = cuv_clamp (place + 2, 0, (float) (count + 2)), a = CUV_CUBIC_SLOPE;
  const int whole = (int) near;
  const float t = near - cuv_to_float (whole), s = 1 - t;

  weights[0] = a * t * s * s;
  weights[1] = ((a + 2) * t - (a + 3)) * t * t + 1;
  weights[3] = a * s * t * t;
  weights[2] = 1 - weights[0] - weights[1] - weights[3];
  return whole - 3;
}

CUV_INLINE CuvCubic
cuv_cubic_at (CuvVector place, int width, int height)
{
  CuvCubic cubic;

  cubic.left = cuv_cubic_axis (place.x, width, cubic.across);
  cubic.top = cuv_cubic_axis (place.y, height, cubic.down);
  return cubic;
}

CUV_INLINE void
cuv_cubic_taps (
    const CuvCubic *cubic, CuvChannel channel, int side, int size, int is_inside, float *square)
{
  CUV_ALWAYS_UNROLL
  for (int n = 0; n < side * side; n++)
    square[n] = 0;

  CUV_ALWAYS_UNROLL
  for (int j = 0; j < side + 3; j++) {
    const uint8_t *row = is_inside
        ? cuv_channel_at (channel, cubic->left, cubic->top + j)
        : cuv_channel_at (channel, 0, cuv_replicate (cubic->top + j, channel.height));
    float taps[5];

    CUV_ALWAYS_UNROLL
    for (int i = 0; i < side + 3; i++)
      taps[i] = cuv_sample_load (
          row + (is_inside ? i : cuv_replicate (cubic->left + i, channel.width)) * channel.step,
          size);

    CUV_ALWAYS_UNROLL
    for (int n = 0; n < side * side; n++) {
      const float *from = taps + n % side, *w = cubic->across;
      const int down = j - n / side;

      if (down >= 0 && down < 4)
        square[n] +=
            cubic->down[down] * (w[0] * from[0] + w[1] * from[1] + w[2] * from[2] + w[3] * from[3]);
    }
  }
}

/* A @square of samples whose first is at the cubic's place, with the edges repeated. Its @side is a
 * constant 1 or 2. Four samples that share their weights cost little more than one. */
CUV_INLINE void
cuv_cubic_sample (const CuvCubic *cubic, CuvChannel channel, int side, int size, float *square)
{
  const int is_inside = cubic->left >= 0 && cubic->left + side + 3 <= channel.width &&
      cubic->top >= 0 && cubic->top + side + 3 <= channel.height;
  const int usual_step = side == 2 ? size : 2 * size; /* luma, or the chroma of NV12 */

  /* With a constant step, a row's taps have one address. */
  if (is_inside && channel.step == usual_step) {
    channel.step = usual_step;
    cuv_cubic_taps (cubic, channel, side, size, 1, square);
  } else {
    cuv_cubic_taps (cubic, channel, side, size, 0, square);
  }
}
