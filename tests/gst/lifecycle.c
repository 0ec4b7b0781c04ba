/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever has happened to a filter before, it gives what a new one would. */
#include <string.h>

#include "tests/support/pipeline.h"

#define FRAMES "4"
#define SOURCE \
  MOVING_SOURCE " num-buffers=" FRAMES " ! video/x-raw,format=NV12,width=46,height=34 ! cuvupload"

static void
test_restart (gconstpointer filter)
{
  g_autoptr (GstElement) pipeline =
      pipeline_new (SOURCE " ! %s ! fakesink name=sink", (const char *) filter);
  GPtrArray *samples = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  g_autofree char *first = samples_describe (samples);
  g_assert_cmpuint (samples->len, >=, 3);

  g_ptr_array_set_size (samples, 0);
  pipeline_play (pipeline);
  g_autofree char *second = samples_describe (samples);
  g_assert_cmpstr (second, ==, first);
}

static void
seek (GstElement *pipeline, GstClockTime start, GstClockTime stop)
{
  g_assert_true (gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, (gint64) start, GST_SEEK_TYPE_SET, (gint64) stop));
}

static char *
play_after_seeks (const char *filter, gboolean wander)
{
  g_autoptr (GstElement) pipeline = pipeline_new (MOVING_SOURCE
      " ! video/x-raw,format=I420,width=46,height=34,framerate=10/1 ! cuvupload ! %s ! queue ! "
      "fakesink name=sink",
      filter);
  GPtrArray *samples = pipeline_keep (pipeline, "sink");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  if (wander) {
    seek (pipeline, 5 * GST_SECOND, 5300 * GST_MSECOND);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_message_unref (gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS));
  }
  seek (pipeline, 0, 350 * GST_MSECOND);
  pipeline_play (pipeline);
  return samples_describe (samples);
}

static void
test_seek (gconstpointer filter)
{
  g_autofree char *fresh = pipeline_output (MOVING_SOURCE
      " num-buffers=" FRAMES " ! video/x-raw,format=I420,width=46,height=34,framerate=10/1 ! "
      "cuvupload ! %s ! fakesink name=sink",
      (const char *) filter);

  for (int after_eos = 0; after_eos < 2; after_eos++) {
    g_autofree char *sought = play_after_seeks (filter, after_eos);

    g_assert_cmpstr (sought, ==, fresh);
  }
}

static void
test_tee (gconstpointer data)
{
  const char *filter = data;
  g_autofree char *solo = pipeline_output (SOURCE " ! %s ! fakesink name=sink", filter);
  g_autoptr (GstElement) pipeline =
      pipeline_new (SOURCE " ! tee name=t ! queue ! %s ! fakesink name=a "
                           "t. ! queue ! %s ! fakesink name=b",
          filter, filter);
  GPtrArray *branches[] = { pipeline_keep (pipeline, "a"), pipeline_keep (pipeline, "b") };

  pipeline_play (pipeline);
  for (guint i = 0; i < G_N_ELEMENTS (branches); i++) {
    g_autofree char *output = samples_describe (branches[i]);

    g_assert_cmpstr (output, ==, solo);
  }
}

/* Pushes three frames, and returns the last that comes out. */
static Picture *
last_of_three (GstHarness *h, const CuvImageDesc *desc)
{
  Picture *last = NULL;

  for (guint32 seed = 0; seed < 3; seed++) {
    g_autoptr (Picture) in = picture_new_random (desc, seed);

    g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);
    while (gst_harness_buffers_in_queue (h) > 0) {
      g_clear_pointer (&last, picture_free);
      last = harness_pull (h);
    }
  }
  g_assert_nonnull (last);
  return last;
}

static void
test_size_and_format_change (gconstpointer filter)
{
  const CuvImageDesc descs[] = { cuv_image_desc (CUV_FORMAT_NV12, 40, 30),
    cuv_image_desc (CUV_FORMAT_YUY2, 21, 33), cuv_image_desc (CUV_FORMAT_RGB, 47, 19),
    cuv_image_desc (CUV_FORMAT_NV12, 40, 30) };
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! %s ! cuvdownload", (const char *) filter);

  for (guint i = 0; i < G_N_ELEMENTS (descs); i++) {
    g_autoptr (GstHarness) fresh =
        harness_new ("cuvupload ! %s ! cuvdownload", (const char *) filter);
    g_autoptr (Picture) out = last_of_three (h, &descs[i]);
    g_autoptr (Picture) expected = last_of_three (fresh, &descs[i]);

    g_assert_true (cuv_image_desc_equal (&out->image.desc, &expected->image.desc));
    g_assert_cmpfloat (picture_max_difference (out, expected), ==, 0);
  }
}

static void
test_metadata_survives (gconstpointer filter)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! %s ! cuvdownload", (const char *) filter);
  g_autoptr (GstCaps) clock = gst_caps_from_string ("timestamp/x-test");
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 40, 30);

  desc.color = (CuvColor){ .kr = 0.2126f, .kb = 0.0722f };
  g_autoptr (Picture) in = picture_new_random (&desc, 1);

  for (guint64 i = 0; i < 3; i++) {
    GstBuffer *buffer = harness_buffer (in);

    GST_BUFFER_PTS (buffer) = i * GST_SECOND;
    GST_BUFFER_DURATION (buffer) = 7;
    GST_BUFFER_OFFSET (buffer) = i;
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_MARKER);
    gst_buffer_add_reference_timestamp_meta (buffer, clock, 100 + i, 1);
    g_assert_cmpint (harness_push_buffer (h, &desc, buffer), ==, GST_FLOW_OK);
  }

  g_assert_cmpuint (gst_harness_buffers_in_queue (h), >=, 2);
  for (guint64 i = 3 - gst_harness_buffers_in_queue (h); i < 3; i++) {
    g_autoptr (GstBuffer) out = gst_harness_pull (h);

    g_assert_cmpuint (GST_BUFFER_PTS (out), ==, i * GST_SECOND);
    g_assert_cmpuint (GST_BUFFER_DURATION (out), ==, 7);
    g_assert_cmpuint (GST_BUFFER_OFFSET (out), ==, i);
    g_assert_true (GST_BUFFER_FLAG_IS_SET (out, GST_BUFFER_FLAG_MARKER));
    g_assert_cmpuint (gst_buffer_get_reference_timestamp_meta (out, clock)->timestamp, ==, 100 + i);
  }

  CuvImageDesc out = harness_output_info (h).desc;
  g_assert_true (out.format != desc.format || cuv_image_desc_equal (&out, &desc));
}

static GstPadProbeReturn
invert_on_the_cpu (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;

  info->data = gst_buffer_make_writable (info->data);
  g_assert_true (gst_buffer_map (info->data, &map, GST_MAP_READWRITE));
  for (gsize i = 0; i < map.size; i++)
    map.data[i] = ~map.data[i];
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

/* Eroding is dilating the negative. The other branch of the tee must not see the writes. */
static void
test_cpu_write_between_filters (void)
{
#define GRAY MOVING_SOURCE " num-buffers=9 ! video/x-raw,format=GRAY8,width=46,height=34"
  g_autofree char *plain = pipeline_output (GRAY " ! fakesink name=sink");
  g_autofree char *eroded = pipeline_output (GRAY " ! cuvupload ! cudaerode ! fakesink name=sink");
  g_autoptr (GstElement) pipeline =
      pipeline_new (GRAY " ! cuvupload ! tee name=t ! queue ! cudadilate name=dilate ! "
                         "fakesink name=a t. ! queue ! fakesink name=b");
  GPtrArray *a = pipeline_keep (pipeline, "a"), *b = pipeline_keep (pipeline, "b");

  for (GList *pad = GST_ELEMENT_PADS (pipeline_child (pipeline, "dilate")); pad; pad = pad->next)
    gst_pad_add_probe (pad->data, GST_PAD_PROBE_TYPE_BUFFER, invert_on_the_cpu, NULL, NULL);
  pipeline_play (pipeline);

  g_autofree char *written = samples_describe (a), *untouched = samples_describe (b);
  g_assert_cmpstr (written, ==, eroded);
  g_assert_cmpstr (untouched, ==, plain);
}

static void
add_for_each_filter (const char *name, GTestDataFunc test)
{
  for (int i = 0; pipeline_filters[i]; i++) {
    g_autofree char *path = g_strdup_printf (
        "/%s/%d-%.*s", name, i, (int) strcspn (pipeline_filters[i], " "), pipeline_filters[i]);

    g_test_add_data_func (path, pipeline_filters[i], test);
  }
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  add_for_each_filter ("restart", test_restart);
  add_for_each_filter ("seek", test_seek);
  add_for_each_filter ("tee", test_tee);
  add_for_each_filter ("size-and-format-change", test_size_and_format_change);
  add_for_each_filter ("metadata-survives", test_metadata_survives);
  g_test_add_func ("/cpu-write-between-filters", test_cpu_write_between_filters);
  return pipeline_tests_run ();
}
