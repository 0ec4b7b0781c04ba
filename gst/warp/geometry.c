/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/geometry.h"

#include <gst/video/gstvideoaffinetransformationmeta.h>
#include <math.h>

#define REFUSE(...) (g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, __VA_ARGS__), FALSE)

static gboolean
check_numbers (
    const CuvNumbers *numbers, const char *name, guint count, const char *form, GError **error)
{
  if (numbers->count != count)
    return REFUSE (
        "The %s property has %u numbers, but needs %u: \"%s\"", name, numbers->count, count, form);
  for (guint i = 0; i < count; i++) {
    if (!isfinite (numbers->values[i]))
      return REFUSE ("Entry %u of the %s property is not a finite number", i + 1, name);
  }
  return TRUE;
}

static gboolean
read_points (const CuvNumbers *numbers, const char *name, const CuvImageDesc *frame,
    CuvPoint points[4], GError **error)
{
  cuv_frame_corners (frame, points);
  if (numbers->count == 0)
    return TRUE;
  if (!check_numbers (numbers, name, 8, "<x1,y1,x2,y2,x3,y3,x4,y4>", error))
    return FALSE;
  for (int i = 0; i < 4; i++)
    points[i] = (CuvPoint){ numbers->values[2 * i], numbers->values[2 * i + 1] };
  return TRUE;
}

static gboolean
has_points (const CuvWarpGeometry *geometry)
{
  return geometry->source_points.count > 0 || geometry->target_points.count > 0;
}

/* Also gives the first target point. */
static gboolean
points_matrix (const CuvWarpGeometry *geometry, const CuvImageDesc *from, const CuvImageDesc *to,
    CuvMatrix *matrix, CuvPoint *first, GError **error)
{
  CuvPoint source[4], target[4];

  if (!read_points (&geometry->source_points, "source-points", from, source, error) ||
      !read_points (&geometry->target_points, "target-points", to, target, error))
    return FALSE;
  if (!cuv_matrix_from_points (source, target, matrix))
    return REFUSE ("No view takes source-points to target-points. List both in the same order, "
                   "with no three on a line. Left unset, either is the frame's corners, clockwise "
                   "from the top left");
  *first = target[0];
  return TRUE;
}

/* The matrix property, and then the turn and the shift. */
static gboolean
properties_matrix (
    const CuvWarpGeometry *geometry, const CuvImageDesc *from, CuvMatrix *matrix, GError **error)
{
  CuvPoint centre = { (from->width - 1) / 2.0, (from->height - 1) / 2.0 };

  *matrix = CUV_MATRIX_IDENTITY;
  if (geometry->matrix.count > 0) {
    if (!check_numbers (&geometry->matrix, "matrix", 9, "<a,b,c,d,e,f,g,h,i>", error))
      return FALSE;
    for (int i = 0; i < 9; i++)
      matrix->m[i / 3][i % 3] = geometry->matrix.values[i];
    if (!cuv_matrix_is_invertible (*matrix))
      return REFUSE ("The matrix is singular: it would flatten the picture to a line or a point. "
                     "It goes row by row, and the identity is \"<1,0,0,0,1,0,0,0,1>\"");
  }

  *matrix =
      cuv_matrix_then (*matrix, cuv_matrix_rotation (centre, geometry->angle, geometry->scale));
  *matrix = cuv_matrix_then (
      *matrix, cuv_matrix_scaling (1, 1, geometry->translate_x, geometry->translate_y));
  if (!cuv_matrix_is_invertible (*matrix))
    return REFUSE ("scale=%g translate-x=%g translate-y=%g make the matrix singular: nothing is "
                   "left of the picture",
        geometry->scale, geometry->translate_x, geometry->translate_y);
  return TRUE;
}

/* The meta's space is the unit cube, with y upwards and the picture halfway into it. */
static gboolean
meta_matrix (const GstVideoAffineTransformationMeta *meta, const CuvImageDesc *in,
    CuvMatrix *matrix, GError **error)
{
  const double w = in->width, h = in->height;
  CuvMatrix to_unit = cuv_matrix_scaling (1 / w, -1 / h, 0.5 / w, 1 - 0.5 / h), unit;

  for (int i = 0; i < 3; i++) {
    const float *row = &meta->matrix[i == 2 ? 3 : i];

    unit.m[i][0] = row[0];
    unit.m[i][1] = row[4];
    unit.m[i][2] = 0.5 * row[8] + row[12];
  }
  if (!cuv_matrix_is_invertible (unit)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The matrix in a buffer's GstVideoAffineTransformationMeta is singular or not finite");
    return FALSE;
  }
  *matrix = cuv_matrix_then (cuv_matrix_then (to_unit, unit), cuv_matrix_inverse (to_unit));
  return TRUE;
}

gboolean
cuv_warp_geometry_resolve (const CuvWarpGeometry *geometry, GstBuffer *buffer,
    const CuvImageDesc *in, const CuvImageDesc *out, CuvMatrix *matrix, GError **error)
{
  const GstVideoAffineTransformationMeta *meta =
      gst_buffer_get_video_affine_transformation_meta (buffer);
  const CuvImageDesc *from = geometry->inverse ? out : in, *to = geometry->inverse ? in : out;
  CuvMatrix before;
  CuvPoint target;

  if (!properties_matrix (geometry, from, matrix, error))
    return FALSE;

  /* The points themselves tell which side of the horizon is the near one. */
  if (has_points (geometry)) {
    if (!points_matrix (geometry, from, to, &before, &target, error))
      return FALSE;
    *matrix = cuv_matrix_then (
        before, cuv_matrix_times (*matrix, cuv_matrix_apply (*matrix, &target) ? 1 : -1));
  }
  if (geometry->inverse)
    *matrix = cuv_matrix_inverse (*matrix);
  if (!has_points (geometry))
    *matrix = cuv_matrix_face_picture (*matrix, in, out);

  if (meta) {
    if (!meta_matrix (meta, in, &before, error))
      return FALSE;
    *matrix = cuv_matrix_then (cuv_matrix_face_picture (before, in, in), *matrix);
  }

  if (!cuv_matrix_is_invertible (*matrix))
    return REFUSE ("Together, the points, matrix, scale and shift are singular: their numbers are "
                   "too large or too small to leave anything of the picture");
  return TRUE;
}
