/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudainterpolate: which frames come out and when, its events and queries, and real flow. */
#include "common/memory/flow-meta.h"
#include "tests/support/pipeline.h"
#include "tests/support/stage.h"

/* Where only the times matter. Flat frames have no flow, so the outputs are plain blends. */
#define FLOW "cudaflowtvl1 direction=both scales=1 warps=1 iterations=1"
#define CAPS "video/x-raw,format=GRAY8,width=4,height=4"
#define MS GST_MSECOND
#define NONE GST_CLOCK_TIME_NONE

static GstHarness *
new_harness (const char *from, const char *to, const char *properties)
{
  GstHarness *h =
      harness_new (FLOW " ! cudainterpolate %s ! capsfilter name=caps caps=video/x-raw%s%s",
          properties, to ? ",framerate=" : "", to ? to : "");
  g_autofree char *caps = g_strconcat (CAPS ",framerate=", from, NULL);

  gst_harness_set_src_caps_str (h, caps);
  return h;
}

static GstBuffer *
flat_buffer (int level, GstClockTime pts, GstClockTime duration)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, 16, NULL);

  gst_buffer_memset (buffer, 0, level, 16);
  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = duration;
  return buffer;
}

static void
push (GstHarness *h, int level, GstClockTime pts, GstClockTime duration)
{
  g_assert_cmpint (gst_harness_push (h, flat_buffer (level, pts, duration)), ==, GST_FLOW_OK);
}

static int
level_of (GstBuffer *buffer)
{
  guint8 level = 0;

  gst_buffer_extract (buffer, 0, &level, 1);
  return level;
}

/* What has come out, as "level@start+duration" in milliseconds. */
static void
expect (GstHarness *h, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (h)); gst_buffer_unref (buffer))
    g_string_append_printf (text, "%d@%d+%d ", level_of (buffer),
        (int) (GST_BUFFER_PTS (buffer) / MS), (int) (GST_BUFFER_DURATION (buffer) / MS));
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
end (GstHarness *h, const char *expected)
{
  gst_harness_push_event (h, gst_event_new_eos ());
  expect (h, expected);
}

static void
push_segment (GstHarness *h, double rate, GstClockTime start, GstClockTime stop)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.start = segment.time = start;
  segment.stop = stop;
  segment.base = 7 * GST_SECOND;
  g_assert_true (gst_harness_push_event (h, gst_event_new_segment (&segment)));
}

/* The last of its @type that @pull gives. */
static GstEvent *
last_event (GstHarness *h, GstEvent *(*pull) (GstHarness *), GstEventType type)
{
  GstEvent *last = NULL;

  for (GstEvent *event; (event = pull (h)); gst_event_unref (event)) {
    if (GST_EVENT_TYPE (event) == type)
      gst_event_replace (&last, event);
  }
  g_assert_nonnull (last);
  return last;
}

/* The level rises steadily, so each output shows the time that it was made for. */
static void
test_ratios (void)
{
  static const struct {
    int from_n, from_d, to_n, to_d, inputs, outputs;
    double rate;
  } cases[] = {
    { 24, 1, 60, 1, 6, 15, 1 },
    { 25, 1, 30000, 1001, 10, 12, 1 },
    { 60, 1, 24, 1, 10, 4, 1 },
    { 30, 1, 30, 1, 3, 12, 0.25 },
    { 30, 1, 30, 1, 9, 6, 1.5 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const typeof (*cases) *c = &cases[i];
    const double step = c->rate * c->from_n * c->to_d / c->from_d / c->to_n;
    g_autofree char *from = g_strdup_printf ("%d/%d", c->from_n, c->from_d);
    g_autofree char *to = g_strdup_printf ("%d/%d", c->to_n, c->to_d);
    g_autofree char *rate = g_strdup_printf ("rate=%g", c->rate);
    g_autoptr (GstHarness) h = new_harness (from, to, rate);

    for (int n = 0; n < c->inputs; n++)
      push (h, 20 * n, n * GST_SECOND * c->from_d / c->from_n, NONE);
    gst_harness_push_event (h, gst_event_new_eos ());

    g_assert_cmpint (gst_harness_buffers_in_queue (h), ==, c->outputs);
    for (int n = 0; n < c->outputs; n++) {
      g_autoptr (GstBuffer) out = gst_harness_pull (h);

      g_assert_cmpuint (GST_BUFFER_PTS (out), ==, n * GST_SECOND * c->to_d / c->to_n);
      g_assert_cmpuint (GST_BUFFER_PTS (out) + GST_BUFFER_DURATION (out), ==,
          (n + 1) * GST_SECOND * c->to_d / c->to_n);
      g_assert_cmpuint (GST_BUFFER_OFFSET (out), ==, n);
      g_assert_cmpfloat (fabs (level_of (out) - 20 * MIN (n * step, c->inputs - 1)), <=, 0.5);
      g_assert_null (cuv_buffer_get_flow (out));
    }
  }
}

static void
test_variable_rate (void)
{
  g_autoptr (GstHarness) h = new_harness ("0/1", "50/1", "");

  push (h, 10, 1000 * MS, NONE);
  expect (h, "10@1000+20");
  push (h, 40, 1030 * MS, NONE);
  expect (h, "30@1020+20");
  push (h, 45, 1035 * MS, NONE);
  push (h, 45, 1035 * MS, NONE);
  expect (h, "");
  push (h, 90, 1080 * MS, NONE);
  expect (h, "50@1040+20 70@1060+20 90@1080+20");
  end (h, "90@1100+20 90@1120+20");
}

/* Matroska has 30 frames a second as 0, 33 and 67 ms. */
static void
test_rounded_timestamps (void)
{
  g_autoptr (GstHarness) h = new_harness ("30/1", NULL, "");

  push (h, 0, 0, 33 * MS);
  push (h, 250, 33 * MS, 33 * MS);
  push (h, 0, 67 * MS, 33 * MS);
  end (h, "0@0+33 250@33+33 0@66+33");
}

static void
test_no_timestamps (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "20/1", "");
  GstSegment bytes;

  gst_segment_init (&bytes, GST_FORMAT_BYTES);
  gst_harness_push_event (h, gst_event_new_segment (&bytes));
  push (h, 0, NONE, NONE);
  push (h, 20, NONE, NONE);
  end (h, "0@0+50 10@50+50 20@100+50 20@150+50");
}

static void
test_time_jumps_back (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "20/1", "");

  push (h, 0, 5000 * MS, NONE);
  push (h, 20, 10 * MS, NONE);
  push (h, 40, 110 * MS, NONE);
  end (h, "0@5000+50 0@5050+50 20@10+50 30@60+50 40@110+50 40@160+50");
}

static void
test_segment_clips (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "10/1", "rate=0.5");
  const GstSegment *segment;

  push_segment (h, 1, 125 * MS, 260 * MS);
  for (int i = 0; i < 5; i++)
    push (h, 40 * i, i * (100 * MS), 100 * MS);
  end (h, "50@250+100 70@350+100 90@450+70");

  g_autoptr (GstEvent) event = last_event (h, gst_harness_try_pull_event, GST_EVENT_SEGMENT);
  gst_event_parse_segment (event, &segment);
  g_assert_cmpuint (segment->stop, ==, 520 * MS);
  g_assert_cmpuint (gst_segment_to_stream_time (segment, GST_FORMAT_TIME, 350 * MS), ==, 350 * MS);
  g_assert_cmpuint (
      gst_segment_to_running_time (segment, GST_FORMAT_TIME, 350 * MS), ==, 14100 * MS);
}

static void
test_backwards (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "20/1", "");

  push_segment (h, -1, 0, 300 * MS);
  for (int i = 2; i >= 0; i--)
    push (h, 20 * i, i * (100 * MS), 100 * MS);
  end (h, "40@200+50 30@150+50 20@100+50 10@50+50 0@0+50");
}

/* Nothing is blended across any of them, and only a flush loses the end of a frame. */
static void
test_flush_segment_and_gap (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "10/1", "rate=0.5");
  GstBuffer *empty = gst_buffer_new ();
  GstClockTime time, duration;

  push (h, 10, 0, NONE);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  push_segment (h, 1, 0, NONE);
  push (h, 30, 105 * MS, NONE);
  push_segment (h, 1, 0, NONE);
  push (h, 50, 300 * MS, NONE);
  expect (h, "10@0+100 30@210+100 30@310+100 50@600+100");

  GST_BUFFER_PTS (empty) = 400 * MS;
  GST_BUFFER_DURATION (empty) = 500 * MS;
  GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
  g_assert_cmpint (gst_harness_push (h, empty), ==, GST_FLOW_OK);
  push (h, 70, 900 * MS, NONE);
  expect (h, "50@700+100 70@1800+100");

  g_autoptr (GstEvent) gap = last_event (h, gst_harness_try_pull_event, GST_EVENT_GAP);
  gst_event_parse_gap (gap, &time, &duration);
  g_assert_cmpuint (time, ==, 800 * MS);
  g_assert_cmpuint (duration, ==, 1000 * MS);
}

static void
test_new_framerate (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "10/1", "");

  push (h, 0, 0, NONE);
  gst_util_set_object_arg (
      G_OBJECT (pipeline_child (h->element, "caps")), "caps", "video/x-raw,framerate=20/1");
  push (h, 20, 100 * MS, NONE);
  push (h, 40, 200 * MS, NONE);
  end (h, "0@0+100 20@100+50 30@150+50 40@200+50 40@250+50");
}

static GstPadProbeReturn
drop_at_200_ms (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_BUFFER_PTS (info->data) == 200 * MS ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* The flow of the frame after the loss starts in a frame that never came. */
static void
test_frame_lost_after_the_flow (void)
{
  g_autoptr (GstHarness) h = new_harness ("10/1", "20/1", "name=it");

  gst_pad_add_probe (pipeline_child (h->element, "it")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      drop_at_200_ms, NULL, NULL);
  for (int i = 0; i < 4; i++)
    push (h, 20 * i, i * (100 * MS), NONE);
  expect (h, "0@0+50 10@50+50 20@100+50 20@150+50 20@200+50 60@250+50 60@300+50");
}

static void
test_latency_and_qos (void)
{
  g_autoptr (GstHarness) plain = new_harness ("25/1", "60/1", "");
  g_autoptr (GstHarness) slow = new_harness ("25/1", "25/1", "rate=0.25");
  GstClockTimeDiff lateness;
  GstClockTime time;

  gst_harness_set_upstream_latency (plain, 7 * MS);
  push (plain, 0, 0, NONE);
  g_assert_cmpuint (gst_harness_query_latency (plain), ==, 47 * MS);

  push (slow, 0, 0, NONE);
  gst_harness_push_upstream_event (
      slow, gst_event_new_qos (GST_QOS_TYPE_OVERFLOW, 0.5, -8 * (gint64) MS, 400 * MS));

  g_autoptr (GstEvent) qos = last_event (slow, gst_harness_try_pull_upstream_event, GST_EVENT_QOS);
  gst_event_parse_qos (qos, NULL, NULL, &lateness, &time);
  g_assert_cmpint (lateness, ==, -2 * (gint64) MS);
  g_assert_cmpuint (time, ==, 100 * MS);
}

static void
test_seek_and_duration (void)
{
  g_autoptr (GstElement) pipeline =
      pipeline_new (MOVING_SOURCE " num-buffers=50 ! " CAPS ",framerate=10/1 ! " FLOW
                                  " ! cudainterpolate rate=0.25 ! fakesink name=sink");
  GPtrArray *samples = pipeline_keep (pipeline, "sink");
  gint64 time;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, NONE);
  g_assert_true (gst_element_query_duration (pipeline, GST_FORMAT_TIME, &time));
  g_assert_cmpint (time, ==, 20 * GST_SECOND);

  g_assert_true (gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, 8000 * MS, GST_SEEK_TYPE_SET, 8700 * MS));
  gst_element_get_state (pipeline, NULL, NULL, NONE);
  g_assert_true (gst_element_query_position (pipeline, GST_FORMAT_TIME, &time));
  g_assert_cmpint (time, ==, 8000 * MS);

  pipeline_play (pipeline);
  g_assert_cmpuint (samples->len, ==, 7);
  for (guint i = 0; i < samples->len; i++)
    g_assert_cmpuint (
        GST_BUFFER_PTS (gst_sample_get_buffer (samples->pdata[i])), ==, (8000 + 100 * i) * MS);
}

static void
test_inputs_come_out_exactly (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! cudainterpolate rate=0.5");

  for (int format = 0; format < CUV_N_PICTURE_FORMATS; format++) {
    const CuvImageDesc desc = cuv_image_desc (format, 1 + format, 5);

    /* Older releases of GStreamer lack some. */
    if (format != CUV_FORMAT_GRAY32F &&
        gst_video_format_from_string (desc.format->name) == GST_VIDEO_FORMAT_UNKNOWN)
      continue;

    for (int i = 0; i < 2; i++) {
      g_autoptr (Picture) in = picture_new_random (&desc, i);

      g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);
      g_assert_cmpuint (gst_harness_buffers_in_queue (h), ==, format + i > 0 ? 2 : 1);
      if (format + i > 0)
        gst_buffer_unref (gst_harness_pull (h));

      g_autoptr (Picture) out = harness_pull (h);
      g_assert_cmpfloat (picture_max_difference (out, in), ==, 0);
    }
  }
}

static Picture *
scene (double time, int wall)
{
  return stage_render (
      &(Stage){ 96, 64, 3 * time, .actors = { { 40 - 6 * time, 16, 30, 30 } }, .wall = wall },
      CUV_FORMAT_NV12);
}

static void
test_real_flow (void)
{
  g_autoptr (GstHarness) h = harness_new (
      "cudaflowtvl1 direction=both quality=fast confidence=true ! cudainterpolate rate=0.333333");
  g_autoptr (Picture) first = scene (0, 0), last = scene (1, 0);
  g_autoptr (Picture) cut = stage_render (&(Stage){ 96, 64, .wall = 2 }, CUV_FORMAT_NV12);

  picture_free (harness_process (h, first));
  harness_push (h, last);
  for (int i = 1; i <= 3; i++) {
    g_autoptr (Picture) out = harness_pull (h), truth = scene (i / 3.0, 0);

    g_assert_cmpfloat (picture_psnr (out, truth), >, picture_psnr (first, truth) + 8);
  }

  harness_push (h, cut);
  for (int i = 1; i <= 3; i++) {
    g_autoptr (Picture) out = harness_pull (h);

    g_assert_cmpfloat (picture_max_difference (out, i == 1 ? last : cut), ==, 0);
  }
}

static void
test_missing_flow (void)
{
  static const char *const flows[] = { "identity", FLOW " direction=forward",
    FLOW " direction=backward", FLOW " ! cudawarp angle=5" };

  for (guint i = 0; i < G_N_ELEMENTS (flows); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s ! cudainterpolate", flows[i]);

    gst_harness_set_src_caps_str (h, CAPS ",framerate=10/1");
    push (h, 0, 0, NONE);
    g_assert_cmpint (gst_harness_push (h, flat_buffer (0, 100 * MS, NONE)), ==, GST_FLOW_ERROR);
    harness_assert_error (h, "*\"cudaflowtvl1 direction=both ! cudainterpolate\"*");
  }
}

/* An hour of 29.97 frames a second ends where the sound does. It has its full length with -m slow.
 */
static void
test_no_drift (void)
{
  const guint64 inputs = g_test_slow () ? 108000 : 20;
  g_autoptr (GstHarness) h = new_harness ("30000/1001", "25/1", "");

  gst_harness_set_drop_buffers (h, TRUE);
  for (guint64 i = 0; i < inputs; i++)
    push (h, 0, i * 1001 * GST_SECOND / 30000, NONE);
  gst_harness_push_event (h, gst_event_new_eos ());
  g_assert_cmpuint (gst_harness_buffers_received (h), ==, (inputs * 1001 + 1199) / 1200);
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  g_test_add_func ("/interpolate/ratios", test_ratios);
  g_test_add_func ("/interpolate/variable-rate", test_variable_rate);
  g_test_add_func ("/interpolate/rounded-timestamps", test_rounded_timestamps);
  g_test_add_func ("/interpolate/no-timestamps", test_no_timestamps);
  g_test_add_func ("/interpolate/time-jumps-back", test_time_jumps_back);
  g_test_add_func ("/interpolate/segment-clips", test_segment_clips);
  g_test_add_func ("/interpolate/backwards", test_backwards);
  g_test_add_func ("/interpolate/flush-segment-and-gap", test_flush_segment_and_gap);
  g_test_add_func ("/interpolate/new-framerate", test_new_framerate);
  g_test_add_func ("/interpolate/frame-lost-after-the-flow", test_frame_lost_after_the_flow);
  g_test_add_func ("/interpolate/latency-and-qos", test_latency_and_qos);
  g_test_add_func ("/interpolate/seek-and-duration", test_seek_and_duration);
  g_test_add_func ("/interpolate/inputs-come-out-exactly", test_inputs_come_out_exactly);
  g_test_add_func ("/interpolate/real-flow", test_real_flow);
  g_test_add_func ("/interpolate/missing-flow", test_missing_flow);
  g_test_add_func ("/interpolate/no-drift", test_no_drift);
  return pipeline_tests_run ();
}
