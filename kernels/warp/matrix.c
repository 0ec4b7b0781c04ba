/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/matrix.h"

#include <math.h>
#include <string.h>

/* A determinant that is this small beside its own terms is rounding error. */
#define SINGULAR 1e-12

CuvMatrix
cuv_matrix_scaling (double scale_x, double scale_y, double dx, double dy)
{
  return (CuvMatrix){ { { scale_x, 0, dx }, { 0, scale_y, dy }, { 0, 0, 1 } } };
}

CuvMatrix
cuv_matrix_rotation (CuvPoint centre, double degrees, double scale)
{
  double turn = fmod (degrees, 360), c = cos (turn * G_PI / 180), s = sin (turn * G_PI / 180);

  /* Quarter turns move pixels without mixing them. */
  if (fmod (turn, 90) == 0) {
    c = round (c);
    s = round (s);
  }
  c *= scale;
  s *= scale;
  return (CuvMatrix){ { { c, s, (1 - c) * centre.x - s * centre.y },
      { -s, c, s * centre.x + (1 - c) * centre.y }, { 0, 0, 1 } } };
}

CuvMatrix
cuv_matrix_then (CuvMatrix first, CuvMatrix second)
{
  CuvMatrix product = { 0 };

  for (int i = 0; i < 9; i++) {
    for (int k = 0; k < 3; k++)
      product.m[i / 3][i % 3] += second.m[i / 3][k] * first.m[k][i % 3];
  }
  return product;
}

CuvMatrix
cuv_matrix_times (CuvMatrix matrix, double factor)
{
  for (int i = 0; i < 9; i++)
    matrix.m[i / 3][i % 3] *= factor;
  return matrix;
}

gboolean
cuv_matrix_is_identity (CuvMatrix matrix)
{
  for (int i = 0; i < 9; i++) {
    if (!(fabs (matrix.m[i / 3][i % 3] / matrix.m[2][2] - (i % 4 == 0)) < 1e-12))
      return FALSE;
  }
  return TRUE;
}

/* The same map with entries below 1, so that products stay in range. Nothing is rounded. */
static CuvMatrix
normalise (CuvMatrix matrix)
{
  double largest = 0;
  int exponent;

  for (int i = 0; i < 9; i++)
    largest = fmax (largest, fabs (matrix.m[i / 3][i % 3]));
  frexp (largest, &exponent);
  return cuv_matrix_times (matrix, ldexp (1, -exponent));
}

/* 1, -1, or 0 for a singular or non-finite matrix. */
static int
determinant_sign (CuvMatrix matrix)
{
  CuvMatrix a = normalise (matrix);
  double sum = 0, magnitude = 0;

  for (int i = 0; i < 3; i++) {
    double plus = a.m[0][i] * a.m[1][(i + 1) % 3] * a.m[2][(i + 2) % 3];
    double minus = a.m[0][i] * a.m[1][(i + 2) % 3] * a.m[2][(i + 1) % 3];

    sum += plus - minus;
    magnitude += fabs (plus) + fabs (minus);
  }
  return (sum > SINGULAR * magnitude) - (sum < -SINGULAR * magnitude);
}

gboolean
cuv_matrix_is_invertible (CuvMatrix matrix)
{
  return determinant_sign (matrix) != 0;
}

CuvMatrix
cuv_matrix_inverse (CuvMatrix matrix)
{
  CuvMatrix a = normalise (matrix), adjugate;

  for (int i = 0; i < 9; i++) {
    int r1 = (i + 1) % 3, r2 = (i + 2) % 3, c1 = (i / 3 + 1) % 3, c2 = (i / 3 + 2) % 3;

    adjugate.m[i / 3][i % 3] = a.m[r1][c1] * a.m[r2][c2] - a.m[r1][c2] * a.m[r2][c1];
  }
  return cuv_matrix_times (adjugate, determinant_sign (matrix));
}

static double
dot (const double row[3], CuvPoint point)
{
  return row[0] * point.x + row[1] * point.y + row[2];
}

gboolean
cuv_matrix_apply (CuvMatrix matrix, CuvPoint *point)
{
  double w = dot (matrix.m[2], *point);

  *point = (CuvPoint){ dot (matrix.m[0], *point) / w, dot (matrix.m[1], *point) / w };
  return w > 0;
}

static CuvMatrix
from_columns (CuvPoint a, CuvPoint b, CuvPoint c)
{
  return (CuvMatrix){ { { a.x, b.x, c.x }, { a.y, b.y, c.y }, { 1, 1, 1 } } };
}

/* Takes the three axes to the first three points, and (1, 1, 1) to the fourth. */
static gboolean
from_basis (const CuvPoint p[4], CuvMatrix *matrix)
{
  for (int i = 0; i < 4; i++) {
    if (!cuv_matrix_is_invertible (from_columns (p[i], p[(i + 1) % 4], p[(i + 2) % 4])))
      return FALSE;
  }

  *matrix = from_columns (p[0], p[1], p[2]);

  CuvMatrix inverse = cuv_matrix_inverse (*matrix);
  for (int i = 0; i < 9; i++)
    matrix->m[i / 3][i % 3] *= dot (inverse.m[i % 3], p[3]);
  return TRUE;
}

gboolean
cuv_matrix_from_points (const CuvPoint from[4], const CuvPoint to[4], CuvMatrix *matrix)
{
  CuvMatrix a, b;

  if (!from_basis (from, &a) || !from_basis (to, &b))
    return FALSE;

  *matrix = cuv_matrix_then (cuv_matrix_inverse (a), b);
  for (int i = 0; i < 4; i++) {
    if (!(dot (matrix->m[2], from[i]) > 0))
      return FALSE;
  }
  return TRUE;
}

void
cuv_frame_corners (const CuvImageDesc *frame, CuvPoint corners[4])
{
  for (int i = 0; i < 4; i++)
    corners[i] =
        (CuvPoint){ i == 1 || i == 2 ? frame->width - 1 : 0, i > 1 ? frame->height - 1 : 0 };
}

typedef struct {
  CuvPoint points[24]; /* a cut adds one to a convex polygon, and half as many again to any */
  int count;
} Polygon;

/* The part of @polygon where dot (@line, point) > 0. */
static Polygon
cut (const Polygon *polygon, const double line[3])
{
  Polygon part = { .count = 0 };

  for (int i = 0; i < polygon->count; i++) {
    CuvPoint p = polygon->points[i], q = polygon->points[(i + 1) % polygon->count];
    double a = dot (line, p), b = dot (line, q);

    if (a > 0)
      part.points[part.count++] = p;
    if ((a > 0) != (b > 0))
      part.points[part.count++] =
          (CuvPoint){ p.x + (q.x - p.x) * a / (a - b), p.y + (q.y - p.y) * a / (a - b) };
  }
  return part;
}

/* Whether any of @from lands in @to. */
static gboolean
shows_picture (CuvMatrix matrix, const CuvImageDesc *from, const CuvImageDesc *to)
{
  const double edges[4][3] = { { 1, 0, 0.5 }, { 0, 1, 0.5 }, { -1, 0, to->width - 0.5 },
    { 0, -1, to->height - 0.5 } };
  Polygon polygon = { .count = 4 };

  cuv_frame_corners (from, polygon.points);
  for (int i = 0; i < 4; i++) {
    CuvMatrix edge = { 0 };

    memcpy (edge.m[0], edges[i], sizeof edges[i]);
    edge = cuv_matrix_then (matrix, edge);
    polygon = cut (&polygon, edge.m[0]);
  }
  return polygon.count > 0;
}

CuvMatrix
cuv_matrix_face_picture (CuvMatrix matrix, const CuvImageDesc *from, const CuvImageDesc *to)
{
  CuvMatrix upright = cuv_matrix_times (matrix, determinant_sign (matrix));
  CuvMatrix mirrored = cuv_matrix_times (upright, -1), inverse = cuv_matrix_inverse (upright);
  CuvPoint corners[4];
  int in_front = 0;

  cuv_frame_corners (to, corners);
  for (int i = 0; i < 4; i++)
    in_front += cuv_matrix_apply (inverse, &corners[i]);
  if (in_front == 0 || in_front == 4)
    return in_front ? upright : mirrored;

  /* The horizon crosses the frame, and what lies beyond it is a mirror image of the near side. So
   * the upright side is the near one, unless it is empty because a mirror image is what is meant.
   * If neither is empty this is a guess: a mirrored view of the ground and an upright view of the
   * sky are one matrix. */
  return shows_picture (upright, from, to) || !shows_picture (mirrored, from, to) ? upright
                                                                                  : mirrored;
}
