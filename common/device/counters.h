/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What has happened on each stream, and in the whole process. Thread-safe. */
#pragma once

#include "common/device/stream.h"

G_BEGIN_DECLS

typedef enum {
  CUV_COUNTER_FRAMES,
  CUV_COUNTER_ALLOCATIONS,
  CUV_COUNTER_FREES,
  CUV_COUNTER_HOST_WAITS,
  CUV_COUNTER_BACKPRESSURE_WAITS,
  CUV_COUNTER_BYTES_TO_DEVICE,
  CUV_COUNTER_BYTES_TO_HOST,
  CUV_COUNTER_BYTES_ON_DEVICE,
  CUV_COUNTER_BYTES_ON_HOST,
  CUV_COUNTER_TIMED_FRAMES,
  CUV_COUNTER_DEVICE_TIME, /* of the timed frames, in nanoseconds */
  CUV_N_COUNTERS,
} CuvCounter;

typedef struct {
  guint64 values[CUV_N_COUNTERS];
} CuvCounters;

const char *cuv_counter_name (CuvCounter counter);

void cuv_stream_count (CuvStream *stream, CuvCounter counter, guint64 amount);

/* cuv_event_sync(), counted on @stream if it has to wait. */
gboolean cuv_stream_count_wait (
    CuvStream *stream, CuvCounter counter, CuvEvent *event, GError **error);

CuvCounters cuv_stream_counters (CuvStream *stream);
CuvCounters cuv_process_counters (void);

G_END_DECLS
