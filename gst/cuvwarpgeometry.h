/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where cudawarp moves things: from its properties and a buffer's meta to one matrix, and from that
 * to the metas that describe places in the picture. */
#pragma once

#include "gst/cuvfilter.h"
#include "kernels/warp/warp.h"

G_BEGIN_DECLS

/* An array property as it was set, right or wrong. A setter cannot fail, so it is checked later. */
typedef struct {
  guint count; /* 0 if it is not set */
  double values[9]; /* the first of them, with NaN for what was not a number */
} CuvNumbers;

/* From a GstValueArray of numbers of any types, or of arrays of them. */
CuvNumbers cuv_numbers_from_value (const GValue *value);
void cuv_numbers_to_value (const CuvNumbers *numbers, GValue *value);

typedef struct {
  CuvNumbers source_points, target_points, matrix;
  double angle, scale, translate_x, translate_y;
  gboolean inverse;
} CuvWarpGeometry;

/* The map from @in to @out for @buffer. */
gboolean cuv_warp_geometry_resolve (const CuvWarpGeometry *geometry, GstBuffer *buffer,
    const CuvImageDesc *in, const CuvImageDesc *out, CuvMatrix *matrix, GError **error);

/* Gives @outbuf those of @inbuf's geometric metas that are still true, or can be made so. */
void cuv_warp_carry_metas (const CuvWarpParams *params, GstBuffer *inbuf, const CuvImageDesc *in,
    GstBuffer *outbuf, const CuvImageDesc *out);

G_END_DECLS
