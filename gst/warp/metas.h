/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a warp does to the metas that describe places in the picture. */
#pragma once

#include "common/cuv/cuv-filter.h"
#include "kernels/warp/warp.h"

G_BEGIN_DECLS

/* Gives @outbuf those of @inbuf's geometric metas that are still true, or can be made so. */
void cuv_warp_carry_metas (const CuvWarpParams *params, GstBuffer *inbuf, const CuvImageDesc *in,
    GstBuffer *outbuf, const CuvImageDesc *out);

G_END_DECLS
