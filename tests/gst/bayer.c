/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bayer frames on their way through cuvupload and cuvconvert. tests/kernels has the pixels. */
#include "tests/support/harness.h"

#define LINE "cuvupload ! cuvconvert ! cuvdownload ! capsfilter caps=video/x-raw,format=RGB"

/* GStreamer's own mosaics, of one flat colour. */
static void
test_from_videotestsrc (void)
{
  static const char *const orders[] = { "bggr", "gbrg", "grbg", "rggb" };
  static const int orange[] = { 240, 128, 32 };

  for (guint i = 0; i < G_N_ELEMENTS (orders); i++) {
    g_autofree char *line = g_strdup_printf (
        "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xfff08020 ! "
        "video/x-bayer,format=%s,width=10,height=6 ! " LINE,
        orders[i]);
    GstHarness *h = gst_harness_new_parse (line);

    gst_harness_play (h);

    g_autoptr (Picture) out = harness_pull (h);
    for (int s = 0; s < 3 * 10 * 6; s++)
      g_assert_cmpfloat (picture_get (out, s % 3, s / 3 % 10, s / 30), ==, orange[s % 3]);
    gst_harness_teardown (h);
  }
}

static GstBuffer *
buffer_with_pitch (const Picture *picture, int pitch, gsize size)
{
  const CuvImageDesc *desc = &picture->image.desc;
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);

  for (int y = 0; y < desc->height; y++)
    gst_buffer_fill (buffer, (gsize) y * pitch, cuv_plane_row (picture->image.planes[0], y),
        cuv_plane_row_bytes (desc, 0));
  return buffer;
}

static void
test_strides (void)
{
  /* Rows take 20 bytes, and are usually 24 apart. */
  static const struct {
    int pitch, size;
    GstVideoFormat meta_format;
    guint meta_planes;
    const char *error;
  } cases[] = {
    { 20, 120 },
    { 24, 149 },
    { 32, 192 },
    { 32, 192, GST_VIDEO_FORMAT_ENCODED, 0 }, /* as v4l2src has it */
    { 48, 1000, GST_VIDEO_FORMAT_GRAY16_LE, 1 },
    { 24, 288, .error = "Cannot tell where the rows*288 bytes*144*GstVideoMeta*" },
    { 32, 200, .error = "Cannot tell where the rows*" },
    { 10, 72, .error = "*72 bytes is too short for gbrg16le 10x6*" },
  };
  CuvImageDesc desc = cuv_image_desc (cuv_format_from_name ("gbrg16le")->id, 10, 6);
  g_autoptr (Picture) mosaic = picture_new_random (&desc, 1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new (LINE);
    g_autoptr (Picture) expected = harness_process (h, mosaic);
    GstBuffer *buffer = buffer_with_pitch (mosaic, cases[i].pitch, cases[i].size);

    if (cases[i].meta_format)
      gst_buffer_add_video_meta_full (buffer, 0, cases[i].meta_format, desc.width, desc.height,
          cases[i].meta_planes, (gsize[4]){ 0 }, (int[4]){ cases[i].pitch });

    GstFlowReturn ret = harness_push_buffer (h, &desc, buffer);
    g_assert_cmpint (ret, ==, cases[i].error ? GST_FLOW_ERROR : GST_FLOW_OK);
    if (cases[i].error) {
      harness_assert_error (h, cases[i].error);
    } else {
      g_autoptr (Picture) out = harness_pull (h);

      g_assert_cmpfloat (picture_max_difference (out, expected), ==, 0);
    }
  }
}

/* The caps and the table of formats agree, and a stream may change among them. */
static void
test_every_format (void)
{
  g_autoptr (GstHarness) h = harness_new (LINE);

  for (int id = CUV_FORMAT_FIRST_BAYER; id < CUV_N_FORMATS; id++) {
    CuvImageDesc desc = cuv_image_desc (id, 2 + id % 5, 2 + id % 3);
    g_autoptr (Picture) mosaic = picture_new (&desc);

    for (int i = 0; i < desc.width * desc.height; i++)
      picture_set (mosaic, 0, i % desc.width, i / desc.width, 65535);

    /* Bits above the depth saturate, rather than wrap. */
    g_autoptr (Picture) out = harness_process (h, mosaic);
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat (picture_get (out, c, desc.width - 1, desc.height - 1), ==, 255);
  }
}

static void
test_other_elements_refuse_it (void)
{
  g_autoptr (GstCaps) bayer = gst_caps_from_string ("video/x-bayer(ANY)");
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudavision");
  int refusals = 0;

  for (GList *item = features; item; item = item->next) {
    const char *name = GST_OBJECT_NAME (item->data);
    gboolean takes = g_str_has_suffix (name, "upload") || g_str_equal (name, "cuvconvert");

    g_assert_cmpint (gst_element_factory_can_sink_any_caps (item->data, bayer), ==, takes);
    refusals += !takes;
  }
  g_assert_cmpint (refusals, >, 0);
  gst_plugin_feature_list_free (features);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/from-videotestsrc", test_from_videotestsrc);
  g_test_add_func ("/strides", test_strides);
  g_test_add_func ("/every-format", test_every_format);
  g_test_add_func ("/other-elements-refuse-it", test_other_elements_refuse_it);
  return g_test_run ();
}
