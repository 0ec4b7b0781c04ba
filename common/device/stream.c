/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/stream.h"

#include "common/device/backend.h"
#include "common/device/counters.h"
#include "common/device/spares.h"

CuvStream *
cuv_stream_alloc (CuvDevice *device, gboolean is_borrowed)
{
  CuvStream *stream = g_new (CuvStream, 1);

  g_mutex_lock (&device->lock);
  *stream = (CuvStream){
    .refs = 1, .device = device, .id = ++device->last_stream_id, .is_borrowed = is_borrowed
  };
  device->n_streams++;
  g_mutex_unlock (&device->lock);
  return stream;
}

CuvStream *
cuv_stream_new (CuvDevice *device, GError **error)
{
  g_autoptr (CuvStream) stream = cuv_stream_alloc (device, FALSE);

  return device->backend->stream_init (stream, error) ? g_steal_pointer (&stream) : NULL;
}

CuvStream *
cuv_stream_ref (CuvStream *stream)
{
  g_atomic_int_inc (&stream->refs);
  return stream;
}

void
cuv_stream_unref (CuvStream *stream)
{
  if (!g_atomic_int_dec_and_test (&stream->refs))
    return;

  CuvDevice *device = stream->device;

  g_mutex_lock (&device->lock);
  gboolean was_last = --device->n_streams == 0;
  g_mutex_unlock (&device->lock);

  if (stream->handle && !stream->is_borrowed)
    device->backend->stream_clear (stream, was_last);
  g_clear_error (&stream->error);
  g_free (stream);

  /* No pipeline is left to stall. */
  if (was_last)
    cuv_spares_trim (device, 0);
}

CuvDevice *
cuv_stream_device (const CuvStream *stream)
{
  return stream->device;
}

gboolean
cuv_stream_check (CuvStream *stream, GError **error)
{
  const GError *failure = g_atomic_pointer_get (&stream->error);

  if (failure)
    g_propagate_error (error, g_error_copy (failure));
  return failure == NULL;
}

gboolean
cuv_stream_sync (CuvStream *stream, GError **error)
{
  g_autoptr (CuvEvent) end = cuv_stream_record (stream);
  GError *failure = NULL;

  cuv_stream_count_wait (stream, CUV_COUNTER_HOST_WAITS, end, &failure);
  cuv_stream_fail (stream, failure);
  return cuv_stream_check (stream, error);
}

void
cuv_stream_copy_2d (CuvStream *stream, void *dst, gsize dst_pitch, const void *src, gsize src_pitch,
    gsize row_bytes, gsize rows)
{
  CuvCopy copy = { dst, dst_pitch, src, src_pitch, row_bytes, rows };

  if (row_bytes > 0 && rows > 0)
    stream->device->backend->copy (stream, &copy);
}

void
cuv_stream_copy (CuvStream *stream, void *dst, const void *src, gsize bytes)
{
  cuv_stream_copy_2d (stream, dst, bytes, src, bytes, bytes, 1);
}

void
cuv_stream_fill (CuvStream *stream, void *dst, guint8 value, gsize bytes)
{
  stream->device->backend->fill (stream, dst, value, bytes);
}

void
cuv_stream_wait (CuvStream *stream, CuvEvent *event)
{
  if (!event || g_atomic_int_get (&event->done))
    return;
  g_return_if_fail (event->device == stream->device);

  if (event->stream_id != stream->id)
    stream->device->backend->wait (stream, event);
}
