/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shifts, turns and zooms, on either back end. Points are in pixels from the frame's centre. */
#pragma once

#include <math.h>

#include "common/device/view.h"

typedef struct __attribute__ ((aligned (8))) {
  float x, y;
} CuvVector;

/* As complex numbers, p moves by (a + i b) p + (x + i y). All zeros is the identity, and motions of
 * a thousandth of a pixel keep their digits. */
typedef struct {
  float a, b, x, y;
} CuvSimilarity;

/* Also false for NaN, and for Middlebury's mark for flow that is not known. */
CUV_INLINE int
cuv_vector_is_known (CuvVector v)
{
  return fabsf (v.x) + fabsf (v.y) < 1e6f;
}

/* How far @s moves @p. */
CUV_INLINE CuvVector
cuv_similarity_at (CuvSimilarity s, CuvVector p)
{
  CuvVector shift = { s.a * p.x - s.b * p.y + s.x, s.b * p.x + s.a * p.y + s.y };

  return shift;
}

/* @s + @factor @t, term by term. */
CUV_INLINE CuvSimilarity
cuv_similarity_add (CuvSimilarity s, float factor, CuvSimilarity t)
{
  CuvSimilarity sum = { s.a + factor * t.a, s.b + factor * t.b, s.x + factor * t.x,
    s.y + factor * t.y };

  return sum;
}

CUV_INLINE CuvSimilarity
cuv_similarity_then (CuvSimilarity first, CuvSimilarity second)
{
  CuvSimilarity cross = { second.a * first.a - second.b * first.b,
    second.b * first.a + second.a * first.b, second.a * first.x - second.b * first.y,
    second.b * first.x + second.a * first.y };

  return cuv_similarity_add (first, 1, cuv_similarity_add (second, 1, cross));
}

CUV_INLINE CuvSimilarity
cuv_similarity_inverse (CuvSimilarity s)
{
  float c = 1 + s.a, k = -1 / (c * c + s.b * s.b);
  CuvSimilarity inverse = { k * (c * s.a + s.b * s.b), k * s.b, k * (c * s.x + s.b * s.y),
    k * (c * s.y - s.b * s.x) };

  return inverse;
}
