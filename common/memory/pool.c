/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/pool.h"

#define MAX_PASSED_OVER 32

struct _CuvPool {
  GstBufferPool parent;

  GstAllocator *allocator;
  CuvFrameInfo info;
  CuvLayout layout;
  GError *error; /* under the object lock: why the last allocation failed */
};

G_DEFINE_TYPE (CuvPool, cuv_pool, GST_TYPE_BUFFER_POOL)

static GstFlowReturn
cuv_pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  CuvPool *self = CUV_POOL (pool);
  GError *error = NULL;
  GstMemory *memory = cuv_allocator_alloc (self->allocator, self->layout.size, &error);

  if (!memory) {
    GST_OBJECT_LOCK (self);
    g_clear_error (&self->error);
    self->error = error;
    GST_OBJECT_UNLOCK (self);
    return GST_FLOW_ERROR;
  }

  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, memory);
  if (self->info.on_device)
    cuv_buffer_set_layout (*buffer, &self->info, &self->layout);
  return GST_FLOW_OK;
}

GstFlowReturn
cuv_pool_acquire_idle (GstBufferPoolClass *parent_class, GstBufferPool *pool, GstBuffer **buffer,
    GstBufferPoolAcquireParams *params)
{
  const GstBuffer *oldest = NULL;

  /* The limit is for when another thread takes the oldest. */
  for (int passed = 0;; passed++) {
    GstFlowReturn ret = parent_class->acquire_buffer (pool, buffer, params);

    if (ret != GST_FLOW_OK || *buffer == oldest || passed == MAX_PASSED_OVER ||
        !cuv_memory_is_being_read (gst_buffer_peek_memory (*buffer, 0)))
      return ret;
    if (!oldest)
      oldest = *buffer;
    parent_class->release_buffer (pool, g_steal_pointer (buffer));
  }
}

static GstFlowReturn
cuv_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return cuv_pool_acquire_idle (cuv_pool_parent_class, pool, buffer, params);
}

static void
cuv_pool_finalize (GObject *object)
{
  CuvPool *self = CUV_POOL (object);

  gst_object_unref (self->allocator);
  g_clear_error (&self->error);
  G_OBJECT_CLASS (cuv_pool_parent_class)->finalize (object);
}

static void
cuv_pool_class_init (CuvPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = cuv_pool_alloc_buffer;
  GST_BUFFER_POOL_CLASS (klass)->acquire_buffer = cuv_pool_acquire_buffer;
}

static void
cuv_pool_init (CuvPool *self)
{
}

static void
take_error (CuvPool *self, GError **error)
{
  GST_OBJECT_LOCK (self);
  GError *failure = g_steal_pointer (&self->error);
  GST_OBJECT_UNLOCK (self);

  if (failure)
    g_propagate_error (error, failure);
  else
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "Cannot pool buffers of %zu bytes, which is 4 GB or more. Use smaller frames",
        self->layout.size);
}

static gboolean
configure (GstBufferPool *pool, gsize size, GstAllocator *allocator)
{
  if (size > G_MAXUINT)
    return FALSE;

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, NULL, (guint) size, 0, 0);
  gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  return gst_buffer_pool_set_config (pool, config);
}

CuvPool *
cuv_pool_new (CuvStream *stream, const CuvFrameInfo *info, guint count, GError **error)
{
  CuvPool *self = gst_object_ref_sink (g_object_new (CUV_TYPE_POOL, NULL));
  GstBufferPool *pool = GST_BUFFER_POOL (self);

  self->allocator =
      cuv_allocator_new (stream, info->on_device ? CUV_BLOCK_DEVICE : CUV_BLOCK_PINNED);
  self->info = *info;
  self->layout = info->on_device ? cuv_layout_aligned (&info->desc) : info->layout;

  /* Not the pool's own minimum: a start that fails half-way leaks what it had allocated. */
  if (!configure (pool, self->layout.size, self->allocator) ||
      !gst_buffer_pool_set_active (pool, TRUE)) {
    take_error (self, error);
    cuv_pool_clear (&self);
    return NULL;
  }

  g_autoptr (GstBufferList) buffers = gst_buffer_list_new_sized (count);
  for (guint i = 0; i < count; i++) {
    GstBuffer *buffer = cuv_pool_acquire (self, error);

    if (!buffer) {
      cuv_pool_clear (&self);
      return NULL;
    }
    gst_buffer_list_add (buffers, buffer);
  }
  return self;
}

GstBuffer *
cuv_pool_acquire (CuvPool *self, GError **error)
{
  GstBuffer *buffer = NULL;

  if (gst_buffer_pool_acquire_buffer (GST_BUFFER_POOL (self), &buffer, NULL) != GST_FLOW_OK)
    take_error (self, error);
  return buffer;
}

void
cuv_pool_clear (CuvPool **pool)
{
  if (!*pool)
    return;
  cuv_allocator_trim ((*pool)->allocator);
  gst_buffer_pool_set_active (GST_BUFFER_POOL (*pool), FALSE);
  gst_clear_object (pool);
}
