/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/spares.h"

#include "common/device/backend.h"

/* Or as much as has ever been in use at once, so that any one pipeline can stop. */
#define SPARE_BYTES ((gsize) 256 << 20)

typedef struct {
  CuvBlockKind kind;
  void *data;
  gsize size;
  CuvEvent *last_use;
} Spare;

void *
cuv_spares_take (CuvDevice *device, CuvBlockKind kind, gsize *size)
{
  g_autofree Spare *found = NULL;

  g_mutex_lock (&device->lock);
  for (GList *l = device->spare_blocks.head; l; l = l->next) {
    Spare *spare = l->data;

    if (spare->kind == kind && spare->size >= *size && spare->size / 2 <= *size &&
        cuv_event_is_done (spare->last_use)) {
      found = spare;
      device->spare_bytes -= spare->size;
      g_queue_delete_link (&device->spare_blocks, l);
      break;
    }
  }
  g_mutex_unlock (&device->lock);

  if (!found)
    return NULL;
  cuv_event_unref (found->last_use);
  *size = found->size;
  return found->data;
}

void
cuv_spares_add (CuvStream *stream, CuvBlockKind kind, void *data, gsize size)
{
  CuvDevice *device = stream->device;
  Spare *spare = g_new (Spare, 1);

  *spare = (Spare){ kind, data, size, cuv_stream_record (stream) };

  g_mutex_lock (&device->lock);
  g_queue_push_tail (&device->spare_blocks, spare);
  device->spare_bytes += size;
  gsize keep = MAX (SPARE_BYTES, device->peak_unordered);
  g_mutex_unlock (&device->lock);
  cuv_spares_trim (device, keep);
}

void
cuv_spares_trim (CuvDevice *device, gsize keep)
{
  for (;;) {
    g_autofree Spare *spare = NULL;

    g_mutex_lock (&device->lock);
    if (device->spare_bytes > keep) {
      spare = g_queue_pop_head (&device->spare_blocks);
      device->spare_bytes -= spare->size;
    }
    g_mutex_unlock (&device->lock);
    if (!spare)
      return;

    cuv_event_sync (spare->last_use, NULL);
    cuv_event_unref (spare->last_use);
    device->backend->free_now (device, spare->kind, spare->data);
  }
}
