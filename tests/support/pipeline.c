/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/pipeline.h"

#define PATIENCE (200 * GST_SECOND)

const char *const pipeline_filters[] = {
  "cudadilate shape=ellipse kernel-width=5",
  "cudaerode",
  "cudamorphology operation=gradient",
  "cudablur kernel-size=3 ! cudathreshold type=trunc",
  "cudatensor width=20 height=12 ! cudawarp angle=10",
  "cuvconvert ! video/x-raw(memory:CUDAMemory),format=BGRx",
  "cudaflowtvl1 quality=fast ! cudaflowview mode=overlay",
  "cudaflowtvl1 quality=fast direction=both warm-start=true confidence=true ! cudawarp mode=flow",
  "cudaflowtvl1 quality=fast ! cudamotiondetect draw=true threshold=0.5 min-area=4",
  "cudaflowtvl1 quality=fast ! cudastabilize lookahead=0",
  "cudaflowtvl1 quality=fast ! cudadenoise strength=8",
  NULL,
};

void
pipeline_tests_init (int *argc, char ***argv)
{
  g_setenv ("GST_TRACERS", "leaks", TRUE);
  harness_init (argc, argv);
}

int
pipeline_tests_run (void)
{
  int status = g_test_run ();

  gst_deinit (); /* the tracer warns here, and tests treat a warning as fatal */
  return status;
}

static G_GNUC_PRINTF (1, 0) GstElement *parse (const char *format, va_list args)
{
  g_autofree char *line = g_strdup_vprintf (format, args);
  g_autoptr (GError) error = NULL;
  GstElement *pipeline = gst_parse_launch (line, &error);

  g_assert_no_error (error);
  return gst_object_ref_sink (pipeline);
}

GstElement *
pipeline_new (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  GstElement *pipeline = parse (format, args);
  va_end (args);
  return pipeline;
}

GstElement *
pipeline_child (GstElement *pipeline, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);

  g_assert_nonnull (element);
  return element;
}

static GstPadProbeReturn
keep (GstPad *pad, GstPadProbeInfo *info, gpointer samples)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (GST_IS_BUFFER (info->data))
    g_ptr_array_add (samples, gst_sample_new (info->data, caps, NULL, NULL));
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP)
    g_ptr_array_set_size (samples, 0);
  return GST_PAD_PROBE_OK;
}

GPtrArray *
pipeline_keep (GstElement *pipeline, const char *name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline_child (pipeline, name), "sink");
  GPtrArray *samples = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);

  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      keep, samples, (GDestroyNotify) g_ptr_array_unref);
  return samples;
}

/* A long stream may take its time, but one that stands still has hung. */
static GstMessage *
wait_for_end (GstElement *pipeline)
{
  gint64 position = 0;

  for (;;) {
    const gint64 before = position;
    GstMessage *message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), PATIENCE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

    if (message)
      return message;
    g_assert_true (gst_element_query_position (pipeline, GST_FORMAT_TIME, &position));
    g_assert_cmpint (position, >, before);
  }
}

char *
pipeline_try (GstElement *pipeline)
{
  g_autoptr (GError) error = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message = wait_for_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return NULL;
  gst_message_parse_error (message, &error, NULL);
  return g_strdup_printf ("%s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
}

void
pipeline_play (GstElement *pipeline)
{
  g_autofree char *error = pipeline_try (pipeline);

  g_assert_cmpstr (error, ==, NULL);
}

void
pipeline_assert_fails (const char *line, const char *pattern)
{
  g_autoptr (GstElement) pipeline = pipeline_new ("%s", line);
  g_autofree char *error = pipeline_try (pipeline);

  if (!error || !g_pattern_match_simple (pattern, error))
    g_error ("%s: expected \"%s\", but got: %s", line, pattern, error ? error : "no error");
}

/* Of the samples alone: an odd row of YUY2 ends in a byte that is none. */
static char *
checksum (const Picture *picture)
{
  const CuvFormat *format = picture->image.desc.format;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  for (int c = 0; c < format->n_components; c++) {
    CuvChannel channel = cuv_image_channel (&picture->image, c);

    for (int y = 0; y < channel.height; y++) {
      for (int x = 0; x < channel.width; x++)
        g_byte_array_append (bytes, cuv_channel_at (channel, x, y), format->sample);
    }
  }
  return g_compute_checksum_for_data (G_CHECKSUM_MD5, bytes->data, bytes->len);
}

char *
samples_describe (GPtrArray *samples)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < samples->len; i++) {
    GstBuffer *buffer = gst_sample_get_buffer (samples->pdata[i]);
    CuvFrameInfo info;

    g_assert_true (cuv_frame_info_from_caps (&info, gst_sample_get_caps (samples->pdata[i]), NULL));

    g_autoptr (Picture) picture = harness_picture (buffer, &info);
    g_autofree char *sum = checksum (picture);
    g_string_append_printf (
        text, "%" GST_TIME_FORMAT " %s\n", GST_TIME_ARGS (GST_BUFFER_PTS (buffer)), sum);
  }
  return g_string_free (text, FALSE);
}

char *
pipeline_output (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  GstElement *pipeline = parse (format, args);
  va_end (args);

  g_autoptr (GPtrArray) samples = g_ptr_array_ref (pipeline_keep (pipeline, "sink"));
  pipeline_play (pipeline);

  /* The buffers outlive their pools, elements and pipeline. */
  gst_object_unref (pipeline);
  g_assert_cmpuint (samples->len, >, 0);
  return samples_describe (samples);
}
