/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the regions that move, from flow that the pictures bear out, and in spite of light and
 * noise. */
#pragma once

#include "kernels/global-motion/pair.h"
#include "kernels/motion-detection/motion-result.h"
#include "kernels/motion-detection/motion-zones.h"

G_BEGIN_DECLS

typedef struct {
  float threshold; /* in pixels a frame */
  int min_area; /* in pixels */
  gboolean subtract_camera;
} CuvMotionParams;

#define CUV_MOTION_DEFAULTS ((CuvMotionParams){ 1, 400, FALSE })

typedef struct CuvMotion CuvMotion;

CuvMotion *cuv_motion_new (CuvStream *stream, const CuvImageDesc *desc, GError **error);

/* For the runs that follow. At first the whole frame is watched. */
void cuv_motion_set_zones (CuvMotion *motion, const CuvMotionZones *zones);

/* The result is in host memory. It is valid from when the stream gets here until the next run. */
const CuvMotionResult *cuv_motion_run (
    CuvMotion *motion, const CuvMotionParams *params, const CuvFlowFrame *frame);

/* Draws the boxes of the last run over @image. */
void cuv_motion_draw (CuvMotion *motion, const CuvImage *image);

/* Forgets the earlier frames. */
void cuv_motion_restart (CuvMotion *motion);

void cuv_motion_free (CuvMotion *motion);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvMotion, cuv_motion_free)

G_END_DECLS
