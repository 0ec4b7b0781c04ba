/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/export.h"

#include <string.h>

#include "common/element/selection.h"
#include "common/memory/pool.h"

#define GST_CAT_DEFAULT cuv_memory_debug

static void
clear_pool (CuvExport *self)
{
  if (CUV_IS_POOL (self->pool))
    cuv_pool_clear ((CuvPool **) &self->pool);
  else if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

void
cuv_export_reset (CuvExport *self)
{
  clear_pool (self);
  gst_clear_object (&self->offered);
  *self = (CuvExport){ self->pad };
}

void
cuv_export_configure (
    CuvExport *self, CuvStream *stream, const CuvFrameInfo *info, guint own_buffers)
{
  if (!cuv_frame_info_equal (info, &self->info)) {
    clear_pool (self);
    self->is_stale = TRUE;
  }
  self->stream = stream;
  self->info = *info;
  self->own_buffers = own_buffers;
}

void
cuv_export_decide_allocation (CuvExport *self, GstQuery *query)
{
  self->is_stale = TRUE;
  self->takes_video_meta = gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  self->downstream_buffers = 0;
  gst_clear_object (&self->offered);

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (
        query, 0, &self->offered, NULL, &self->downstream_buffers, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
}

static gboolean
start_pool (CuvExport *self, GstContext *consumer, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (self->pad);
  const CuvPoolRequest request = { GST_PAD_PARENT (self->pad), self->stream, caps, &self->info,
    self->own_buffers + self->downstream_buffers, self->offered, consumer };

  if (!(self->pool = self->kind->new_pool (&request, error)))
    return FALSE;
  GST_INFO_OBJECT (self->pad,
      "frames go out in %s memory from %" GST_PTR_FORMAT
      ", of which the element needs %u buffers and downstream %u",
      self->kind->name, self->pool, self->own_buffers, self->downstream_buffers);
  return TRUE;
}

static void
set_kind (CuvExport *self, const CuvMemoryKind *kind)
{
  if (kind != self->kind ||
      (self->pool && kind->can_keep_pool &&
          !kind->can_keep_pool (self->pool, GST_PAD_PARENT (self->pad))))
    clear_pool (self);
  self->kind = kind;
}

gboolean
cuv_export_prepare (CuvExport *self, GError **error)
{
  GError *failure = NULL;

  if (!self->is_stale)
    return TRUE;

  CUV_FOR_EACH_KIND (kind) {
    if (!kind->context_type || g_strcmp0 (kind->feature, self->info.feature) != 0)
      continue;

    g_autoptr (GstContext) consumer = cuv_selection_find_consumer (self->pad, kind->context_type);
    if (!consumer)
      continue;

    GST_INFO_OBJECT (self->pad, "the next element takes only %s memory", kind->name);
    set_kind (self, kind);
    if (self->pool || start_pool (self, consumer, &failure)) {
      self->is_stale = FALSE;
      return TRUE;
    }
    if (failure) {
      g_propagate_error (error, failure);
      return FALSE;
    }
  }

  set_kind (self, cuv_feature_kind (self->info.feature));
  self->is_stale = FALSE;
  return TRUE;
}

static gboolean
has_default_layout (GstBuffer *buffer, const CuvFrameInfo *info)
{
  CuvLayout layout;

  /* A buffer that makes no sense is for its reader to refuse. */
  return !cuv_frame_layout (info, buffer, &layout, NULL) ||
      (memcmp (layout.offsets, info->layout.offsets, sizeof layout.offsets) == 0 &&
          memcmp (layout.pitches, info->layout.pitches, sizeof layout.pitches) == 0);
}

/* Rows that kernels cannot read in place are copied here, once, rather than by each reader. */
static gboolean
is_mapped_for_kernels (GstBuffer *buffer, const CuvFrameInfo *info)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  CuvLayout layout;

  if (gst_buffer_n_memory (buffer) != 1 || !cuv_memory_is_mapped (memory) ||
      !cuv_frame_layout (info, buffer, &layout, NULL))
    return FALSE;

  CuvImage image =
      cuv_image_at (&info->desc, &layout, cuv_memory_block (memory)->data + memory->offset);
  return cuv_image_is_aligned (&image);
}

gboolean
cuv_export_can_push (
    const CuvExport *self, GstBuffer *buffer, const CuvFrameInfo *info, gboolean may_be_mapped)
{
  const gboolean same_feature = g_str_equal (info->feature, self->info.feature);

  if (!cuv_image_desc_equal (&info->desc, &self->info.desc))
    return FALSE;
  if (self->kind->context_type)
    return cuv_buffer_kind (buffer, info) == self->kind;

  /* CUDA caps do not say which device a buffer is on, nor even that it is on one. A crop is
   * applied here, because it is we who have said that we can. */
  if (self->info.on_device)
    return cuv_buffer_device (buffer, info) == cuv_stream_device (self->stream) &&
        !gst_buffer_get_video_crop_meta (buffer) &&
        (same_feature || (may_be_mapped && is_mapped_for_kernels (buffer, info)));

  return same_feature &&
      (!cuv_frame_info_is_system (info) || self->takes_video_meta ||
          has_default_layout (buffer, info));
}

GstBuffer *
cuv_export_acquire (CuvExport *self, GError **error)
{
  GstBuffer *buffer = NULL;

  if (!self->pool && !start_pool (self, NULL, error))
    return NULL;
  if (CUV_IS_POOL (self->pool))
    return cuv_pool_acquire (CUV_POOL (self->pool), error);

  if (gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL) != GST_FLOW_OK)
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "Cannot allocate a %dx%d frame of %s memory. Use smaller frames or shorter queues",
        self->info.desc.width, self->info.desc.height, self->kind->name);
  return buffer;
}
