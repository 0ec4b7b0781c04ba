/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/pinned-pool.h"

#include <gst/base/gstbasetransform.h>

#include "common/memory/kind.h"
#include "common/memory/pool.h"
#include "common/memory/queue.h"

/* On the stock video pool, because that knows the padding that decoders ask for. */
typedef struct {
  GstVideoBufferPool parent;

  GWeakRef element;
} CuvPinnedPool;

typedef GstVideoBufferPoolClass CuvPinnedPoolClass;

static GType cuv_pinned_pool_get_type (void);
G_DEFINE_TYPE (CuvPinnedPool, cuv_pinned_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* With io-mode=userptr, v4l2src gives the driver the usual size of a frame, whatever ours is. It
 * fails if the driver needs more, and says only that it could not allocate memory. */
static void
warn_of_padding (CuvPinnedPool *self, gsize size, const CuvFrameInfo *info)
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
cuv_pinned_pool_set_config (GstBufferPool *pool, GstStructure *config)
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
    warn_of_padding ((CuvPinnedPool *) pool, size, &info);
  return GST_BUFFER_POOL_CLASS (cuv_pinned_pool_parent_class)->set_config (pool, config);
}

static GstFlowReturn
cuv_pinned_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return cuv_pool_acquire_idle (cuv_pinned_pool_parent_class, pool, buffer, params);
}

static void
cuv_pinned_pool_finalize (GObject *object)
{
  g_weak_ref_clear (&((CuvPinnedPool *) object)->element);
  G_OBJECT_CLASS (cuv_pinned_pool_parent_class)->finalize (object);
}

static void
cuv_pinned_pool_class_init (CuvPinnedPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_pinned_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->set_config = cuv_pinned_pool_set_config;
  GST_BUFFER_POOL_CLASS (klass)->acquire_buffer = cuv_pinned_pool_acquire_buffer;
}

static void
cuv_pinned_pool_init (CuvPinnedPool *self)
{
}

static GstBufferPool *
new_pool (GstElement *element, GstCaps *caps, guint size, GstAllocator *allocator)
{
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (cuv_pinned_pool_get_type (), NULL));
  GstStructure *config = gst_buffer_pool_get_config (pool);

  g_weak_ref_init (&((CuvPinnedPool *) pool)->element, element);
  gst_buffer_pool_config_set_params (config, caps, size, CUV_POOL_BUFFERS, 0);
  gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  return gst_buffer_pool_set_config (pool, config) ? g_steal_pointer (&pool) : NULL;
}

/* The element that writes the buffers which reach @sinkpad may be behind queues, bins and filters
 * that pass them on. */
static gboolean
is_fed_by_decoder (GstPad *sinkpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;
  g_autoptr (GstIterator) inputs = peer ? gst_pad_iterate_internal_links (peer) : NULL;
  g_auto (GValue) input = G_VALUE_INIT;

  if (GST_IS_VIDEO_DECODER (element))
    return TRUE;
  if (GST_IS_BASE_TRANSFORM (element) &&
      !gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (element)) &&
      !gst_base_transform_is_in_place (GST_BASE_TRANSFORM (element)))
    return FALSE;
  return inputs && gst_iterator_next (inputs, &input) == GST_ITERATOR_OK &&
      is_fed_by_decoder (g_value_get_object (&input));
}

gboolean
cuv_pinned_pool_propose (GstPad *sinkpad, GstQuery *query, CuvStream *stream, gboolean is_mapped)
{
  GstElement *element = GST_PAD_PARENT (sinkpad);
  CuvFrameInfo info;
  GstCaps *caps;
  gboolean need_pool;

  if (cuv_device_info (cuv_stream_device (stream))->pinned_is_uncached &&
      is_fed_by_decoder (sinkpad)) {
    GST_CAT_INFO_OBJECT (cuv_memory_debug, element,
        "offering no pinned memory: the CPU does not cache it here, and decoders read their "
        "frames");
    return TRUE;
  }

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!cuv_frame_info_from_caps (&info, caps, NULL) || info.layout.size > G_MAXUINT)
    return FALSE;

  g_autoptr (GstAllocator) allocator = cuv_allocator_new_for_producer (stream, is_mapped);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = (guint) info.layout.size, kept = 0;

  if (need_pool && !(pool = new_pool (element, caps, size, allocator)))
    return FALSE;

  /* Ours takes the place of what downstream proposed, and has room for what that keeps. */
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &kept, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  while (gst_query_get_n_allocation_params (query) > 0)
    gst_query_remove_nth_allocation_param (query, 0);

  GST_CAT_INFO_OBJECT (cuv_memory_debug, element,
      "offering upstream a pool of pinned memory, which %s",
      is_mapped ? "kernels read in place" : "the device copies from with no CPU time");
  gst_query_add_allocation_pool (query, pool, size, CUV_POOL_BUFFERS + kept, 0);
  gst_query_add_allocation_param (query, allocator, NULL);
  return TRUE;
}
