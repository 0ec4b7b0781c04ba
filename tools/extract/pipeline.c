/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/pipeline.h"

#include <string.h>

#include "tools/extract/error.h"

GstElement *
pipeline_new (const char *description, GError **error)
{
  GstElement *pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  return pipeline ? gst_object_ref_sink (pipeline) : NULL;
}

gboolean
pipeline_play (GstElement *pipeline, GError **error)
{
  return gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE ||
      pipeline_fail (pipeline, "GStreamer could not start", error);
}

gboolean
pipeline_check (GstElement *pipeline, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) cause = NULL;

  if (!message)
    return TRUE;

  gst_message_parse_error (message, &cause, NULL);
  int length = (int) strlen (cause->message) - g_str_has_suffix (cause->message, ".");
  return FAIL (error, "%.*s", length, cause->message);
}

gboolean
pipeline_fail (GstElement *pipeline, const char *otherwise, GError **error)
{
  return pipeline_check (pipeline, error) && FAIL (error, "%s", otherwise);
}

void
pipeline_free (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}
