/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resampling a picture through flow, a lens and a matrix, all in one pass.
 *
 * Nothing is tabulated, so every parameter can change from one run to the next at no cost. */
#pragma once

#include "kernels/warp/lens.h"

G_BEGIN_DECLS

typedef struct {
  /* The picture goes through these four in this order. The first three are optional. */
  const CuvWarpMap *device_map; /* in device memory: a pixel is read where it leads */
  const CuvImage *flow; /* of the input's size: pixel (x, y) is read at (x + u, y + v) */
  const CuvLens *lens;
  CuvMatrix matrix; /* to the output; it must be invertible */

  CuvInterpolation interpolation;
  CuvBorder border;
  guint32 border_color; /* 0xAARRGGBB */
} CuvWarpParams;

#define CUV_WARP_BLACK 0xff000000u
#define CUV_WARP_PARAMS_DEFAULT \
  ((CuvWarpParams){ .matrix = CUV_MATRIX_IDENTITY, \
      .interpolation = CUV_INTERPOLATION_LINEAR, \
      .border_color = CUV_WARP_BLACK })

typedef struct CuvWarp CuvWarp;

CuvWarp *cuv_warp_new (CuvStream *stream, const CuvFormat *format, GError **error);

/* @in and @out have the warp's format, and any two sizes. */
void cuv_warp_run (
    CuvWarp *warp, const CuvWarpParams *params, const CuvImage *in, const CuvImage *out);

void cuv_warp_free (CuvWarp *warp);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvWarp, cuv_warp_free)

G_END_DECLS
