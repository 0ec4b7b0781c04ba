/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pipeline is source ! codec ! sink. The source is each video's own, and gives coded frames. */
#include "tools/extract/decoder.h"

#include <gst/app/app.h>
#include <gst/video/gstvideodecoder.h>
#include <stdlib.h>
#include <string.h>

#include "tools/extract/container.h"
#include "tools/extract/demuxer.h"
#include "tools/extract/error.h"
#include "tools/extract/nvdec.h"
#include "tools/extract/pipeline.h"

#define GIF "image/gif"
#define IN_SYSTEM "video/x-raw"
#define ON_GPU "video/x-raw(memory:CUDAMemory),format=NV12"
#define FRAMES_AHEAD 4

/* Frames that a sound file may lack, such as the placeholders of packed B-frames. */
#define SLACK_FRAMES 4

/* On a pad of decodebin: the name of the element factory that it would have decoded it with. */
#define FACTORY_KEY "cuv-extract-factory"

/* Polls are counted, and not timed, so that a suspended job does not look stalled. */
#define POLL (50 * GST_MSECOND)
#define MAX_POLLS 2400
#define DEMUXER_POLLS 20 /* for which one may rest before it gives a stream */

/* decodebin's GstAutoplugSelectResult, which has no header. */
typedef enum {
  AUTOPLUG_TRY,
  AUTOPLUG_EXPOSE,
  AUTOPLUG_SKIP,
} Autoplug;

typedef struct {
  GstElement *source;
  GPtrArray *frame_files; /* NULL for a video file */
  const char *path;
  gboolean may_use_nvdec, has_jumped, has_ended;
  guint delivered;
  GstClockTime position, frame_time;
  gint64 duration; /* 0 or less if unknown */

  /* The streaming threads write these, atomically. */
  GstPad *pad;
  gboolean is_nvdec;
  gboolean skips_damage; /* the demuxer does, without a word */
  GQuark unknown_type;
  int coded; /* the frames that NVDEC has been given to show */

  guint files_read; /* by the source's thread */
} Input;

struct Decoder {
  const Gpu *gpu;
  GstElement *pipeline, *sink;
  GstElement *codec;
  GstStructure *codec_purpose; /* what a video must have in common with the last to share it */
  Input input;
};

Decoder *
decoder_new (const Gpu *gpu)
{
  Decoder *self = g_new0 (Decoder, 1);

  self->gpu = gpu;
  return self;
}

/* cuvupload takes any strides, which saves the decoder a copy. */
static GstPadProbeReturn
on_sink_query (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (info->data, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static GstCaps *
caps_for_upload (const Gpu *gpu)
{
  g_autoptr (GstElement) upload = gst_element_factory_make ("cuvupload", NULL);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (gst_object_ref_sink (upload), "sink");
  g_autoptr (GstCaps) taken = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) ours = gst_caps_from_string (gpu->context ? ON_GPU ";" IN_SYSTEM : IN_SYSTEM);

  return gst_caps_intersect_full (ours, taken, GST_CAPS_INTERSECT_FIRST);
}

static gboolean
start_pipeline (Decoder *self, GError **error)
{
  g_autoptr (GstCaps) caps = caps_for_upload (self->gpu);

  if (!(self->sink = gst_parse_launch (PIPELINE_SINK, error)))
    return FALSE;
  g_object_set (self->sink, "caps", caps, "max-buffers", FRAMES_AHEAD, NULL);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->sink, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      on_sink_query, NULL, NULL);

  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  if (self->gpu->context)
    gst_element_set_context (self->pipeline, self->gpu->context);
  gst_bin_add (GST_BIN (self->pipeline), self->sink);
  return pipeline_play (self->pipeline, error);
}

static void
remove_element (Decoder *self, GstElement **element)
{
  if (!*element)
    return;
  gst_element_set_state (*element, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (self->pipeline), *element);
  *element = NULL;
}

/* With no @factory the video is raw. videoconvert is for the formats that cuvupload lacks. */
static GstElement *
make_codec (const char *factory, GError **error)
{
  g_autofree char *description = g_strdup_printf ("%s name=decoder %s", factory ?: "identity",
      factory && nvdec_gpu (factory) >= 0 ? "" : "! videoconvert");
  GstElement *codec = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!codec)
    return NULL;

  /* By default, decoders drop what they cannot decode, and a flow would span the gap. */
  g_autoptr (GstElement) decoder = gst_bin_get_by_name (GST_BIN (codec), "decoder");
  if (GST_IS_VIDEO_DECODER (decoder))
    gst_video_decoder_set_max_errors (GST_VIDEO_DECODER (decoder), 0);
  if (g_strcmp0 (factory, "jpegdec") == 0)
    gst_util_set_object_arg (G_OBJECT (decoder), "idct-method", "islow");
  return codec;
}

/* A failure is posted on the bus. */
static void
link_codec (Decoder *self, GstPad *pad, const GstCaps *caps, const char *factory)
{
  g_autoptr (GstStructure) purpose = gst_structure_copy (gst_caps_get_structure (caps, 0));
  g_autoptr (GError) error = NULL;

  gst_structure_remove_fields (
      purpose, "codec_data", "framerate", "level", "pixel-aspect-ratio", NULL);
  gst_structure_set (purpose, "factory", G_TYPE_STRING, factory ?: "", NULL);
  g_atomic_int_set (&self->input.is_nvdec, factory && nvdec_gpu (factory) >= 0);

  if (!self->codec || !gst_structure_is_equal (purpose, self->codec_purpose)) {
    remove_element (self, &self->codec);
    g_clear_pointer (&self->codec_purpose, gst_structure_free);
    self->codec_purpose = g_steal_pointer (&purpose);

    if (!(self->codec = make_codec (factory, &error))) {
      GST_ELEMENT_ERROR (self->sink, CORE, MISSING_PLUGIN, ("%s", error->message), (NULL));
      return;
    }
    gst_bin_add (GST_BIN (self->pipeline), self->codec);
    gst_element_link (self->codec, self->sink);
    gst_element_sync_state_with_parent (self->codec);
  }

  g_autoptr (GstPad) sink = gst_element_get_static_pad (self->codec, "sink");
  if (!gst_pad_link_maybe_ghosting (pad, sink))
    GST_ELEMENT_ERROR (self->sink, CORE, NEGOTIATION, ("The decoder refuses it"), (NULL));
}

static Autoplug
on_autoplug_select (
    GstElement *bin, GstPad *pad, GstCaps *caps, GstElementFactory *factory, Decoder *self)
{
  const char *name = GST_OBJECT_NAME (factory);
  const char *klass = gst_element_factory_get_metadata (factory, GST_ELEMENT_METADATA_KLASS);

  if (nvdec_gpu (name) >= 0) {
    if (!self->input.may_use_nvdec || nvdec_gpu (name) != self->gpu->id)
      return AUTOPLUG_SKIP;
  } else if (strstr (klass, "Hardware") || g_str_has_prefix (name, "nv")) {
    /* Others have too few buffers to lend, or memory that the plugin cannot read. */
    return AUTOPLUG_SKIP;
  }

  /* A playlist would reach for the network, and libav's GIF decoder hangs. */
  if (strstr (klass, "Adaptive") || gst_structure_has_name (gst_caps_get_structure (caps, 0), GIF))
    return AUTOPLUG_SKIP;
  if (g_str_equal (name, "matroskademux") || g_str_equal (name, "avidemux"))
    g_atomic_int_set (&self->input.skips_damage, TRUE);
  if (!strstr (klass, "Decoder") || strstr (klass, "Demux"))
    return AUTOPLUG_TRY;
  if (strstr (klass, "Video") || strstr (klass, "Image"))
    g_object_set_data (G_OBJECT (pad), FACTORY_KEY, (gpointer) name);
  return AUTOPLUG_EXPOSE;
}

static void
on_unknown_type (GstElement *bin, GstPad *pad, GstCaps *caps, Decoder *self)
{
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));

  if (!g_str_has_prefix (type, "audio/"))
    g_atomic_int_compare_and_exchange (&self->input.unknown_type, 0, g_quark_from_string (type));
}

/* An edit list may hide frames, which are decoded only for others to refer to. */
static GstPadProbeReturn
count_coded_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  GstClockTime time = GST_BUFFER_PTS (info->data);
  const GstSegment *segment = NULL;

  if (event)
    gst_event_parse_segment (event, &segment);
  if (!segment || segment->format != GST_FORMAT_TIME ||
      (time >= segment->start && time < segment->stop) || !GST_CLOCK_TIME_IS_VALID (time))
    g_atomic_int_inc (&((Input *) data)->coded);
  return GST_PAD_PROBE_OK;
}

static void
on_pad_added (GstElement *bin, GstPad *pad, Decoder *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const char *factory = g_object_get_data (G_OBJECT (pad), FACTORY_KEY);

  if (!caps || !(factory || gst_structure_has_name (gst_caps_get_structure (caps, 0), IN_SYSTEM)) ||
      !g_atomic_pointer_compare_and_exchange (&self->input.pad, NULL, pad))
    return;

  link_codec (self, gst_object_ref (pad), caps, factory);
  if (decoder_is_nvdec (self))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_coded_frame, &self->input, NULL);
}

static void
on_no_more_pads (GstElement *bin, Decoder *self)
{
  if (!g_atomic_pointer_get (&self->input.pad))
    GST_ELEMENT_ERROR (bin, STREAM, WRONG_TYPE, ("It has no video track"), (NULL));
}

static gboolean
add_source (Decoder *self, const char *description, GError **error)
{
  self->input.source = gst_parse_bin_from_description_full (
      description, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!self->input.source)
    return FALSE;

  /* Or the pipeline would go back to PAUSED until decodebin has its pads. */
  g_object_set (self->input.source, "async-handling", TRUE, NULL);
  return gst_bin_add (GST_BIN (self->pipeline), self->input.source);
}

static gboolean
open_file (Decoder *self, const char *path, GError **error)
{
  if (!container_check (path, error) ||
      !add_source (self, "filesrc name=file ! decodebin name=bin", error))
    return FALSE;

  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (self->input.source), "file");
  g_autoptr (GstElement) bin = gst_bin_get_by_name (GST_BIN (self->input.source), "bin");

  g_object_set (file, "location", path, NULL);
  demuxer_watch (bin);
  g_signal_connect (bin, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  g_signal_connect (bin, "unknown-type", G_CALLBACK (on_unknown_type), self);
  g_signal_connect (bin, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (bin, "no-more-pads", G_CALLBACK (on_no_more_pads), self);
  return TRUE;
}

static void
on_need_frame (GstElement *source, guint unused, Input *input)
{
  g_autoptr (GError) error = NULL;
  char *data;
  gsize size;

  if (input->files_read == input->frame_files->len) {
    gst_app_src_end_of_stream (GST_APP_SRC (source));
    return;
  }

  const char *path = input->frame_files->pdata[input->files_read];
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (path, &data, &size, &error)) {
    GST_ELEMENT_ERROR (
        source, RESOURCE, READ, ("%s", error ? error->message : "It is not a file"), (NULL));
    return;
  }

  /* The time stamp is the frame's number, in seconds. An empty file lends its closing zero. */
  GstBuffer *buffer = gst_buffer_new_wrapped (data, MAX (size, 1));
  GST_BUFFER_PTS (buffer) = input->files_read++ * GST_SECOND;
  gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
}

static gboolean
open_frames (Decoder *self, GPtrArray *files, GError **error)
{
  gboolean is_png = video_is_png (files->pdata[0]);
  g_autoptr (GstCaps) caps = gst_caps_new_simple (is_png ? "image/png" : "image/jpeg", "framerate",
      GST_TYPE_FRACTION, 1, 1, "parsed", G_TYPE_BOOLEAN, TRUE, NULL);

  if (!add_source (self, "appsrc name=frames format=time", error))
    return FALSE;

  g_autoptr (GstElement) frames = gst_bin_get_by_name (GST_BIN (self->input.source), "frames");
  self->input.frame_files = g_ptr_array_ref (files);
  self->input.duration = (gint64) (files->len * GST_SECOND);
  self->input.pad = gst_element_get_static_pad (frames, "src");
  g_object_set (frames, "caps", caps, NULL);
  g_signal_connect (frames, "need-data", G_CALLBACK (on_need_frame), &self->input);
  link_codec (self, self->input.pad, caps, is_png ? "pngdec" : "jpegdec");
  return TRUE;
}

static void
explain (Input *input, GError **error)
{
  const char *type = g_quark_to_string (g_atomic_int_get (&input->unknown_type));

  if (type && !g_atomic_pointer_get (&input->pad)) {
    g_clear_error (error);
    if (g_str_equal (type, GIF))
      g_set_error_literal (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
          "GIF is not supported. Convert it to a video, or to a folder of PNG frames");
    else if (g_str_has_prefix (type, "video/") || g_str_has_prefix (type, "image/"))
      g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
          "No decoder takes %s. Install GStreamer's libav, good, bad and ugly plugins", type);
    else
      g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "It is %s, not a video", type);
  } else if (input->frame_files && input->delivered < input->frame_files->len) {
    g_prefix_error (
        error, "Cannot decode %s: ", (char *) input->frame_files->pdata[input->delivered]);
  } else {
    g_prefix_error (error, "Cannot decode frame %u: ", input->delivered);
  }
}

gboolean
decoder_open (
    Decoder *self, const Video *video, GPtrArray *files, gboolean may_use_nvdec, GError **error)
{
  self->input.path = video->path;
  self->input.may_use_nvdec = may_use_nvdec;
  if ((!self->pipeline && !start_pipeline (self, error)) ||
      !(video->is_folder ? open_frames (self, files, error) : open_file (self, video->path, error)))
    return FALSE;
  if (gst_element_set_state (self->input.source, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
    return TRUE;

  pipeline_fail (self->pipeline, "GStreamer could not open it", error);
  explain (&self->input, error);
  return FALSE;
}

/* Whether frames are missing between the last one and @time. */
static gboolean
lacks_frames_before (const Input *input, GstClockTime time)
{
  return g_atomic_int_get (&input->skips_damage) && input->delivered > 0 &&
      GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (input->position) &&
      GST_CLOCK_TIME_IS_VALID (input->frame_time) && input->frame_time > 0 &&
      time > input->position + (SLACK_FRAMES + 1) * input->frame_time;
}

static gboolean
accept_frame (Input *input, GstSample *sample, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstSegment *segment = gst_sample_get_segment (sample);
  GstClockTime time = GST_BUFFER_PTS (buffer);
  GstClockTime position = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, time)
      : GST_CLOCK_TIME_NONE;

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED) ||
      (input->frame_files && time != input->delivered * GST_SECOND))
    return FAIL (error, "It is damaged");

  /* No error: the container is whole, so this is a variable frame rate, or damage remuxed. */
  if (!input->has_jumped && (input->has_jumped = lacks_frames_before (input, position)))
    g_printerr ("%s: %s: Warning: time jumps by %.1f s after frame %u. Unless its frame rate "
                "varies, it is damaged.\n",
        g_get_prgname (), input->path, (double) (position - input->position) / GST_SECOND,
        input->delivered - 1);

  if (input->delivered++ == 0 && !input->frame_files)
    gst_pad_query_duration (input->pad, GST_FORMAT_TIME, &input->duration);
  input->position = position;
  input->frame_time = GST_BUFFER_DURATION (buffer);
  return TRUE;
}

static gboolean
accept_end (Input *input, GError **error)
{
  /* NVDEC drops what it cannot decode, and reports nothing. */
  guint expected =
      input->frame_files ? input->frame_files->len : (guint) g_atomic_int_get (&input->coded);

  if (input->delivered < expected)
    return FAIL (error, "It is damaged");
  if (input->delivered == 0)
    return FAIL (error, "It has no frames");
  input->has_ended = TRUE;
  return TRUE;
}

static gboolean
pull (Decoder *self, GstSample **sample, GError **error)
{
  for (int i = 0, rests = 0; i < MAX_POLLS; i++) {
    if ((*sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), POLL)))
      return accept_frame (&self->input, *sample, error);

    /* An error comes before the end that it causes. */
    gboolean is_over = gst_app_sink_is_eos (GST_APP_SINK (self->sink));
    if (!pipeline_check (self->pipeline, error))
      return FALSE;
    if (is_over)
      return accept_end (&self->input, error);

    rests = demuxer_has_quit (self->input.source) ? rests + 1 : 0;
    if (rests == DEMUXER_POLLS)
      return FAIL (error, "Its headers are damaged, or it holds no streams");
  }
  return FAIL (error, "Nothing came for %d seconds", (int) (MAX_POLLS * POLL / GST_SECOND));
}

GstSample *
decoder_next (Decoder *self, GError **error)
{
  g_autoptr (GstSample) sample = NULL;

  if (pull (self, &sample, error))
    return g_steal_pointer (&sample);
  explain (&self->input, error);
  return NULL;
}

int
decoder_quarter_turns (Decoder *self)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (self->input.pad, GST_EVENT_TAG, i);
    g_autofree char *orientation = NULL;
    GstTagList *tags;

    if (!event)
      return 0;
    gst_event_parse_tag (event, &tags);
    if (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation) &&
        g_str_has_prefix (orientation, "rotate-"))
      return (int) (strtoul (orientation + strlen ("rotate-"), NULL, 10) / 90 % 4);
  }
}

double
decoder_fraction (Decoder *self)
{
  const Input *input = &self->input;

  if (input->duration <= 0 || !GST_CLOCK_TIME_IS_VALID (input->position))
    return 0;
  return MIN ((double) input->position / (double) input->duration, 1);
}

gboolean
decoder_is_nvdec (Decoder *self)
{
  return g_atomic_int_get (&self->input.is_nvdec);
}

static void
stop_pipeline (Decoder *self)
{
  g_clear_pointer (&self->pipeline, pipeline_free);
  g_clear_pointer (&self->codec_purpose, gst_structure_free);
  self->sink = self->codec = NULL;
}

void
decoder_close (Decoder *self)
{
  if (self->input.has_ended) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (self->codec, "sink");

    remove_element (self, &self->input.source);
    gst_pad_send_event (pad, gst_event_new_flush_start ());
    gst_pad_send_event (pad, gst_event_new_flush_stop (TRUE));
  }

  /* Nothing is kept from a video that failed, or was left half-way. */
  if (!self->input.has_ended || !pipeline_check (self->pipeline, NULL))
    stop_pipeline (self);

  g_clear_pointer (&self->input.pad, gst_object_unref);
  g_clear_pointer (&self->input.frame_files, g_ptr_array_unref);
  self->input = (Input){ 0 };
}

void
decoder_free (Decoder *self)
{
  stop_pipeline (self);
  g_free (self);
}
