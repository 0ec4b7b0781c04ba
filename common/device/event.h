/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events, which order streams against each other and against the host. Thread-safe. */
#pragma once

#include "common/device/types.h"

G_BEGIN_DECLS

/* Marks the end of the work enqueued so far. NULL if that fails, which every function that takes
 * an event reads as "nothing to wait for": the failure is on the stream. */
CuvEvent *cuv_stream_record (CuvStream *stream);

/* The same, for cuv_event_elapsed_ms(). These cost more on a GPU. */
CuvEvent *cuv_stream_record_timed (CuvStream *stream);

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvEvent, cuv_event_unref)

G_END_DECLS
