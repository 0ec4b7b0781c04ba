/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps that a flow is made of, as the arguments that both back ends take. */
#pragma once

#include "common/device/view.h"

typedef struct __attribute__ ((aligned (8))) {
  float x, y;
} Tvl1Vec;

/* Pitches are in pixels. Every plane of one level has the same. */
typedef struct {
  float *data;
  int width, height, pitch;
} Tvl1Image;

typedef struct {
  Tvl1Vec *data;
  int width, height, pitch;
} Tvl1Field;

/* Pixel p of one grid lies at p * scale + offset in another. */
typedef struct {
  Tvl1Vec scale, offset;
} Tvl1Map;

/* A picture's brightness, as a weighted sum of one or three components. */
typedef struct {
  CuvChannel channels[3];
  float weights[3], offset;
  int n_channels, sample_bytes;
  Tvl1Image out;
} Tvl1GrayArgs;

/* Resampling with a bell or a tent, as the kind of step says. A tent of radius 1 is bilinear
 * interpolation. */
typedef struct {
  Tvl1Image in, out;
  Tvl1Map map;
  float radius;
} Tvl1ShrinkArgs;

/* What the matching has found, for a flow on some level. The fields are in the matching's pixels.
 */
typedef struct {
  Tvl1Field flow, reverse; /* filled in from the matches this way, and the other way */
  Tvl1Field
      evidence; /* of the matches round each vector: their mean distance from it, and weight */
  Tvl1Map map; /* from the level to the fields */
  Tvl1Vec gain; /* from the matching's pixels to the level's */
} Tvl1Matches;

typedef enum {
  TVL1_FETCH_ZERO,
  TVL1_FETCH_COPY,
  TVL1_FETCH_RESIZE,
  TVL1_FETCH_FUSE,
  TVL1_FETCH_MEDIAN,
  TVL1_FETCH_GUIDED_MEDIAN,
} Tvl1Fetch;

/* The brightness error of a flow w, to first order, is gradient . w + residual. */
typedef struct {
  Tvl1Vec *gradient; /* in half precision: two halves, and then the residual */
  float *residual; /* in single precision only */
} Tvl1Linear;

typedef struct {
  Tvl1Image in, out;
} Tvl1TextureArgs;

/* Makes a flow from another and then, if there are pictures, linearises them about it. */
typedef struct {
  Tvl1Fetch fetch;
  Tvl1Field in, out;
  Tvl1Map map; /* from out to in */
  Tvl1Vec gain; /* from in's pixels to out's */
  Tvl1Matches matches; /* for fusing */

  /* For the guided median. */
  Tvl1Image guide;
  const float *fits;
  int stride; /* pixels between its samples */

  Tvl1Image from, to;
  Tvl1Linear linear;
  int half, like_opencv;
  int upwards; /* whether a GPU begins with the last row, where the step before has ended */

  Tvl1Field guess; /* optional: the last flow, or NaN */
  Tvl1Map guess_map;

  unsigned long long *changes; /* cleared for the passes that follow */
  int n_changes;
} Tvl1WarpArgs;

/* How well a flow fits the pictures at each pixel, from 0 to 1. */
typedef struct {
  Tvl1Field flow;
  Tvl1Image from, to;
  float *out;
} Tvl1FitArgs;

typedef struct {
  Tvl1Field flow;
  Tvl1Image from, to;
  Tvl1Matches matches;
  CuvPlane out;
} Tvl1ConfidenceArgs;

/* The dual variable times theta, which saves a product. Each plane holds pairs, for u and for v. In
 * half precision, x holds both pairs. */
typedef struct {
  Tvl1Vec *x, *y;
} Tvl1Dual;

/* Squared changes are summed as integers, so that the order of the sum cannot matter. */
#define TVL1_CHANGE_UNIT 1048576.f

/* One pass of several iterations. */
typedef struct {
  Tvl1Field in, out;
  Tvl1Dual dual_in; /* NULL for zero */
  Tvl1Dual dual_out;
  Tvl1Linear linear;
  int half, iterations;
  int upwards;
  int resident; /* how many blocks the GPU runs at once */
  int keep_dual; /* whether a later pass reads dual_out */
  float tau, tau_over_theta, lambda_theta;

  /* Both optional. The pass does nothing if *last_change is at most the limit. */
  const unsigned long long *last_change;
  unsigned long long *change; /* gains the squared change in the last iteration */
  unsigned long long change_limit;
} Tvl1SolveArgs;

/* On a GPU, a block iterates on a tile one warp wide, in which a thread has two columns. */
#define TVL1_TILE_WIDTH 64

/* On each multiprocessor. */
#define TVL1_BLOCKS_AT_ONCE 2

/* An iteration spoils one more pixel along each edge at which a tile cuts the picture. The halo is
 * even, to keep pairs of columns aligned. */
CUV_INLINE int
tvl1_halo (int iterations)
{
  return (iterations + 1) & ~1;
}
