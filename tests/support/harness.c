/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/harness.h"

#include <math.h>

#include "common/device/parallel.h"
#include "tests/support/leaks.h"

void
harness_init (int *argc, char ***argv)
{
  test_init (argc, argv);
  __lsan_disable (); /* the registry scan leaks an object */
  gst_init (NULL, NULL);
  __lsan_enable ();
}

gboolean
harness_has_display (void)
{
  return g_getenv ("DISPLAY") || g_getenv ("WAYLAND_DISPLAY") || g_getenv ("GST_GL_WINDOW");
}

GstHarness *
harness_new (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);

  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) bin = gst_parse_bin_from_description (line, TRUE, &error);
  g_autoptr (GstBus) bus = gst_bus_new ();

  g_assert_no_error (error);
  gst_element_set_bus (gst_object_ref_sink (bin), bus);
  return gst_harness_new_with_element (bin, "sink", bin->numsrcpads > 0 ? "src" : NULL);
}

void
harness_free (GstHarness *harness)
{
  /* Messages hold on to the elements that posted them, and so to the bus. */
  gst_bus_set_flushing (GST_ELEMENT_BUS (harness->element), TRUE);
  gst_harness_teardown (harness);
}

static void
write_color (const CuvColor *color, GstVideoInfo *video)
{
  video->colorimetry.range =
      color->limited_range ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;
  if (!GST_VIDEO_INFO_IS_YUV (video))
    return;

  video->colorimetry.matrix = fabsf (color->kr - 0.2126f) < 1e-3f ? GST_VIDEO_COLOR_MATRIX_BT709
                                                                  : GST_VIDEO_COLOR_MATRIX_BT601;
  video->chroma_site = (color->cosited_x ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
      (color->cosited_y ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);
  if (!video->chroma_site)
    video->chroma_site = GST_VIDEO_CHROMA_SITE_NONE;
}

GstCaps *
harness_caps (const CuvImageDesc *desc)
{
  const char *media_type = cuv_format_media_type (desc->format);
  GstVideoInfo video;

  if (!g_str_equal (media_type, "video/x-raw"))
    return gst_caps_new_simple (media_type, "format", G_TYPE_STRING, desc->format->name, "width",
        G_TYPE_INT, desc->width, "height", G_TYPE_INT, desc->height, "framerate", GST_TYPE_FRACTION,
        30, 1, NULL);

  gst_video_info_set_format (
      &video, gst_video_format_from_string (desc->format->name), desc->width, desc->height);
  video.fps_n = 30;
  write_color (&desc->color, &video);
  return gst_video_info_to_caps (&video);
}

static void
copy_on_host (const CuvImage *dst, const CuvImage *src)
{
  for (int p = 0; p < src->desc.format->n_planes; p++)
    cuv_parallel_copy (dst->planes[p].data, dst->planes[p].pitch, src->planes[p].data,
        src->planes[p].pitch, cuv_plane_row_bytes (&src->desc, p), cuv_plane_rows (&src->desc, p));
}

static CuvFrameInfo
info_from_caps (const GstCaps *caps)
{
  g_autoptr (GError) error = NULL;
  CuvFrameInfo info;

  cuv_frame_info_from_caps (&info, caps, &error);
  g_assert_no_error (error);
  return info;
}

GstBuffer *
harness_buffer (const Picture *picture)
{
  g_autoptr (GstCaps) caps = harness_caps (&picture->image.desc);
  CuvFrameInfo info = info_from_caps (caps);
  guint8 *data = g_malloc0 (info.layout.size);
  CuvImage image = cuv_image_at (&info.desc, &info.layout, data);

  copy_on_host (&image, &picture->image);
  return gst_buffer_new_wrapped (data, info.layout.size);
}

Picture *
harness_picture (GstBuffer *buffer, const CuvFrameInfo *info)
{
  g_autoptr (GError) error = NULL;
  Picture *picture = picture_new (&info->desc);
  CuvLayout layout;
  GstMapInfo map;

  cuv_frame_layout (info, buffer, &layout, &error);
  g_assert_no_error (error);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));

  CuvImage image = cuv_image_at (&info->desc, &layout, map.data);
  copy_on_host (&picture->image, &image);
  gst_buffer_unmap (buffer, &map);
  return picture;
}

GstFlowReturn
harness_push_buffer (GstHarness *harness, const CuvImageDesc *desc, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = harness_caps (desc);
  g_autoptr (GstCaps) last = gst_pad_get_current_caps (harness->srcpad);

  if (!last || !gst_caps_is_equal (last, caps))
    gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  return gst_harness_push (harness, buffer);
}

GstFlowReturn
harness_push (GstHarness *harness, const Picture *picture)
{
  return harness_push_buffer (harness, &picture->image.desc, harness_buffer (picture));
}

CuvFrameInfo
harness_output_info (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);

  return info_from_caps (caps);
}

Picture *
harness_pull (GstHarness *harness)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);

  g_assert_nonnull (buffer);

  CuvFrameInfo info = harness_output_info (harness);
  return harness_picture (buffer, &info);
}

Picture *
harness_process (GstHarness *harness, const Picture *picture)
{
  GstFlowReturn ret = harness_push (harness, picture);
  g_autofree char *error = harness_pop_message (harness, GST_MESSAGE_ERROR);

  g_assert_cmpstr (error, ==, NULL);
  g_assert_cmpint (ret, ==, GST_FLOW_OK);
  return harness_pull (harness);
}

char *
harness_pop_message (GstHarness *harness, GstMessageType type)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (GST_ELEMENT_BUS (harness->element), type);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  if (type == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  return g_strdup (error->message);
}

void
harness_assert_error (GstHarness *harness, const char *pattern)
{
  g_autofree char *text = harness_pop_message (harness, GST_MESSAGE_ERROR);

  if (!text || !g_pattern_match_simple (pattern, text))
    g_error ("expected an error like \"%s\", but got: %s", pattern, text ? text : "none");
}
