/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/counters.h"

#include "common/device/backend.h"

static CuvCounters process_counters;

const char *
cuv_counter_name (CuvCounter counter)
{
  static const char *const names[CUV_N_COUNTERS] = {
    [CUV_COUNTER_FRAMES] = "frames",
    [CUV_COUNTER_ALLOCATIONS] = "allocations",
    [CUV_COUNTER_FREES] = "frees",
    [CUV_COUNTER_HOST_WAITS] = "host-waits",
    [CUV_COUNTER_BACKPRESSURE_WAITS] = "backpressure-waits",
    [CUV_COUNTER_BYTES_TO_DEVICE] = "bytes-to-device",
    [CUV_COUNTER_BYTES_TO_HOST] = "bytes-to-host",
    [CUV_COUNTER_BYTES_ON_DEVICE] = "bytes-on-device",
    [CUV_COUNTER_BYTES_ON_HOST] = "bytes-on-host",
    [CUV_COUNTER_TIMED_FRAMES] = "timed-frames",
    [CUV_COUNTER_DEVICE_TIME] = "device-time",
  };

  return names[counter];
}

void
cuv_stream_count (CuvStream *stream, CuvCounter counter, guint64 amount)
{
  __atomic_fetch_add (&stream->counters.values[counter], amount, __ATOMIC_RELAXED);
  __atomic_fetch_add (&process_counters.values[counter], amount, __ATOMIC_RELAXED);
}

gboolean
cuv_stream_count_wait (CuvStream *stream, CuvCounter counter, CuvEvent *event, GError **error)
{
  if (cuv_event_is_done (event))
    return TRUE;
  cuv_stream_count (stream, counter, 1);
  return cuv_event_sync (event, error);
}

static CuvCounters
snapshot (const CuvCounters *live)
{
  CuvCounters copy;

  for (int i = 0; i < CUV_N_COUNTERS; i++)
    copy.values[i] = __atomic_load_n (&live->values[i], __ATOMIC_RELAXED);
  return copy;
}

CuvCounters
cuv_stream_counters (CuvStream *stream)
{
  return snapshot (&stream->counters);
}

CuvCounters
cuv_process_counters (void)
{
  return snapshot (&process_counters);
}
