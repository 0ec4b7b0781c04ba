/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The maths of one pixel, for both the CPU and the GPU. */
#pragma once

#include <cuv/cuv-plane.h>
#include <math.h>

#ifndef __CUDACC__
#define __device__
#endif

typedef struct {
  CuvPlane luma, flow;
  int width, height;
  float black, speed;
} SpotlightArgs;

static inline __device__ void
spotlight_pixel (const SpotlightArgs *a, long x, long y)
{
  const float *uv = a->flow.data ? (const float *) (a->flow.data + y * a->flow.pitch) + 2 * x : 0;
  float gain = fminf (0.25f + (uv ? 0.75f * hypotf (uv[0], uv[1]) / a->speed : 0), 1);
  uint8_t *luma = a->luma.data + y * a->luma.pitch + x;

  *luma = (uint8_t) rintf (a->black + (*luma - a->black) * gain);
}
