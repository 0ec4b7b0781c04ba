/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nano SOURCE: the line that a Jetson's owner types, on the stand-in driver as a Nano. */
#include <gst/base/gstbasesink.h>

#include "tests/support/camera.h"
#include "tests/support/standin/standin.h"

#define WARM_UP 3
#define FRAMES 6

#define LINE \
  "cudaupload name=in ! cudaflowtvl1 quality=fast name=flow ! cudaflowview mode=overlay ! " \
  "cudaglsink name=display"

/* Counted where the sink would drop a late frame, if it did. */
static void
wait_until_shown (GstElement *pipeline, int frames)
{
  g_autoptr (GstElement) display = gst_bin_get_by_name (GST_BIN (pipeline), "display");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (display), "sink");
  GstClockTime last = GST_CLOCK_TIME_NONE;

  while (frames > 0) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), 10 * GST_MSECOND, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_autoptr (GstSample) sample = NULL;

    /* The stand-in's one warning is that OpenGL does not run on it. */
    if (message && (message->type == GST_MESSAGE_ERROR || GST_IS_BASE_SINK (message->src)))
      g_error ("%s", gst_structure_to_string (gst_message_get_structure (message)));

    g_object_get (sink, "last-sample", &sample, NULL);
    if (sample && GST_BUFFER_PTS (gst_sample_get_buffer (sample)) != last) {
      last = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
      frames--;
    }
  }
}

static void
test_line (gconstpointer source)
{
  g_autofree char *line = g_strconcat (source, " ! " LINE, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (line, &error));

  g_assert_no_error (error);
  g_assert_true (cuv_device_info (test_device ())->integrated);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  wait_until_shown (pipeline, WARM_UP);
  standin_reset ();
  wait_until_shown (pipeline, FRAMES);

  g_assert_cmpuint (standin_count (STANDIN_KERNELS_DONE), >=, FRAMES);
  g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_FREES), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_DEVICE_SYNCS), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_BYTES_UP), ==, 0);
  g_assert_cmpuint (camera_bytes_copied (pipeline, "in"), ==, 0);
  g_test_message ("the flow took %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " frames",
      camera_stat (pipeline, "flow", CUV_COUNTER_FRAMES),
      camera_stat (pipeline, "in", CUV_COUNTER_FRAMES));
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_assert_cmpint (argc, ==, 2);
  g_test_add_data_func ("/line", argv[1], test_line);
  return g_test_run ();
}
