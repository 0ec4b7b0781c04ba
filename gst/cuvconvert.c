/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvconvert
 *
 * Converts video to the format, colour matrix, range and size that downstream asks for, in one
 * pass. It also demosaics Bayer. Frames that need no change pass through.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12,width=1280,height=720 ! cuvupload ! \
 *     cuvconvert ! 'video/x-raw(memory:CUDAMemory),format=RGBA,width=640' ! cudaglsink
 * ]|
 */
#include "gst/cuvconvert.h"

#include "gst/fixate.h"
#include "gst/recaps.h"
#include "kernels/convert/convert.h"

struct _CuvConvertFilter {
  CuvFilter parent;

  CuvConvert *convert;
};

G_DEFINE_TYPE (CuvConvertFilter, cuv_convert_filter, CUV_TYPE_FILTER)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_convert_filter_parent_class)

static GstCaps *
cuv_convert_filter_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  const char *formats = direction == GST_PAD_SINK ? CUV_DEVICE_CAPS : CUV_DEVICE_AND_BAYER_CAPS;
  g_autoptr (GstCaps) any_size = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (any_size); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (any_size, i), "width", "height", "pixel-aspect-ratio", NULL);

  /* In order of the work that they take: none, no scaling, and the rest. */
  GstCaps *result = gst_caps_merge (gst_caps_ref (caps), cuv_caps_in_formats (caps, formats));
  return cuv_caps_filter (gst_caps_merge (result, cuv_caps_in_formats (any_size, formats)), filter);
}

static GstCaps *
cuv_convert_filter_fixate_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  g_autoptr (GstCaps) allowed = othercaps;

  return cuv_caps_fixate_nearest (allowed, caps);
}

/* Caps can differ where pixels do not, as when one side spells out a default. */
static gboolean
cuv_convert_filter_set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  CuvFilter *filter = CUV_FILTER (trans);

  if (!PARENT_CLASS->set_caps (trans, incaps, outcaps))
    return FALSE;
  gst_base_transform_set_passthrough (
      trans, cuv_frame_info_equal (&filter->in_info, &filter->out_info));
  return TRUE;
}

/* Of the geometric metas that a change of size drops, some know how to scale themselves. */
static gboolean
cuv_convert_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  const CuvImageDesc *in = &CUV_FILTER (trans)->in_info.desc;
  const CuvImageDesc *out = &CUV_FILTER (trans)->out_info.desc;
  GstVideoInfo from, to;

  if (cuv_meta_api_is_spent (meta->info->api))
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
cuv_convert_filter_configure (CuvFilter *filter, GError **error)
{
  CuvConvertFilter *self = CUV_CONVERT_FILTER (filter);

  cuv_convert_filter_release (filter);
  self->convert =
      cuv_convert_new (filter->stream, &filter->in_info.desc, &filter->out_info.desc, error);
  return self->convert != NULL;
}

static GstFlowReturn
cuv_convert_filter_process (CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  CuvImage in, out;

  if (!cuv_filter_access (filter, inbuf, &in, outbuf, &out, error))
    return GST_FLOW_ERROR;
  cuv_convert_run (CUV_CONVERT_FILTER (filter)->convert, &in, &out);
  return GST_FLOW_OK;
}

static void
cuv_convert_filter_class_init (CuvConvertFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA converter and scaler",
      "Filter/Converter/Video/Scaler/Hardware",
      "Converts the format, colour matrix, range and size of video in one pass", CUV_AUTHOR);
  cuv_element_class_add_pads (klass, CUV_DEVICE_AND_BAYER_CAPS, CUV_DEVICE_CAPS);

  trans_class->transform_caps = cuv_convert_filter_transform_caps;
  trans_class->fixate_caps = cuv_convert_filter_fixate_caps;
  trans_class->set_caps = cuv_convert_filter_set_caps;
  trans_class->transform_meta = cuv_convert_filter_transform_meta;
  filter_class->configure = cuv_convert_filter_configure;
  filter_class->release = cuv_convert_filter_release;
  filter_class->process = cuv_convert_filter_process;
}

static void
cuv_convert_filter_init (CuvConvertFilter *self)
{
}
