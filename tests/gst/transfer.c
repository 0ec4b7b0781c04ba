/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuvupload and cuvdownload. */
#include <string.h>

#include "common/memory/allocator.h"
#include "tests/support/harness.h"

/* The caps change from frame to frame, so this also renegotiates throughout. */
static void
test_every_format_and_size (gconstpointer line)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 2 }, { 3, 5 }, { 64, 48 }, { 127, 33 }, { 130, 7 },
    { 1366, 768 } };
  g_autoptr (GstHarness) h = harness_new ("%s", (const char *) line);

  for (int format = 0; format < CUV_N_COMMON_FORMATS; format++) {
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
      CuvImageDesc desc = cuv_image_desc (format, sizes[i][0], sizes[i][1]);
      g_autoptr (Picture) in = picture_new_random (&desc, i);
      g_autoptr (Picture) out = harness_process (h, in);

      g_assert_cmpfloat (picture_max_difference (in, out), ==, 0);
    }
  }
}

/* GStreamer's own copy makes the odd layout, and reads the result. */
static void
test_odd_strides_and_separate_planes (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_I420, 37, 21);
  g_autoptr (Picture) picture = picture_new_random (&desc, 1);
  g_autoptr (GstBuffer) plain = harness_buffer (picture);
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cuvdownload");
  GstCaps *caps = harness_caps (&desc);
  GstBuffer *odd = gst_buffer_new ();
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 3, 1001, 2005 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 41, 19, 23 };
  GstVideoFrame from, to;
  GstVideoInfo info;

  for (int p = 0; p < 3; p++)
    gst_buffer_append_memory (odd, gst_allocator_alloc (NULL, 1000, NULL));
  gst_buffer_add_video_meta_full (odd, 0, GST_VIDEO_FORMAT_I420, 37, 21, 3, offsets, strides);
  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&from, &info, plain, GST_MAP_READ));
  g_assert_true (gst_video_frame_map (&to, &info, odd, GST_MAP_WRITE));
  g_assert_true (gst_video_frame_copy (&to, &from));
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);

  gst_harness_set_src_caps (h, caps);
  g_assert_cmpint (gst_harness_push (h, odd), ==, GST_FLOW_OK);

  g_autoptr (Picture) out = harness_pull (h);
  g_assert_cmpfloat (picture_max_difference (picture, out), ==, 0);
}

/* A producer refills each buffer as soon as it gets it back, while copies are still in flight. */
static void
test_pinned_pool (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBA, 1280, 720);
  g_autoptr (GstHarness) h = harness_new ("cuvupload memory=device");
  const gsize size = (gsize) 1280 * 720 * 4;
  g_autofree guint8 *expected = g_malloc (size);

  gst_harness_set_src_caps (h, harness_caps (&desc));
  for (int i = 0; i < 24; i++) {
    GstBuffer *buffer = gst_harness_create_buffer (h, size);
    const CuvBlock *block = cuv_memory_block (gst_buffer_peek_memory (buffer, 0));

    g_assert_nonnull (block);
    g_assert_cmpint (block->kind, ==, CUV_BLOCK_PINNED);
    gst_buffer_memset (buffer, 0, i, size);
    g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_OK);
  }

  for (int i = 0; i < 24; i++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);

    g_assert_cmpint (
        cuv_memory_block (gst_buffer_peek_memory (buffer, 0))->kind, ==, CUV_BLOCK_DEVICE);
    memset (expected, i, size);
    g_assert_cmpint (gst_buffer_memcmp (buffer, 0, expected, size), ==, 0);
  }
}

static void
test_bad_buffers (void)
{
  static const struct {
    gsize size;
    GstVideoFormat format;
    guint width;
    gint stride;
    gsize offset;
    const char *error;
  } cases[] = {
    { 255, 0, 0, 0, 0, "*255 bytes is too short for GRAY8 16x16*" },
    { 0, 0, 0, 0, 0, "*0 bytes is too short*" },
    { 256, GST_VIDEO_FORMAT_GRAY8, 16, 32, 0, "*too short*" },
    { 256, GST_VIDEO_FORMAT_GRAY8, 16, 16, G_MAXSIZE - 8, "*too short*" },
    { 256, GST_VIDEO_FORMAT_GRAY8, 16, 15, 0, "*stride of 15*" },
    { 256, GST_VIDEO_FORMAT_GRAY8, 16, -16, 240, "*stride of -16*" },
    { 256, GST_VIDEO_FORMAT_GRAY8, 8, 16, 0, "*says GRAY8 8x16*caps say GRAY8 16x16*" },
    { 1024, GST_VIDEO_FORMAT_RGBA, 16, 64, 0, "*says RGBA*" },
  };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 16, 16);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new ("cuvupload");
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, cases[i].size, NULL);
    gsize offsets[GST_VIDEO_MAX_PLANES] = { cases[i].offset };
    gint strides[GST_VIDEO_MAX_PLANES] = { cases[i].stride };

    if (cases[i].format)
      gst_buffer_add_video_meta_full (
          buffer, 0, cases[i].format, cases[i].width, 16, 1, offsets, strides);
    gst_harness_set_src_caps (h, harness_caps (&desc));
    g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_ERROR);
    harness_assert_error (h, cases[i].error);
  }
}

static void
test_no_palette (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload");

  gst_harness_set_src_caps_str (h, "video/x-raw,format=RGB8P,width=16,height=16,framerate=25/1");
  g_assert_cmpint (
      gst_harness_push (h, gst_buffer_new_allocate (NULL, 256, NULL)), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*without their palette*ffmpeg*");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_data_func ("/round-trip", "cuvupload ! cuvdownload", test_every_format_and_size);
  g_test_add_data_func ("/cpu-map", "cuvupload", test_every_format_and_size);
  g_test_add_data_func ("/passthrough", "cuvdownload ! cuvupload ! cuvupload ! cuvdownload",
      test_every_format_and_size);
  g_test_add_func ("/odd-strides-and-separate-planes", test_odd_strides_and_separate_planes);
  g_test_add_func ("/pinned-pool", test_pinned_pool);
  g_test_add_func ("/bad-buffers", test_bad_buffers);
  g_test_add_func ("/no-palette", test_no_palette);
  return g_test_run ();
}
