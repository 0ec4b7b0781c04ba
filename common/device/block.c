/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuMemFree() and cuMemFreeHost() wait for the whole device. Memory that cannot be freed in stream
 * order is therefore kept for reuse, until the device's last stream goes or too much piles up. */
#include "common/device/backend.h"

/* Or as much as has ever been in use at once, so that any one pipeline can stop. */
#define SPARE_BYTES ((gsize) 256 << 20)

typedef struct {
  CuvBlock block;
  gsize capacity;
  CuvEvent *last_use; /* of a spare block */
} Allocation;

static Allocation *
take_spare (CuvDevice *device, CuvBlockKind kind, gsize size)
{
  Allocation *found = NULL;

  g_mutex_lock (&device->lock);
  for (GList *l = device->spare_blocks.head; l; l = l->next) {
    Allocation *spare = l->data;

    if (spare->block.kind == kind && spare->capacity >= size && spare->capacity / 2 <= size &&
        cuv_event_is_done (spare->last_use)) {
      found = spare;
      device->spare_bytes -= spare->capacity;
      g_queue_delete_link (&device->spare_blocks, l);
      break;
    }
  }
  g_mutex_unlock (&device->lock);

  if (found)
    g_clear_pointer (&found->last_use, cuv_event_unref);
  return found;
}

void
cuv_device_trim (CuvDevice *device, gsize keep)
{
  for (;;) {
    Allocation *spare = NULL;

    g_mutex_lock (&device->lock);
    if (device->spare_bytes > keep) {
      spare = g_queue_pop_head (&device->spare_blocks);
      device->spare_bytes -= spare->capacity;
    }
    g_mutex_unlock (&device->lock);
    if (!spare)
      return;

    cuv_event_sync (spare->last_use, NULL);
    cuv_event_unref (spare->last_use);
    device->backend->free_now (device, spare->block.kind, spare->block.data);
    g_free (spare);
  }
}

static Allocation *
allocate (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  CuvDevice *device = stream->device;
  gsize capacity = MAX (size, 1);
  void *data = device->backend->alloc (stream, kind, capacity, NULL);

  if (!data) {
    cuv_device_trim (device, 0);
    data = device->backend->alloc (stream, kind, capacity, error);
  }
  if (!data) {
    g_autofree char *amount = g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS);

    g_prefix_error (error, "Cannot allocate %s of %s memory on %s: ", amount,
        kind == CUV_BLOCK_PINNED ? "pinned" : "device", device->info.name);
    return NULL;
  }

  cuv_stream_count (stream, CUV_COUNTER_ALLOCATIONS, 1);

  Allocation *allocation = g_new (Allocation, 1);
  *allocation = (Allocation){ { .data = data, .kind = kind }, .capacity = capacity };
  return allocation;
}

CuvBlock *
cuv_block_new (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  CuvDevice *device = stream->device;
  Allocation *allocation = take_spare (device, kind, size);

  if (!allocation && !(allocation = allocate (stream, kind, size, error)))
    return NULL;

  allocation->block.size = size;
  allocation->block.stream = cuv_stream_ref (stream);

  g_mutex_lock (&device->lock);
  device->allocated[kind] += size;
  device->peak_unordered = MAX (device->peak_unordered,
      device->allocated[CUV_BLOCK_PINNED] +
          (device->has_ordered_alloc ? 0 : device->allocated[CUV_BLOCK_DEVICE]));
  g_mutex_unlock (&device->lock);
  return &allocation->block;
}

CuvBlock *
cuv_block_new_from (CuvStream *stream, const void *data, gsize size, GError **error)
{
  g_autoptr (CuvBlock) block = cuv_block_new (stream, CUV_BLOCK_DEVICE, size, error);

  if (!block)
    return NULL;
  cuv_stream_copy (stream, block->data, data, size);
  return cuv_stream_sync (stream, error) ? g_steal_pointer (&block) : NULL;
}

void
cuv_block_free (CuvBlock *block)
{
  if (!block)
    return;

  Allocation *allocation = (Allocation *) block;
  g_autoptr (CuvStream) stream = g_steal_pointer (&block->stream);
  CuvDevice *device = stream->device;

  g_mutex_lock (&device->lock);
  device->allocated[block->kind] -= block->size;
  g_mutex_unlock (&device->lock);

  cuv_stream_count (stream, CUV_COUNTER_FREES, 1);
  if (device->backend->free_ordered (stream, block->kind, block->data)) {
    g_free (allocation);
    return;
  }

  allocation->last_use = cuv_stream_record (stream);
  g_mutex_lock (&device->lock);
  g_queue_push_tail (&device->spare_blocks, allocation);
  device->spare_bytes += allocation->capacity;
  gsize keep = MAX (SPARE_BYTES, device->peak_unordered);
  g_mutex_unlock (&device->lock);
  cuv_device_trim (device, keep);
}

gsize
cuv_device_allocated (CuvDevice *device, CuvBlockKind kind)
{
  g_mutex_lock (&device->lock);
  gsize bytes = device->allocated[kind];
  g_mutex_unlock (&device->lock);
  return bytes;
}
