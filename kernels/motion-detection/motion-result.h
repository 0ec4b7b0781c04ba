/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that motion detection sends to the host. */
#pragma once

#define CUV_MOTION_MAX_REGIONS 64

typedef struct {
  int x, y, width, height; /* in the later frame of the two */
  int area; /* in pixels */
  float velocity_x, velocity_y; /* in pixels a frame */
  unsigned zones; /* a bit for each watched zone that it lies in; the first if there are none */
} CuvMotionRegion;

typedef struct {
  float fraction; /* of the frame: the area of all regions, even those that there is no room for */
  int n_regions;
  CuvMotionRegion regions[CUV_MOTION_MAX_REGIONS]; /* largest first */
} CuvMotionResult;
