/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which metas are still true of a frame that has been processed. */
#pragma once

#include "common/device/image.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* Whether metas of type @api only say where a buffer's pixels are, and so belong on no other. */
gboolean cuv_meta_api_is_memory (GType api);

/* Whether metas of type @api describe places in the picture. */
gboolean cuv_meta_api_is_geometric (GType api);

/* A meta survives unless it describes something that has changed from @in to @out. */
gboolean cuv_meta_api_survives (GType api, const CuvImageDesc *in, const CuvImageDesc *out);

/* Gives @copy, which has the same picture elsewhere, @frame's timestamps, flags and metas. */
void cuv_buffer_copy_metadata (GstBuffer *copy, GstBuffer *frame);

/* Gives @buffer a copy of @region at another place. */
void cuv_buffer_add_moved_region (
    GstBuffer *buffer, const GstVideoRegionOfInterestMeta *region, const GstVideoRectangle *place);

G_END_DECLS
