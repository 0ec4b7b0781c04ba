/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The way in and out of any buffer that the CPU can map. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* Copies @buffer's pixels on the CPU to @staging, which is pinned memory, and sets @image to them.
 * That is faster than the driver's own staging, waits for no stream, and frees @buffer at once. */
gboolean cuv_host_read (CuvStream *stream, GstBuffer *buffer, const CuvFrameInfo *info,
    GstMemory *staging, CuvImage *image, GError **error);

/* Copies @image to @buffer after the work enqueued on @stream, and waits for that. */
gboolean cuv_host_write (CuvStream *stream, GstBuffer *buffer, const CuvFrameInfo *info,
    const CuvImage *image, GError **error);

G_END_DECLS
