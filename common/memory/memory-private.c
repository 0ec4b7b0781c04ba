/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/memory-private.h"

#include "common/device/counters.h"

struct CuvMemoryPrivate {
  CuvBlock *block;
  GBytes *owner; /* of a block that we did not allocate */

  GMutex lock; /* never held across a wait, or a map would hold up the other branches of a tee */
  CuvEvent *write;
  GPtrArray *reads; /* since that write; the latest of each stream */

  CuvBlock *mirror; /* made by the first map of device memory */
  gboolean mirror_is_current; /* or will be, at mirror_copy */
  CuvEvent *mirror_copy; /* the last one, in either direction */
  guint write_maps;
};

static void
replace_event (CuvEvent **slot, CuvEvent *event)
{
  cuv_event_ref (event);
  cuv_event_unref (*slot);
  *slot = event;
}

static void
order_after_users (CuvMemoryPrivate *self, CuvAccess access, CuvStream *stream)
{
  cuv_stream_wait (stream, self->write);
  for (guint i = 0; access == CUV_ACCESS_WRITE && i < self->reads->len; i++)
    cuv_stream_wait (stream, self->reads->pdata[i]);
}

static void
note_user (CuvMemoryPrivate *self, CuvAccess access, CuvEvent *event)
{
  if (access == CUV_ACCESS_WRITE) {
    replace_event (&self->write, event);
    g_ptr_array_set_size (self->reads, 0);
    return;
  }

  /* Finished reads go too: memory that only the host writes would collect them for ever. */
  for (guint i = self->reads->len; i-- > 0;) {
    CuvEvent *read = self->reads->pdata[i];

    if (cuv_event_same_stream (read, event) || cuv_event_is_done (read))
      g_ptr_array_remove_index_fast (self->reads, i);
  }
  g_ptr_array_add (self->reads, cuv_event_ref (event));
}

/* Enqueues a copy that reads the block into the mirror, or writes it from there. */
static void
copy_mirror (CuvMemoryPrivate *self, CuvAccess access)
{
  CuvStream *stream = self->block->stream;
  guint8 *device = self->block->data, *host = self->mirror->data;

  order_after_users (self, access, stream);
  if (access == CUV_ACCESS_WRITE)
    cuv_stream_copy (stream, device, host, self->block->size);
  else
    cuv_stream_copy (stream, host, device, self->block->size);

  g_autoptr (CuvEvent) copied = cuv_stream_record (stream);
  note_user (self, access, copied);
  replace_event (&self->mirror_copy, copied);
  self->mirror_is_current = TRUE;
}

static CuvMemoryPrivate *
new_storage (CuvBlock *block, CuvEvent *write)
{
  CuvMemoryPrivate *self = g_new0 (CuvMemoryPrivate, 1);

  self->block = block;
  self->write = write;
  g_mutex_init (&self->lock);
  self->reads = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_event_unref);
  return self;
}

CuvMemoryPrivate *
cuv_memory_private_new (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  CuvBlock *block = cuv_block_new (stream, kind, size, error);

  if (!block)
    return NULL;

  /* Device memory exists only from this point of its stream. */
  return new_storage (block, kind == CUV_BLOCK_DEVICE ? cuv_stream_record (stream) : NULL);
}

CuvMemoryPrivate *
cuv_memory_private_new_wrapped (const CuvBlock *foreign, CuvEvent *written, GBytes *owner)
{
  CuvBlock *block = g_new (CuvBlock, 1);
  CuvMemoryPrivate *self = new_storage (block, cuv_event_ref (written));

  *block = *foreign;
  cuv_stream_ref (block->stream);
  self->owner = g_bytes_ref (owner);
  return self;
}

/* Removes and returns a user that has not finished, if there is one. */
static CuvEvent *
pop_pending (CuvMemoryPrivate *self)
{
  if (!cuv_event_is_done (self->write))
    return g_steal_pointer (&self->write);

  for (guint i = 0; i < self->reads->len; i++) {
    if (!cuv_event_is_done (self->reads->pdata[i]))
      return g_steal_pointer (&self->reads->pdata[i]);
  }
  return NULL;
}

void
cuv_memory_private_free (CuvMemoryPrivate *self)
{
  g_autoptr (CuvEvent) pending = self->owner ? pop_pending (self) : NULL;

  if (pending) {
    cuv_event_then (pending, (GDestroyNotify) cuv_memory_private_free, self);
    return;
  }

  order_after_users (self, CUV_ACCESS_WRITE, self->block->stream);
  cuv_block_free (self->mirror);
  if (self->owner) {
    cuv_stream_unref (self->block->stream);
    g_free (self->block);
    g_bytes_unref (self->owner);
  } else {
    cuv_block_free (self->block);
  }

  cuv_event_unref (self->mirror_copy);
  cuv_event_unref (self->write);
  g_ptr_array_unref (self->reads);
  g_mutex_clear (&self->lock);
  g_free (self);
}

const CuvBlock *
cuv_memory_private_block (const CuvMemoryPrivate *self)
{
  return self->block;
}

gboolean
cuv_memory_private_is_being_read (CuvMemoryPrivate *self)
{
  gboolean pending = FALSE;

  g_mutex_lock (&self->lock);
  for (guint i = 0; !pending && i < self->reads->len; i++)
    pending = !cuv_event_is_done (self->reads->pdata[i]);
  g_mutex_unlock (&self->lock);
  return pending;
}

void
cuv_memory_private_begin (CuvMemoryPrivate *self, CuvAccess access, CuvStream *stream)
{
  g_mutex_lock (&self->lock);
  /* A producer may push a frame that it still has mapped, as decoders do. */
  if (self->write_maps > 0)
    copy_mirror (self, CUV_ACCESS_WRITE);
  order_after_users (self, access, stream);
  if (access == CUV_ACCESS_WRITE)
    self->mirror_is_current = FALSE;
  g_mutex_unlock (&self->lock);
}

void
cuv_memory_private_end (CuvMemoryPrivate *self, CuvAccess access, CuvEvent *event)
{
  g_mutex_lock (&self->lock);
  note_user (self, access, event);
  if (access == CUV_ACCESS_WRITE)
    self->mirror_is_current = FALSE; /* again: the host may have looked since the begin */
  g_mutex_unlock (&self->lock);
}

/* With the lock: the block that the host is to see, and in @pending what it must wait for first. */
static CuvBlock *
prepare_map (CuvMemoryPrivate *self, CuvAccess access, GPtrArray *pending, GError **error)
{
  if (self->block->kind == CUV_BLOCK_PINNED) {
    g_ptr_array_add (pending, cuv_event_ref (self->write));
    for (guint i = 0; access == CUV_ACCESS_WRITE && i < self->reads->len; i++)
      g_ptr_array_add (pending, cuv_event_ref (self->reads->pdata[i]));
    return self->block;
  }

  if (!self->mirror)
    self->mirror = cuv_block_new (self->block->stream, CUV_BLOCK_PINNED, self->block->size, error);
  if (!self->mirror)
    return NULL;

  /* Also before a write, which may change only some of the bytes. */
  if (!self->mirror_is_current)
    copy_mirror (self, CUV_ACCESS_READ);
  g_ptr_array_add (pending, cuv_event_ref (self->mirror_copy));
  return self->mirror;
}

guint8 *
cuv_memory_private_map (CuvMemoryPrivate *self, CuvAccess access, GError **error)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_event_unref);

  g_mutex_lock (&self->lock);
  CuvBlock *visible = prepare_map (self, access, pending, error);
  g_mutex_unlock (&self->lock);

  if (!visible || !cuv_stream_check (self->block->stream, error))
    return NULL;
  for (guint i = 0; i < pending->len; i++) {
    if (!cuv_stream_count_wait (
            self->block->stream, CUV_COUNTER_HOST_WAITS, pending->pdata[i], error))
      return NULL;
  }

  if (access == CUV_ACCESS_WRITE && self->block->kind == CUV_BLOCK_DEVICE) {
    g_mutex_lock (&self->lock);
    self->write_maps++;
    g_mutex_unlock (&self->lock);
  }
  return visible->data;
}

void
cuv_memory_private_unmap (CuvMemoryPrivate *self, CuvAccess access)
{
  if (access != CUV_ACCESS_WRITE || self->block->kind != CUV_BLOCK_DEVICE)
    return;

  g_mutex_lock (&self->lock);
  self->write_maps--;
  copy_mirror (self, CUV_ACCESS_WRITE);
  g_mutex_unlock (&self->lock);
}
