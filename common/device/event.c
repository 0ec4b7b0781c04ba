/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events are recycled through their device, so streaming creates none in the driver. */
#include "common/device/event.h"

#include "common/device/backend.h"

static CuvEvent *
record (CuvStream *stream, gboolean timed)
{
  CuvDevice *device = stream->device;

  g_mutex_lock (&device->lock);
  CuvEvent *event = device->spare_events[timed];
  if (event)
    device->spare_events[timed] = event->next_spare;
  g_mutex_unlock (&device->lock);

  if (!event)
    event = g_new0 (CuvEvent, 1);
  *event = (CuvEvent){
    .refs = 1, .device = device, .stream_id = stream->id, .timed = timed, .handle = event->handle
  };

  if (!device->backend->record (stream, event))
    g_clear_pointer (&event, cuv_event_unref);
  return event;
}

CuvEvent *
cuv_stream_record (CuvStream *stream)
{
  return record (stream, FALSE);
}

CuvEvent *
cuv_stream_record_timed (CuvStream *stream)
{
  return record (stream, TRUE);
}

CuvEvent *
cuv_event_ref (CuvEvent *event)
{
  if (event)
    g_atomic_int_inc (&event->refs);
  return event;
}

void
cuv_event_unref (CuvEvent *event)
{
  if (!event || !g_atomic_int_dec_and_test (&event->refs))
    return;

  /* It may still be pending: recording it again does not affect the waits already enqueued. */
  CuvDevice *device = event->device;
  g_mutex_lock (&device->lock);
  event->next_spare = device->spare_events[event->timed];
  device->spare_events[event->timed] = event;
  g_mutex_unlock (&device->lock);
}

gboolean
cuv_event_same_stream (const CuvEvent *a, const CuvEvent *b)
{
  return a && b && a->device == b->device && a->stream_id == b->stream_id;
}

gboolean
cuv_event_is_done (CuvEvent *event)
{
  if (!event || g_atomic_int_get (&event->done))
    return TRUE;
  if (!event->device->backend->event_is_done (event))
    return FALSE;
  g_atomic_int_set (&event->done, TRUE);
  return TRUE;
}

gboolean
cuv_event_sync (CuvEvent *event, GError **error)
{
  if (cuv_event_is_done (event))
    return TRUE;
  if (!event->device->backend->event_sync (event, error))
    return FALSE;
  g_atomic_int_set (&event->done, TRUE);
  return TRUE;
}

double
cuv_event_elapsed_ms (CuvEvent *start, CuvEvent *end)
{
  g_return_val_if_fail (start && start->timed && end && end->timed, 0);

  return start->device->backend->event_elapsed_ms (start, end);
}

typedef struct {
  CuvEvent *event;
  GDestroyNotify func;
  gpointer data;
} Deferred;

static void
run_deferred (gpointer data, gpointer unused)
{
  Deferred *deferred = data;

  cuv_event_sync (deferred->event, NULL);
  deferred->func (deferred->data);
  cuv_event_unref (deferred->event);
  g_free (deferred);
}

static gpointer
new_deferred_pool (gpointer unused)
{
  /* No limit, or a slow stream would hold up the others. Frames in flight bound the count. */
  return g_thread_pool_new (run_deferred, NULL, -1, FALSE, NULL);
}

/* Not cuLaunchHostFunc(): @func may call CUDA, and must not hold up the stream. */
void
cuv_event_then (CuvEvent *event, GDestroyNotify func, gpointer data)
{
  static GOnce pool = G_ONCE_INIT;
  Deferred *deferred = g_new (Deferred, 1);

  *deferred = (Deferred){ cuv_event_ref (event), func, data };
  g_thread_pool_push (g_once (&pool, new_deferred_pool, NULL), deferred, NULL);
}
