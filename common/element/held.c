/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/held.h"

void
cuv_held_add (CuvHeld *self, gpointer item)
{
  g_queue_push_tail (&self->items, item);
  self->n_frames += GST_IS_BUFFER (item) ? 1 : 0;
}

GstBuffer *
cuv_held_peek (const CuvHeld *self, guint index)
{
  for (GList *l = self->items.head; l; l = l->next) {
    if (GST_IS_BUFFER (l->data) && index-- == 0)
      return l->data;
  }
  return NULL;
}

void
cuv_held_release_events (CuvHeld *self, GQueue *due)
{
  while (self->items.head && GST_IS_EVENT (self->items.head->data))
    g_queue_push_tail (due, g_queue_pop_head (&self->items));
}

GstBuffer *
cuv_held_pop (CuvHeld *self, GQueue *due)
{
  cuv_held_release_events (self, due);
  self->n_frames -= self->n_frames > 0 ? 1 : 0;
  return g_queue_pop_head (&self->items);
}

void
cuv_held_clear (CuvHeld *self, GQueue *due)
{
  for (GstBuffer *frame; (frame = cuv_held_pop (self, due));)
    gst_buffer_unref (frame);
}
