/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/producer-pool.h"

#include "common/memory/lane.h"
#include "common/memory/pool.h"

/* On the stock video pool, because that knows the padding that decoders ask for. */
typedef struct {
  GstVideoBufferPool parent;

  GWeakRef element;
} CuvProducerPool;

typedef GstVideoBufferPoolClass CuvProducerPoolClass;

static GType cuv_producer_pool_get_type (void);
G_DEFINE_TYPE (CuvProducerPool, cuv_producer_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* With io-mode=userptr, v4l2src gives the driver the usual size of a frame, whatever ours is. It
 * fails if the driver needs more, and says only that it could not allocate memory. */
static void
warn_of_padding (CuvProducerPool *self, gsize size, const CuvFrameInfo *info)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);

  if (element)
    GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS,
        ("The source pads %s %dx%d frames from %zu to %zu bytes, without saying how. "
         "If it is v4l2src, set io-mode to mmap or dmabuf.",
            info->desc.format->name, info->desc.width, info->desc.height, info->layout.size, size),
        (NULL));
}

static gboolean
cuv_producer_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  CuvFrameInfo info;
  GstCaps *caps;
  guint size;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, NULL, NULL) ||
      !cuv_frame_info_from_caps (&info, caps, NULL))
    return FALSE;

  /* A GstVideoMeta cannot describe Bayer or floats. */
  if (!info.video_format)
    gst_structure_remove_field (config, "options");
  else if (size > info.layout.size &&
      !gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT))
    warn_of_padding ((CuvProducerPool *) pool, size, &info);
  return GST_BUFFER_POOL_CLASS (cuv_producer_pool_parent_class)->set_config (pool, config);
}

static GstFlowReturn
cuv_producer_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return cuv_pool_acquire_idle (cuv_producer_pool_parent_class, pool, buffer, params);
}

static void
cuv_producer_pool_finalize (GObject *object)
{
  g_weak_ref_clear (&((CuvProducerPool *) object)->element);
  G_OBJECT_CLASS (cuv_producer_pool_parent_class)->finalize (object);
}

static void
cuv_producer_pool_class_init (CuvProducerPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_producer_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->set_config = cuv_producer_pool_set_config;
  GST_BUFFER_POOL_CLASS (klass)->acquire_buffer = cuv_producer_pool_acquire_buffer;
}

static void
cuv_producer_pool_init (CuvProducerPool *self)
{
}

static GstBufferPool *
new_pool (GstElement *element, GstCaps *caps, guint size, GstAllocator *allocator)
{
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (cuv_producer_pool_get_type (), NULL));
  GstStructure *config = gst_buffer_pool_get_config (pool);

  g_weak_ref_init (&((CuvProducerPool *) pool)->element, element);
  gst_buffer_pool_config_set_params (config, caps, size, CUV_POOL_BUFFERS, 0);
  gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  return gst_buffer_pool_set_config (pool, config) ? g_steal_pointer (&pool) : NULL;
}

gboolean
cuv_producer_pool_propose (
    GstElement *element, GstQuery *query, CuvStream *stream, gboolean is_mapped)
{
  CuvFrameInfo info;
  GstCaps *caps;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!cuv_frame_info_from_caps (&info, caps, NULL) || info.layout.size > G_MAXUINT)
    return FALSE;

  g_autoptr (GstAllocator) allocator = cuv_allocator_new_for_producer (stream, is_mapped);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = (guint) info.layout.size;

  if (need_pool && !(pool = new_pool (element, caps, size, allocator)))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, size, CUV_POOL_BUFFERS, 0);
  gst_query_add_allocation_param (query, allocator, NULL);
  return TRUE;
}
