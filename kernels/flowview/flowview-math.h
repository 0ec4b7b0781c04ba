/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments and the per-pixel maths of both back ends. */
#pragma once

#include <string.h>

#include "kernels/flowview/flowview-mode.h"
#include "kernels/quantize.h"

typedef struct {
  CuvPlane flow; /* or its confidence; no data for zeros */
  CuvPlane out; /* holds the frame already, in the modes that show it */
  int width, height;
  CuvFlowViewMode mode;
  float threshold, bound;
  int cell; /* the side of the square that each arrow has */

  /* The speed that is drawn at full strength: max_flow, or if that is 0, the tracked one. */
  float max_flow;
  float *tracked;
  float least_tracked;
  int has_tracked;
} FlowViewArgs;

typedef struct __attribute__ ((aligned (8))) {
  float u, v;
} FlowVector;

CUV_INLINE FlowVector
flow_view_at (const FlowViewArgs *args, int x, int y)
{
  return ((const FlowVector *) cuv_plane_row (args->flow, y))[x];
}

CUV_INLINE uint32_t
flow_view_confidence (const FlowViewArgs *args, int x, int y)
{
  return args->flow.data ? cuv_quantize (((const float *) cuv_plane_row (args->flow, y))[x], 255)
                         : 0;
}

/* Middlebury's files mark unknown flow with 1e9 or more. NaN fails the comparisons too. */
CUV_INLINE int
flow_view_is_known (FlowVector flow)
{
  return fabsf (flow.u) < 1e9f && fabsf (flow.v) < 1e9f;
}

/* 0 where it is unknown. */
CUV_INLINE float
flow_view_speed (FlowVector flow)
{
  return flow_view_is_known (flow) ? sqrtf (flow.u * flow.u + flow.v * flow.v) : 0.0f;
}

/* Tracking. A histogram of a sparse grid gives a speed that few pixels exceed, so that stray
 * vectors do not wash the picture out. The scale then moves part of the way towards it. */

#define FLOW_VIEW_GRID 64
#define FLOW_VIEW_SAMPLES (FLOW_VIEW_GRID * FLOW_VIEW_GRID)
#define FLOW_VIEW_OUTLIERS (FLOW_VIEW_SAMPLES / 100)
#define FLOW_VIEW_TRACK_THREADS 512

/* A bin is a float's exponent and the first three bits of its mantissa, from 0.5 to 32768. */
#define FLOW_VIEW_BINS 128
#define FLOW_VIEW_BIN_SHIFT 20
#define FLOW_VIEW_FIRST_BIN (0x3f000000 >> FLOW_VIEW_BIN_SHIFT)

/* Quick to rise, so that little is clipped, and slow to fall, so that the picture does not pump. */
#define FLOW_VIEW_RISE 0.2f
#define FLOW_VIEW_FALL 0.03f

CUV_INLINE int
flow_view_sample_bin (const FlowViewArgs *args, int sample)
{
  int x = (2 * (sample % FLOW_VIEW_GRID) + 1) * args->width / (2 * FLOW_VIEW_GRID);
  int y = (2 * (sample / FLOW_VIEW_GRID) + 1) * args->height / (2 * FLOW_VIEW_GRID);
  float speed = fminf (fmaxf (flow_view_speed (flow_view_at (args, x, y)), 0.5f), 32767.0f);
  int bits;

  memcpy (&bits, &speed, sizeof bits);
  return (bits >> FLOW_VIEW_BIN_SHIFT) - FLOW_VIEW_FIRST_BIN;
}

/* @bin is the highest that has, with those above it, more than FLOW_VIEW_OUTLIERS samples. */
CUV_INLINE void
flow_view_track (const FlowViewArgs *args, int bin)
{
  int bits = (FLOW_VIEW_FIRST_BIN + bin + 1) << FLOW_VIEW_BIN_SHIFT;
  float target;

  memcpy (&target, &bits, sizeof target);
  target = fmaxf (target, args->least_tracked);

  float last = args->has_tracked ? *args->tracked : target;
  *args->tracked = last + (target - last) * (target > last ? FLOW_VIEW_RISE : FLOW_VIEW_FALL);
}

CUV_INLINE float
flow_view_scale (const FlowViewArgs *args)
{
  return args->max_flow > 0 ? args->max_flow : *args->tracked;
}

/* Drawing. */

typedef struct {
  float c[3]; /* R, G and B, from 0 to 1 */
} FlowColor;

/* The colour wheel of Baker et al. (IJCV 2011). Its 55 entries are linear between red at 0, yellow
 * at 15, green at 21, cyan at 25, blue at 36 and magenta at 49. */
CUV_INLINE FlowColor
flow_view_hue (FlowVector flow)
{
  float k = 27 + 27 / 3.14159265f * atan2f (-flow.v, -flow.u);
  FlowColor hue = { {
      cuv_saturate (fmaxf ((21 - k) * (1.0f / 6), (k - 36) * (1.0f / 13))),
      cuv_saturate (fminf (k * (1.0f / 15), (36 - k) * (1.0f / 11))),
      cuv_saturate (fminf ((k - 21) * (1.0f / 4), (55 - k) * (1.0f / 6))),
  } };

  return hue;
}

#define FLOW_VIEW_WHITE 0xffffffffu
#define FLOW_VIEW_BLACK 0xff000000u
#define FLOW_VIEW_OVERLAY_OPACITY 0.65f

/* @color over the RGBA pixel @under, which keeps its alpha. */
CUV_INLINE uint32_t
flow_view_blend (uint32_t under, FlowColor color, float opacity)
{
  uint32_t mixed[3];

  for (int c = 0; c < 3; c++) {
    float value = cuv_byte (under, c) * (1.0f / 255);

    mixed[c] = cuv_quantize (value + (color.c[c] - value) * opacity, 255);
  }
  return cuv_pack_bytes (mixed[0], mixed[1], mixed[2], under >> 24);
}

CUV_INLINE float
flow_view_strength (FlowVector flow, float scale)
{
  return cuv_saturate (flow_view_speed (flow) / scale);
}

CUV_INLINE uint32_t
flow_view_color (FlowVector flow, float scale)
{
  if (!flow_view_is_known (flow))
    return FLOW_VIEW_BLACK;
  return flow_view_blend (FLOW_VIEW_WHITE, flow_view_hue (flow), flow_view_strength (flow, scale));
}

CUV_INLINE uint32_t
flow_view_overlay (FlowVector flow, float scale, uint32_t under)
{
  return flow_view_blend (
      under, flow_view_hue (flow), FLOW_VIEW_OVERLAY_OPACITY * flow_view_strength (flow, scale));
}

/* denseflow's 255 (v + b) / 2b, clamped, with ties going to the even level. Levels change where
 * 127.5 v is a multiple of b. For a whole b, one fused operation tells exactly which side of the
 * nearest change v is on, which denseflow needs double precision for. */
CUV_INLINE uint32_t
flow_view_level (const FlowViewArgs *args, FlowVector flow)
{
  float v = !flow_view_is_known (flow) ? 0 : args->mode == CUV_FLOW_VIEW_FLOW_X ? flow.u : flow.v;
  float change = fminf (fmaxf (rintf (v * (127.5f / args->bound)), -127.0f), 127.0f);
  float beyond = fmaf (v, 127.5f, -change * args->bound);
  int below = 127 + (int) change;

  return below + (beyond == 0 ? below & 1 : beyond > 0);
}

/* Two pixels, from the even column @x on: their flow is one 16-byte load. */
CUV_INLINE void
flow_view_paint_pair (const FlowViewArgs *args, int x, int y)
{
  typedef struct __attribute__ ((aligned (16))) {
    FlowVector left, right;
  } FlowPair;
  typedef struct __attribute__ ((aligned (8))) {
    uint32_t left, right;
  } PixelPair;

  FlowPair flow = { { 0, 0 }, { 0, 0 } };
  uint8_t *row = cuv_plane_row (args->out, y);
  float scale = flow_view_scale (args);
  PixelPair pair;

  if (args->flow.data && args->mode != CUV_FLOW_VIEW_CONFIDENCE)
    flow = ((const FlowPair *) cuv_plane_row (args->flow, y))[x / 2];

  switch (args->mode) {
    case CUV_FLOW_VIEW_COLOR:
      pair.left = flow_view_color (flow.left, scale);
      pair.right = flow_view_color (flow.right, scale);
      break;
    case CUV_FLOW_VIEW_OVERLAY:
      pair = ((PixelPair *) row)[x / 2];
      pair.left = flow_view_overlay (flow.left, scale, pair.left);
      pair.right = flow_view_overlay (flow.right, scale, pair.right);
      break;
    case CUV_FLOW_VIEW_MAGNITUDE:
      pair.left = cuv_quantize (flow_view_strength (flow.left, scale), 255);
      pair.right = cuv_quantize (flow_view_strength (flow.right, scale), 255);
      break;
    case CUV_FLOW_VIEW_FLOW_X:
    case CUV_FLOW_VIEW_FLOW_Y:
      pair.left = flow_view_level (args, flow.left);
      pair.right = flow_view_level (args, flow.right);
      break;
    case CUV_FLOW_VIEW_CONFIDENCE:
      pair.left = flow_view_confidence (args, x, y);
      pair.right = flow_view_confidence (args, x + 1, y);
      break;
    default:
      pair.left = flow_view_speed (flow.left) > args->threshold ? 255 : 0;
      pair.right = flow_view_speed (flow.right) > args->threshold ? 255 : 0;
      break;
  }

  if (args->mode == CUV_FLOW_VIEW_COLOR || args->mode == CUV_FLOW_VIEW_OVERLAY)
    ((PixelPair *) row)[x / 2] = pair;
  else
    ((uint16_t *) row)[x / 2] = (uint16_t) cuv_pack_bytes (pair.left, pair.right, 0, 0);
}

/* Arrows. Each is centred in its own cell and stays inside it, so a pixel has only one to test. */

typedef struct {
  float x, y; /* the middle, in pixel indices */
  float dx, dy; /* a unit vector */
  float half_length; /* 0 if there is nothing to draw */
  float radius; /* half the width of a stroke */
  FlowColor color;
} FlowArrow;

#define FLOW_VIEW_ARROW_THREADS 128

/* The grid is centred, so what does not fit a cell is shared between the two edges. */
CUV_INLINE int
flow_view_cell_start (const FlowViewArgs *args, int size, int index)
{
  return size % args->cell / 2 + index * args->cell;
}

CUV_INLINE FlowArrow
flow_view_arrow (const FlowViewArgs *args, int left, int top)
{
  FlowVector flow = flow_view_at (args, left + args->cell / 2, top + args->cell / 2);
  float middle = (float) (args->cell - 1) / 2, radius = (float) args->cell / 32 + 0.25f;
  float speed = flow_view_speed (flow);
  float half_length = (middle - radius - 1) * flow_view_strength (flow, flow_view_scale (args));
  FlowArrow arrow = { (float) left + middle, (float) top + middle, flow.u / speed, flow.v / speed,
    half_length > radius ? half_length : 0, radius, flow_view_hue (flow) };

  /* Paler, because pure blue is as dark as the outline. */
  for (int c = 0; c < 3; c++)
    arrow.color.c[c] = 0.3f + 0.7f * arrow.color.c[c];
  return arrow;
}

/* From (@x, @y) to the stroke that leaves the origin along the unit vector (@dx, @dy). */
CUV_INLINE float
flow_view_stroke_distance (float x, float y, float dx, float dy, float length)
{
  float along = fminf (fmaxf (x * dx + y * dy, 0.0f), length);

  x -= along * dx;
  y -= along * dy;
  return sqrtf (x * x + y * y);
}

CUV_INLINE void
flow_view_paint_arrow (const FlowViewArgs *args, const FlowArrow *arrow, int x, int y)
{
  /* Measured back from the tip, and folded about the shaft so that one barb stands for both. */
  float east = (float) x - arrow->x, south = (float) y - arrow->y;
  float back = arrow->half_length - (east * arrow->dx + south * arrow->dy);
  float aside = fabsf (east * arrow->dy - south * arrow->dx);
  float distance = fminf (flow_view_stroke_distance (back, aside, 1, 0, 2 * arrow->half_length),
      flow_view_stroke_distance (back, aside, 0.8660254f, 0.5f, 0.75f * arrow->half_length));
  float inside = arrow->radius + 0.5f - distance;

  /* A dark outline, one pixel wide, keeps the arrow visible on any background. */
  if (inside > -1) {
    uint32_t *pixel = (uint32_t *) cuv_plane_row (args->out, y) + x;
    FlowColor black = { { 0, 0, 0 } };

    *pixel = flow_view_blend (flow_view_blend (*pixel, black, 0.7f * cuv_saturate (inside + 1)),
        arrow->color, cuv_saturate (inside));
  }
}
