/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/intake.h"

#include "common/element/metas.h"

#define FIELD_FLAGS \
  (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF | \
      GST_VIDEO_BUFFER_FLAG_ONEFIELD)

void
cuv_intake_clear (CuvIntake *self)
{
  cuv_unpack_free (self->unpack);
  cuv_deinterlace_free (self->deinterlace);
  cuv_convert_free (self->convert);
  cuv_pool_clear (&self->pool);
  *self = (CuvIntake){ 0 };
}

gboolean
cuv_intake_configure (CuvIntake *self, CuvStream *stream, const CuvFrameInfo *from,
    const CuvFrameInfo *to, gboolean takes_fields, GError **error)
{
  const gboolean is_same = cuv_image_desc_equal (&from->desc, &self->from.desc) &&
      cuv_image_desc_equal (&to->desc, &self->to.desc) &&
      from->interlace_mode == self->from.interlace_mode;

  if (!is_same) {
    const CuvFormat *format = from->desc.format;

    cuv_intake_clear (self);
    self->unpacked = from->desc;
    if (format->unpacked) {
      self->unpacked.format = format->unpacked;
      if (!(self->unpack = cuv_unpack_new (stream, &from->desc, error)))
        return FALSE;
    }
    if (!takes_fields && from->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE &&
        !(self->deinterlace = cuv_deinterlace_new (stream, error)))
      return FALSE;
    if (self->unpacked.format != to->desc.format &&
        !(self->convert = cuv_convert_new (stream, &self->unpacked, &to->desc, error)))
      return FALSE;
  }
  self->from = *from;
  self->to = cuv_frame_info_on_device (to);
  return TRUE;
}

static gboolean
has_fields (const CuvIntake *self, GstBuffer *frame)
{
  return self->deinterlace &&
      (self->from.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED ||
          GST_BUFFER_FLAG_IS_SET (frame, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

gboolean
cuv_intake_is_needed (const CuvIntake *self, GstBuffer *frame)
{
  return self->unpack || self->convert || has_fields (self, frame);
}

static gboolean
is_top_first (const CuvIntake *self, GstBuffer *frame)
{
  if (self->from.field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    return GST_BUFFER_FLAG_IS_SET (frame, GST_VIDEO_BUFFER_FLAG_TFF);
  return self->from.field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
}

/* The last step writes @result, and those before it scratch images. */
static gboolean
enqueue (CuvIntake *self, CuvQueue *queue, GstBuffer *frame, const CuvImage *result, GError **error)
{
  const gboolean deinterlaces = has_fields (self, frame);
  CuvImage in, out;

  if (!cuv_queue_read (queue, frame, &self->from, &in, error))
    return FALSE;

  if (self->unpack) {
    out = *result;
    if ((deinterlaces || self->convert) &&
        !cuv_queue_new_scratch (queue, &self->unpacked, &out, error))
      return FALSE;
    cuv_unpack_run (self->unpack, &in, &out);
    in = out;
  }
  if (deinterlaces) {
    out = *result;
    if (self->convert && !cuv_queue_new_scratch (queue, &self->unpacked, &out, error))
      return FALSE;
    cuv_deinterlace_run (self->deinterlace, is_top_first (self, frame), &in, &out);
    in = out;
  }
  if (self->convert)
    cuv_convert_run (self->convert, &in, result);
  return TRUE;
}

GstBuffer *
cuv_intake_run (
    CuvIntake *self, CuvQueue *queue, GstBuffer *frame, GPtrArray *owned, GError **error)
{
  const GstVideoCropMeta *crop = cuv_frame_readers_crop (&self->from, frame);
  GstBuffer *result;
  CuvImage image;

  if (!self->pool)
    self->pool = cuv_pool_new (cuv_queue_stream (queue), &self->to, CUV_POOL_BUFFERS, error);
  if (!self->pool || !(result = cuv_pool_acquire (self->pool, error)))
    return NULL;

  g_ptr_array_add (owned, result);
  if (!cuv_queue_write (queue, result, &self->to, &image, error) ||
      !enqueue (self, queue, frame, &image, error))
    return NULL;

  cuv_buffer_copy_metadata (result, frame);
  if (has_fields (self, frame))
    GST_BUFFER_FLAG_UNSET (result, FIELD_FLAGS);
  if (crop)
    crop->meta.info->transform_func (result, (GstMeta *) crop, frame, _gst_meta_transform_copy,
        &(GstMetaTransformCopy){ FALSE, 0, -1 });
  return result;
}
