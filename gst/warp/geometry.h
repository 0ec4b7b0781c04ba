/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where cudawarp moves things: from its properties and a buffer's meta to one matrix. */
#pragma once

#include <gst/video/video.h>

#include "kernels/warp/matrix.h"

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

G_END_DECLS
