/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a filter's output to a format that it does not make itself, for a consumer that takes
 * no other. */
#pragma once

#include "common/memory/queue.h"
#include "kernels/convert/convert.h"

G_BEGIN_DECLS

/* All zero while nothing is converted. */
typedef struct {
  CuvConvert *convert;
  CuvImageDesc from, to;
  GArray *pending; /* of CuvImage: where the subclass renders, and then where that goes */
} CuvConversion;

/* Does nothing but clear it if the two are equal. */
gboolean cuv_conversion_configure (CuvConversion *conversion, CuvStream *stream,
    const CuvImageDesc *from, const CuvImageDesc *to, GError **error);
void cuv_conversion_clear (CuvConversion *conversion);

/* Replaces @image, which is an output's, with one for the subclass to render. */
gboolean cuv_conversion_divert (
    CuvConversion *conversion, CuvQueue *queue, CuvImage *image, GError **error);

/* Enqueues the conversion of all that has been diverted. */
void cuv_conversion_flush (CuvConversion *conversion);

G_END_DECLS
