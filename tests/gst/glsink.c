/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaglsink: the pixels in its textures. Needs a display, or GST_GL_WINDOW. */
#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>
#include <gst/video/navigation.h>

#include "common/device/counters.h"
#include "tests/support/pipeline.h"
#include "tests/support/scene.h"

/* Mapping a GL buffer on the CPU reads its texture back. */
static Picture *
read_texture (GstHarness *h)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (h->element), "sink");
  g_autoptr (GstSample) sample = NULL;
  CuvFrameInfo info;

  g_object_get (sink, "last-sample", &sample, NULL);
  g_assert_nonnull (sample);
  g_assert_true (gst_memory_is_type (
      gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0), "GLMemoryPBO"));
  g_assert_true (cuv_frame_info_from_caps (&info, gst_sample_get_caps (sample), NULL));
  return harness_picture (gst_sample_get_buffer (sample), &info);
}

static GstHarness *
new_sink (const char *before)
{
  return harness_new ("%s cudaglsink sync=false async=false", before);
}

/* More frames than textures, so each is reused. */
static void
check_rgba_is_exact (GstHarness *h, gboolean takes_detour)
{
  for (int i = 0; i < 20; i++) {
    CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBA, i < 10 ? 131 : 64, i < 10 ? 77 : 200);
    g_autoptr (Picture) in = picture_new_random (&desc, i);

    g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

    g_autoptr (Picture) shown = read_texture (h);
    g_assert_cmpfloat (picture_max_difference (in, shown), ==, 0);
  }

  for (int i = 0; i < 2; i++) {
    g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);

    if (i == 0 && takes_detour)
      g_assert_true (warning && g_pattern_match_simple ("*through system memory*", warning));
    else
      g_assert_cmpstr (warning, ==, NULL);
  }
}

/* Only the stand-in has a GPU that OpenGL does not run on: its first. */
static void
test_rgba_is_exact (gconstpointer before)
{
  g_autoptr (GstHarness) h = new_sink (before);

  check_rgba_is_exact (h, test_is_emulated ());
}

static void
test_the_gpu_that_draws (void)
{
  g_autoptr (GstHarness) h = new_sink ("cuvupload cuda-device-id=1 !");
  guint64 before = cuv_process_counters ().values[CUV_COUNTER_BYTES_TO_HOST];

  check_rgba_is_exact (h, FALSE);
  g_assert_cmpuint (cuv_process_counters ().values[CUV_COUNTER_BYTES_TO_HOST], ==, before);
}

static void
check_colour (GstHarness *h, const CuvImageDesc *desc, const guint8 colour[3])
{
  CuvImageDesc dot = cuv_image_desc (CUV_FORMAT_RGB, 1, 1);
  CuvImageDesc rgba = cuv_image_desc (CUV_FORMAT_RGBA, desc->width, desc->height);
  g_autoptr (Picture) rgb = picture_new (&dot);

  for (int c = 0; c < 3; c++)
    picture_set (rgb, c, 0, 0, colour[desc->format->model == CUV_MODEL_GRAY ? 0 : c]);

  g_autoptr (Picture) in = scene_render (rgb, desc);
  g_autoptr (Picture) expected = scene_render (rgb, &rgba);
  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

  g_autoptr (Picture) shown = read_texture (h);
  g_assert_cmpfloat (picture_max_difference (expected, shown), <=, 2);
}

static void
test_colours (void)
{
  static const guint8 colours[][3] = { { 230, 40, 20 }, { 30, 200, 90 } };
  g_autoptr (GstHarness) h = new_sink ("cuvupload !");

  for (int format = 0; format < CUV_N_COMMON_FORMATS; format++) {
    CuvImageDesc desc = cuv_image_desc (format, 35, 19);

    for (int variant = 0; variant < (desc.format->model == CUV_MODEL_YUV ? 4 : 1); variant++) {
      if (variant == 2)
        desc.color = (CuvColor){ 0.2126f, 0.0722f, .limited_range = TRUE };
      if (variant & 1)
        desc.color.limited_range = FALSE;
      for (guint i = 0; i < G_N_ELEMENTS (colours); i++)
        check_colour (h, &desc, colours[i]);
    }
  }
}

/* Called before each draw, when the framebuffer still holds the last. */
static gboolean
read_drawn (GstElement *sink, GstGLContext *context, GstSample *sample, guint8 *corners)
{
  GLint viewport[4];

  context->gl_vtable->GetIntegerv (GL_VIEWPORT, viewport);
  context->gl_vtable->ReadPixels (0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, corners);
  context->gl_vtable->ReadPixels (
      viewport[2] - 1, viewport[3] - 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, corners + 4);
  return FALSE;
}

/* The dilation is slow, so a draw that did not wait for it would show an earlier frame. */
static void
test_drawn_without_a_window (void)
{
  if (g_strcmp0 (g_getenv ("GST_GL_WINDOW"), "egl-device") != 0) {
    g_test_skip ("there is a window");
    return;
  }

  const int side = cuv_device_info (test_device ())->is_cuda ? 2000 : 64;
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBX, side, side);
  g_autoptr (GstHarness) h =
      new_sink ("cudadilate shape=ellipse kernel-width=101 kernel-height=101 !");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (h->element), "sink");
  guint8 corners[8];

  g_signal_connect (sink, "client-draw", G_CALLBACK (read_drawn), corners);
  for (int shade = 1; shade < 40; shade++) {
    GstBuffer *flat = gst_buffer_new_allocate (NULL, (gsize) 4 * side * side, NULL);

    gst_buffer_memset (flat, 0, shade, gst_buffer_get_size (flat));
    g_assert_cmpint (harness_push_buffer (h, &desc, flat), ==, GST_FLOW_OK);
    for (int c = 0; shade > 2 && c < 8; c += c % 4 == 2 ? 2 : 1)
      g_assert_cmpint (corners[c], ==, shade - 1);
  }
}

static void
test_navigation_goes_upstream (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 64, 48);
  g_autoptr (GstHarness) h = new_sink ("cuvupload !");
  g_autoptr (GstElement) sink = gst_harness_find_element (h, "cudaglsink");
  g_autoptr (Picture) in = picture_new (&desc);
  const char *key = NULL;

  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);
  gst_navigation_send_key_event (GST_NAVIGATION (sink), "key-press", "space");

  while (!key) {
    g_autoptr (GstEvent) event = gst_harness_try_pull_upstream_event (h);

    g_assert_nonnull (event);
    if (gst_navigation_event_get_type (event) == GST_NAVIGATION_EVENT_KEY_PRESS) {
      g_assert_true (gst_navigation_event_parse_key_event (event, &key));
      g_assert_cmpstr (key, ==, "space");
    }
  }
}

/* As an application or a file of raw frames gives them. */
static void
test_the_barest_caps (void)
{
#define BYTES "fakesrc num-buffers=2 sizetype=fixed sizemax=256 filltype=zero format=time"
#define BARE ",format=RGBA,width=8,height=8,framerate=30/1"
  static const char *const lines[] = { BYTES " ! video/x-raw" BARE " ! cudaglsink",
    BYTES " ! video/x-raw(" CUV_CAPS_FEATURE ")" BARE " ! cudaglsink" };

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (GstElement) pipeline = pipeline_new ("%s", lines[i]);

    pipeline_play (pipeline);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  if (!harness_has_display ()) {
    g_print ("1..0 # SKIP no display\n");
    return TEST_EXIT_SKIP;
  }

  g_test_add_data_func ("/rgba-is-exact", "cuvupload !", test_rgba_is_exact);
  g_test_add_data_func ("/system-memory", "", test_rgba_is_exact);
  if (test_is_emulated ())
    g_test_add_func ("/the-gpu-that-draws", test_the_gpu_that_draws);
  g_test_add_func ("/the-barest-caps", test_the_barest_caps);
  g_test_add_func ("/colours", test_colours);
  g_test_add_func ("/drawn-without-a-window", test_drawn_without_a_window);
  g_test_add_func ("/navigation-goes-upstream", test_navigation_goes_upstream);
  return g_test_run ();
}
