/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/accesses.h"

typedef struct {
  GstMemory *memory;
  CuvAccess access;
} Access;

struct CuvAccesses {
  CuvStream *stream;
  GstElement *owner;
  GArray *ours; /* of Access */
  GPtrArray *borrowed; /* of GstBuffer, without references */

  /* The ended stretches that still have buffers. Each posts to `returned` when it lets them go. */
  guint n_borrowing;
  GAsyncQueue *returned;
};

typedef struct {
  GstBufferList *buffers;
  GAsyncQueue *returned;
} Borrowed;

CuvAccesses *
cuv_accesses_new (CuvStream *stream, GstElement *owner)
{
  CuvAccesses *self = g_new (CuvAccesses, 1);

  *self = (CuvAccesses){ cuv_stream_ref (stream), owner,
    g_array_new (FALSE, FALSE, sizeof (Access)), g_ptr_array_new (), 0, g_async_queue_new () };
  return self;
}

void
cuv_accesses_free (CuvAccesses *self)
{
  if (self->ours->len > 0 || self->borrowed->len > 0) {
    g_autoptr (CuvEvent) end = cuv_stream_record (self->stream);

    cuv_accesses_end (self, end);
  }
  g_array_unref (self->ours);
  g_ptr_array_unref (self->borrowed);
  g_async_queue_unref (self->returned);
  cuv_stream_unref (self->stream);
  g_free (self);
}

CuvStream *
cuv_accesses_stream (const CuvAccesses *self)
{
  return self->stream;
}

GstElement *
cuv_accesses_owner (const CuvAccesses *self)
{
  return self->owner;
}

guint8 *
cuv_accesses_add (CuvAccesses *self, GstMemory *memory, CuvAccess access)
{
  Access entry = { gst_memory_ref (memory), access };

  g_array_append_val (self->ours, entry);
  return cuv_memory_begin (memory, access, self->stream);
}

void
cuv_accesses_borrow (CuvAccesses *self, GstBuffer *buffer)
{
  g_ptr_array_add (self->borrowed, buffer);
}

static void
return_buffers (gpointer data)
{
  g_autofree Borrowed *borrowed = data;
  g_autoptr (GAsyncQueue) returned = borrowed->returned;

  gst_buffer_list_unref (borrowed->buffers);
  g_async_queue_push (returned, returned);
}

void
cuv_accesses_end (CuvAccesses *self, CuvEvent *end)
{
  for (guint i = 0; i < self->ours->len; i++) {
    const Access *entry = &g_array_index (self->ours, Access, i);

    cuv_memory_end (entry->memory, entry->access, end);
    gst_memory_unref (entry->memory);
  }
  g_array_set_size (self->ours, 0);

  if (self->borrowed->len == 0)
    return;
  while (g_async_queue_try_pop (self->returned))
    self->n_borrowing--;

  Borrowed *borrowed = g_new (Borrowed, 1);
  *borrowed = (Borrowed){ gst_buffer_list_new (), g_async_queue_ref (self->returned) };
  for (guint i = 0; i < self->borrowed->len; i++)
    gst_buffer_list_add (borrowed->buffers, gst_buffer_ref (self->borrowed->pdata[i]));
  g_ptr_array_set_size (self->borrowed, 0);

  /* Not left to a later frame: that never comes if the producer has no buffer left for it. */
  self->n_borrowing++;
  cuv_event_then (end, return_buffers, borrowed);
}

void
cuv_accesses_return_borrowed (CuvAccesses *self)
{
  for (; self->n_borrowing > 0; self->n_borrowing--)
    g_async_queue_pop (self->returned);
}
