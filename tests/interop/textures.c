/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a launch line that ends in cudaglsink. Reads each texture back on its way to the screen, and
 * prints what checksumsink would. */
#include <gst/gst.h>

static GstPadProbeReturn
print_checksum (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;

  g_assert_true (gst_memory_is_type (gst_buffer_peek_memory (info->data, 0), "GLMemoryPBO"));
  g_assert_true (gst_buffer_map (info->data, &map, GST_MAP_READ));

  g_autofree char *sum = g_compute_checksum_for_data (G_CHECKSUM_SHA1, map.data, map.size);
  g_print ("%" GST_TIME_FORMAT " %s\n", GST_TIME_ARGS (GST_BUFFER_PTS (info->data)), sum);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);

  g_autoptr (GstElement) pipeline = gst_parse_launchv ((const char **) argv + 1, &error);
  g_assert_no_error (error);

  g_autoptr (GstElement) upload = gst_bin_get_by_name (GST_BIN (pipeline), "upload");
  gst_pad_add_probe (upload->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, print_checksum, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  /* A warning would be of a detour through the host. */
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  if (GST_MESSAGE_TYPE (end) != GST_MESSAGE_EOS)
    g_error ("%s", gst_structure_to_string (gst_message_get_structure (end)));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return 0;
}
