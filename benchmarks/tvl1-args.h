/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The planes of the plain TV-L1 iteration, each of width * height floats. */
typedef struct {
  float *u[2], *px[2], *py[2];
  const float *gradient[2], *square, *residual;
  int width, height;
  float theta, tau_over_theta, lambda_theta;
} PlainArgs;

#define PLAIN_PLANES 10
