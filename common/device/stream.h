/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams: work that runs in order, beside the host.
 *
 * Functions that enqueue return nothing. The first failure sticks to the stream, and
 * cuv_stream_check() or cuv_stream_sync() reports it. Every function is thread-safe. */
#pragma once

#include "common/device/device.h"
#include "common/device/event.h"

G_BEGIN_DECLS

CuvStream *cuv_stream_new (CuvDevice *device, GError **error);

/* A stream that has no handle yet. Unless @is_borrowed, the back end will be asked to clear it. */
G_GNUC_INTERNAL CuvStream *cuv_stream_alloc (CuvDevice *device, gboolean is_borrowed);

CuvStream *cuv_stream_ref (CuvStream *stream);
void cuv_stream_unref (CuvStream *stream);
CuvDevice *cuv_stream_device (const CuvStream *stream);

/* Reports a failure seen so far, without waiting. */
gboolean cuv_stream_check (CuvStream *stream, GError **error);

/* Blocks until everything enqueued has run. */
gboolean cuv_stream_sync (CuvStream *stream, GError **error);

/* Copies @rows rows of @row_bytes, in any direction. Host memory must stay valid until the copy
 * has run, and unless it is pinned the call may block. */
void cuv_stream_copy_2d (CuvStream *stream, void *dst, gsize dst_pitch, const void *src,
    gsize src_pitch, gsize row_bytes, gsize rows);
void cuv_stream_copy (CuvStream *stream, void *dst, const void *src, gsize bytes);
void cuv_stream_fill (CuvStream *stream, void *dst, guint8 value, gsize bytes);

/* Orders later work on @stream after @event. The host does not wait. */
void cuv_stream_wait (CuvStream *stream, CuvEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvStream, cuv_stream_unref)

G_END_DECLS
