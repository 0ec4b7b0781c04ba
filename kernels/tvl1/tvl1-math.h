/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* TV-L1 for one pixel: what both back ends compute. */
#pragma once

#include "kernels/tvl1/tvl1-median.h"
#include "kernels/tvl1/tvl1-steps.h"

/* Far beyond white, and small enough that a gradient fits in a half. */
#define TVL1_MAX_INTENSITY 16384.f

/* The guided median: the difference in brightness at which a sample has a quarter of a vote. */
#define TVL1_GUIDE_CONTRAST 8.f

/* The texture: the most that a difference counts for at mid-gray, the share of the brightness that
 * is kept, the brightness below which noise is amplified little further, and the gain. */
#define TVL1_TEXTURE_LIMIT 6.f
#define TVL1_TEXTURE_SHARE 0.04f
#define TVL1_DARKNESS 30.f
#define TVL1_TEXTURE_GAIN 1.7f

/* The widest bell whose loops are unrolled. */
#define TVL1_MAX_TAPS 10

CUV_INLINE int
tvl1_index (int i, int size)
{
  const int below = i < size - 1 ? i : size - 1;

  return below > 0 ? below : 0;
}

CUV_INLINE Tvl1Vec
tvl1_vec (float x, float y)
{
  Tvl1Vec vec = { x, y };

  return vec;
}

CUV_INLINE Tvl1Vec
tvl1_scale (Tvl1Vec v, Tvl1Vec gain)
{
  return tvl1_vec (v.x * gain.x, v.y * gain.y);
}

CUV_INLINE Tvl1Vec
tvl1_map (Tvl1Map map, int x, int y)
{
  return tvl1_vec ((float) x * map.scale.x + map.offset.x, (float) y * map.scale.y + map.offset.y);
}

CUV_INLINE float
tvl1_at (Tvl1Image image, int x, int y)
{
  return image.data[tvl1_index (y, image.height) * image.pitch + tvl1_index (x, image.width)];
}

/* Most pixels are further than @reach from the border, and their neighbours need no tests. So some
 * functions have a constant argument @inside, and are compiled for each value. */
#define TVL1_IS_INSIDE(plane, x, y, reach) \
  ((x) >= (reach) && (y) >= (reach) && (x) < (plane).width - (reach) && \
      (y) < (plane).height - (reach))

#define TVL1_NEAR(plane, x, y, dx, dy, inside) \
  ((inside) ? (&(plane).data[((y) + (dy)) * (plane).pitch + (x)])[dx] \
            : (plane).data[tvl1_index ((y) + (dy), (plane).height) * (plane).pitch + \
                  tvl1_index ((x) + (dx), (plane).width)])

CUV_INLINE float
tvl1_near (Tvl1Image image, int x, int y, int dx, int dy, int inside)
{
  return TVL1_NEAR (image, x, y, dx, dy, inside);
}

CUV_INLINE float
tvl1_gray (const Tvl1GrayArgs *a, int x, int y)
{
  const uint8_t *first = cuv_channel_at (a->channels[0], x, y);

  if (a->sample_bytes == 4) {
    float value = *(const float *) first * a->weights[0] + a->offset;

    return isnan (value) ? 0 : cuv_clamp (value, -TVL1_MAX_INTENSITY, TVL1_MAX_INTENSITY);
  }

  float sum = a->weights[0] * (a->sample_bytes == 2 ? *(const uint16_t *) first : *first);
  if (a->n_channels == 3 && a->sample_bytes == 2)
    sum += a->weights[1] * *(const uint16_t *) cuv_channel_at (a->channels[1], x, y) +
        a->weights[2] * *(const uint16_t *) cuv_channel_at (a->channels[2], x, y);
  else if (a->n_channels == 3)
    sum += a->weights[1] * *cuv_channel_at (a->channels[1], x, y) +
        a->weights[2] * *cuv_channel_at (a->channels[2], x, y);
  return sum + a->offset;
}

/* The weight of a pixel at @distance from the middle. */
CUV_INLINE float
tvl1_tap (float distance, float radius, int is_bell)
{
  const float t = cuv_max (radius * radius - distance * distance, 0);

  return is_bell ? t * t * t : cuv_max (radius - fabsf (distance), 0);
}

CUV_INLINE float
tvl1_shrink (const Tvl1ShrinkArgs *a, int x, int y, int is_bell)
{
  Tvl1Vec centre = tvl1_map (a->map, x, y);
  int left = (int) floorf (centre.x - a->radius) + 1, top = (int) floorf (centre.y - a->radius) + 1;
  int taps = (int) ceilf (2 * a->radius);
  float sum = 0, total = 0;

  for (int j = top; j < top + taps; j++) {
    float row_weight = tvl1_tap ((float) j - centre.y, a->radius, is_bell);

    for (int i = left; i < left + taps; i++) {
      float weight = row_weight * tvl1_tap ((float) i - centre.x, a->radius, is_bell);

      sum += weight * tvl1_at (a->in, i, j);
      total += weight;
    }
  }
  return sum / total;
}

/* The same for a bell that is at most a constant number of @taps wide. */
CUV_INLINE float
tvl1_shrink_narrow (const Tvl1ShrinkArgs *a, int x, int y, int taps)
{
  Tvl1Vec centre = tvl1_map (a->map, x, y);
  int left = (int) floorf (centre.x - a->radius) + 1, top = (int) floorf (centre.y - a->radius) + 1;
  float weights[TVL1_MAX_TAPS], sum = 0, across = 0, down = 0;

  TVL1_UNROLL
  for (int i = 0; i < taps; i++) {
    weights[i] = tvl1_tap ((float) (left + i) - centre.x, a->radius, 1);
    across += weights[i];
  }
  TVL1_UNROLL
  for (int j = 0; j < taps; j++) {
    const float *row = &a->in.data[tvl1_index (top + j, a->in.height) * a->in.pitch];
    const float weight = tvl1_tap ((float) (top + j) - centre.y, a->radius, 1);
    float along = 0;

    TVL1_UNROLL
    for (int i = 0; i < taps; i++)
      along += weights[i] * row[tvl1_index (left + i, a->in.width)];
    sum += weight * along;
    down += weight;
  }
  return sum / (across * down);
}

/* A bell lets less of a regular pattern alias than a tent does. */
CUV_INLINE float
tvl1_shrink_bell (const Tvl1ShrinkArgs *a, int x, int y)
{
  if (2 * a->radius <= 4)
    return tvl1_shrink_narrow (a, x, y, 4);
  if (2 * a->radius <= 6)
    return tvl1_shrink_narrow (a, x, y, 6);
  if (2 * a->radius <= TVL1_MAX_TAPS)
    return tvl1_shrink_narrow (a, x, y, TVL1_MAX_TAPS);
  return tvl1_shrink (a, x, y, 1);
}

CUV_INLINE float
tvl1_texture_at (const Tvl1TextureArgs *a, int x, int y, int inside)
{
  const float centre = a->in.data[y * a->in.pitch + x];
  const float light = (fabsf (centre) + TVL1_DARKNESS) * (1 / (128 + TVL1_DARKNESS));
  float sum = 0;

  TVL1_UNROLL
  for (int i = 0; i < 9; i++) {
    const int dx = i % 3 - 1, dy = i / 3 - 1, reach = dx && dy ? 2 : 3;

    if (i != 4)
      sum += tvl1_saturate (centre - tvl1_near (a->in, x, y, reach * dx, reach * dy, inside),
          TVL1_TEXTURE_LIMIT * light);
  }
  return TVL1_TEXTURE_GAIN * (sum / 8 + TVL1_TEXTURE_SHARE * centre) * cuv_reciprocal (light);
}

/* How a pixel differs from a ring round it, relative to its brightness. No difference counts for
 * much, so that an edge does not drown the detail beside it. Neither shading nor a change of
 * exposure does much to the result. */
CUV_INLINE float
tvl1_texture (const Tvl1TextureArgs *a, int x, int y)
{
  return TVL1_IS_INSIDE (a->in, x, y, 3) ? tvl1_texture_at (a, x, y, 1)
                                         : tvl1_texture_at (a, x, y, 0);
}

CUV_INLINE Tvl1Vec
tvl1_mix (Tvl1Vec a, Tvl1Vec b, float t)
{
  return tvl1_vec (a.x + t * (b.x - a.x), a.y + t * (b.y - a.y));
}

CUV_INLINE Tvl1Vec
tvl1_bilinear (Tvl1Field field, Tvl1Vec at)
{
  float x = cuv_clamp (at.x, 0, (float) (field.width - 1));
  float y = cuv_clamp (at.y, 0, (float) (field.height - 1));
  int left = (int) x, right = tvl1_index (left + 1, field.width), top = (int) y;
  const Tvl1Vec *above = &field.data[top * field.pitch];
  const Tvl1Vec *below = &field.data[tvl1_index (top + 1, field.height) * field.pitch];

  return tvl1_mix (tvl1_mix (above[left], above[right], x - (float) left),
      tvl1_mix (below[left], below[right], x - (float) left), y - (float) top);
}

/* Repeats the border. */
CUV_INLINE Tvl1Vec
tvl1_median_at (Tvl1Field field, int x, int y, int inside)
{
  float u[9], v[9];

  TVL1_UNROLL
  for (int i = 0; i < 9; i++) {
    const Tvl1Vec flow = TVL1_NEAR (field, x, y, i % 3 - 1, i / 3 - 1, inside);

    u[i] = flow.x;
    v[i] = flow.y;
  }
  return tvl1_vec (tvl1_median (u), tvl1_median (v));
}

/* A vote is a difference from the pixel's own flow, in these parts of a pixel. It has 24 bits. */
#define TVL1_VOTE_UNITS 8192

CUV_INLINE int
tvl1_vote (float difference, int weight)
{
  return (int) (tvl1_saturate (difference, 1023) * TVL1_VOTE_UNITS) * (TVL1_MAX_WEIGHT + 1) +
      weight;
}

/* The median of a sparse square of flows, in which those count most that fit the pictures, and
 * whose pixel looks like this one (after Sun, Roth and Black). It moves the flow's edges onto the
 * picture's, and gives an occluded pixel the flow of its own surface. */
CUV_INLINE Tvl1Vec
tvl1_guided_median_at (const Tvl1WarpArgs *a, int x, int y)
{
  const Tvl1Field field = a->in;
  const Tvl1Image guide = a->guide;
  const float centre = guide.data[y * guide.pitch + x];
  const Tvl1Vec own = field.data[y * field.pitch + x];
  int u[TVL1_VOTES], v[TVL1_VOTES], total = 0;

  TVL1_UNROLL
  for (int i = 0; i < TVL1_VOTES; i++) {
    const int at = tvl1_index (y + a->stride * (i / 5 - 2), field.height) * field.pitch +
        tvl1_index (x + a->stride * (i % 5 - 2), field.width);
    const float contrast = (guide.data[at] - centre) * (1 / TVL1_GUIDE_CONTRAST);
    const float likeness = cuv_reciprocal (1 + contrast * contrast);
    const int weight = (int) ((TVL1_MAX_WEIGHT - 1) * likeness * likeness * a->fits[at]) + 1;

    u[i] = tvl1_vote (field.data[at].x - own.x, weight);
    v[i] = tvl1_vote (field.data[at].y - own.y, weight);
    total += weight;
  }
  return tvl1_vec (own.x + (float) tvl1_weighted_median (u, total) / TVL1_VOTE_UNITS,
      own.y + (float) tvl1_weighted_median (v, total) / TVL1_VOTE_UNITS);
}

/* Whatever the parameters do to the iteration, what leaves a warp is finite. */
CUV_INLINE Tvl1Vec
tvl1_limit (Tvl1Field field, Tvl1Vec flow)
{
  return tvl1_vec (cuv_clamp (flow.x, (float) -field.width, (float) field.width),
      cuv_clamp (flow.y, (float) -field.height, (float) field.height));
}

/* Catmull-Rom weights for the samples at -1, 0, 1 and 2, and their derivatives. */
CUV_INLINE void
tvl1_cubic (float t, float weights[4], float slopes[4])
{
  weights[0] = t * (t * (1 - 0.5f * t) - 0.5f);
  weights[1] = t * t * (1.5f * t - 2.5f) + 1;
  weights[2] = t * (t * (2 - 1.5f * t) + 0.5f);
  weights[3] = t * t * (0.5f * t - 0.5f);
  slopes[0] = t * (2 - 1.5f * t) - 0.5f;
  slopes[1] = t * (4.5f * t - 5);
  slopes[2] = t * (4 - 4.5f * t) + 0.5f;
  slopes[3] = t * (1.5f * t - 1);
}

typedef struct {
  float value;
  Tvl1Vec gradient;
} Tvl1Sample;

/* The bicubic surface and its own slope or, if @centred, bicubic centred differences. The second
 * reads a ring of pixels more. @inside says that none lies beyond the border. */
CUV_INLINE Tvl1Sample
tvl1_bicubic (Tvl1Image image, Tvl1Vec at, int centred, int inside)
{
  float left = floorf (at.x), top = floorf (at.y);
  float wx[4], wy[4], dx[4], dy[4], rows[6];
  Tvl1Sample sample = { 0, { 0, 0 } };

  tvl1_cubic (at.x - left, wx, dx);
  tvl1_cubic (at.y - top, wy, dy);

  TVL1_UNROLL
  for (int j = 0; j < 6; j++) {
    int y = (int) top + j - 2;
    const float *row = &image.data[(inside ? y : tvl1_index (y, image.height)) * image.pitch];
    float p[6], slope = 0;

    TVL1_UNROLL
    for (int i = 0; i < 6; i++)
      p[i] = inside ? (row + (int) left)[i - 2] : row[tvl1_index ((int) left + i - 2, image.width)];

    rows[j] = wx[0] * p[1] + wx[1] * p[2] + wx[2] * p[3] + wx[3] * p[4];
    if (j == 0 || j == 5)
      continue;
    TVL1_UNROLL
    for (int i = 0; i < 4; i++)
      slope += centred ? wx[i] * (p[i + 2] - p[i]) : dx[i] * p[i + 1];
    sample.gradient.x += wy[j - 1] * slope;
  }

  TVL1_UNROLL
  for (int j = 0; j < 4; j++) {
    sample.value += wy[j] * rows[j + 1];
    sample.gradient.y += centred ? wy[j] * (rows[j + 2] - rows[j]) : dy[j] * rows[j + 1];
  }
  if (centred)
    sample.gradient = tvl1_vec (0.5f * sample.gradient.x, 0.5f * sample.gradient.y);
  return sample;
}

CUV_INLINE Tvl1Sample
tvl1_sample (Tvl1Image image, Tvl1Vec at, int centred)
{
  if (at.x >= 2 && at.y >= 2 && at.x < (float) (image.width - 3) &&
      at.y < (float) (image.height - 3))
    return tvl1_bicubic (image, at, centred, 1);
  return tvl1_bicubic (image, at, centred, 0);
}

/* The five-point derivative along (dx, dy). */
CUV_INLINE float
tvl1_derivative (Tvl1Image image, int x, int y, int dx, int dy, int inside)
{
  return 8.f / 12 *
      (tvl1_near (image, x, y, dx, dy, inside) - tvl1_near (image, x, y, -dx, -dy, inside)) -
      1.f / 12 *
      (tvl1_near (image, x, y, 2 * dx, 2 * dy, inside) -
          tvl1_near (image, x, y, -2 * dx, -2 * dy, inside));
}

CUV_INLINE Tvl1Vec
tvl1_gradient (Tvl1Image image, int x, int y)
{
  if (TVL1_IS_INSIDE (image, x, y, 2))
    return tvl1_vec (
        tvl1_derivative (image, x, y, 1, 0, 1), tvl1_derivative (image, x, y, 0, 1, 1));
  return tvl1_vec (tvl1_derivative (image, x, y, 1, 0, 0), tvl1_derivative (image, x, y, 0, 1, 0));
}

/* NaN is, too. */
CUV_INLINE int
tvl1_is_outside (Tvl1Image image, Tvl1Vec at)
{
  return !(at.x >= -0.5f && at.y >= -0.5f && at.x <= (float) image.width - 0.5f &&
      at.y <= (float) image.height - 0.5f);
}

CUV_INLINE float
tvl1_distance (Tvl1Vec a, Tvl1Vec b)
{
  return fabsf (a.x - b.x) + fabsf (a.y - b.y);
}

/* The brightness error of @flow, and its gradient. */
CUV_INLINE Tvl1Sample
tvl1_linearise (const Tvl1WarpArgs *a, int x, int y, Tvl1Vec flow)
{
  Tvl1Vec at = tvl1_vec ((float) x + flow.x, (float) y + flow.y);
  Tvl1Sample error = { 0, { 0, 0 } };

  if (a->like_opencv) {
    error = tvl1_sample (a->to, at, 1);
  } else {
    /* What has left the frame matches nothing: its neighbours decide. */
    if (tvl1_is_outside (a->to, at))
      return error;

    /* The mean of both frames' gradients is right to second order. */
    error = tvl1_sample (a->to, at, 0);
    error.gradient = tvl1_mix (error.gradient, tvl1_gradient (a->from, x, y), 0.5f);
  }
  error.value -= a->from.data[y * a->from.pitch + x];
  return error;
}

CUV_INLINE float
tvl1_residual (Tvl1Sample error, Tvl1Vec flow)
{
  return error.value - error.gradient.x * flow.x - error.gradient.y * flow.y;
}

/* The flows without brightness error lie on a line, normal . w + offset = 0. An iteration moves the
 * flow towards it, by no more than reach. All of it is in pixels, which suits half precision. */
typedef struct {
  Tvl1Vec normal;
  float offset, reach;
} Tvl1Line;

CUV_INLINE Tvl1Line
tvl1_line (Tvl1Vec gradient, float residual, float lambda_theta)
{
  float square = gradient.x * gradient.x + (gradient.y * gradient.y + 1e-10f);
  float inverse = cuv_rsqrt (square);
  Tvl1Line line = { { gradient.x * inverse, gradient.y * inverse }, residual * inverse,
    lambda_theta * square * inverse };

  return line;
}

CUV_INLINE Tvl1Vec
tvl1_threshold (Tvl1Line line, Tvl1Vec flow)
{
  float distance = line.normal.x * flow.x + (line.normal.y * flow.y + line.offset);
  float step = tvl1_saturate (distance, line.reach);

  return tvl1_vec (flow.x - step * line.normal.x, flow.y - step * line.normal.y);
}

/* What the dual variable of a component is multiplied by, where it has the gradient (dx, dy). */
CUV_INLINE float
tvl1_damping (float dx, float dy, float tau_over_theta)
{
  return cuv_reciprocal (1 + tau_over_theta * cuv_sqrt (dx * dx + dy * dy));
}

CUV_INLINE unsigned long long
tvl1_change_units (float squared_change)
{
  return (unsigned long long) ceilf (cuv_min (squared_change, 1e6f) * TVL1_CHANGE_UNIT);
}
