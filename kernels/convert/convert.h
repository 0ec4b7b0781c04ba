/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts between any two picture formats, colour matrices, ranges and sizes, in one pass.
 *
 * It averages by area where it shrinks and interpolates linearly where it enlarges, chroma too.
 * Alpha is opaque unless both formats have it, and padding bytes are 255.
 *
 * The input may also be Bayer. Scaling that, or making YUV of it, takes a second pass. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct {
  int x, y, width, height;
} CuvRect;

/* Which part of the input goes where. */
typedef struct {
  CuvRect source;
  gboolean transposes; /* first: rows become columns */
  gboolean flips_x, flips_y; /* then, along the output's axes */
  CuvRect target; /* the rest of the output is black */
} CuvConvertGeometry;

/* All of @in onto all of @out, which is what a new conversion does. */
CuvConvertGeometry cuv_convert_geometry_whole (const CuvImageDesc *in, const CuvImageDesc *out);

typedef struct CuvConvert CuvConvert;

CuvConvert *cuv_convert_new (
    CuvStream *stream, const CuvImageDesc *in, const CuvImageDesc *out, GError **error);

/* The images are as described to cuv_convert_new(), and do not overlap. */
void cuv_convert_run (CuvConvert *convert, const CuvImage *in, const CuvImage *out);

/* Applies from the next run, and allocates nothing unless the input is Bayer. Both rectangles must
 * lie in their images. */
gboolean cuv_convert_set_geometry (
    CuvConvert *convert, const CuvConvertGeometry *geometry, GError **error);

void cuv_convert_free (CuvConvert *convert);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvConvert, cuv_convert_free)

G_END_DECLS
