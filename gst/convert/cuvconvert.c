/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvconvert
 *
 * Converts video to the format, colour matrix, range and size that downstream asks for, in one
 * pass. It also demosaics Bayer. Frames that need no change pass through.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12,width=1280,height=720 ! \
 *     cuvconvert ! video/x-raw,format=RGB,width=640 ! pngenc ! fakesink
 * ]|
 */
#include "common/element/metas.h"
#include "gst/convert/fixate.h"
#include "gst/elements.h"
#include "kernels/convert/convert.h"

#define SINK_CAPS CUV_PICTURE_CAPS "; " CUV_BAYER_CAPS

struct _CuvConvertFilter {
  CuvFilter parent;

  CuvConvert *convert;
};

CUV_DEFINE_ELEMENT (CuvConvertFilter, cuv_convert_filter, CUV_TYPE_FILTER, "cuvconvert")
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_convert_filter_parent_class)

static GstCaps *
cuv_convert_filter_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  const char *formats = direction == GST_PAD_SINK ? CUV_PICTURE_CAPS : SINK_CAPS;
  g_autoptr (GstCaps) any_size = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (any_size); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (any_size, i), "width", "height", "pixel-aspect-ratio", NULL);

  /* In order of the work that they take: none, no scaling, and the rest. */
  GstCaps *result = gst_caps_merge (gst_caps_ref (caps), cuv_caps_in_formats (caps, formats));
  return gst_caps_merge (result, cuv_caps_in_formats (any_size, formats));
}

static GstCaps *
cuv_convert_filter_fixate_caps (CuvFilter *filter, GstCaps *input, GstCaps *allowed)
{
  return cuv_caps_fixate_nearest (allowed, input);
}

/* Of the geometric metas that a change of size drops, some know how to scale themselves. */
static gboolean
cuv_convert_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  const CuvImageDesc *in = cuv_filter_get_input_desc (CUV_FILTER (trans));
  const CuvImageDesc *out = cuv_filter_get_output_desc (CUV_FILTER (trans));
  GstVideoInfo from, to;

  if (cuv_meta_api_is_memory (meta->info->api))
    return FALSE;

  /* That matrix is in fractions of the frame. */
  if (PARENT_CLASS->transform_meta (trans, outbuf, meta, inbuf) ||
      meta->info->api == GST_VIDEO_AFFINE_TRANSFORMATION_META_API_TYPE)
    return TRUE;

  /* They read only the sizes, and float gray has no GstVideoFormat. */
  if (cuv_meta_api_is_geometric (meta->info->api) && meta->info->transform_func) {
    gst_video_info_set_format (&from, GST_VIDEO_FORMAT_GRAY8, in->width, in->height);
    gst_video_info_set_format (&to, GST_VIDEO_FORMAT_GRAY8, out->width, out->height);
    meta->info->transform_func (outbuf, meta, inbuf, gst_video_meta_transform_scale_get_quark (),
        &(GstVideoMetaTransform){ &from, &to });
  }
  return FALSE;
}

static void
cuv_convert_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_CONVERT_FILTER (filter)->convert, cuv_convert_free);
}

static gboolean
cuv_convert_filter_configure (CuvFilter *filter)
{
  CuvConvertFilter *self = CUV_CONVERT_FILTER (filter);
  const CuvImageDesc *in = cuv_filter_get_input_desc (filter);
  const CuvImageDesc *out = cuv_filter_get_output_desc (filter);
  g_autoptr (GError) error = NULL;

  GST_DEBUG_OBJECT (self, "converting %dx%d %s to %dx%d %s", in->width, in->height,
      in->format->name, out->width, out->height, out->format->name);
  cuv_convert_filter_release (filter);
  self->convert = cuv_convert_new (cuv_filter_get_stream (filter), in, out, &error);
  return self->convert || CUV_FILTER_ERROR (self, error);
}

static gboolean
cuv_convert_filter_process (CuvFilter *filter, GstBuffer *input)
{
  GstBuffer *output;
  CuvImage in, out;

  if (!cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;
  cuv_convert_run (CUV_CONVERT_FILTER (filter)->convert, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_convert_filter_class_init (CuvConvertFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA converter and scaler",
      "Filter/Converter/Video/Scaler/Hardware",
      "Converts the format, colour matrix, range and size of video in one pass", CUV_AUTHOR);

  trans_class->transform_meta = cuv_convert_filter_transform_meta;
  filter_class->flags = CUV_FILTER_CONVERTS;
  filter_class->transform_caps = cuv_convert_filter_transform_caps;
  filter_class->fixate_caps = cuv_convert_filter_fixate_caps;
  filter_class->configure = cuv_convert_filter_configure;
  filter_class->release = cuv_convert_filter_release;
  filter_class->process = cuv_convert_filter_process;
  cuv_filter_class_add_pads (filter_class, SINK_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_convert_filter_init (CuvConvertFilter *self)
{
}
