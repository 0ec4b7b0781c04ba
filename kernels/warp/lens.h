/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A camera's calibration, and the undistorted view of it. The models are OpenCV's. */
#pragma once

#include "kernels/warp/matrix.h"
#include "kernels/warp/warp-math.h"

G_BEGIN_DECLS

/* In pixels: the ray (x, y, 1) meets the picture at (fx x + cx, fy y + cy). */
typedef struct {
  double fx, fy, cx, cy;
} CuvCamera;

typedef struct {
  CuvLensModel model;
  CuvCamera camera;
  double k[8];
  int width, height; /* 0 if they are not known */
} CuvCalibration;

typedef struct {
  CuvCalibration calibration; /* at the size of the frames */
  CuvCamera view; /* the ideal camera that sees the undistorted picture */
  double max_r2; /* as in WarpLens */
} CuvLens;

/* Fits @calibration to @frame, and chooses the view.
 *
 * At an @alpha of 0 every pixel of the view is valid, and at 1 it holds every pixel of the frame.
 * A negative one keeps the calibration's camera. */
gboolean cuv_lens_init (CuvLens *lens, const CuvCalibration *calibration, const CuvImageDesc *frame,
    double alpha, GError **error);

/* From pixels of the view to rays. */
CuvMatrix cuv_lens_rays (const CuvLens *lens);

/* Where a pixel of the frame lies in the view. */
CuvPoint cuv_lens_undistort (const CuvLens *lens, CuvPoint pixel);

G_END_DECLS
