/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GStreamer routine that the examples have in common. Any error ends the program. */
#pragma once

#include <gst/gst.h>
#include <stdlib.h>

/* Rings that move two pixels to the left in each frame. */
#define EXAMPLE_SOURCE "videotestsrc pattern=zone-plate kx2=5 ky2=5 horizontal-speed=2"

#define EXAMPLE_CUDA(call) \
  do { \
    cudaError_t result = (call); \
    if (result != cudaSuccess) \
      example_fail (cudaGetErrorString (result)); \
  } while (0)

G_GNUC_NORETURN static inline void
example_fail (const char *reason)
{
  g_printerr ("%s\n", reason);
  _Exit (EXIT_FAILURE);
}

static inline void
example_on_error (GstBus *bus, GstMessage *message, gpointer unused)
{
  GError *error;

  gst_message_parse_error (message, &error, NULL);
  example_fail (error->message);
}

G_GNUC_PRINTF (1, 2) static inline GstElement *example_launch (const char *format, ...)
{
  GError *error = NULL;
  va_list args;

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);

  GstElement *pipeline = gst_parse_launch (line, &error);
  if (error)
    example_fail (error->message);

  gst_bus_enable_sync_message_emission (GST_ELEMENT_BUS (pipeline));
  g_signal_connect (
      GST_ELEMENT_BUS (pipeline), "sync-message::error", G_CALLBACK (example_on_error), NULL);
  return (GstElement *) gst_object_ref_sink (pipeline);
}

/* TRUE if the stream ends within @timeout. */
static inline gboolean
example_has_ended (GstElement *pipeline, GstClockTime timeout)
{
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), timeout, GST_MESSAGE_EOS);

  return end != NULL;
}

static inline void
example_free (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

/* Waits for the end of the stream, and frees @pipeline. */
static inline void
example_finish (GstElement *pipeline)
{
  example_has_ended (pipeline, GST_CLOCK_TIME_NONE);
  example_free (pipeline);
}
