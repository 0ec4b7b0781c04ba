/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/block.h"

#include "common/device/backend.h"
#include "common/device/counters.h"
#include "common/device/spares.h"

typedef struct {
  CuvBlock block;
  gsize capacity;
} Allocation;

static void *
allocate (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  CuvDevice *device = stream->device;
  void *data = device->backend->alloc (stream, kind, size, NULL);

  if (!data) {
    cuv_spares_trim (device, 0);
    data = device->backend->alloc (stream, kind, size, error);
  }
  if (!data) {
    g_autofree char *amount = g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS);

    g_prefix_error (error, "Cannot allocate %s of %s memory on %s: ", amount,
        kind == CUV_BLOCK_PINNED ? "pinned" : "device", device->info.name);
    return NULL;
  }

  cuv_stream_count (stream, CUV_COUNTER_ALLOCATIONS, 1);
  return data;
}

CuvBlock *
cuv_block_new (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  CuvDevice *device = stream->device;
  gsize capacity = MAX (size, 1);
  void *data = cuv_spares_take (device, kind, &capacity);

  if (!data && !(data = allocate (stream, kind, capacity, error)))
    return NULL;

  Allocation *allocation = g_new (Allocation, 1);
  *allocation = (Allocation){ { data, size, kind, cuv_stream_ref (stream) }, capacity };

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

  g_autofree Allocation *allocation = (Allocation *) block;
  g_autoptr (CuvStream) stream = g_steal_pointer (&block->stream);
  CuvDevice *device = stream->device;

  g_mutex_lock (&device->lock);
  device->allocated[block->kind] -= block->size;
  g_mutex_unlock (&device->lock);

  cuv_stream_count (stream, CUV_COUNTER_FREES, 1);
  if (!device->backend->free_ordered (stream, block->kind, block->data))
    cuv_spares_add (stream, block->kind, block->data, allocation->capacity);
}

gsize
cuv_device_allocated (CuvDevice *device, CuvBlockKind kind)
{
  g_mutex_lock (&device->lock);
  gsize bytes = device->allocated[kind];
  g_mutex_unlock (&device->lock);
  return bytes;
}
