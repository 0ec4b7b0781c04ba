/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters give and take OpenGL's memory. Upstream's own upload and download give what is expected.
 * Needs a display, or GST_GL_WINDOW. */
#include "common/device/counters.h"
#include "tests/support/camera.h"
#include "tests/support/pipeline.h"

#define SOURCE MOVING_SOURCE " num-buffers=9 ! video/x-raw,width=72,height=40,format=%s"
#define GL "video/x-raw(memory:GLMemory)"
#define SINK " ! fakesink name=sink"

static const char *const formats[] = { "RGBA", "BGRx", "NV12", "I420", "GRAY8" };

/* The stand-in's OpenGL runs on its second GPU. */
static const char *
on_gl_device (void)
{
  return test_is_emulated () ? "cuda-device-id=1" : "";
}

/* Of a line in which the filter is called `it`. On a GPU, no frame may cross the bus that way. */
static char *
output_without_copies (const char *line, CuvCounter counter)
{
  g_autoptr (GstElement) pipeline = pipeline_new ("%s" SINK, line);
  GPtrArray *frames = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  if (cuv_device_info (test_device ())->is_cuda)
    g_assert_cmpuint (camera_stat (pipeline, "it", counter), ==, 0);
  return samples_describe (frames);
}

static void
test_out (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *line =
        g_strdup_printf (SOURCE " ! cudadilate name=it %s ! " GL " ! gldownload ! video/x-raw",
            formats[i], on_gl_device ());
    g_autofree char *actual = output_without_copies (line, CUV_COUNTER_BYTES_TO_HOST);
    g_autofree char *expected = pipeline_output (SOURCE " ! cudadilate" SINK, formats[i]);

    g_assert_cmpstr (actual, ==, expected);
  }
}

static void
test_in (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *line =
        g_strdup_printf (SOURCE " ! glupload ! " GL " ! cudadilate name=it %s ! video/x-raw",
            formats[i], on_gl_device ());
    g_autofree char *actual = output_without_copies (line, CUV_COUNTER_BYTES_TO_DEVICE);
    g_autofree char *expected = pipeline_output (SOURCE " ! cudadilate" SINK, formats[i]);

    g_assert_cmpstr (actual, ==, expected);
  }
}

static void
test_our_textures_are_read_back_in (void)
{
  g_autofree char *actual = pipeline_output (
      SOURCE " ! cudadilate %s ! " GL " ! cudaerode ! video/x-raw" SINK, "NV12", on_gl_device ());
  g_autofree char *expected = pipeline_output (SOURCE " ! cudadilate ! cudaerode" SINK, "NV12");

  g_assert_cmpstr (actual, ==, expected);
}

/* Every frame differs, and OpenGL draws it: a missing wait would show as an earlier one. */
static void
test_drawn_frames_are_not_stale (void)
{
#define DRAWN "gltestsrc pattern=blink num-buffers=20 ! " GL ",format=RGBA,width=320,height=240"
#define SWAP " ! glcolorconvert ! " GL ",format=BGRA ! gldownload ! video/x-raw"
  g_autofree char *line = g_strdup_printf (DRAWN " ! cudaerode name=it %s" SWAP, on_gl_device ());
  g_autofree char *actual = output_without_copies (line, CUV_COUNTER_BYTES_TO_HOST);
  g_autofree char *expected = pipeline_output (DRAWN SWAP SINK);

  g_assert_cmpstr (actual, ==, expected);
}

/* As the sinks of GTK and Qt ask. */
static void
test_a_consumer_of_rgba_alone (void)
{
  static const char *const filters[] = { "cudadilate", "cudaflowtvl1 quality=fast",
    "cudaflowtvl1 quality=fast ! cudaflowview mode=mask",
    "cudaflowtvl1 quality=fast ! cudastabilize lookahead=3" };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autofree char *actual =
        pipeline_output (SOURCE " ! %s ! " GL ",format=RGBA ! gldownload ! video/x-raw" SINK,
            i % 2 ? "YUY2" : "NV12", filters[i]);
    g_autofree char *expected =
        pipeline_output (SOURCE " ! %s ! cuvconvert ! video/x-raw,format=RGBA" SINK,
            i % 2 ? "YUY2" : "NV12", filters[i]);

    g_assert_cmpstr (actual, ==, expected);
  }
}

static void
test_upstreams_elements_link_directly (void)
{
  static const char *const lines[] = { "videotestsrc ! cudadilate name=it ! glimagesink",
    "videotestsrc ! video/x-raw,format=UYVY ! cudadilate name=it ! glimagesink",
    "videotestsrc ! cudadilate name=it ! glvideomixer ! fakesink",
    "gltestsrc ! glcolorconvert ! " GL ",format=NV12 ! cudadilate name=it ! glimagesink" };
  g_autoptr (GstElementFactory) mixer = gst_element_factory_find ("glvideomixer");

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    if (!mixer && strstr (lines[i], "mixer"))
      continue;

    g_autoptr (GstElement) pipeline = pipeline_new ("%s", lines[i]);
    GstElement *it = pipeline_child (pipeline, "it");
    g_autoptr (GstIterator) sources = gst_bin_iterate_sources (GST_BIN (pipeline));
    g_auto (GValue) source = G_VALUE_INIT;

    gst_iterator_next (sources, &source);
    g_object_set (g_value_get_object (&source), "num-buffers", 2, NULL);
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    g_assert_cmpint (gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND), ==,
        GST_STATE_CHANGE_SUCCESS);

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (it->srcpads->data);
    g_assert_cmpstr (cuv_caps_memory (caps), ==, "memory:GLMemory");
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

  g_test_add_func ("/out", test_out);
  g_test_add_func ("/in", test_in);
  g_test_add_func ("/our-textures-are-read-back-in", test_our_textures_are_read_back_in);
  g_test_add_func ("/drawn-frames-are-not-stale", test_drawn_frames_are_not_stale);
  g_test_add_func ("/a-consumer-of-rgba-alone", test_a_consumer_of_rgba_alone);
  g_test_add_func ("/upstreams-elements-link-directly", test_upstreams_elements_link_directly);
  return g_test_run ();
}
