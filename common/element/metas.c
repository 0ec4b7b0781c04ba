/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/metas.h"

static gboolean
has_tag (GType api, const char *tag)
{
  return gst_meta_api_type_has_tag (api, g_quark_from_static_string (tag));
}

gboolean
cuv_meta_api_is_memory (GType api)
{
  return api == GST_PARENT_BUFFER_META_API_TYPE || api == GST_VIDEO_CROP_META_API_TYPE ||
      has_tag (api, GST_META_TAG_MEMORY_STR);
}

gboolean
cuv_meta_api_is_geometric (GType api)
{
  return has_tag (api, GST_META_TAG_VIDEO_SIZE_STR) ||
      has_tag (api, GST_META_TAG_VIDEO_ORIENTATION_STR);
}

gboolean
cuv_meta_api_survives (GType api, const CuvImageDesc *in, const CuvImageDesc *out)
{
  if (cuv_meta_api_is_memory (api))
    return FALSE;
  if (in->format != out->format && has_tag (api, GST_META_TAG_VIDEO_COLORSPACE_STR))
    return FALSE;
  return (in->width == out->width && in->height == out->height) || !cuv_meta_api_is_geometric (api);
}

void
cuv_buffer_copy_metadata (GstBuffer *copy, GstBuffer *frame)
{
  GstMetaTransformCopy whole = { FALSE, 0, -1 };
  gpointer state = NULL;

  gst_buffer_copy_into (
      copy, frame, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (frame, &state));) {
    if (!cuv_meta_api_is_memory (meta->info->api) && meta->info->transform_func)
      meta->info->transform_func (copy, meta, frame, _gst_meta_transform_copy, &whole);
  }
}

void
cuv_buffer_add_moved_region (
    GstBuffer *buffer, const GstVideoRegionOfInterestMeta *region, const GstVideoRectangle *place)
{
  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id (
      buffer, region->roi_type, place->x, place->y, place->w, place->h);

  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (const GList *l = region->params; l; l = l->next)
    gst_video_region_of_interest_meta_add_param (moved, gst_structure_copy (l->data));
}
