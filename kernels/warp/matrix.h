/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Projective maps of the plane. Whole coordinates are the centres of pixels, and y points down. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

/* (x, y, 1) goes to (X, Y, W) = m (x, y, 1), which is the point (X / W, Y / W). The sign matters:
 * where W <= 0 the point is beyond the horizon, and has no image. */
typedef struct {
  double m[3][3];
} CuvMatrix;

typedef struct {
  double x, y;
} CuvPoint;

/* (x, y) goes to (@scale_x x + @dx, @scale_y y + @dy). */
CuvMatrix cuv_matrix_scaling (double scale_x, double scale_y, double dx, double dy);

#define CUV_MATRIX_IDENTITY cuv_matrix_scaling (1, 1, 0, 0)

/* Turns anticlockwise and scales about @centre, as OpenCV's getRotationMatrix2D() does. */
CuvMatrix cuv_matrix_rotation (CuvPoint centre, double degrees, double scale);

/* The map that takes each point of @from to that of @to. Fails if three of either lie on a line,
 * or if the horizon would pass between them, as it does when their orders differ. */
gboolean cuv_matrix_from_points (const CuvPoint from[4], const CuvPoint to[4], CuvMatrix *matrix);

/* @first, and then @second. */
CuvMatrix cuv_matrix_then (CuvMatrix first, CuvMatrix second);

CuvMatrix cuv_matrix_times (CuvMatrix matrix, double factor);

/* FALSE too if it is not finite. */
gboolean cuv_matrix_is_invertible (CuvMatrix matrix);
gboolean cuv_matrix_is_identity (CuvMatrix matrix);

/* Of an invertible matrix, and up to a positive factor. */
CuvMatrix cuv_matrix_inverse (CuvMatrix matrix);

/* FALSE beyond the horizon. */
gboolean cuv_matrix_apply (CuvMatrix matrix, CuvPoint *point);

/* @matrix or its negative, whichever has the picture on the near side of the horizon. Matrices from
 * elsewhere come with either sign: OpenCV's end in 1, even if the top left pixel is sky. */
CuvMatrix cuv_matrix_face_picture (
    CuvMatrix matrix, const CuvImageDesc *from, const CuvImageDesc *to);

/* Clockwise from the top left pixel. */
void cuv_frame_corners (const CuvImageDesc *frame, CuvPoint corners[4]);

G_END_DECLS
