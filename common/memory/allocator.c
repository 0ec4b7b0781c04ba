/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/allocator.h"

#include <unistd.h>

GST_DEBUG_CATEGORY_STATIC (cuv_allocator_debug);
#define GST_CAT_DEFAULT cuv_allocator_debug

struct _CuvAllocator {
  GstAllocator parent;

  CuvStream *stream;
  CuvBlockKind kind;
  gsize align; /* as a mask */
  gboolean is_mapped;

  /* Under the object lock. */
  gsize spare_size;
  GQueue spare; /* of CuvMemoryPrivate; the oldest, whose users are likeliest to have finished,
                   first */
};

typedef struct {
  GstMemory memory;
  CuvMemoryPrivate *priv; /* owned by the parent, if there is one */
  gsize padding; /* bytes skipped for an alignment beyond CUV_BLOCK_ALIGN */
  gboolean is_wrapped;
} CuvMemory;

G_DEFINE_TYPE (CuvAllocator, cuv_allocator, GST_TYPE_ALLOCATOR)

static void
set_spare_size (CuvAllocator *self, gsize size)
{
  GList *unwanted = NULL;

  GST_OBJECT_LOCK (self);
  if (self->spare_size != size) {
    self->spare_size = size;
    unwanted = self->spare.head;
    g_queue_init (&self->spare);
  }
  GST_OBJECT_UNLOCK (self);
  g_list_free_full (unwanted, (GDestroyNotify) cuv_memory_private_free);
}

static GstMemory *
new_memory (CuvAllocator *self, gsize size, const GstAllocationParams *params, gboolean recycle,
    GError **error)
{
  gsize align = params->align | self->align;
  gsize maxsize = params->prefix + size + params->padding;
  gsize total = maxsize + align + 1 - CUV_BLOCK_ALIGN;

  if (recycle)
    set_spare_size (self, total);

  GST_OBJECT_LOCK (self);
  CuvMemoryPrivate *priv = self->spare_size == total ? g_queue_pop_head (&self->spare) : NULL;
  GST_OBJECT_UNLOCK (self);

  if (!priv) {
    GST_DEBUG_OBJECT (self, "allocating %zu bytes", total);
    if (!(priv = cuv_memory_private_new (self->stream, self->kind, total, error)))
      return NULL;
  }

  CuvMemory *memory = g_new0 (CuvMemory, 1);
  memory->priv = priv;
  memory->padding = -(guintptr) cuv_memory_private_block (priv)->data & align;
  gst_memory_init (&memory->memory, params->flags, GST_ALLOCATOR (self), NULL, maxsize, align,
      params->prefix, size);
  return &memory->memory;
}

static GstMemory *
cuv_allocator_alloc_with_params (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  CuvAllocator *self = CUV_ALLOCATOR (allocator);
  g_autoptr (GError) error = NULL;
  GstMemory *memory = new_memory (self, size, params, TRUE, &error);

  if (!memory) {
    GST_ERROR_OBJECT (self, "%s", error->message);
    return NULL;
  }

  if (params->flags & (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED)) {
    guint8 *data = cuv_memory_begin (memory, CUV_ACCESS_WRITE, self->stream);
    cuv_stream_fill (self->stream, data - memory->offset, 0, memory->maxsize);

    g_autoptr (CuvEvent) filled = cuv_stream_record (self->stream);
    cuv_memory_end (memory, CUV_ACCESS_WRITE, filled);
  }
  return memory;
}

static void
cuv_allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  CuvAllocator *self = CUV_ALLOCATOR (allocator);
  CuvMemoryPrivate *priv = memory->parent ? NULL : ((CuvMemory *) memory)->priv;
  gboolean is_wrapped = ((CuvMemory *) memory)->is_wrapped;

  g_free (memory);
  if (!priv)
    return;

  GST_OBJECT_LOCK (self);
  if (!is_wrapped && cuv_memory_private_block (priv)->size == self->spare_size)
    g_queue_push_tail (&self->spare, g_steal_pointer (&priv));
  GST_OBJECT_UNLOCK (self);

  if (priv)
    cuv_memory_private_free (priv);
}

static CuvAccess
map_access (const GstMapInfo *info)
{
  return info->flags & GST_MAP_WRITE ? CUV_ACCESS_WRITE : CUV_ACCESS_READ;
}

/* Always a CPU map: GST_MAP_CUDA is the same bit as GST_MAP_GL, so it cannot be trusted. */
static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  CuvMemory *self = (CuvMemory *) memory;
  g_autoptr (GError) error = NULL;
  guint8 *data = cuv_memory_private_map (self->priv, map_access (info), &error);

  if (!data) {
    GST_ERROR_OBJECT (memory->allocator, "%s", error->message);
    return NULL;
  }
  return data + self->padding;
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  cuv_memory_private_unmap (((CuvMemory *) memory)->priv, map_access (info));
}

static gsize
range_size (const GstMemory *memory, gssize offset, gssize size)
{
  return (gsize) (size != -1 ? size : MAX ((gssize) memory->size - offset, 0));
}

static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  CuvAllocator *allocator = CUV_ALLOCATOR (memory->allocator);
  CuvStream *stream = allocator->stream;
  GstAllocationParams params = { .align = memory->align };
  g_autoptr (GError) error = NULL;
  gsize bytes = range_size (memory, offset, size);
  g_autoptr (GstMemory) copy = new_memory (allocator, bytes, &params, FALSE, &error);

  if (copy) {
    const guint8 *src = cuv_memory_begin (memory, CUV_ACCESS_READ, stream) + offset;
    cuv_stream_copy (stream, cuv_memory_begin (copy, CUV_ACCESS_WRITE, stream), src, bytes);

    g_autoptr (CuvEvent) copied = cuv_stream_record (stream);
    cuv_memory_end (memory, CUV_ACCESS_READ, copied);
    cuv_memory_end (copy, CUV_ACCESS_WRITE, copied);
    if (cuv_stream_check (stream, &error))
      return g_steal_pointer (&copy);
  }

  GST_ERROR_OBJECT (allocator, "%s", error->message);
  return NULL;
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *parent = memory->parent ? memory->parent : memory;
  CuvMemory *share = g_new0 (CuvMemory, 1);

  share->priv = ((CuvMemory *) memory)->priv;
  share->padding = ((CuvMemory *) memory)->padding;
  gst_memory_init (&share->memory,
      GST_MINI_OBJECT_FLAGS (parent) | GST_MINI_OBJECT_FLAG_LOCK_READONLY, memory->allocator,
      parent, memory->maxsize, memory->align, memory->offset + offset,
      range_size (memory, offset, size));
  return &share->memory;
}

static void
cuv_allocator_finalize (GObject *object)
{
  CuvAllocator *self = CUV_ALLOCATOR (object);

  set_spare_size (self, 0);
  cuv_stream_unref (self->stream);
  G_OBJECT_CLASS (cuv_allocator_parent_class)->finalize (object);
}

static void
cuv_allocator_class_init (CuvAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = cuv_allocator_alloc_with_params;
  GST_ALLOCATOR_CLASS (klass)->free = cuv_allocator_free;

  GST_DEBUG_CATEGORY_INIT (cuv_allocator_debug, "cuvallocator", 0, "CUDA vision allocator");
}

static void
cuv_allocator_init (CuvAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = CUV_MEMORY_TYPE;
  allocator->mem_map_full = memory_map;
  allocator->mem_unmap_full = memory_unmap;
  allocator->mem_copy = memory_copy;
  allocator->mem_share = memory_share;
}

GstAllocator *
cuv_allocator_new (CuvStream *stream, CuvBlockKind kind)
{
  CuvAllocator *self = gst_object_ref_sink (g_object_new (CUV_TYPE_ALLOCATOR, NULL));

  self->stream = cuv_stream_ref (stream);
  self->kind = kind;
  self->align = CUV_BLOCK_ALIGN - 1;
  return GST_ALLOCATOR (self);
}

GstAllocator *
cuv_allocator_new_for_producer (CuvStream *stream, gboolean is_mapped)
{
  CuvAllocator *self = CUV_ALLOCATOR (cuv_allocator_new (stream, CUV_BLOCK_PINNED));

  self->align = (gsize) getpagesize () - 1;
  self->is_mapped = is_mapped;
  return GST_ALLOCATOR (self);
}

GstMemory *
cuv_allocator_alloc (GstAllocator *allocator, gsize size, GError **error)
{
  GstAllocationParams params = { 0 };

  return new_memory (CUV_ALLOCATOR (allocator), size, &params, TRUE, error);
}

GstMemory *
cuv_allocator_wrap (GstAllocator *allocator, CuvBlockKind kind, const void *data, gsize size,
    CuvEvent *written, GBytes *owner)
{
  CuvBlock block = { (guint8 *) data, size, kind, CUV_ALLOCATOR (allocator)->stream };
  CuvMemory *memory = g_new0 (CuvMemory, 1);

  memory->priv = cuv_memory_private_new_wrapped (&block, written, owner);
  memory->is_wrapped = TRUE;
  gst_memory_init (&memory->memory, GST_MEMORY_FLAG_READONLY, allocator, NULL, size, 0, 0, size);
  return &memory->memory;
}

void
cuv_allocator_trim (GstAllocator *allocator)
{
  set_spare_size (CUV_ALLOCATOR (allocator), 0);
}

const CuvBlock *
cuv_memory_block (GstMemory *memory)
{
  if (!CUV_IS_ALLOCATOR (memory->allocator))
    return NULL;
  return cuv_memory_private_block (((CuvMemory *) memory)->priv);
}

gboolean
cuv_memory_is_mapped (GstMemory *memory)
{
  return CUV_IS_ALLOCATOR (memory->allocator) && CUV_ALLOCATOR (memory->allocator)->is_mapped;
}

gboolean
cuv_memory_is_being_read (GstMemory *memory)
{
  return CUV_IS_ALLOCATOR (memory->allocator) &&
      cuv_memory_private_is_being_read (((CuvMemory *) memory)->priv);
}

guint8 *
cuv_memory_begin (GstMemory *memory, CuvAccess access, CuvStream *stream)
{
  CuvMemory *self = (CuvMemory *) memory;

  cuv_memory_private_begin (self->priv, access, stream);
  return cuv_memory_private_block (self->priv)->data + self->padding + memory->offset;
}

void
cuv_memory_end (GstMemory *memory, CuvAccess access, CuvEvent *event)
{
  cuv_memory_private_end (((CuvMemory *) memory)->priv, access, event);
}
