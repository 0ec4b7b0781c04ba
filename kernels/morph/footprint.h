/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pixels that a mask covers, in the form that both back ends work from. */
#pragma once

#include "kernels/morph/morph-params.h"

G_BEGIN_DECLS

/* Cells one above the other, from (x, y) of the mask downward. */
typedef struct {
  int x, y, length;
} CuvMorphRun;

/* Orders runs by length. */
int cuv_morph_run_compare (gconstpointer a, gconstpointer b);

typedef enum {
  CUV_FOOTPRINT_RECT, /* every cell is set */
  CUV_FOOTPRINT_PLUS, /* the 3x3 cross, anchored in its middle */
  CUV_FOOTPRINT_OTHER,
} CuvFootprintKind;

typedef struct {
  CuvFootprintKind kind;
  int width, height;
  int anchor_x, anchor_y;
  /* Of CuvMorphRun, shortest first. A rectangle lists only its first column. */
  GArray *runs;
} CuvFootprint;

/* Of one iteration. Fails if the mask or the anchor is unusable. */
CuvFootprint *cuv_footprint_new (const CuvMorphParams *params, GError **error);

/* The rectangle that does as much as @iterations of @footprint, which must be a rectangle itself
 * unless @iterations is 0. */
CuvFootprint *cuv_footprint_new_repeated (const CuvFootprint *footprint, int iterations);

void cuv_footprint_free (CuvFootprint *footprint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFootprint, cuv_footprint_free)

G_END_DECLS
