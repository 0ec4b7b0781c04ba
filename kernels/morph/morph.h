/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dilation, erosion and the operations made of them, with OpenCV's results.
 *
 * YUV pictures keep their chroma. A NaN under the mask makes the result NaN. */
#pragma once

#include "common/device/image.h"
#include "kernels/morph/morph-params.h"

G_BEGIN_DECLS

typedef struct CuvMorph CuvMorph;

CuvMorph *cuv_morph_new (
    CuvStream *stream, const CuvMorphParams *params, const CuvImageDesc *desc, GError **error);

/* @in and @out must not overlap. */
void cuv_morph_run (CuvMorph *morph, const CuvImage *in, const CuvImage *out);

void cuv_morph_free (CuvMorph *morph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvMorph, cuv_morph_free)

G_END_DECLS
