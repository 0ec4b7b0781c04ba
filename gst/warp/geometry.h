/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where cudawarp moves things: from its properties and a buffer's meta to one matrix. */
#pragma once

#include <gst/video/video.h>

#include "gst/numbers.h"
#include "kernels/warp/matrix.h"

G_BEGIN_DECLS

typedef struct {
  CuvNumbers source_points, target_points, matrix;
  double angle, scale, translate_x, translate_y;
  gboolean inverse;
} CuvWarpGeometry;

/* The map from @in to @out for @buffer. */
gboolean cuv_warp_geometry_resolve (const CuvWarpGeometry *geometry, GstBuffer *buffer,
    const CuvImageDesc *in, const CuvImageDesc *out, CuvMatrix *matrix, GError **error);

G_END_DECLS
