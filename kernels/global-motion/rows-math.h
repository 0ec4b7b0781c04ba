/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fitting the motion of a camera whose rows are exposed one after another, on either back end.
 *
 * Each row then has a shift and a turn of its own, which are taken to be parabolas down the frame.
 * The fit starts from the rigid one, whose samples it uses, and narrows its tolerance pass by pass.
 */
#pragma once

#include "kernels/global-motion/global-motion-math.h"
#include "kernels/samples.h"

#define ROWS_THREADS 128
#define ROWS_PASSES 6

/* The tolerance starts at this many times the rigid fit's. */
#define ROWS_WIDEST 8.0f

/* It holds terms at zero where the detail leaves them open. */
#define ROWS_RIDGE 1e-3f

/* With X and Y from -1 to 1 over the frame, and Q = Y Y - 1/3, they are Y, X Y, Q, X Q, 1 and X. */
#define ROWS_TERMS 6
#define CUV_BEND_TERMS 4

/* How far the rows move against each other: the first four terms, in pixel heights. */
typedef struct {
  CuvVector of[CUV_BEND_TERMS];
} CuvBend;

/* From the previous frame to this one. */
typedef struct {
  CuvSimilarity mean;
  CuvBend bend;
} CuvRowMotion;

typedef struct {
  GlobalArgs rigid; /* whose result has been written */
  CuvRowMotion *result;
} RowsArgs;

/* What is added to the rigid motion. */
typedef struct {
  CuvVector of[ROWS_TERMS];
} RowsFit;

/* The lower triangle of the normal equations, with their two right sides after each row. */
#define ROWS_AT(row, column) ((row) * ((row) + 5) / 2 + (column))
typedef struct {
  float of[ROWS_AT (ROWS_TERMS, 0)];
} RowsSums;

CUV_INLINE void
rows_add (const RowsArgs *args, int index, int pass, const RowsFit *fit, RowsSums *sums)
{
  const GlobalArgs *rigid = &args->rigid;
  const GlobalSample *s = &rigid->state->samples[index];
  const float x = 2 * s->position.x / (float) rigid->pair.width;
  const float y = 2 * s->position.y / (float) rigid->pair.height, q = y * y - 1.0f / 3;
  const float terms[ROWS_TERMS] = { y, x * y, q, x * q, 1, x };
  const CuvVector residual = global_residual (rigid, s, rigid->result->along_flow);
  CuvVector rest = residual;

  CUV_UNROLL
  for (int i = 0; i < ROWS_TERMS; i++) {
    rest.x -= fit->of[i].x * terms[i];
    rest.y -= fit->of[i].y * terms[i];
  }

  const float widening = fmaxf (ROWS_WIDEST / (float) (1 << pass), 1) - 1;
  const float tolerance = global_tolerance (rigid, s) + widening * rigid->tolerance;
  const float agreement = global_agreement (rest, tolerance);
  const float weight = s->weight / tolerance * agreement * agreement;

  CUV_UNROLL
  for (int i = 0; i < ROWS_TERMS; i++) {
    CUV_UNROLL
    for (int j = 0; j <= i; j++)
      sums->of[ROWS_AT (i, j)] += weight * terms[i] * terms[j];
    sums->of[ROWS_AT (i, i + 1)] += weight * terms[i] * residual.x;
    sums->of[ROWS_AT (i, i + 2)] += weight * terms[i] * residual.y;
  }
}

/* One component of the fit, by Gaussian elimination from the last row up. */
CUV_INLINE void
rows_solve_component (RowsSums sums, int is_y, float *terms)
{
  float *m = sums.of;
  const float total = m[ROWS_AT (4, 4)] + 1e-9f;

  CUV_UNROLL
  for (int k = ROWS_TERMS - 1; k >= 0; k--) {
    /* X Y and X Q across would be a zoom that shakes within a frame, which no camera does. */
    m[ROWS_AT (k, k)] += total * (!is_y && (k == 1 || k == 3) ? 1 : ROWS_RIDGE);

    CUV_UNROLL
    for (int i = 0; i < k; i++) {
      const float factor = m[ROWS_AT (k, i)] / m[ROWS_AT (k, k)];

      CUV_UNROLL
      for (int j = 0; j <= i; j++)
        m[ROWS_AT (i, j)] -= factor * m[ROWS_AT (k, j)];
      m[ROWS_AT (i, i + 1 + is_y)] -= factor * m[ROWS_AT (k, k + 1 + is_y)];
    }
  }

  CUV_UNROLL
  for (int k = 0; k < ROWS_TERMS; k++) {
    float side = m[ROWS_AT (k, k + 1 + is_y)];

    CUV_UNROLL
    for (int j = 0; j < k; j++)
      side -= m[ROWS_AT (k, j)] * terms[j];
    terms[k] = side / m[ROWS_AT (k, k)];
  }
}

CUV_INLINE RowsFit
rows_solve (const RowsSums *sums)
{
  float x[ROWS_TERMS], y[ROWS_TERMS];
  RowsFit fit;

  rows_solve_component (*sums, 0, x);
  rows_solve_component (*sums, 1, y);
  CUV_UNROLL
  for (int k = 0; k < ROWS_TERMS; k++) {
    fit.of[k].x = x[k];
    fit.of[k].y = y[k];
  }
  return fit;
}

/* A row is exposed at once, so what changes along it is a true turn and zoom. */
CUV_INLINE void
rows_report (const RowsArgs *args, const RowsFit *fit)
{
  const CuvPair *pair = &args->rigid.pair;
  const CuvGlobalMotion *rigid = args->rigid.result;
  const float half_width = pair->aspect * (float) pair->width / 2;
  const CuvSimilarity more = { fit->of[5].x / half_width, fit->of[5].y / half_width, fit->of[4].x,
    fit->of[4].y };
  const CuvSimilarity mean = cuv_similarity_add (rigid->along_flow, 1, more);
  const float sign = pair->is_backward ? -1.0f : 1.0f;
  CuvRowMotion result = { rigid->forward };

  if (rigid->is_linked && global_is_plausible (mean)) {
    result.mean = pair->is_backward ? cuv_similarity_inverse (mean) : mean;
    for (int i = 0; i < CUV_BEND_TERMS; i++) {
      result.bend.of[i].x = sign * fit->of[i].x;
      result.bend.of[i].y = sign * fit->of[i].y;
    }
    result.bend.of[0].x += sign * more.b * (float) pair->height / 2;
    result.bend.of[0].y -= sign * more.a * (float) pair->height / 2;
  }
  *args->result = result;
}
