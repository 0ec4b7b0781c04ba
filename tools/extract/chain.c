/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/chain.h"

#include <gst/app/gstappsink.h>

#include "tools/extract/pipeline.h"

#define ON_GPU "video/x-raw(memory:CUDAMemory)"

struct Chain {
  const Options *options;
  const Gpu *gpu;

  char *description;
  GstElement *pipeline;
  GstPad *input;
  GstElement *sinks[2];
  GstCaps *caps; /* the last that were sent */
};

Chain *
chain_new (const Options *options, const Gpu *gpu)
{
  Chain *self = g_new0 (Chain, 1);

  self->options = options;
  self->gpu = gpu;
  return self;
}

int
chain_count_series (const Chain *self)
{
  return self->options->step && self->options->type == SAVE_JPG ? 2 : 1;
}

static void
describe_picture (const Chain *self, GString *line, GstCaps *caps, int quarter_turns)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gboolean sideways = quarter_turns % 2;
  int width = 1, height = 1;

  gst_structure_get_int (s, sideways ? "height" : "width", &width);
  gst_structure_get_int (s, sideways ? "width" : "height", &height);
  options_resize (self->options, &width, &height);

  g_string_append_printf (line,
      "cuvupload name=input cuda-device-id=%d ! cuvconvert ! " ON_GPU
      ",format=%s,width=%d,height=%d",
      self->gpu->id, self->options->step ? "GRAY8" : "RGB", sideways ? height : width,
      sideways ? width : height);

  if (quarter_turns) {
    int cos = sideways ? 0 : -1, sin = sideways ? 2 - quarter_turns : 0;

    g_string_append_printf (line,
        " ! cudawarp interpolation=nearest matrix=\"<%d,%d,%d,%d,%d,%d,0,0,1>\" ! " ON_GPU
        ",width=%d,height=%d",
        cos, -sin, quarter_turns == 3 ? 0 : width - 1, sin, cos,
        quarter_turns == 1 ? 0 : height - 1, width, height);
  }
}

static void
describe_output (const Options *options, GString *line)
{
  if (options->step == 0) {
    g_string_append (line, " ! cuvdownload ! " PIPELINE_SINK " name=sink0");
    return;
  }

  g_string_append_printf (line, " ! cudaflowtvl1 quality=%s direction=%s", options->quality,
      options->step > 0 ? "forward" : "backward");
  if (options->type != SAVE_JPG) {
    g_string_append (line, " ! cudaflowenc ! " PIPELINE_SINK " name=sink0");
    return;
  }

  g_string_append (line, " ! tee name=flow");
  for (int i = 0; i < 2; i++)
    g_string_append_printf (line,
        " flow. ! cudaflowview mode=flow-%c bound=%d ! cuvdownload ! " PIPELINE_SINK " name=sink%d",
        "xy"[i], options -> bound, i);
}

static void
tear_down (Chain *self)
{
  g_clear_pointer (&self->input, gst_object_unref);
  g_clear_pointer (&self->sinks[0], gst_object_unref);
  g_clear_pointer (&self->sinks[1], gst_object_unref);
  g_clear_pointer (&self->pipeline, pipeline_free);
  g_clear_pointer (&self->caps, gst_caps_unref);
  g_clear_pointer (&self->description, g_free);
}

static void
start_stream (Chain *self)
{
  gst_pad_send_event (self->input, gst_event_new_stream_start ("cuv-extract"));
}

gboolean
chain_configure (Chain *self, GstCaps *caps, int quarter_turns, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);

  describe_picture (self, line, caps, quarter_turns);
  describe_output (self->options, line);
  if (g_strcmp0 (line->str, self->description) == 0)
    return TRUE;

  tear_down (self);
  if (!(self->pipeline = pipeline_new (line->str, error)) || !pipeline_play (self->pipeline, error))
    return FALSE;

  g_autoptr (GstElement) upload = gst_bin_get_by_name (GST_BIN (self->pipeline), "input");
  self->input = gst_element_get_static_pad (upload, "sink");
  self->sinks[0] = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink0");
  self->sinks[1] = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink1");
  self->description = g_strdup (line->str);
  start_stream (self);
  return TRUE;
}

static gboolean
send_caps (Chain *self, GstCaps *caps)
{
  GstSegment segment;

  if (self->caps && gst_caps_is_equal (caps, self->caps))
    return TRUE;

  gst_caps_replace (&self->caps, caps);

  /* The filters refuse fields. Take an interlaced frame for one picture. */
  g_autoptr (GstCaps) progressive = gst_caps_copy (caps);
  gst_structure_remove_fields (
      gst_caps_get_structure (progressive, 0), "interlace-mode", "field-order", NULL);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  return gst_pad_send_event (self->input, gst_event_new_caps (progressive)) &&
      gst_pad_send_event (self->input, gst_event_new_segment (&segment));
}

/* With no @outputs, drops any that there are. */
static gboolean
run (Chain *self, GstSample *frame, GQueue *outputs, GError **error)
{
  gboolean ok = send_caps (self, gst_sample_get_caps (frame)) &&
      gst_pad_chain (self->input, gst_buffer_ref (gst_sample_get_buffer (frame))) == GST_FLOW_OK;

  for (int i = 0; ok && i < chain_count_series (self); i++) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sinks[i]), 0);

    if (outputs && (ok = sample != NULL))
      g_queue_push_tail (outputs, g_steal_pointer (&sample));
  }

  if (ok ? pipeline_check (self->pipeline, error)
         : pipeline_fail (self->pipeline, "The plugin does not take its frames", error))
    return TRUE;
  tear_down (self);
  return FALSE;
}

gboolean
chain_restart (Chain *self, GstSample *frame, GError **error)
{
  start_stream (self);
  return run (self, frame, NULL, error);
}

gboolean
chain_push (Chain *self, GstSample *frame, GQueue *outputs, GError **error)
{
  return run (self, frame, outputs, error);
}

void
chain_free (Chain *self)
{
  tear_down (self);
  g_free (self);
}
