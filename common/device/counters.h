/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What has happened on each stream, and in the whole process. Thread-safe. */
#pragma once

#include "common/device/event.h"

G_BEGIN_DECLS

const char *cuv_counter_name (CuvCounter counter);

void cuv_stream_count (CuvStream *stream, CuvCounter counter, guint64 amount);

/* cuv_event_sync(), counted on @stream if it has to wait. */
gboolean cuv_stream_count_wait (
    CuvStream *stream, CuvCounter counter, CuvEvent *event, GError **error);

CuvCounters cuv_stream_counters (CuvStream *stream);
CuvCounters cuv_process_counters (void);

G_END_DECLS
