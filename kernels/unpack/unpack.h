/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a picture of a packed format: it reorders samples, widens bit fields and looks up palettes.
 * A sample keeps its meaning, and is rounded only where the picture has fewer bits. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct CuvUnpack CuvUnpack;

CuvUnpack *cuv_unpack_new (CuvStream *stream, const CuvImageDesc *in, GError **error);

/* @out differs from @in by having the unpacked format. */
void cuv_unpack_run (CuvUnpack *unpack, const CuvImage *in, const CuvImage *out);

void cuv_unpack_free (CuvUnpack *unpack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvUnpack, cuv_unpack_free)

G_END_DECLS
