/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/chain.h"

#include <cuv/cuv.h>
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>

#include "tools/extract/pipeline.h"

#define SINK "appsink sync=false async=false enable-last-sample=false"

/* GStreamer's numbers for the range, followed by an unknown matrix, transfer and primaries. */
#define FULL_RANGE "1:0:0:0"
#define LIMITED_RANGE "2:0:0:0"

struct Chain {
  const Options *options;
  int gpu;

  int width, height;
  GstElement *pipeline;
  GstPad *input;
  GstElement *sinks[2];
  Picture format; /* of the last caps that were sent; it has no pixels */
  CuvSource *source; /* of that format, if it is on the GPU */
  GQueue held; /* of GstBuffer */
};

Chain *
chain_new (const Options *options, int gpu)
{
  Chain *self = g_new0 (Chain, 1);

  self->options = options;
  self->gpu = gpu;
  return self;
}

int
chain_count_series (const Chain *self)
{
  return self->options->type == SAVE_JPG ? 2 : 1;
}

static char *
describe (const Chain *self)
{
  const Options *options = self->options;
  GString *line = g_string_new (NULL);

  g_string_printf (line,
      "cuvupload name=input cuda-device-id=%d ! cuvconvert ! video/x-raw(memory:CUDAMemory),"
      "width=%d,height=%d,format=GRAY8,colorimetry=" FULL_RANGE " ! "
      "cudaflowtvl1 quality=%s direction=%s ! ",
      self->gpu, self->width, self->height, options->quality,
      options->step > 0 ? "forward" : "backward");

  if (options->type == SAVE_JPG)
    g_string_append_printf (line,
        "tee name=flow "
        "flow. ! cudaflowview mode=flow-x bound=%d ! cuvdownload ! " SINK " name=sink0 "
        "flow. ! cudaflowview mode=flow-y bound=%d ! cuvdownload ! " SINK " name=sink1",
        options->bound, options->bound);
  else
    g_string_append (line, "cudaflowenc ! " SINK " name=sink0");
  return g_string_free (line, FALSE);
}

void
chain_release (Chain *self)
{
  while (self->held.length)
    gst_buffer_unref (g_queue_pop_head (&self->held));
}

static void
tear_down (Chain *self)
{
  g_clear_object (&self->source);
  g_clear_pointer (&self->input, gst_object_unref);
  g_clear_pointer (&self->sinks[0], gst_object_unref);
  g_clear_pointer (&self->sinks[1], gst_object_unref);
  g_clear_pointer (&self->pipeline, pipeline_free);
  self->format = (Picture){ 0 };
}

static void
start_stream (Chain *self)
{
  gst_pad_send_event (self->input, gst_event_new_stream_start ("cuv-extract"));
}

gboolean
chain_configure (Chain *self, int width, int height, GError **error)
{
  if (self->input && width == self->width && height == self->height)
    return TRUE;

  tear_down (self);
  self->width = width;
  self->height = height;

  g_autofree char *description = describe (self);
  if (!(self->pipeline = pipeline_new (description, error)) ||
      !pipeline_play (self->pipeline, error))
    return FALSE;

  g_autoptr (GstElement) input = gst_bin_get_by_name (GST_BIN (self->pipeline), "input");
  self->input = gst_element_get_static_pad (input, "sink");
  self->sinks[0] = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink0");
  self->sinks[1] = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink1");
  start_stream (self);
  return TRUE;
}

static gboolean
send_caps (Chain *self, const Picture *picture)
{
  GstSegment segment;

  if (picture->width == self->format.width && picture->height == self->format.height &&
      picture->is_limited == self->format.is_limited && picture->is_on_gpu == !!self->source)
    return TRUE;

  self->format = (Picture){ picture->width, picture->height, 1, picture->is_limited };

  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "GRAY8", "width", G_TYPE_INT,
          picture->width, "height", G_TYPE_INT, picture->height, "framerate", GST_TYPE_FRACTION, 0,
          1, "colorimetry", G_TYPE_STRING, picture->is_limited ? LIMITED_RANGE : FULL_RANGE, NULL);

  g_clear_object (&self->source);
  if (picture->is_on_gpu) {
    if (!(self->source = cuv_source_new (self->gpu, caps, NULL)))
      return FALSE;
    gst_caps_replace (&caps, cuv_source_get_caps (self->source));
  }

  gst_segment_init (&segment, GST_FORMAT_TIME);
  return gst_pad_send_event (self->input, gst_event_new_caps (caps)) &&
      gst_pad_send_event (self->input, gst_event_new_segment (&segment));
}

static GstBuffer *
wrap_host (const Picture *picture)
{
  gsize size = g_bytes_get_size (picture->owner);
  GstBuffer *buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY, picture->data, size, 0,
      size, g_bytes_ref (picture->owner), (GDestroyNotify) g_bytes_unref);

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
      picture->width, picture->height, 1, (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
      (int[GST_VIDEO_MAX_PLANES]){ picture->stride });
  return buffer;
}

/* libavcodec has NVDEC write on the default stream. */
static GstBuffer *
wrap_device (Chain *self, const Picture *picture)
{
  GstBuffer *buffer =
      cuv_source_wrap (self->source, (gpointer[]){ picture->data }, &picture->stride, 1, NULL,
          (CuvReleaseFunc) g_bytes_unref, g_bytes_ref (picture->owner), NULL);

  if (buffer)
    g_queue_push_tail (&self->held, gst_buffer_ref (buffer));
  if (self->held.length > CHAIN_HELD)
    gst_buffer_unref (g_queue_pop_head (&self->held));
  return buffer;
}

static gboolean
send_picture (Chain *self, const Picture *picture)
{
  GstBuffer *buffer = picture->is_on_gpu ? wrap_device (self, picture) : wrap_host (picture);

  return buffer && gst_pad_chain (self->input, buffer) == GST_FLOW_OK;
}

/* With no @outputs, drops any that there are. */
static gboolean
run (Chain *self, const Picture *picture, GQueue *outputs, GError **error)
{
  gboolean ok = send_caps (self, picture) && send_picture (self, picture);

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
chain_restart (Chain *self, const Picture *picture, GError **error)
{
  start_stream (self);
  return run (self, picture, NULL, error);
}

gboolean
chain_push (Chain *self, const Picture *picture, GQueue *outputs, GError **error)
{
  return run (self, picture, outputs, error);
}

void
chain_free (Chain *self)
{
  tear_down (self);
  g_free (self);
}
