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

/* Resampling with a tent filter. A radius of 1 is bilinear interpolation. */
typedef struct {
  Tvl1Image in, out;
  Tvl1Map map;
  float radius;
} Tvl1ShrinkArgs;

typedef enum {
  TVL1_FETCH_ZERO,
  TVL1_FETCH_COPY,
  TVL1_FETCH_RESIZE,
  TVL1_FETCH_MEDIAN,
  TVL1_FETCH_GUIDED_MEDIAN,
} Tvl1Fetch;

/* The brightness error of a flow w, to first order, is gradient . w + residual. */
typedef struct {
  Tvl1Vec *gradient; /* in half precision: two halves, and then the residual */
  float *residual; /* in single precision only */
} Tvl1Linear;

/* A picture's structure is its denoising by total variation (Rudin, Osher and Fatemi). The flow's
 * iterations compute just that, when the "brightness error" ties u to the picture. One step poses
 * that problem, and another turns its solution into the texture. */
typedef struct {
  Tvl1Image in, out;
  Tvl1Field structure;
  Tvl1Linear linear;
} Tvl1TextureArgs;

/* Makes a flow from another and then, if there are pictures, linearises them about it. */
typedef struct {
  Tvl1Fetch fetch;
  Tvl1Field in, out;
  Tvl1Map map; /* from out to in */
  Tvl1Vec gain; /* from in's pixels to out's */
  Tvl1Image guide; /* for the guided median */

  Tvl1Image from, to;
  Tvl1Linear linear;
  int half, like_opencv;
  int upwards; /* whether a GPU begins with the last row, where the step before has ended */

  Tvl1Field guess; /* optional: the last flow, or NaN */
  Tvl1Map guess_map;

  unsigned long long *changes; /* cleared for the passes that follow */
  int n_changes;
} Tvl1WarpArgs;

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
