/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/frame-info.h"

const char *
cuv_format_media_type (const CuvFormat *format)
{
  if (format->model == CUV_MODEL_BAYER)
    return "video/x-bayer";
  return format->sample == CUV_SAMPLE_F32 ? CUV_FLOAT_MEDIA_TYPE : "video/x-raw";
}

gboolean
cuv_caps_are_video (const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);

  return gst_structure_has_name (s, "video/x-raw") || gst_structure_has_name (s, "video/x-bayer") ||
      gst_structure_has_name (s, CUV_FLOAT_MEDIA_TYPE);
}

const char *
cuv_caps_memory (const GstCaps *caps)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, 0);

  for (guint i = 0; i < gst_caps_features_get_size (features); i++) {
    if (g_str_has_prefix (gst_caps_features_get_nth (features, i), "memory:"))
      return g_intern_string (gst_caps_features_get_nth (features, i));
  }
  return GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
}

/* For the formats that GstVideoInfo does not know. Bayer rows are as bayer2rgb expects them. */
static CuvLayout
packed_layout (const CuvImageDesc *desc)
{
  int pitch = desc->format->model == CUV_MODEL_BAYER
      ? GST_ROUND_UP_4 (desc->width) * (int) desc->format->sample
      : cuv_plane_row_bytes (desc, 0);

  return (CuvLayout){ .pitches = { pitch }, .size = (gsize) pitch * desc->height };
}

static void
read_color (const GstVideoInfo *video, CuvColor *color)
{
  double kr, kb;

  if (video->colorimetry.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    color->limited_range = video->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  if (!GST_VIDEO_INFO_IS_YUV (video))
    return;

  if (gst_video_color_matrix_get_Kr_Kb (video->colorimetry.matrix, &kr, &kb)) {
    color->kr = (float) kr;
    color->kb = (float) kb;
  }
  color->cosited_x = (video->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0;
  color->cosited_y = (video->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0;
}

static gboolean
read_caps (CuvFrameInfo *info, const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const CuvFormat *format = cuv_format_from_name (gst_structure_get_string (s, "format"));
  GstVideoInfo video;
  int width, height;

  if (!format || !gst_structure_has_name (s, cuv_format_media_type (format)) ||
      !gst_structure_get_int (s, "width", &width) ||
      !gst_structure_get_int (s, "height", &height) || MIN (width, height) < 1 ||
      MAX (width, height) > CUV_MAX_SIZE)
    return FALSE;

  *info = (CuvFrameInfo){
    .desc = cuv_image_desc (format->id, width, height),
    .on_device = g_str_equal (cuv_caps_memory (caps), CUV_CAPS_FEATURE),
    .feature = cuv_caps_memory (caps),
  };

  if (!gst_structure_has_name (s, "video/x-raw")) {
    info->layout = packed_layout (&info->desc);
    return info->layout.size <= G_MAXUINT;
  }
  if (!gst_video_info_from_caps (&video, caps))
    return FALSE;

  /* GstVideoInfo discards a colorimetry that gives the range and nothing else. */
  GstVideoColorimetry named = { 0 };
  if (gst_structure_get_string (s, "colorimetry") &&
      gst_video_colorimetry_from_string (&named, gst_structure_get_string (s, "colorimetry")) &&
      named.range != GST_VIDEO_COLOR_RANGE_UNKNOWN && GST_VIDEO_INFO_IS_YUV (&video))
    video.colorimetry.range = named.range;

  read_color (&video, &info->desc.color);
  info->video_format = GST_VIDEO_INFO_FORMAT (&video);
  info->interlace_mode = GST_VIDEO_INFO_INTERLACE_MODE (&video);
  info->field_order = GST_VIDEO_INFO_FIELD_ORDER (&video);
  info->layout.size = video.size;
  for (int p = 0; p < format->n_planes; p++) {
    info->layout.offsets[p] = video.offset[p];
    info->layout.pitches[p] = video.stride[p];
  }
  return TRUE;
}

gboolean
cuv_frame_info_from_caps (CuvFrameInfo *info, const GstCaps *caps, GError **error)
{
  if (caps && gst_caps_is_fixed (caps) && read_caps (info, caps))
    return TRUE;

  g_autofree char *text = gst_caps_to_string (caps);
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "Cannot process \"%s\". Convert it to a format that gst-inspect-1.0 lists, with at most %d "
      "pixels a side and less than 4 GB a frame",
      text, CUV_MAX_SIZE);
  return FALSE;
}

static CuvFrameInfo
field_info (CuvFormatId format, int width, int height)
{
  CuvImageDesc desc = cuv_image_desc (format, width, height);

  return (CuvFrameInfo){ desc, packed_layout (&desc), GST_VIDEO_FORMAT_UNKNOWN, TRUE,
    .feature = CUV_CAPS_FEATURE };
}

CuvFrameInfo
cuv_frame_info_flow (int width, int height)
{
  return field_info (CUV_FORMAT_FLOW, width, height);
}

CuvFrameInfo
cuv_frame_info_confidence (int width, int height)
{
  return field_info (CUV_FORMAT_GRAY32F, width, height);
}

CuvFrameInfo
cuv_frame_info_on_device (const CuvFrameInfo *info)
{
  CuvFrameInfo moved = *info;

  moved.on_device = TRUE;
  moved.feature = CUV_CAPS_FEATURE;
  return moved;
}

gboolean
cuv_frame_info_is_system (const CuvFrameInfo *info)
{
  return g_strcmp0 (info->feature, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) == 0;
}

gboolean
cuv_frame_info_equal (const CuvFrameInfo *a, const CuvFrameInfo *b)
{
  /* Interlacing alone can change the layout. */
  return cuv_image_desc_equal (&a->desc, &b->desc) && g_strcmp0 (a->feature, b->feature) == 0 &&
      a->layout.size == b->layout.size;
}

gsize
cuv_plane_extent (const CuvImageDesc *desc, const CuvLayout *layout, int plane)
{
  return (gsize) layout->pitches[plane] * (cuv_plane_rows (desc, plane) - 1) +
      cuv_plane_row_bytes (desc, plane);
}

static gboolean
read_video_meta (
    const CuvFrameInfo *info, const GstVideoMeta *meta, CuvLayout *layout, GError **error)
{
  const CuvImageDesc *desc = &info->desc;

  /* Bayer has no GstVideoFormat, so its producers name any. */
  gboolean same_format =
      meta->format == info->video_format || desc->format->model == CUV_MODEL_BAYER;

  /* Decoders describe the coded frame, which may be larger than the picture. */
  if (!same_format || meta->n_planes != (guint) desc->format->n_planes ||
      meta->width < (guint) desc->width || meta->height < (guint) desc->height) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "A buffer's GstVideoMeta says %s %ux%u in %u planes, but the caps say %s %dx%d. "
        "Its producer must make them agree",
        meta->format ? gst_video_format_to_string (meta->format) : "UNKNOWN", meta->width,
        meta->height, meta->n_planes, desc->format->name, desc->width, desc->height);
    return FALSE;
  }

  for (guint p = 0; p < meta->n_planes; p++) {
    layout->offsets[p] = meta->offset[p];
    layout->pitches[p] = meta->stride[p];
  }
  return TRUE;
}

/* v4l2src treats Bayer as encoded data, so only the buffer's size shows a driver's padding. */
static gboolean
infer_pitch (const CuvImageDesc *desc, CuvLayout *layout, GError **error)
{
  gsize pitch = layout->size / desc->height, usual = layout->pitches[0];

  if (pitch == usual || pitch < (gsize) cuv_plane_row_bytes (desc, 0))
    return TRUE;

  /* A multiple of the usual size is several frames, or deeper samples than the caps say. */
  if (layout->size % desc->height == 0 && pitch % usual != 0 && pitch <= G_MAXINT) {
    layout->pitches[0] = (int) pitch;
    return TRUE;
  }
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "Cannot tell where the rows of %s %dx%d start in a buffer of %zu bytes, when a frame usually "
      "takes %zu. Correct the caps, or give the stride in a GstVideoMeta",
      desc->format->name, desc->width, desc->height, layout->size, usual * desc->height);
  return FALSE;
}

/* The caps give the size of the picture, and @crop its place in a larger frame. */
static gboolean
apply_crop (const CuvImageDesc *desc, const GstVideoCropMeta *crop, const GstVideoMeta *frame,
    CuvLayout *layout, GError **error)
{
  gboolean ok = crop->width == (guint) desc->width && crop->height == (guint) desc->height &&
      crop->x <= (frame ? frame->width - desc->width : 0) &&
      crop->y <= (frame ? frame->height - desc->height : 0);
  gsize skips[CUV_MAX_PLANES] = { 0 };

  for (int i = 0; i < desc->format->n_components; i++) {
    const CuvComponent *c = &desc->format->components[i];
    guint x = crop->x >> c->shift_x, y = crop->y >> c->shift_y;

    ok = ok && x << c->shift_x == crop->x && y << c->shift_y == crop->y;
    skips[c->plane] = (gsize) y * MAX (layout->pitches[c->plane], 0) + (gsize) x * c->step;
  }
  if (desc->format->model == CUV_MODEL_BAYER && (crop->x | crop->y) % 2 != 0)
    ok = FALSE;
  if (desc->format->storage == CUV_STORAGE_TRIPLES && crop->x != 0)
    ok = FALSE;

  /* An offset past the end stays there, for the caller to report. */
  for (int p = 0; ok && p < desc->format->n_planes; p++)
    layout->offsets[p] += layout->offsets[p] <= layout->size ? skips[p] : 0;

  if (!ok)
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "A buffer's crop meta (%ux%u at %u,%u) is not a %dx%d part of its %s frame that starts on "
        "a chroma sample. Have its producer crop the pixels, as videocrop does after cuvdownload%s",
        crop->width, crop->height, crop->x, crop->y, desc->width, desc->height, desc->format->name,
        frame ? "" : ", or describe the whole frame in a GstVideoMeta");
  return ok;
}

const GstVideoCropMeta *
cuv_frame_readers_crop (const CuvFrameInfo *info, GstBuffer *buffer)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (crop && info->reader_crops && (guint64) crop->x + crop->width <= (guint) info->desc.width &&
      (guint64) crop->y + crop->height <= (guint) info->desc.height)
    return crop;
  return NULL;
}

gboolean
cuv_frame_layout (const CuvFrameInfo *info, GstBuffer *buffer, CuvLayout *layout, GError **error)
{
  const CuvImageDesc *desc = &info->desc;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  *layout = info->layout;
  layout->size = gst_buffer_get_size (buffer);
  if (desc->format->model == CUV_MODEL_BAYER && (!meta || meta->n_planes == 0)) {
    if (!infer_pitch (desc, layout, error))
      return FALSE;
  } else if (meta && !read_video_meta (info, meta, layout, error)) {
    return FALSE;
  }

  /* GStreamer gives a palette the stride of one entry. */
  if (desc->format->storage == CUV_STORAGE_PALETTE) {
    layout->pitches[1] = CUV_PALETTE_BYTES;
    if (layout->offsets[1] == layout->size) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
          "The %s frames come without their palette, as avidemux gives those of some raw AVI "
          "files. "
          "Encode the file again with ffmpeg",
          desc->format->name);
      return FALSE;
    }
  }
  if (crop && !cuv_frame_readers_crop (info, buffer) &&
      !apply_crop (desc, crop, meta, layout, error))
    return FALSE;

  for (int p = 0; p < desc->format->n_planes; p++) {
    int row_bytes = cuv_plane_row_bytes (desc, p);

    if (layout->pitches[p] < row_bytes) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
          "Plane %d of a %s %dx%d buffer has a stride of %d, but its rows take %d bytes. "
          "Correct its GstVideoMeta, or insert videoconvert",
          p, desc->format->name, desc->width, desc->height, layout->pitches[p], row_bytes);
      return FALSE;
    }

    gsize extent = cuv_plane_extent (desc, layout, p);
    if (layout->offsets[p] > layout->size || extent > layout->size - layout->offsets[p]) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
          "A buffer of %zu bytes is too short for %s %dx%d: plane %d takes %zu bytes from offset "
          "%zu. Correct the caps, or cut raw data into frames with rawvideoparse",
          layout->size, desc->format->name, desc->width, desc->height, p, extent,
          layout->offsets[p]);
      return FALSE;
    }
  }
  return TRUE;
}

void
cuv_buffer_set_layout (GstBuffer *buffer, const CuvFrameInfo *info, const CuvLayout *layout)
{
  const CuvImageDesc *desc = &info->desc;
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };

  for (int p = 0; p < desc->format->n_planes; p++) {
    offsets[p] = layout->offsets[p];
    strides[p] = layout->pitches[p];
  }
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, info->video_format,
      desc->width, desc->height, desc->format->n_planes, offsets, strides);
}

GstCaps *
cuv_caps_with_feature (const GstCaps *caps, const char *feature)
{
  GstCaps *result = gst_caps_new_empty ();

  if (g_strcmp0 (feature, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) == 0)
    feature = NULL;
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    result = gst_caps_merge_structure_full (result,
        gst_structure_copy (gst_caps_get_structure (caps, i)),
        feature ? gst_caps_features_from_string (feature) : NULL);
  return result;
}

GstCaps *
cuv_caps_filter (GstCaps *caps, GstCaps *filter)
{
  if (!filter)
    return caps;

  GstCaps *result = gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST);
  gst_caps_unref (caps);
  return result;
}
