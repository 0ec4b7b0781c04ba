/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudastabilize: the order of its frames and events, its latency, and pictures behind real flow. */
#include <gst/controller/controller.h>

#include "common/memory/flow-meta.h"
#include "tests/support/harness.h"
#include "tests/support/stage.h"

#define FLOW "cuvupload ! cudaflowtvl1 quality=fast"
#define WIDTH 96
#define HEIGHT 64

/* Frames that must come out as they went in. */
#define PLAIN "cudastabilize smoothing=0 zoom=1"

static Picture *
frame (int index, CuvFormatId format, int width)
{
  return stage_render (&(Stage){ width, 21, index }, format);
}

static void
push (GstHarness *h, int index, CuvFormatId format, int width)
{
  g_autoptr (Picture) picture = frame (index, format, width);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *buffer = harness_buffer (picture);

  GST_BUFFER_PTS (buffer) = index * GST_SECOND;
  gst_buffer_add_reference_timestamp_meta (buffer, clock, index, 1);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 0, 0, 1, 1);
  g_assert_cmpint (harness_push_buffer (h, &picture->image.desc, buffer), ==, GST_FLOW_OK);
}

static void
expect (GstHarness *h, int index, CuvFormatId format, int width)
{
  g_autoptr (GstBuffer) buffer = gst_harness_try_pull (h);
  g_autoptr (Picture) expected = frame (index, format, width);
  g_autoptr (GstCaps) caps = harness_caps (&expected->image.desc);
  CuvFrameInfo info;

  g_assert_nonnull (buffer);
  g_assert_true (cuv_frame_info_from_caps (&info, caps, NULL));

  g_autoptr (Picture) out = harness_picture (buffer, &info);
  g_assert_cmpfloat (picture_max_difference (out, expected), ==, 0);
  g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, index * GST_SECOND);
  g_assert_cmpuint (gst_buffer_get_reference_timestamp_meta (buffer, NULL)->timestamp, ==, index);
  g_assert_null (gst_buffer_get_video_region_of_interest_meta (buffer));
  g_assert_null (cuv_buffer_get_flow (buffer));
}

/* The last lookahead is longer than the stream. */
static void
test_delay_and_drain (void)
{
  static const int lookaheads[] = { 0, 2, 30 }, count = 4;

  for (guint l = 0; l < G_N_ELEMENTS (lookaheads); l++) {
    g_autoptr (GstHarness) h = harness_new (FLOW " ! " PLAIN " lookahead=%d", lookaheads[l]);

    for (int i = 0; i < count; i++) {
      push (h, i, CUV_FORMAT_NV12, 32);
      g_assert_cmpint (gst_harness_buffers_in_queue (h), ==, MAX (i + 1 - lookaheads[l], 0));
    }
    gst_harness_push_event (h, gst_event_new_eos ());
    for (int i = 0; i < count; i++)
      expect (h, i, CUV_FORMAT_NV12, 32);
    g_assert_cmpint (gst_harness_buffers_in_queue (h), ==, 0);
  }
}

/* New caps push out the frame that is held. */
static void
test_every_format (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! " PLAIN " lookahead=1");

  for (int i = 0; i < CUV_N_COMMON_FORMATS; i++) {
    push (h, i, i, 1 + 3 * i);
    if (i > 0)
      expect (h, i - 1, i - 1, 3 * i - 2);
  }
}

static void
test_flush_and_segment (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! " PLAIN " lookahead=2");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  push (h, 0, CUV_FORMAT_GRAY8, 32);
  push (h, 1, CUV_FORMAT_GRAY8, 32);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  push (h, 7, CUV_FORMAT_GRAY8, 32);
  g_assert_cmpint (gst_harness_buffers_in_queue (h), ==, 0);

  gst_harness_push_event (h, gst_event_new_segment (&segment));
  expect (h, 7, CUV_FORMAT_GRAY8, 32);
  push (h, 8, CUV_FORMAT_GRAY8, 32);
  gst_harness_push_event (h, gst_event_new_gap (9 * GST_SECOND, GST_SECOND));
  expect (h, 8, CUV_FORMAT_GRAY8, 32);

  /* Stopping must free this one. */
  push (h, 10, CUV_FORMAT_GRAY8, 32);
}

/* The zoom is set for the time of the second frame, and that is the one that it changes. */
static void
test_controller_and_count (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! " PLAIN " lookahead=1 name=it");
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (h->element), "it");
  g_autoptr (GstObject) source = GST_OBJECT (gst_interpolation_control_source_new ());
  g_autoptr (GstStructure) stats = NULL;
  guint64 frames = 0;

  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), GST_SECOND, 2);
  gst_object_add_control_binding (GST_OBJECT (it),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (it), "zoom", GST_CONTROL_SOURCE (source)));
  for (int i = 0; i < 3; i++)
    push (h, i, CUV_FORMAT_GRAY8, 32);
  expect (h, 0, CUV_FORMAT_GRAY8, 32);

  g_autoptr (Picture) plain = frame (1, CUV_FORMAT_GRAY8, 32), zoomed = harness_pull (h);
  g_assert_cmpfloat (picture_max_difference (plain, zoomed), >, 10);
  g_object_get (it, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "frames", &frames);
  g_assert_cmpuint (frames, ==, 2);
}

static void
test_latency (void)
{
  for (int lookahead = 0; lookahead <= 6; lookahead += 6) {
    g_autoptr (GstHarness) h = harness_new (FLOW " ! cudastabilize lookahead=%d", lookahead);

    gst_harness_set_upstream_latency (h, 7 * GST_MSECOND);
    push (h, 0, CUV_FORMAT_GRAY8, 32);
    g_assert_cmpuint (gst_harness_query_latency (h) / GST_MSECOND, ==, 7 + lookahead * 1000 / 30);
  }
}

/* A source with few buffers would otherwise starve. */
static void
test_input_is_not_held (void)
{
  g_autoptr (GstHarness) h = harness_new ("cudastabilize");
  g_autoptr (Picture) picture = frame (0, CUV_FORMAT_GRAY8, 32);
  g_autoptr (GstCaps) caps = harness_caps (&picture->image.desc);
  g_autoptr (GstBuffer) buffer = harness_buffer (picture);

  gst_harness_set_src_caps (h, cuv_caps_with_feature (caps, CUV_CAPS_FEATURE));
  g_assert_cmpint (gst_harness_push (h, gst_buffer_ref (buffer)), ==, GST_FLOW_OK);
  g_assert_true (gst_buffer_is_writable (buffer) && gst_buffer_is_all_memory_writable (buffer));

  /* An empty buffer that marks a gap is not a frame, and must not overtake one. */
  GstBuffer *gap = gst_buffer_new ();
  GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
  g_assert_cmpint (gst_harness_push (h, gap), ==, GST_FLOW_OK);
  g_assert_cmpuint (gst_harness_buffers_received (h), ==, 1);
}

/* In gray levels, over the upper part, where the object never is. */
static double
wall_difference (const Picture *a, const Picture *b)
{
  double sum = 0, count = 0;

  for (int y = 8; y < HEIGHT / 2 - 4; y++) {
    for (int x = 8; x < WIDTH - 8; x++, count++)
      sum += fabs (picture_get (a, 0, x, y) - picture_get (b, 0, x, y));
  }
  return sum / count;
}

static void
test_tripod (gconstpointer direction)
{
  g_autoptr (GstHarness) h =
      harness_new (FLOW " direction=%s ! cudastabilize tripod=true zoom=1 lookahead=0",
          (const char *) direction);
  g_autoptr (Picture) first = stage_render (&(Stage){ WIDTH, HEIGHT }, CUV_FORMAT_I420);

  for (int i = 0; i < 4; i++) {
    const Stage stage = { WIDTH, HEIGHT, 2.5 * sin (2 * i), 2 * sin (1.4 * i), 0.02 * sin (i),
      .actors = { { 10 + 5 * i, HEIGHT / 2.0, 40, 30 } } };
    g_autoptr (Picture) in = stage_render (&stage, CUV_FORMAT_I420), out = harness_process (h, in);

    g_assert_cmpfloat (wall_difference (out, first), <=, wall_difference (in, first) / 8);
  }
}

/* On such pixels a turn that is taken for one of square pixels leaves a shear. */
static void
test_anamorphic_video (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! cudastabilize tripod=true zoom=1 lookahead=0");
  g_autoptr (Picture) first =
      stage_render (&(Stage){ WIDTH, HEIGHT, .aspect = 2 }, CUV_FORMAT_GRAY8);
  GstCaps *caps = harness_caps (&first->image.desc);

  gst_caps_set_simple (caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, 2, 1, NULL);
  gst_harness_set_src_caps (h, caps);
  for (int i = 0; i < 3; i++) {
    g_autoptr (Picture) in =
        stage_render (&(Stage){ WIDTH, HEIGHT, .angle = 0.02 * i, .aspect = 2 }, CUV_FORMAT_GRAY8);

    g_assert_cmpint (gst_harness_push (h, harness_buffer (in)), ==, GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    g_assert_cmpfloat (wall_difference (out, first), <=, wall_difference (in, first) / 4);
  }
}

/* The default lookahead, by the latency that it reports at 30 frames a second. */
static void
test_lookahead_behind_a_fork (void)
{
  static const struct {
    const char *before;
    int width, height, lookahead;
  } cases[] = { { "identity", 32, 32, 60 }, { "tee ! identity", 32, 32, 7 },
    { "tee ! identity", 1920, 1080, 3 }, { "tee", 3840, 2160, 0 } };

  for (guint i = 0; i < (test_is_emulated () ? 2 : G_N_ELEMENTS (cases)); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s ! cudastabilize", cases[i].before);
    const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, cases[i].width, cases[i].height);
    g_autoptr (Picture) picture = picture_new (&desc);

    g_assert_cmpint (harness_push (h, picture), ==, GST_FLOW_OK);
    g_assert_cmpuint (
        gst_harness_query_latency (h) / GST_MSECOND, ==, cases[i].lookahead * 1000 / 30);
  }
}

/* Its history is a ring, which this goes round. */
static void
test_long_stream (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! cudastabilize zoom=1 lookahead=0 smoothing=250");
  g_autoptr (Picture) picture = frame (0, CUV_FORMAT_GRAY8, 32);

  if (!cuv_device_info (test_device ())->is_cuda || test_is_emulated ()) {
    g_test_skip ("too slow without a GPU");
    return;
  }
  for (int i = 0; i < 1100; i++) {
    g_autoptr (Picture) out = harness_process (h, picture);

    g_assert_cmpfloat (picture_max_difference (out, picture), ==, 0);
  }
}

static void
test_no_flow (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudastabilize");
  g_autoptr (Picture) picture = frame (0, CUV_FORMAT_GRAY8, 32);

  g_assert_cmpint (harness_push (h, picture), ==, GST_FLOW_OK);
  g_assert_cmpint (harness_push (h, picture), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*no flow. Put cudaflowtvl1 before*");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/stabilize/delay-and-drain", test_delay_and_drain);
  g_test_add_func ("/stabilize/every-format", test_every_format);
  g_test_add_func ("/stabilize/flush-and-segment", test_flush_and_segment);
  g_test_add_func ("/stabilize/controller-and-count", test_controller_and_count);
  g_test_add_func ("/stabilize/latency", test_latency);
  g_test_add_func ("/stabilize/input-is-not-held", test_input_is_not_held);
  g_test_add_data_func ("/stabilize/tripod/forward", "forward", test_tripod);
  g_test_add_data_func ("/stabilize/tripod/backward", "backward", test_tripod);
  g_test_add_func ("/stabilize/anamorphic-video", test_anamorphic_video);
  g_test_add_func ("/stabilize/lookahead-behind-a-fork", test_lookahead_behind_a_fork);
  g_test_add_func ("/stabilize/long-stream", test_long_stream);
  g_test_add_func ("/stabilize/no-flow", test_no_flow);
  return g_test_run ();
}
