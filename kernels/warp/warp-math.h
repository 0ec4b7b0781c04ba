/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a warp does to one pixel, on either back end. */
#pragma once

#include <math.h>

#include "kernels/quantize.h"
#include "kernels/scalar.h"

#ifdef __CUDA_ARCH__
#define WARP_UNROLL _Pragma ("unroll")
#else
#define WARP_UNROLL
#endif

#define WARP_MAX_LAYERS 4
#define WARP_MAX_TAPS 4

/* Positions are limited to this, where a float still has a fraction and fits in an int. */
#define WARP_FAR 2097152.0f

/* Longer flow comes of Middlebury's mark for "unknown", 1e9. */
#define WARP_MAX_FLOW 1e6f

typedef enum {
  CUV_INTERPOLATION_NEAREST,
  CUV_INTERPOLATION_LINEAR,
  CUV_INTERPOLATION_CUBIC,
} CuvInterpolation;

typedef enum {
  CUV_BORDER_CONSTANT,
  CUV_BORDER_REPLICATE, /* aaa|abcd */
  CUV_BORDER_REFLECT, /* cba|abcd */
  CUV_BORDER_WRAP, /* bcd|abcd */
} CuvBorder;

typedef enum {
  CUV_LENS_NONE,
  CUV_LENS_STANDARD, /* plumb-bob or rational: k1, k2, p1, p2, k3, k4, k5, k6 */
  CUV_LENS_FISHEYE, /* k1, k2, k3, k4 */
} CuvLensModel;

/* One that is not finite stands for nowhere, which takes the border colour. */
typedef struct __attribute__ ((aligned (8))) {
  float x, y;
} WarpPoint;

typedef struct {
  CuvLensModel model;
  float k[8];
  float fx, fy, cx, cy;
  float max_r2; /* farther from the axis, the model would show the picture a second time */
} WarpLens;

/* How the pixels of a layer are stored. The kernels of the common formats know it when they are
 * compiled. */
typedef struct {
  int size; /* of a sample: 1 or 2 bytes for integers, and 4 for floats */
  int channels;
  int stride; /* bytes from channel to channel */
  int step; /* bytes from pixel to pixel */
  int spare_low, spare_high; /* the bits of a 16-bit sample that stay clear */
} WarpPacking;

/* Components that share their positions and their plane, such as RGBA, or the U and V of NV12. */
typedef struct {
  CuvChannel in, out; /* the first channel */

  /* From an output sample to an input sample or, where a lens or flow comes next, to what that
   * takes. They give a pixel of the frame, which `scale` and `offset` make a sample of the layer.
   */
  float matrix[3][3];
  WarpPoint scale, offset;
  int on_whole_pixels; /* flow is only ever read at whole positions */

  /* Positions that are farther than `reach` from the input's `centre` get only `border`. */
  WarpPoint centre, reach;
  float border[4];

  /* Where the first tap may lie for all to be in the input, and within 4 GB of its start. */
  unsigned inside_width, inside_height;
} WarpLayer;

/* A map that kernels compute. Pixel (x, y) goes through the matrix, and the result (x', y') then
 * moves by the sum of y'^k (bend[k][0] + x' bend[k][1]). */
typedef struct {
  float matrix[6];
  WarpPoint bend[3][2];
} CuvWarpMap;

typedef struct {
  WarpLayer layers[WARP_MAX_LAYERS];
  WarpLens lens;
  CuvChannel flow; /* without data if there is none */
  const CuvWarpMap *device_map; /* or NULL */
  CuvInterpolation interpolation;
  CuvBorder border;
} WarpArgs;

/* For the kernel that serves all the other formats. */
typedef struct {
  WarpArgs warp;
  WarpPacking packings[WARP_MAX_LAYERS];
} WarpPlanarArgs;

CUV_INLINE float
warp_reciprocal (float x)
{
#if __CUDA_ARCH__ >= 200
  /* Good to the last bit but one, in a tenth of the instructions. */
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

CUV_INLINE float
warp_rsqrt (float x)
{
#ifdef __CUDA_ARCH__
  return rsqrtf (x);
#else
  return 1 / sqrtf (x);
#endif
}

/* W is below 1 in the frame, so the clamp only sends what is beyond the horizon to infinity. A GPU
 * does it for nothing. */
CUV_INLINE WarpPoint
warp_project (const WarpLayer *layer, float x, float y)
{
  const float (*m)[3] = layer->matrix;
  float scale = warp_reciprocal (cuv_saturate (m[2][1] * y + (m[2][0] * x + m[2][2])));
  WarpPoint p = { (m[0][1] * y + (m[0][0] * x + m[0][2])) * scale,
    (m[1][1] * y + (m[1][0] * x + m[1][2])) * scale };

  return p;
}

/* These two take the ray (x, y, 1) to the pixel that sees it. */
CUV_INLINE WarpPoint
warp_distort_standard (const WarpLens *lens, WarpPoint p)
{
  const float *k = lens->k;
  float r2 = p.x * p.x + p.y * p.y;
  float radial = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) *
      warp_reciprocal (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  float gain = r2 <= lens->max_r2 ? radial + 2 * (k[2] * p.y + k[3] * p.x) : NAN;
  WarpPoint pixel = { (p.x * gain + k[3] * r2) * lens->fx + lens->cx,
    (p.y * gain + k[2] * r2) * lens->fy + lens->cy };

  return pixel;
}

CUV_INLINE WarpPoint
warp_distort_fisheye (const WarpLens *lens, WarpPoint p)
{
  const float *k = lens->k;
  float r2 = p.x * p.x + p.y * p.y + 1e-20f; /* never 0, to divide by */
  float per_r = warp_rsqrt (r2), theta = atanf (r2 * per_r), t2 = theta * theta;
  float bent = theta * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
  float gain = r2 <= lens->max_r2 ? bent * per_r : NAN;
  WarpPoint pixel = { p.x * gain * lens->fx + lens->cx, p.y * gain * lens->fy + lens->cy };

  return pixel;
}

CUV_INLINE WarpPoint
warp_flow_at (CuvChannel flow, int x, int y)
{
  WarpPoint v = ((const WarpPoint *) cuv_channel_at (flow, 0, y))[x];

  v.x = fabsf (v.x) + fabsf (v.y) < WARP_MAX_FLOW ? v.x : NAN;
  return v;
}

CUV_INLINE WarpPoint
warp_mix (WarpPoint a, WarpPoint b, float t)
{
  WarpPoint mix = { a.x + t * (b.x - a.x), a.y + t * (b.y - a.y) };

  return mix;
}

/* Unless @p is @between pixels, it needs only one vector. */
CUV_INLINE WarpPoint
warp_follow_flow (CuvChannel flow, WarpPoint p, int between)
{
  float x = cuv_clamp (p.x, 0, (float) (flow.width - 1));
  float y = cuv_clamp (p.y, 0, (float) (flow.height - 1));
  int x0 = (int) x, y0 = (int) y;
  WarpPoint v = warp_flow_at (flow, x0, y0);

  if (between) {
    float fx = x - (float) x0, fy = y - (float) y0;
    int x1 = x0 + (fx > 0), y1 = y0 + (fy > 0);

    v = warp_mix (warp_mix (v, warp_flow_at (flow, x1, y0), fx),
        warp_mix (warp_flow_at (flow, x0, y1), warp_flow_at (flow, x1, y1), fx), fy);
  }
  v.x += p.x;
  v.y += p.y;
  return v;
}

CUV_INLINE WarpPoint
warp_affine (const float *m, WarpPoint p)
{
  WarpPoint moved = { m[0] * p.x + (m[1] * p.y + m[2]), m[3] * p.x + (m[4] * p.y + m[5]) };

  return moved;
}

CUV_INLINE WarpPoint
warp_bend (const CuvWarpMap *map, WarpPoint p)
{
  WarpPoint shift = { 0, 0 };

  WARP_UNROLL
  for (int k = 2; k >= 0; k--) {
    shift.x = shift.x * p.y + (map->bend[k][1].x * p.x + map->bend[k][0].x);
    shift.y = shift.y * p.y + (map->bend[k][1].y * p.x + map->bend[k][0].y);
  }
  p.x += shift.x;
  p.y += shift.y;
  return p;
}

CUV_INLINE int
warp_is_projective (const WarpArgs *args)
{
  return args->lens.model == CUV_LENS_NONE && !args->flow.data && !args->device_map;
}

/* Takes @count points from warp_project() the rest of the way to the input. Each stage is a loop of
 * its own, so that a kernel decides once for all of a thread's pixels. */
CUV_INLINE void
warp_locate (const WarpArgs *args, const WarpLayer *layer, WarpPoint *p, int count)
{
#define WARP_EACH WARP_UNROLL for (int i = 0; i < count; i++)

  if (!warp_is_projective (args)) {
    if (args->lens.model == CUV_LENS_STANDARD) {
      WARP_EACH p[i] = warp_distort_standard (&args->lens, p[i]);
    } else if (args->lens.model == CUV_LENS_FISHEYE) {
      WARP_EACH p[i] = warp_distort_fisheye (&args->lens, p[i]);
    }
    if (args->flow.data && layer->on_whole_pixels) {
      WARP_EACH p[i] = warp_follow_flow (args->flow, p[i], 0);
    } else if (args->flow.data) {
      WARP_EACH p[i] = warp_follow_flow (args->flow, p[i], 1);
    }
    if (args->device_map) {
      WARP_EACH p[i] = warp_bend (args->device_map, warp_affine (args->device_map->matrix, p[i]));
    }
    WARP_EACH p[i].x = p[i].x * layer->scale.x + layer->offset.x;
    WARP_EACH p[i].y = p[i].y * layer->scale.y + layer->offset.y;
  }

  /* On a whole position, linear interpolation gives all the weight to one pixel. */
  if (args->interpolation == CUV_INTERPOLATION_NEAREST) {
    WARP_EACH p[i].x = floorf (p[i].x + 0.5f);
    WARP_EACH p[i].y = floorf (p[i].y + 0.5f);
  }
#undef WARP_EACH
}

/* The samples that are read in each direction. */
CUV_INLINE int
warp_taps (CuvInterpolation interpolation)
{
  return interpolation == CUV_INTERPOLATION_CUBIC ? 4 : 2;
}

/* The cubic is Keys's with a = -0.75, as in OpenCV. */
CUV_INLINE void
warp_weights (int taps, float t, float *weights)
{
  float s = 1 - t;

  if (taps == 2) {
    weights[0] = s;
    weights[1] = t;
  } else {
    weights[0] = -0.75f * t * s * s;
    weights[1] = (1.25f * t - 2.25f) * t * t + 1;
    weights[2] = (1.25f * s - 2.25f) * s * s + 1;
    weights[3] = -0.75f * s * t * t;
  }
}

/* The sample that stands at index @i of @size; -1 for the border colour. */
CUV_INLINE int
warp_fold (CuvBorder border, int i, int size)
{
  if ((unsigned) i < (unsigned) size)
    return i;
  if (border == CUV_BORDER_CONSTANT)
    return -1;
  if (border == CUV_BORDER_REPLICATE)
    return i < 0 ? 0 : size - 1;

  int period = border == CUV_BORDER_WRAP ? size : 2 * size;
  i %= period;
  i += i < 0 ? period : 0;
  return i < size ? i : period - 1 - i;
}

CUV_INLINE float
warp_load (int size, const uint8_t *sample)
{
  if (size == 4)
    return *(const float *) sample;
  return size == 2 ? (float) *(const uint16_t *) sample : (float) *sample;
}

CUV_INLINE void
warp_store (WarpPacking packing, uint8_t *sample, float value)
{
  const float level = value / (float) (1 << packing.spare_low);
  const float white = (float) (65535 >> (packing.spare_low + packing.spare_high));

  if (packing.size == 4)
    *(float *) sample = value;
  else if (packing.size == 2)
    *(uint16_t *) sample =
        (uint16_t) ((int) cuv_clamp (level + 0.5f, 0, white) << packing.spare_low);
  else
    *sample = (uint8_t) cuv_clamp (value + 0.5f, 0, 255);
}

/* Adds a tap. One with no weight must not pass on a float's NaN or infinity. */
CUV_INLINE float
warp_add (int size, float sum, float weight, float value)
{
  return size == 4 && weight == 0 ? sum : sum + weight * value;
}

/* Whether a position gives nothing but the border colour. */
CUV_INLINE int
warp_is_blank (const WarpLayer *layer, WarpPoint p)
{
  return !((fabsf (p.x - layer->centre.x) < layer->reach.x) &
      (fabsf (p.y - layer->centre.y) < layer->reach.y));
}

CUV_INLINE void
warp_interpolate (const WarpArgs *args, const WarpLayer *layer, WarpPacking packing, int taps,
    WarpPoint p, float *sums)
{
  float x = cuv_clamp (p.x, -WARP_FAR, WARP_FAR), y = cuv_clamp (p.y, -WARP_FAR, WARP_FAR);
  int x0 = (int) x - (x < (float) (int) x), y0 = (int) y - (y < (float) (int) y);
  float across[WARP_MAX_TAPS], down[WARP_MAX_TAPS];
  int columns[WARP_MAX_TAPS];

  warp_weights (taps, x - (float) x0, across);
  warp_weights (taps, y - (float) y0, down);
  WARP_UNROLL
  for (int i = 0; i < taps; i++)
    columns[i] = warp_fold (args->border, x0 + 1 - taps / 2 + i, layer->in.width);

  WARP_UNROLL
  for (int j = 0; j < taps; j++) {
    int row = warp_fold (args->border, y0 + 1 - taps / 2 + j, layer->in.height);

    WARP_UNROLL
    for (int i = 0; i < taps; i++) {
      WARP_UNROLL
      for (int c = 0; c < packing.channels; c++) {
        float value = (row | columns[i]) < 0
            ? layer->border[c]
            : warp_load (
                  packing.size, cuv_channel_at (layer->in, columns[i], row) + c * packing.stride);

        sums[c] = warp_add (packing.size, sums[c], across[i] * down[j], value);
      }
    }
  }
}

/* Writes one output pixel of @layer, wherever its source lies. */
CUV_INLINE void
warp_pixel (
    const WarpArgs *args, const WarpLayer *layer, WarpPacking packing, int taps, int x, int y)
{
  WarpPoint p = warp_project (layer, (float) x, (float) y);
  float sums[4] = { 0, 0, 0, 0 };

  warp_locate (args, layer, &p, 1);

  int blank = warp_is_blank (layer, p);
  if (!blank)
    warp_interpolate (args, layer, packing, taps, p, sums);

  WARP_UNROLL
  for (int c = 0; c < packing.channels; c++)
    warp_store (packing, cuv_channel_at (layer->out, x, y) + c * packing.stride,
        blank ? layer->border[c] : sums[c]);
}
