/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a launch line on the GPU, and says whether it kept our promises while it streamed. */
#include <gst/gst.h>

#include "common/device/device.h"
#include "tests/audit/watch.h"
#include "tests/support/test.h"

#define EXIT_BROKEN 1
#define EXIT_CANNOT_RUN 2

static int frames = 1000, warm_up = 100;
static gboolean needs_overlap;

static const GOptionEntry options[] = {
  { "frames", 0, 0, G_OPTION_ARG_INT, &frames, "Frames to watch (default: 1000)", "N" },
  { "warm-up", 0, 0, G_OPTION_ARG_INT, &warm_up, "Frames to let pass first (default: 100)", "N" },
  { "overlap", 0, 0, G_OPTION_ARG_NONE, &needs_overlap,
      "Require kernels of different streams to overlap", NULL },
  { NULL },
};

static GstElement *pipeline;
static gint sinks, warm_sinks, finished_sinks;
static gint64 start_time, end_time;

/* The watch lasts from when every sink is warm until every sink has had its frames since. */
static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  int *seen = data;

  if (*seen == warm_up && g_atomic_int_get (&warm_sinks) < sinks)
    return GST_PAD_PROBE_OK;
  ++*seen;

  if (*seen == warm_up && g_atomic_int_add (&warm_sinks, 1) + 1 == sinks) {
    watch_begin ();
    start_time = g_get_monotonic_time ();
  } else if (*seen - warm_up == frames && g_atomic_int_add (&finished_sinks, 1) + 1 == sinks) {
    watch_end ();
    end_time = g_get_monotonic_time ();
    gst_element_post_message (pipeline, gst_message_new_eos (GST_OBJECT (pipeline)));
  }
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *sink, GstPad *pad, gpointer unused)
{
  sinks++;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_frame, g_new0 (int, 1), g_free);
  return TRUE;
}

static gboolean
run (GError **error)
{
  for (GList *l = GST_IS_BIN (pipeline) ? GST_BIN_CHILDREN (pipeline) : NULL; l; l = l->next) {
    if (GST_OBJECT_FLAG_IS_SET (l->data, GST_ELEMENT_FLAG_SINK))
      gst_element_foreach_sink_pad (l->data, watch_pad, NULL);
  }
  if (sinks == 0) {
    g_set_error_literal (
        error, CUV_ERROR, CUV_ERROR_SETTINGS, "The line needs a source and a sink");
    return FALSE;
  }

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  else if (end_time == 0)
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The stream ended before %d + %d frames. Lower --frames, or use a longer one", warm_up,
        frames);
  return *error == NULL;
}

static gboolean
report (const WatchTotals *t)
{
  static const char *const calls[] = { "allocations", "frees", "context syncs",
    "default-stream calls" };
  static const char *const copies[] = { "host-to-device", "device-to-host", "device-to-device" };
  gboolean held =
      t->kernels > 0 && t->copies[WATCH_TO_HOST] == 0 && (t->overlap_ns > 0 || !needs_overlap);

  g_print ("%d frames after %d, in %.1f ms\n", frames, warm_up, (end_time - start_time) / 1e3);
  for (int i = 0; i < WATCH_N_CALLS; i++) {
    g_print ("%8" G_GUINT64_FORMAT " %s\n", t->calls[i], calls[i]);
    held = held && t->calls[i] == 0;
  }
  for (int i = 0; i < WATCH_N_COPIES; i++)
    g_print (
        "%8" G_GUINT64_FORMAT " %s copies, %.1f MB\n", t->copies[i], copies[i], t->bytes[i] / 1e6);
  g_print ("%8" G_GUINT64_FORMAT
           " kernels, running for %.1f ms, of which %.1f ms on several streams at once\n",
      t->kernels, t->busy_ns / 1e6, t->overlap_ns / 1e6);
  g_print ("The promises %s\n", held ? "held" : "did NOT hold");
  return held;
}

static int
give_up (const char *reason)
{
  g_printerr ("%s\n", reason);
  return EXIT_CANNOT_RUN;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("LAUNCH-LINE");
  g_autoptr (GError) error = NULL;

  g_setenv ("CUV_BACKEND", "cuda", TRUE);
  g_option_context_add_main_entries (context, options, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, &error))
    return give_up (error->message);
  if (frames < 1 || warm_up < 1)
    return give_up ("--frames and --warm-up must be 1 or more");

  if (!cuv_device_open (CUV_DEVICE_AUTO, NULL, &error)) {
    g_print ("SKIP: %s\n", error->message);
    return TEST_EXIT_SKIP;
  }

  watch_init ();
  pipeline =
      gst_parse_launchv_full ((const char **) argv + 1, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!pipeline || !run (&error))
    return give_up (error->message);

  WatchTotals totals = watch_totals ();
  return report (&totals) ? 0 : EXIT_BROKEN;
}
