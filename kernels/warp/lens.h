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
  double squeeze; /* an anamorphic lens's frames may be this many times narrower; otherwise 0 */

  /* Whether the view is given: by ROS's R, and the first three columns of its P. */
  gboolean rectify;
  CuvMatrix rotation, projection;
} CuvCalibration;

typedef struct {
  CuvCalibration calibration; /* at the size of the frames */
  CuvMatrix view; /* from rays to pixels of the undistorted picture */
  double max_r2; /* as in WarpLens */
} CuvLens;

/* Fits @calibration to @frame, and chooses the view.
 *
 * At an @alpha of 0 every pixel of the view is valid, and at 1 it holds every pixel of the frame.
 * A negative one keeps the calibration's camera. A calibration that rectifies takes no notice. */
gboolean cuv_lens_init (CuvLens *lens, const CuvCalibration *calibration, const CuvImageDesc *frame,
    double alpha, GError **error);

/* From pixels of the view to rays. */
CuvMatrix cuv_lens_rays (const CuvLens *lens);

/* Moves a @pixel of the frame to where it lies in the view. FALSE if that is behind the view. */
gboolean cuv_lens_undistort (const CuvLens *lens, CuvPoint *pixel);

G_END_DECLS
