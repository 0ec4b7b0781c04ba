/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams, and the events that order them.
 *
 * Functions that enqueue return nothing. The first failure sticks to the stream, and
 * cuv_stream_check() or cuv_stream_sync() reports it. Every function is thread-safe. */
#pragma once

#include "common/device/device.h"

G_BEGIN_DECLS

typedef struct CuvStream CuvStream;

/* One fixed point in a stream. It is never recorded again, so any number of owners can share it. */
typedef struct CuvEvent CuvEvent;

CuvStream *cuv_stream_new (CuvDevice *device, GError **error);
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

/* Marks the end of the work enqueued so far. NULL if that fails, which every function that takes
 * an event reads as "nothing to wait for": the failure is on the stream. */
CuvEvent *cuv_stream_record (CuvStream *stream);

/* The same, for cuv_event_elapsed_ms(). These cost more on a GPU. */
CuvEvent *cuv_stream_record_timed (CuvStream *stream);

/* Orders later work on @stream after @event. The host does not wait. */
void cuv_stream_wait (CuvStream *stream, CuvEvent *event);

CuvEvent *cuv_event_ref (CuvEvent *event);
void cuv_event_unref (CuvEvent *event);

/* Whether both are on one stream, so that the later one implies the earlier. */
gboolean cuv_event_same_stream (const CuvEvent *a, const CuvEvent *b);
gboolean cuv_event_is_done (CuvEvent *event);

/* Blocks until @event has passed. */
gboolean cuv_event_sync (CuvEvent *event, GError **error);

/* Calls @func on a helper thread once @event has passed, or has failed. */
void cuv_event_then (CuvEvent *event, GDestroyNotify func, gpointer data);

/* The time between two timed events that have both passed; NaN if the driver cannot tell. */
double cuv_event_elapsed_ms (CuvEvent *start, CuvEvent *end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvStream, cuv_stream_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvEvent, cuv_event_unref)

G_END_DECLS
