/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Four cameras in one pipeline. Every element has a stream of its own, so the branches overlap on
 * the GPU with nothing to set up. Once a second it prints what each one's flow costs.
 *
 *   four-cameras ['v4l2src device=/dev/video0 io-mode=userptr' ...] */
#include <cuv/cuv.h>

#include "example.h"

#define CAMERAS 4

static guint64
counter (const GstStructure *stats, const char *name)
{
  guint64 value = 0;

  gst_structure_get_uint64 (stats, name, &value);
  return value;
}

static void
report (GstElement *pipeline)
{
  g_autoptr (GstStructure) all = cuv_get_stats ();

  for (int i = 0; i < CAMERAS; i++) {
    g_autofree char *name = g_strdup_printf ("flow%d", i);
    g_autoptr (GstElement) flow = gst_bin_get_by_name (GST_BIN (pipeline), name);
    g_autoptr (GstStructure) stats = NULL;

    g_object_get (flow, "stats", &stats, NULL);
    g_print ("camera %d: %" G_GUINT64_FORMAT " frames, %.2f ms each\n", i,
        counter (stats, "frames"),
        1e-6 * (double) counter (stats, "device-time") /
            (double) MAX (counter (stats, "timed-frames"), 1));
  }
  g_print ("in all: %" G_GUINT64_FORMAT " allocations, %" G_GUINT64_FORMAT " bytes to the host\n",
      counter (all, "allocations"), counter (all, "bytes-to-host"));
}

int
main (int argc, char **argv)
{
  g_autoptr (GString) line = g_string_new (NULL);

  gst_init (&argc, &argv);
  for (int i = 0; i < CAMERAS; i++)
    g_string_append_printf (line,
        "%s ! cuvupload ! cudaflowtvl1 name=flow%d quality=fast measure-time=true ! fakesink ",
        i + 1 < argc ? argv[i + 1] : EXAMPLE_SOURCE " is-live=true num-buffers=150", i);

  GstElement *pipeline = example_launch ("%s", line->str);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (!example_has_ended (pipeline, GST_SECOND))
    report (pipeline);

  report (pipeline);
  example_free (pipeline);
  return 0;
}
