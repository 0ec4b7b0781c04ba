/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Generated footage with known motion: a textured wall, a camera, and rectangles in front. */
#pragma once

#include <complex.h>

#include "kernels/global-motion/pair.h"
#include "tests/support/picture.h"

G_BEGIN_DECLS

#define STAGE_MAX_ACTORS 4

/* In pixels of the frame, wherever the camera points. One without a width is absent. */
typedef struct {
  double x, y, width, height;
} StageActor;

typedef struct {
  int width, height;

  /* The wall is turned clockwise (radians) and enlarged by exp (zoom) about the frame's centre,
   * and then moved. */
  double x, y, angle, zoom;

  StageActor actors[STAGE_MAX_ACTORS];
  int wall; /* another number is another scene */
  double exposure; /* the logarithm of a gain */

  double shear; /* how far the bottom row is then moved to the right, and the top one to the left */
  double aspect; /* the width of a pixel over its height, or 0 for square */
} Stage;

static inline double complex
stage_point (double x, double y)
{
  return x + I * y;
}

Picture *stage_render (const Stage *stage, CuvFormatId format);

/* The true flow: each pixel of @from is in @to at its position plus this. */
Picture *stage_flow (const Stage *from, const Stage *to);

/* Area of intersection over area of union. */
double stage_overlap (const StageActor *a, const StageActor *b);

/* A frame and its flow on a device. */
typedef struct {
  CuvFlowFrame frame;
  CuvImage flow;
  CuvBlock *blocks[2];
} StageFrame;

/* Takes both pictures. @flow may be NULL. */
StageFrame *stage_upload (CuvStream *stream, Picture *picture, Picture *flow);
void stage_frame_free (StageFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StageFrame, stage_frame_free)

G_END_DECLS
