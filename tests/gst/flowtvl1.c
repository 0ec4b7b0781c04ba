/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaflowtvl1. */
#include "common/memory/flow-meta.h"
#include "tests/support/flow.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

#define WIDTH 67
#define HEIGHT 45
#define U 1.5
#define V (-1.0)

static GstHarness *
flow_harness (const char *properties)
{
  return harness_new ("cuvupload ! cudaflowtvl1 name=flow quality=fast %s", properties);
}

static GstElement *
flow_element (GstHarness *h)
{
  return gst_bin_get_by_name (GST_BIN (h->element), "flow");
}

/* Pushes frame @index of a moving texture, and checks that the picture comes out as it was. */
static GstBuffer *
push_as (GstHarness *h, CuvFormatId format, int width, int height, int index)
{
  CuvImageDesc desc = cuv_image_desc (format, width, height);
  g_autoptr (Picture) rgb = scene_generate (width, height, index * U, index * V);
  g_autoptr (Picture) in = scene_render (rgb, &desc);

  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

  GstBuffer *buffer = gst_harness_pull (h);
  CuvFrameInfo info = harness_output_info (h);
  g_autoptr (Picture) out = harness_picture (buffer, &info);
  g_assert_cmpfloat (picture_max_difference (in, out), ==, 0);
  return buffer;
}

static GstBuffer *
push (GstHarness *h, int index)
{
  return push_as (h, CUV_FORMAT_NV12, WIDTH, HEIGHT, index);
}

static Picture *
read_field (GstBuffer *field)
{
  CuvFrameInfo info = cuv_frame_info_flow (WIDTH, HEIGHT);

  return harness_picture (field, &info);
}

static void
assert_field (GstBuffer *field, gboolean expected, double sign)
{
  g_assert_cmpint (field != NULL, ==, expected);
  if (!field)
    return;

  g_autoptr (FlowScene) scene = flow_scene_shift (WIDTH, HEIGHT, sign * U, sign * V);
  g_autoptr (Picture) flow = read_field (field);
  g_assert_cmpfloat (flow_error (flow, scene->truth), <, 0.15);
}

/* Both take @buffer. */
static void
assert_flow (GstBuffer *buffer, CuvTvl1Direction direction)
{
  const CuvFlowMeta *meta = cuv_buffer_get_flow (buffer);

  g_assert_nonnull (meta);
  assert_field (meta->forward, direction != CUV_TVL1_BACKWARD, 1);
  assert_field (meta->backward, direction != CUV_TVL1_FORWARD, -1);
  gst_buffer_unref (buffer);
}

static void
assert_no_flow (GstBuffer *buffer)
{
  g_assert_null (cuv_buffer_get_flow (buffer));
  gst_buffer_unref (buffer);
}

/* More flows are held than the pool starts with, and they outlive the element. */
static void
test_n_frames_give_n_minus_1_flows (void)
{
  GstHarness *h = flow_harness ("");
  GstBuffer *buffers[7];

  for (guint i = 0; i < G_N_ELEMENTS (buffers); i++)
    buffers[i] = push (h, (int) i);
  harness_free (h);

  assert_no_flow (buffers[0]);
  for (guint i = 1; i < G_N_ELEMENTS (buffers); i++)
    assert_flow (buffers[i], CUV_TVL1_FORWARD);
}

static void
test_starts_again (void)
{
  g_autoptr (GstHarness) h = flow_harness ("");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  assert_no_flow (push (h, 0));

  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  assert_no_flow (push (h, 10));
  assert_flow (push (h, 11), CUV_TVL1_FORWARD);

  gst_harness_push_event (h, gst_event_new_stream_start ("another"));
  assert_no_flow (push (h, 20));
  assert_flow (push (h, 21), CUV_TVL1_FORWARD);

  assert_no_flow (push_as (h, CUV_FORMAT_NV12, WIDTH + 1, HEIGHT, 22));
  assert_no_flow (push (h, 23));
  assert_flow (push (h, 24), CUV_TVL1_FORWARD);
}

static void
test_format_change_keeps_flowing (void)
{
  g_autoptr (GstHarness) h = flow_harness ("");

  assert_no_flow (push (h, 0));
  for (int format = 0; format < CUV_N_COMMON_FORMATS; format++)
    assert_flow (push_as (h, format, WIDTH, HEIGHT, format + 1), CUV_TVL1_FORWARD);
}

static void
test_live_changes_keep_flowing (void)
{
  static const char *const changes[][2] = { { "lambda", "0.2" }, { "precision", "single" },
    { "downscale", "1.25" }, { "direction", "both" }, { "warm-start", "true" },
    { "confidence", "true" }, { "quality", "accurate" }, { "quality", "fast" },
    { "direction", "backward" } };
  g_autoptr (GstHarness) h = flow_harness ("");
  g_autoptr (GstElement) element = flow_element (h);
  CuvTvl1Direction direction;

  assert_no_flow (push (h, 0));
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    gst_util_set_object_arg (G_OBJECT (element), changes[i][0], changes[i][1]);
    g_object_get (element, "direction", &direction, NULL);
    assert_flow (push (h, (int) i + 1), direction);
  }
}

/* The texture moves to the right, so each direction loses the column at one side. */
static void
test_confidence (void)
{
  g_autoptr (GstHarness) h = flow_harness ("direction=both confidence=true");
  const CuvFrameInfo info = cuv_frame_info_confidence (WIDTH, HEIGHT);

  assert_no_flow (push (h, 0));

  g_autoptr (GstBuffer) buffer = push (h, 1);
  g_autoptr (GstBuffer) copy = gst_buffer_copy (buffer);
  for (CuvFlowDirection d = CUV_FLOW_FORWARD; d <= CUV_FLOW_BACKWARD; d++) {
    g_autoptr (Picture) plane = harness_picture (cuv_buffer_get_flow (copy)->confidence[d], &info);

    g_assert_cmpfloat (picture_get (plane, 0, WIDTH / 2, HEIGHT / 2), >, 0.8);
    g_assert_cmpfloat (
        picture_get (plane, 0, d == CUV_FLOW_FORWARD ? WIDTH - 1 : 0, HEIGHT / 2), <, 0.3);
  }
  assert_flow (g_steal_pointer (&copy), CUV_TVL1_BOTH);
}

static void
test_replaces_stale_flow (void)
{
  g_autoptr (GstHarness) h = flow_harness ("direction=backward ! cudaflowtvl1 name=last");
  g_autoptr (GstElement) last = gst_bin_get_by_name (GST_BIN (h->element), "last");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (last, "sink");

  assert_no_flow (push (h, 0));
  gst_pad_send_event (pad, gst_event_new_stream_start ("another"));
  assert_no_flow (push (h, 1));
  assert_flow (push (h, 2), CUV_TVL1_FORWARD);
}

static void
test_set_parameter_beats_quality (gconstpointer properties)
{
  g_autoptr (GstHarness) h = flow_harness (properties);
  g_autoptr (GstElement) element = flow_element (h);
  int scales, warps, iterations;
  double epsilon;

  g_object_get (element, "scales", &scales, "warps", &warps, "iterations", &iterations, "epsilon",
      &epsilon, NULL);
  g_assert_cmpint (scales, ==, 0);
  g_assert_cmpint (warps, ==, 7);
  g_assert_cmpint (iterations, ==, 300);
  g_assert_cmpfloat (epsilon, ==, 0.01);
}

static void
test_too_much_work (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  g_autoptr (Picture) picture = picture_new (&desc);
  g_autoptr (GstHarness) h = flow_harness ("warps=1000 iterations=10000");

  g_assert_cmpint (harness_push (h, picture), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*1000 warps of 10000 iterations*Lower*");
}

/* The last flow of a few frames, with everything that could make it vary. */
static gpointer
run_pipeline (gpointer after_tiny_frames)
{
  g_autoptr (GstHarness) h = flow_harness ("epsilon=0.01 iterations=30 warm-start=true");

  for (int i = 0; after_tiny_frames && i < 2; i++)
    gst_buffer_unref (push_as (h, CUV_FORMAT_NV12, 4, 4, i));
  for (int i = 0; i < 2; i++)
    gst_buffer_unref (push (h, i));

  g_autoptr (GstBuffer) last = push (h, 2);
  return read_field (cuv_buffer_get_flow (last)->forward);
}

static void
test_same_bits_beside_others (void)
{
  g_autoptr (Picture) alone = run_pipeline (NULL);
  GThread *threads[8];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, run_pipeline, GUINT_TO_POINTER (i % 2));
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++) {
    g_autoptr (Picture) flow = g_thread_join (threads[i]);

    g_assert_cmpfloat (picture_max_difference (flow, alone), ==, 0);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/n-frames-give-n-minus-1-flows", test_n_frames_give_n_minus_1_flows);
  g_test_add_func ("/starts-again", test_starts_again);
  g_test_add_func ("/format-change-keeps-flowing", test_format_change_keeps_flowing);
  g_test_add_func ("/live-changes-keep-flowing", test_live_changes_keep_flowing);
  g_test_add_func ("/confidence", test_confidence);
  g_test_add_func ("/replaces-stale-flow", test_replaces_stale_flow);
  g_test_add_data_func (
      "/set-before-quality", "scales=0 warps=7 quality=opencv", test_set_parameter_beats_quality);
  g_test_add_data_func (
      "/set-after-quality", "quality=opencv scales=0 warps=7", test_set_parameter_beats_quality);
  g_test_add_func ("/too-much-work", test_too_much_work);
  g_test_add_func ("/same-bits-beside-others", test_same_bits_beside_others);
  return g_test_run ();
}
