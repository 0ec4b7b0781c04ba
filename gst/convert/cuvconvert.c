/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvconvert
 *
 * Converts video to the format, colour matrix, range and size that downstream asks for, in one
 * pass. In the same pass it can crop, turn and letterbox. It also demosaics Bayer. Frames that need
 * no change pass through.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12,width=1280,height=720 ! \
 *     cuvconvert ! video/x-raw,format=RGB,width=640 ! pngenc ! fakesink
 * ]|
 */
#include "common/element/metas.h"
#include "gst/convert/fixate.h"
#include "gst/convert/framing.h"
#include "gst/elements.h"

#define SINK_CAPS CUV_PICTURE_CAPS "; " CUV_BAYER_CAPS

struct _CuvConvertFilter {
  CuvFilter parent;

  /* Under the object lock. */
  CuvFraming framing; /* whose direction may be AUTO */
  GstVideoOrientationMethod tagged;

  CuvConvert *convert;
  CuvConvertGeometry geometry; /* of the current frame */
};

GST_DEBUG_CATEGORY_STATIC (element_debug);

/* clang-format off */
G_DEFINE_TYPE_WITH_CODE (CuvConvertFilter, cuv_convert_filter, CUV_TYPE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL)
    GST_DEBUG_CATEGORY_INIT (element_debug, "cuvconvert", 0, "CuvConvertFilter element"))
/* clang-format on */
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_convert_filter_parent_class)

static CuvFraming
get_framing (CuvConvertFilter *self)
{
  GST_OBJECT_LOCK (self);
  CuvFraming framing = self->framing;
  if (framing.direction == GST_VIDEO_ORIENTATION_AUTO)
    framing.direction = self->tagged;
  GST_OBJECT_UNLOCK (self);
  return framing;
}

static void
on_new_framing (CuvConvertFilter *self)
{
  const CuvFraming framing = get_framing (self);

  cuv_filter_set_always_processes (
      &self->parent, memcmp (&framing, &(CuvFraming){ 0 }, sizeof framing) != 0);
  gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
}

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
  const CuvFraming framing = get_framing (CUV_CONVERT_FILTER (filter));
  g_autoptr (GstCaps) framed = cuv_framing_apply_to_caps (&framing, input);
  g_autoptr (GstCaps) square = gst_caps_from_string (
      "video/x-raw, pixel-aspect-ratio = 1/1; " CUV_FLOAT_MEDIA_TYPE ", pixel-aspect-ratio = 1/1");
  g_autoptr (GstCaps) with_borders =
      gst_caps_intersect_full (allowed, square, GST_CAPS_INTERSECT_FIRST);

  /* Otherwise the pixels would change their shape, and leave no need for borders. */
  return cuv_caps_fixate_nearest (
      framing.adds_borders && !gst_caps_is_empty (with_borders) ? with_borders : allowed, framed);
}

static void
carry_region (const CuvConvertGeometry *geometry, GstBuffer *output, GstMeta *meta)
{
  if (meta->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return;

  const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *) meta;
  GstVideoRectangle place = { (int) region->x, (int) region->y, (int) region->w, (int) region->h };

  if (cuv_geometry_map_rect (geometry, &place))
    cuv_buffer_add_moved_region (output, region, &place);
}

/* Of the geometric metas that a change of size drops, some know how to scale themselves. */
static gboolean
cuv_convert_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  const CuvImageDesc *in = cuv_filter_get_input_desc (CUV_FILTER (trans));
  const CuvImageDesc *out = cuv_filter_get_output_desc (CUV_FILTER (trans));
  GstVideoInfo from, to;
  const CuvConvertGeometry *geometry = &CUV_CONVERT_FILTER (trans)->geometry;
  const CuvConvertGeometry whole = cuv_convert_geometry_whole (in, out);

  if (cuv_meta_api_is_memory (meta->info->api))
    return FALSE;

  if (cuv_meta_api_is_geometric (meta->info->api) && memcmp (geometry, &whole, sizeof whole) != 0) {
    carry_region (geometry, outbuf, meta);
    return FALSE;
  }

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
  self->geometry = cuv_convert_geometry_whole (in, out);
  self->convert = cuv_convert_new (cuv_filter_get_stream (filter), in, out, &error);
  return self->convert || CUV_FILTER_ERROR (self, error);
}

/* Narrows @source to a crop meta within it. The base class applies one that has the caps' size. */
static void
apply_crop_meta (GstBuffer *input, CuvRect *source)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (input);

  if (crop && (guint64) crop->x + crop->width <= (guint) source->width &&
      (guint64) crop->y + crop->height <= (guint) source->height)
    *source = (CuvRect){ (int) crop->x, (int) crop->y, (int) crop->width, (int) crop->height };
}

static gboolean
update_geometry (CuvConvertFilter *self, CuvConvertGeometry geometry, GError **error)
{
  const CuvFraming framing = get_framing (self);
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (self));
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));

  /* A pad that is being stopped has lost its caps, and the frame goes nowhere. */
  if (!in || !out)
    return TRUE;
  if (!cuv_framing_apply (&framing, in, out, &geometry, error) ||
      (memcmp (&geometry, &self->geometry, sizeof geometry) != 0 &&
          !cuv_convert_set_geometry (self->convert, &geometry, error)))
    return FALSE;
  self->geometry = geometry;
  return TRUE;
}

static gboolean
cuv_convert_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvConvertFilter *self = CUV_CONVERT_FILTER (filter);
  CuvConvertGeometry geometry = cuv_convert_geometry_whole (
      cuv_filter_get_input_desc (filter), cuv_filter_get_output_desc (filter));
  g_autoptr (GError) error = NULL;
  GstBuffer *output;
  CuvImage in, out;

  apply_crop_meta (input, &geometry.source);
  if (!update_geometry (self, geometry, &error))
    return CUV_FILTER_ERROR (self, error);
  if (!cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;
  cuv_convert_run (self->convert, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

/* A picture that has been put right must not be turned again downstream. */
static GstEvent *
follow_tag (CuvConvertFilter *self, GstEvent *event)
{
  g_autofree char *orientation = NULL;
  GstTagList *tags = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    if (!gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation))
      return event;
  }

  GST_OBJECT_LOCK (self);
  const gboolean follows = self->framing.direction == GST_VIDEO_ORIENTATION_AUTO;
  const gboolean changes = self->tagged != cuv_direction_from_tag (orientation);
  self->tagged = cuv_direction_from_tag (orientation);
  GST_OBJECT_UNLOCK (self);

  if (follows && changes)
    on_new_framing (self);
  if (!follows || !tags)
    return event;

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  gst_event_unref (event);
  return gst_event_new_tag (tags);
}

static gboolean
cuv_convert_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG || GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    event = follow_tag (CUV_CONVERT_FILTER (trans), event);
  return PARENT_CLASS->sink_event (trans, event);
}

static void
cuv_convert_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  gboolean changes = cuv_property_store (G_STRUCT_MEMBER_P (object, id), value);
  GST_OBJECT_UNLOCK (object);

  if (changes)
    on_new_framing (CUV_CONVERT_FILTER (object));
}

static void
install_properties (GObjectClass *klass)
{
#define CROP(side, what) \
  CUV_INSTALL_PROPERTY (klass, CuvConvertFilter, framing.side, \
      g_param_spec_int ("crop-" #side, "Crop " #side, \
          "The " what " to leave out at the input's " #side, 0, CUV_MAX_SIZE, 0, CUV_PARAM_LIVE))
  CROP (left, "columns");
  CROP (right, "columns");
  CROP (top, "rows");
  CROP (bottom, "rows");

  CUV_INSTALL_PROPERTY (klass, CuvConvertFilter, framing.direction,
      g_param_spec_enum ("video-direction", "Video direction",
          "How to turn or flip the picture, after the crop. auto follows the stream's tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvConvertFilter, framing.adds_borders,
      g_param_spec_boolean ("add-borders", "Add borders",
          "Keep the picture's shape with black borders, rather than by the shape of its pixels",
          FALSE, CUV_PARAM_LIVE));
}

static void
cuv_convert_filter_class_init (CuvConvertFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA converter and scaler",
      "Filter/Converter/Video/Scaler/Hardware",
      "Converts the format, colour matrix, range and size of video in one pass", CUV_AUTHOR);

  G_OBJECT_CLASS (klass)->set_property = cuv_convert_filter_set_property;
  install_properties (G_OBJECT_CLASS (klass));

  trans_class->sink_event = cuv_convert_filter_sink_event;
  trans_class->transform_meta = cuv_convert_filter_transform_meta;
  filter_class->flags = CUV_FILTER_CONVERTS | CUV_FILTER_CROPS;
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
