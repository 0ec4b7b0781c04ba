/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "examples/extract/decoder.h"

#include <gst/app/app.h>
#include <gst/video/gstvideodecoder.h>
#include <stdlib.h>
#include <string.h>

#include "examples/extract/error.h"
#include "examples/extract/pipeline.h"
#include "examples/extract/truncation.h"

#define SINK "appsink name=sink sync=false enable-last-sample=false max-buffers=4"
#define IN_SYSTEM "video/x-raw"
#define ON_GPU "video/x-raw(memory:CUDAMemory),format=NV12"

/* Polls are counted, and not timed, so that a suspended job does not look stalled. */
#define POLL (50 * GST_MSECOND)
#define MAX_POLLS 2400

/* decodebin's GstAutoplugSelectResult, which has no header. */
typedef enum {
  AUTOPLUG_TRY,
  AUTOPLUG_EXPOSE,
  AUTOPLUG_SKIP,
} Autoplug;

struct Decoder {
  GPtrArray *frame_files; /* NULL for a video file */
  const Gpu *nvdec;
  GstElement *pipeline, *sink;
  guint delivered;
  GstClockTime position;
  gint64 duration; /* -1 if unknown */

  /* The streaming threads write these, atomically. */
  gboolean has_video, is_nvdec;
  GQuark unknown_type;
  int quarter_turns;

  guint files_read; /* by the source's thread */
};

/* The GPU that an NVDEC decoder is for, or -1 if @name is none. Its decoders of the older codecs
 * are left out: the CPU's are quick enough, and more forgiving. */
static int
nvdec_gpu (const char *name)
{
  const char *device = strstr (name, "device");

  if (!g_str_has_prefix (name, "nv") ||
      !g_regex_match_simple ("^nv(h26[45]|vp[89]|av1)(sl|device\\d+)*dec$", name, 0, 0))
    return -1;
  return device ? (int) strtol (device + strlen ("device"), NULL, 10) : 0;
}

void
decoder_prefer_nvdec (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "nvcodec");

  for (GList *item = features; item; item = item->next) {
    guint rank = gst_plugin_feature_get_rank (item->data);

    if (rank != GST_RANK_NONE && nvdec_gpu (GST_OBJECT_NAME (item->data)) >= 0)
      gst_plugin_feature_set_rank (item->data, rank + GST_RANK_PRIMARY);
  }
  gst_plugin_feature_list_free (features);
}

static Autoplug
on_autoplug_select (
    GstElement *bin, GstPad *pad, GstCaps *caps, GstElementFactory *factory, Decoder *self)
{
  const char *name = GST_OBJECT_NAME (factory);
  const char *klass = gst_element_factory_get_metadata (factory, GST_ELEMENT_METADATA_KLASS);

  if (nvdec_gpu (name) >= 0) {
    if (!self->nvdec || nvdec_gpu (name) != self->nvdec->id)
      return AUTOPLUG_SKIP;
    g_atomic_int_set (&self->is_nvdec, TRUE);
    return AUTOPLUG_TRY;
  }

  /* Other hardware has too few buffers to lend, and a playlist would reach for the network. */
  if (strstr (klass, "Hardware") || g_str_has_prefix (name, "nv") || strstr (klass, "Adaptive"))
    return AUTOPLUG_SKIP;
  return strstr (klass, "Audio") && !strstr (klass, "Demux") ? AUTOPLUG_EXPOSE : AUTOPLUG_TRY;
}

static GstCaps *
wanted_caps (const Decoder *self)
{
  return gst_caps_from_string (
      self->nvdec && self->nvdec->context ? ON_GPU "; " IN_SYSTEM : IN_SYSTEM);
}

/* A decoder chooses its memory before it is linked to anything that it could ask. */
static gboolean
on_autoplug_query (GstElement *bin, GstPad *pad, GstElement *child, GstQuery *query, Decoder *self)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS || !GST_IS_VIDEO_DECODER (child))
    return FALSE;

  g_autoptr (GstCaps) wanted = wanted_caps (self);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (wanted, filter ?: wanted, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, result);
  return TRUE;
}

/* By default, decoders drop what they cannot decode, and a flow would span the gap. */
static void
on_element_added (GstBin *pipeline, GstBin *bin, GstElement *element, gpointer unused)
{
  if (GST_IS_VIDEO_DECODER (element))
    gst_video_decoder_set_max_errors (GST_VIDEO_DECODER (element), 0);
}

static void
on_unknown_type (GstElement *bin, GstPad *pad, GstCaps *caps, Decoder *self)
{
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));

  if (!g_str_has_prefix (type, "audio/"))
    g_atomic_int_compare_and_exchange (&self->unknown_type, 0, g_quark_from_string (type));
}

static GstPadProbeReturn
on_sink_event_or_query (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Decoder *self = data;
  g_autofree char *orientation = NULL;
  GstTagList *tags;

  /* cuvupload takes any strides, which saves the decoder a copy. */
  if (GST_IS_QUERY (info->data) && GST_QUERY_TYPE (info->data) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta (info->data, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
  }
  if (!GST_IS_EVENT (info->data) || GST_EVENT_TYPE (info->data) != GST_EVENT_TAG)
    return GST_PAD_PROBE_OK;

  gst_event_parse_tag (info->data, &tags);
  if (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation) &&
      g_str_has_prefix (orientation, "rotate-"))
    g_atomic_int_set (&self->quarter_turns,
        (int) (strtoul (orientation + strlen ("rotate-"), NULL, 10) / 90 % 4));
  return GST_PAD_PROBE_OK;
}

static void
on_pad_added (GstElement *bin, GstPad *pad, Decoder *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad) ?: gst_pad_query_caps (pad, NULL);
  GstElement *next = self->sink;

  if (gst_caps_get_size (caps) == 0 ||
      !gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw") ||
      !g_atomic_int_compare_and_exchange (&self->has_video, FALSE, TRUE))
    return;

  if (!gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory")) {
    next = gst_element_factory_make ("videoconvert", NULL);
    gst_bin_add (GST_BIN (self->pipeline), next);
    gst_element_link (next, self->sink);
    gst_element_sync_state_with_parent (next);
  }

  g_autoptr (GstPad) sink = gst_element_get_static_pad (next, "sink");
  gst_pad_link (pad, sink);
}

static void
on_no_more_pads (GstElement *bin, Decoder *self)
{
  if (!g_atomic_int_get (&self->has_video))
    GST_ELEMENT_ERROR (bin, STREAM, WRONG_TYPE, ("It has no video track"), (NULL));
}

static void
on_need_frame (GstElement *source, guint unused, Decoder *self)
{
  g_autoptr (GError) error = NULL;
  char *data;
  gsize size;

  if (self->files_read == self->frame_files->len) {
    gst_app_src_end_of_stream (GST_APP_SRC (source));
    return;
  }

  const char *path = self->frame_files->pdata[self->files_read];
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (path, &data, &size, &error)) {
    GST_ELEMENT_ERROR (
        source, RESOURCE, READ, ("%s", error ? error->message : "It is not a file"), (NULL));
    return;
  }

  /* The time stamp is the frame's number, in seconds. */
  GstBuffer *buffer = gst_buffer_new_wrapped (data, MAX (size, 1));
  GST_BUFFER_PTS (buffer) = self->files_read++ * GST_SECOND;
  gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
}

static gboolean
open_frames (Decoder *self, GPtrArray *files, GError **error)
{
  const char *codec = video_is_png (files->pdata[0]) ? "png" : "jpeg";
  g_autofree char *description =
      g_strdup_printf ("appsrc name=source format=time caps=image/%s,framerate=1/1,parsed=true ! "
                       "%sdec %s ! videoconvert ! " SINK,
          codec, codec, g_str_equal (codec, "jpeg") ? "idct-method=islow" : "");

  self->frame_files = g_ptr_array_ref (files);
  if (!(self->pipeline = pipeline_new (description, error)))
    return FALSE;

  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (self->pipeline), "source");
  g_signal_connect (source, "need-data", G_CALLBACK (on_need_frame), self);
  return TRUE;
}

static gboolean
open_file (Decoder *self, const char *path, GError **error)
{
  if (!truncation_check (path, error) ||
      !(self->pipeline = pipeline_new ("filesrc name=source ! decodebin name=bin " SINK, error)))
    return FALSE;

  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (self->pipeline), "source");
  g_autoptr (GstElement) bin = gst_bin_get_by_name (GST_BIN (self->pipeline), "bin");

  g_object_set (source, "location", path, NULL);
  g_signal_connect (bin, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  g_signal_connect (bin, "autoplug-query", G_CALLBACK (on_autoplug_query), self);
  g_signal_connect (bin, "unknown-type", G_CALLBACK (on_unknown_type), self);
  g_signal_connect (bin, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (bin, "no-more-pads", G_CALLBACK (on_no_more_pads), self);
  g_signal_connect (self->pipeline, "deep-element-added", G_CALLBACK (on_element_added), NULL);
  if (self->nvdec && self->nvdec->context)
    gst_element_set_context (self->pipeline, self->nvdec->context);
  return TRUE;
}

/* videoconvert is there for the formats that cuvupload lacks, such as those of 10 bits. */
static void
set_up_sink (Decoder *self)
{
  g_autoptr (GstElement) upload =
      gst_object_ref_sink (gst_element_factory_make ("cuvupload", NULL));
  g_autoptr (GstPad) upload_pad = gst_element_get_static_pad (upload, "sink");
  g_autoptr (GstCaps) taken = gst_pad_get_pad_template_caps (upload_pad);
  g_autoptr (GstCaps) wanted = wanted_caps (self);
  g_autoptr (GstCaps) caps = gst_caps_intersect_full (wanted, taken, GST_CAPS_INTERSECT_FIRST);

  self->sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink");
  gst_app_sink_set_caps (GST_APP_SINK (self->sink), caps);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->sink, "sink");
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_PUSH,
      on_sink_event_or_query, self, NULL);
}

static void
explain (Decoder *self, GError **error)
{
  const char *type = g_quark_to_string (g_atomic_int_get (&self->unknown_type));

  if (type && !g_atomic_int_get (&self->has_video)) {
    g_clear_error (error);
    if (g_str_has_prefix (type, "video/"))
      g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
          "No decoder takes %s. Install gstreamer1.0-libav and gstreamer1.0-plugins-bad", type);
    else
      g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "It is %s, not a video", type);
  } else if (self->frame_files && self->delivered < self->frame_files->len) {
    g_prefix_error (
        error, "Cannot decode %s: ", (char *) self->frame_files->pdata[self->delivered]);
  } else {
    g_prefix_error (error, "Cannot decode frame %u: ", self->delivered);
  }
}

Decoder *
decoder_new (const Video *video, GPtrArray *files, const Gpu *nvdec, GError **error)
{
  g_autoptr (Decoder) self = g_new0 (Decoder, 1);

  self->nvdec = nvdec;
  self->duration = -1;
  if (!(video->is_folder ? open_frames (self, files, error) : open_file (self, video->path, error)))
    return NULL;

  set_up_sink (self);
  if (pipeline_play (self->pipeline, error))
    return g_steal_pointer (&self);
  explain (self, error);
  return NULL;
}

static gboolean
accept_frame (Decoder *self, GstSample *sample, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstSegment *segment = gst_sample_get_segment (sample);

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED) ||
      (self->frame_files && GST_BUFFER_PTS (buffer) != self->delivered * GST_SECOND))
    return FAIL (error, "It is damaged");

  if (self->delivered++ == 0 &&
      !gst_element_query_duration (self->sink, GST_FORMAT_TIME, &self->duration))
    self->duration = -1;
  if (segment->format == GST_FORMAT_TIME)
    self->position = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  return TRUE;
}

static gboolean
accept_end (Decoder *self, GError **error)
{
  if (!pipeline_check (self->pipeline, error))
    return FALSE;
  if (self->frame_files && self->delivered != self->frame_files->len)
    return FAIL (error, "It is damaged");
  return self->delivered > 0 || FAIL (error, "It has no frames");
}

static gboolean
pull (Decoder *self, GstSample **sample, GError **error)
{
  for (int i = 0; i < MAX_POLLS; i++) {
    if ((*sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), POLL)))
      return accept_frame (self, *sample, error);
    if (gst_app_sink_is_eos (GST_APP_SINK (self->sink)))
      return accept_end (self, error);
    if (!pipeline_check (self->pipeline, error))
      return FALSE;
  }
  return FAIL (error, "Nothing came for %d seconds", (int) (MAX_POLLS * POLL / GST_SECOND));
}

GstSample *
decoder_next (Decoder *self, GError **error)
{
  g_autoptr (GstSample) sample = NULL;

  if (pull (self, &sample, error))
    return g_steal_pointer (&sample);
  explain (self, error);
  return NULL;
}

int
decoder_quarter_turns (Decoder *self)
{
  return g_atomic_int_get (&self->quarter_turns);
}

double
decoder_fraction (Decoder *self)
{
  if (self->frame_files)
    return (double) self->delivered / self->frame_files->len;
  if (self->duration <= 0 || !GST_CLOCK_TIME_IS_VALID (self->position))
    return 0;
  return MIN ((double) self->position / (double) self->duration, 1);
}

gboolean
decoder_is_nvdec (Decoder *self)
{

  return g_atomic_int_get (&self->is_nvdec);
}

void
decoder_free (Decoder *self)
{
  g_clear_pointer (&self->pipeline, pipeline_free);
  g_clear_pointer (&self->sink, gst_object_unref);
  g_clear_pointer (&self->frame_files, g_ptr_array_unref);
  g_free (self);
}
