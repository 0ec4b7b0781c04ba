/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Following a flow from one frame into another, in any format and on either back end. */
#pragma once

#include "kernels/global-motion/similarity.h"
#include "kernels/samples.h"

/* Sharper than Catmull-Rom's -0.5, because every resampling along a flow loses some detail. */
#define CUV_CUBIC_SLOPE -0.75f

/* How a format stores a sample. */
typedef struct {
  int size; /* as for cuv_sample_load() */
  float unit; /* the step between two integers */
  float most; /* white, as it is stored */
} CuvLevels;

#define CUV_LEVELS_OF(format) \
  ((CuvLevels){ (format)->sample, (float) (1 << (format)->components[0].low_bit), \
      (format)->sample == CUV_SAMPLE_F32 ? 1 : (float) cuv_format_mask (format, 0) })

/* The 4x4 samples round a place, with the edges repeated. */
typedef struct {
  int x[4], y[4];
  float across[4], down[4];
} CuvCubic;

/* NaN becomes @low. */
CUV_INLINE float
cuv_clamp (float value, float low, float high)
{
  return value > low ? (value < high ? value : high) : low;
}

/* A float is stored as it is. An integer is rounded to a level that the format has. */
CUV_INLINE void
cuv_levels_store (CuvLevels levels, uint8_t *at, float value)
{
  if (levels.size != 4)
    value = levels.unit * floorf (cuv_clamp (value, 0, levels.most) / levels.unit + 0.5f);
  cuv_sample_store (at, levels.size, value);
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
  return (int) floorf (cuv_clamp (place, 0, (float) (count - 1)) + 0.5f);
}

/* A vector that is not known is taken for none. */
CUV_INLINE CuvVector
cuv_flow_near (CuvPlane flow, int width, int height, CuvVector place)
{
  const CuvVector *row = (const CuvVector *) cuv_plane_row (flow, cuv_nearest (place.y, height));
  const CuvVector v = row[cuv_nearest (place.x, width)];

  return cuv_vector_is_known (v) ? v : cuv_vector (0, 0);
}

CUV_INLINE void
cuv_cubic_axis (float place, int count, int *indices, float *weights)
{
  const float inside = cuv_clamp (place, 0, (float) (count - 1)), a = CUV_CUBIC_SLOPE;
  const int whole = (int) inside;
  const float t = inside - (float) whole, s = 1 - t;

  weights[0] = a * t * s * s;
  weights[1] = ((a + 2) * t - (a + 3)) * t * t + 1;
  weights[3] = a * s * t * t;
  weights[2] = 1 - weights[0] - weights[1] - weights[3];

  CUV_UNROLL
  for (int i = 0; i < 4; i++)
    indices[i] = cuv_replicate (whole + i - 1, count);
}

CUV_INLINE CuvCubic
cuv_cubic_at (CuvVector place, int width, int height)
{
  CuvCubic cubic;

  cuv_cubic_axis (place.x, width, cubic.x, cubic.across);
  cuv_cubic_axis (place.y, height, cubic.y, cubic.down);
  return cubic;
}

CUV_INLINE float
cuv_cubic_sample (const CuvCubic *cubic, CuvChannel channel, int size)
{
  float sum = 0;

  CUV_UNROLL
  for (int j = 0; j < 4; j++) {
    const uint8_t *row = cuv_channel_at (channel, 0, cubic->y[j]);
    float across = 0;

    CUV_UNROLL
    for (int i = 0; i < 4; i++)
      across += cubic->across[i] * cuv_sample_load (row + cubic->x[i] * channel.step, size);
    sum += cubic->down[j] * across;
  }
  return sum;
}
