/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* TV-L1 for one pixel: what both back ends compute. */
#pragma once

#include "kernels/tvl1/tvl1-median.h"
#include "kernels/tvl1/tvl1-steps.h"

/* Far beyond white, and small enough that a gradient fits in a half. */
#define TVL1_MAX_INTENSITY 16384.f

/* The guided median: pixels between its samples, and the difference in brightness at which one has
 * a quarter of a vote. */
#define TVL1_GUIDE_STRIDE 3
#define TVL1_GUIDE_CONTRAST 10.f

/* The texture: how much of the structure is taken away, and the brightness below which noise is
 * amplified no further. */
#define TVL1_STRUCTURE_SHARE 0.9f
#define TVL1_DARKNESS 40.f

CUV_INLINE int
tvl1_index (int i, int size)
{
  const int below = i < size - 1 ? i : size - 1;

  return below > 0 ? below : 0;
}

/* NaN gives @low. */
CUV_INLINE float
tvl1_clamp (float value, float low, float high)
{
  return tvl1_min (tvl1_max (value, low), high);
}

CUV_INLINE Tvl1Vec
tvl1_vec (float x, float y)
{
  Tvl1Vec vec = { x, y };

  return vec;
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

CUV_INLINE float
tvl1_gray (const Tvl1GrayArgs *a, int x, int y)
{
  const uint8_t *first = cuv_channel_at (a->channels[0], x, y);

  if (a->sample_bytes == 4) {
    float value = *(const float *) first * a->weights[0] + a->offset;

    return isnan (value) ? 0 : tvl1_clamp (value, -TVL1_MAX_INTENSITY, TVL1_MAX_INTENSITY);
  }

  float sum = a->weights[0] * (a->sample_bytes == 2 ? *(const uint16_t *) first : *first);
  if (a->n_channels == 3)
    sum += a->weights[1] * *cuv_channel_at (a->channels[1], x, y) +
        a->weights[2] * *cuv_channel_at (a->channels[2], x, y);
  return sum + a->offset;
}

CUV_INLINE float
tvl1_shrink (const Tvl1ShrinkArgs *a, int x, int y)
{
  Tvl1Vec centre = tvl1_map (a->map, x, y);
  int left = (int) floorf (centre.x - a->radius) + 1, top = (int) floorf (centre.y - a->radius) + 1;
  int taps = (int) ceilf (2 * a->radius);
  float sum = 0, total = 0;

  for (int j = top; j < top + taps; j++) {
    float row_weight = tvl1_max (a->radius - fabsf ((float) j - centre.y), 0);

    for (int i = left; i < left + taps; i++) {
      float weight = row_weight * tvl1_max (a->radius - fabsf ((float) i - centre.x), 0);

      sum += weight * tvl1_at (a->in, i, j);
      total += weight;
    }
  }
  return sum / total;
}

/* A brightness error of u minus the picture, and a flow to start from. */
CUV_INLINE void
tvl1_pose_structure (const Tvl1TextureArgs *a, int i)
{
  a->structure.data[i] = tvl1_vec (a->in.data[i], 0);
  a->linear.gradient[i] = tvl1_vec (1, 0);
  a->linear.residual[i] = -a->in.data[i];
}

/* What is left of a pixel without its structure, relative to that. Neither shading nor a change of
 * exposure does much to it. */
CUV_INLINE float
tvl1_texture (const Tvl1TextureArgs *a, int i)
{
  const float structure = a->structure.data[i].x;
  const float gain = (128 + TVL1_DARKNESS) / (fabsf (structure) + TVL1_DARKNESS);

  return tvl1_saturate (
      gain * (a->in.data[i] - TVL1_STRUCTURE_SHARE * structure), TVL1_MAX_INTENSITY);
}

CUV_INLINE Tvl1Vec
tvl1_mix (Tvl1Vec a, Tvl1Vec b, float t)
{
  return tvl1_vec (a.x + t * (b.x - a.x), a.y + t * (b.y - a.y));
}

CUV_INLINE Tvl1Vec
tvl1_bilinear (Tvl1Field field, Tvl1Vec at)
{
  float x = tvl1_clamp (at.x, 0, (float) (field.width - 1));
  float y = tvl1_clamp (at.y, 0, (float) (field.height - 1));
  int left = (int) x, right = tvl1_index (left + 1, field.width), top = (int) y;
  const Tvl1Vec *above = &field.data[top * field.pitch];
  const Tvl1Vec *below = &field.data[tvl1_index (top + 1, field.height) * field.pitch];

  return tvl1_mix (tvl1_mix (above[left], above[right], x - (float) left),
      tvl1_mix (below[left], below[right], x - (float) left), y - (float) top);
}

/* Repeats the border. */
CUV_INLINE Tvl1Vec
tvl1_median_at (Tvl1Field field, int x, int y)
{
  float u[9], v[9];

  TVL1_UNROLL
  for (int i = 0; i < 9; i++) {
    Tvl1Vec flow = field.data[tvl1_index (y + i / 3 - 1, field.height) * field.pitch +
        tvl1_index (x + i % 3 - 1, field.width)];

    u[i] = flow.x;
    v[i] = flow.y;
  }
  return tvl1_vec (tvl1_median (u), tvl1_median (v));
}

/* The median of a sparse square of flows, in which those count most whose pixel in @guide looks
 * like this one (after Sun, Roth and Black). It moves the flow's edges onto the picture's. */
CUV_INLINE Tvl1Vec
tvl1_guided_median_at (Tvl1Field field, Tvl1Image guide, int x, int y)
{
  const float centre = guide.data[y * guide.pitch + x];
  float u[TVL1_VOTES] = { 0 }, v[TVL1_VOTES] = { 0 };
  int weights[TVL1_VOTES] = { 0 };

  TVL1_UNROLL
  for (int i = 0; i < 25; i++) {
    const int at = tvl1_index (y + TVL1_GUIDE_STRIDE * (i / 5 - 2), field.height) * field.pitch +
        tvl1_index (x + TVL1_GUIDE_STRIDE * (i % 5 - 2), field.width);
    const float contrast = (guide.data[at] - centre) * (1 / TVL1_GUIDE_CONTRAST);
    const float likeness = tvl1_reciprocal (1 + contrast * contrast);

    u[i] = field.data[at].x;
    v[i] = field.data[at].y;
    weights[i] = (int) (65536 * likeness * likeness);
  }
  return tvl1_vec (tvl1_weighted_median (u, weights), tvl1_weighted_median (v, weights));
}

/* @fetch is a->fetch, apart so that it can be a constant. */
CUV_INLINE Tvl1Vec
tvl1_fetch (const Tvl1WarpArgs *a, Tvl1Fetch fetch, int x, int y)
{
  Tvl1Vec flow;

  switch (fetch) {
    case TVL1_FETCH_COPY:
      return a->in.data[y * a->in.pitch + x];
    case TVL1_FETCH_RESIZE:
      flow = tvl1_bilinear (a->in, tvl1_map (a->map, x, y));
      return tvl1_vec (flow.x * a->gain.x, flow.y * a->gain.y);
    case TVL1_FETCH_MEDIAN:
      return tvl1_median_at (a->in, x, y);
    case TVL1_FETCH_GUIDED_MEDIAN:
      return tvl1_guided_median_at (a->in, a->guide, x, y);
    default:
      return tvl1_vec (0, 0);
  }
}

/* Whatever the parameters do to the iteration, what leaves a warp is finite. */
CUV_INLINE Tvl1Vec
tvl1_limit (Tvl1Field field, Tvl1Vec flow)
{
  return tvl1_vec (tvl1_clamp (flow.x, (float) -field.width, (float) field.width),
      tvl1_clamp (flow.y, (float) -field.height, (float) field.height));
}

/* How badly @flow fits nine pixels round (x, y). */
CUV_INLINE float
tvl1_misfit (const Tvl1WarpArgs *a, int x, int y, Tvl1Vec flow)
{
  float left = floorf (flow.x), top = floorf (flow.y), s = flow.x - left, t = flow.y - top;
  float sum = 0;

  for (int j = y - 2; j <= y + 2; j += 2) {
    for (int i = x - 2; i <= x + 2; i += 2) {
      int p = i + (int) left, q = j + (int) top;
      float above = (1 - s) * tvl1_at (a->to, p, q) + s * tvl1_at (a->to, p + 1, q);
      float below = (1 - s) * tvl1_at (a->to, p, q + 1) + s * tvl1_at (a->to, p + 1, q + 1);

      sum += fabsf ((1 - t) * above + t * below - tvl1_at (a->from, i, j));
    }
  }
  return sum;
}

/* The last flow where it fits clearly better than @flow. After a cut it fits nowhere, so there is
 * no cut to detect. */
CUV_INLINE Tvl1Vec
tvl1_warm_start (const Tvl1WarpArgs *a, int x, int y, Tvl1Vec flow)
{
  Tvl1Vec last = tvl1_bilinear (a->guess, tvl1_map (a->guess_map, x, y));

  if (isnan (last.x))
    return flow;
  last = tvl1_vec (last.x / a->guess_map.scale.x, last.y / a->guess_map.scale.y);
  return tvl1_misfit (a, x, y, last) < 0.9f * tvl1_misfit (a, x, y, flow) ? last : flow;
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
tvl1_derivative (Tvl1Image image, int x, int y, int dx, int dy)
{
  return 8.f / 12 * (tvl1_at (image, x + dx, y + dy) - tvl1_at (image, x - dx, y - dy)) -
      1.f / 12 *
      (tvl1_at (image, x + 2 * dx, y + 2 * dy) - tvl1_at (image, x - 2 * dx, y - 2 * dy));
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
    if (at.x < -0.5f || at.y < -0.5f || at.x > (float) a->to.width - 0.5f ||
        at.y > (float) a->to.height - 0.5f)
      return error;

    /* The mean of both frames' gradients is right to second order. */
    error = tvl1_sample (a->to, at, 0);
    error.gradient = tvl1_mix (error.gradient,
        tvl1_vec (tvl1_derivative (a->from, x, y, 1, 0), tvl1_derivative (a->from, x, y, 0, 1)),
        0.5f);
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
  float inverse = tvl1_rsqrt (square);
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
  return tvl1_reciprocal (1 + tau_over_theta * tvl1_sqrt (dx * dx + dy * dy));
}

CUV_INLINE unsigned long long
tvl1_change_units (float squared_change)
{
  return (unsigned long long) ceilf (tvl1_min (squared_change, 1e6f) * TVL1_CHANGE_UNIT);
}
