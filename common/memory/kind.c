/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/kind.h"

GST_DEBUG_CATEGORY (cuv_memory_debug);

static GSList *registered;

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return ((const CuvMemoryKind *) b)->rank - ((const CuvMemoryKind *) a)->rank;
}

void
cuv_memory_kind_register (const CuvMemoryKind *kind)
{
  registered = g_slist_insert_sorted (registered, (gpointer) kind, compare_ranks);
}

static gpointer
list_available (gpointer unused)
{
  GPtrArray *kinds = g_ptr_array_new ();

  GST_DEBUG_CATEGORY_INIT (cuv_memory_debug, "cuvmemory", 0, "CUDA vision memory and copies");
  for (GSList *l = registered; l; l = l->next) {
    const CuvMemoryKind *kind = l->data;

    if (!kind->is_available || kind->is_available ())
      g_ptr_array_add (kinds, l->data);
  }
  g_ptr_array_add (kinds, NULL);
  return g_ptr_array_free (kinds, FALSE);
}

const CuvMemoryKind *const *
cuv_memory_kinds (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, list_available, NULL);
}

const CuvMemoryKind *
cuv_feature_kind (const char *feature)
{
  CUV_FOR_EACH_KIND (kind) {
    if (kind->feature && !kind->context_type && g_strcmp0 (feature, kind->feature) == 0)
      return kind;
  }
  return NULL;
}

const CuvMemoryKind *
cuv_buffer_kind (GstBuffer *buffer, const CuvFrameInfo *info)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;

  /* System memory ranks last, and is whatever no other kind knows. */
  CUV_FOR_EACH_KIND (kind) {
    if (!kind->recognize || (memory && kind->recognize (memory, info)))
      return kind;
  }
  g_assert_not_reached ();
}

CuvDevice *
cuv_buffer_device (GstBuffer *buffer, const CuvFrameInfo *info)
{
  const CuvMemoryKind *kind = cuv_buffer_kind (buffer, info);

  return kind->get_device ? kind->get_device (gst_buffer_peek_memory (buffer, 0)) : NULL;
}

CuvAccessible
cuv_locate_planes (CuvLocateMemoryFunc locate_memory, CuvAccesses *accesses, GstBuffer *buffer,
    const CuvFrameInfo *info, CuvAccess access, CuvImage *image, GError **error)
{
  CuvAccessible accessible = CUV_ACCESSIBLE_TO_KERNELS;
  const CuvImageDesc *desc = &info->desc;
  GstMemory *memory = NULL;
  guint8 *data = NULL;
  CuvLayout layout;

  if (!cuv_frame_layout (info, buffer, &layout, error))
    return CUV_INACCESSIBLE;

  *image = (CuvImage){ *desc };
  for (int p = 0; p < desc->format->n_planes; p++) {
    guint index, count;
    gsize skip;

    if (!gst_buffer_find_memory (buffer, layout.offsets[p], cuv_plane_extent (desc, &layout, p),
            &index, &count, &skip) ||
        count != 1)
      return CUV_INACCESSIBLE;

    /* Even after one that is inaccessible: an import cache has to see a memory to learn it. */
    if (memory != gst_buffer_peek_memory (buffer, index)) {
      memory = gst_buffer_peek_memory (buffer, index);

      CuvAccessible plane = locate_memory (accesses, buffer, memory, access, &data);
      accessible = MIN (accessible, plane);
    }
    if (accessible != CUV_INACCESSIBLE)
      image->planes[p] = (CuvPlane){ data + skip, layout.pitches[p] };
  }
  return accessible;
}

gboolean
cuv_pool_request_start (
    const CuvPoolRequest *request, GstBufferPool *pool, GstStructure *config, guint buffers)
{
  gst_buffer_pool_config_set_params (
      config, request->caps, (guint) request->info->layout.size, buffers, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE);
}

gboolean
cuv_is_first_warning (gpointer element, const char *topic)
{
  return element && g_object_replace_data (element, topic, NULL, element, NULL, NULL);
}
