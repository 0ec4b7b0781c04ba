/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes one picture of a frame's two fields.
 *
 * One field is kept. Each sample of the other becomes the median of itself and the kept samples
 * above and below it. So it stays where it fits between them, as in most of a still scene, and
 * motion leaves no comb. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct CuvDeinterlace CuvDeinterlace;

CuvDeinterlace *cuv_deinterlace_new (CuvStream *stream, GError **error);

/* The images have one size and one picture format, which is not float, and do not overlap. */
void cuv_deinterlace_run (
    CuvDeinterlace *deinterlace, gboolean keeps_top, const CuvImage *in, const CuvImage *out);

void cuv_deinterlace_free (CuvDeinterlace *deinterlace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvDeinterlace, cuv_deinterlace_free)

G_END_DECLS
