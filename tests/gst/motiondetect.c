/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudamotiondetect behind real flow, on generated scenes with known objects. */
#include "common/memory/flow-meta.h"
#include "tests/support/camera.h"
#include "tests/support/harness.h"
#include "tests/support/stage.h"

#define FLOW "cuvupload ! cudaflowtvl1 quality=fast"

static GstBuffer *
show (GstHarness *h, const Stage *stage)
{
  g_autoptr (Picture) picture = stage_render (stage, CUV_FORMAT_NV12);
  GstBuffer *buffer = harness_buffer (picture);

  GST_BUFFER_PTS (buffer) = gst_harness_buffers_received (h) * GST_SECOND;
  g_assert_cmpint (harness_push_buffer (h, &picture->image.desc, buffer), ==, GST_FLOW_OK);
  return gst_harness_pull (h);
}

static guint
count_regions (GstBuffer *buffer)
{
  return gst_buffer_get_n_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

/* The next element message must be @name, about the frame at @seconds. */
static GstStructure *
pop_event (GstHarness *h, const char *name, int seconds)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (h->element), GST_MESSAGE_ELEMENT);

  g_assert_cmpstr (
      message ? gst_structure_get_name (gst_message_get_structure (message)) : NULL, ==, name);
  if (!name)
    return NULL;

  GstStructure *fields = gst_structure_copy (gst_message_get_structure (message));
  guint64 times[3] = { 0 };
  gst_structure_get (fields, "timestamp", G_TYPE_UINT64, &times[0], "stream-time", G_TYPE_UINT64,
      &times[1], "running-time", G_TYPE_UINT64, &times[2], NULL);
  for (int i = 0; i < 3; i++)
    g_assert_cmpuint (times[i], ==, seconds * GST_SECOND);
  return fields;
}

static void
expect_event (GstHarness *h, const char *name, int seconds)
{
  g_autoptr (GstStructure) fields G_GNUC_UNUSED = pop_event (h, name, seconds);
}

/* Region @index, as a meta and in the message. Returns its overlap with @actor. */
static double
check_region (GstBuffer *buffer, const GstStructure *message, int index, const StageActor *actor,
    double u, double v)
{
  GstVideoRegionOfInterestMeta *meta =
      gst_buffer_get_video_region_of_interest_meta_id (buffer, index);
  const GstStructure *told = gst_value_get_structure (
      gst_value_array_get_value (gst_structure_get_value (message, "regions"), index));
  const StageActor box = { meta->x, meta->y, meta->w, meta->h };
  g_autoptr (GstStructure) all =
      gst_structure_copy (gst_video_region_of_interest_meta_get_param (meta, "motion"));
  double found_u = NAN, found_v = NAN;

  g_assert_cmpstr (g_quark_to_string (meta->roi_type), ==, "motion");
  gst_structure_set (all, "x", G_TYPE_INT, meta->x, "y", G_TYPE_INT, meta->y, "width", G_TYPE_INT,
      meta->w, "height", G_TYPE_INT, meta->h, NULL);
  g_assert_true (gst_structure_is_equal (all, told));

  gst_structure_get (
      told, "velocity-x", G_TYPE_DOUBLE, &found_u, "velocity-y", G_TYPE_DOUBLE, &found_v, NULL);
  g_assert_cmpfloat (hypot (found_u - u, found_v - v), <, 0.3);
  return stage_overlap (&box, actor);
}

typedef struct {
  const char *line;
  double pan;
} Setup;

static void
test_boxes (gconstpointer data)
{
  const Setup *setup = data;
  g_autoptr (GstHarness) h = harness_new (FLOW " %s", setup->line);
  double worst = 1;

  for (int i = 0; i < (test_is_emulated () ? 2 : 8); i++) {
    const Stage stage = { 224, 128, setup->pan * i,
      .actors = { { 20 + 3.5 * i, 50 + i, 64, 56 }, { 170 - 2 * i, 16 + 4 * i, 32, 44 } } };
    g_autoptr (GstBuffer) out = show (h, &stage);
    double fraction = 0;

    g_assert_cmpuint (count_regions (out), ==, i ? 2 : 0);
    if (i == 0)
      continue;
    if (i == 1)
      expect_event (h, "motion-began", 1);

    g_autoptr (GstStructure) message = pop_event (h, "motion", i);
    worst = MIN (worst, check_region (out, message, 0, &stage.actors[0], 3.5 - setup->pan, 1));
    worst = fmin (worst, check_region (out, message, 1, &stage.actors[1], -2 - setup->pan, 4));
    gst_structure_get_double (message, "fraction", &fraction);
    g_assert_cmpfloat (fabs (fraction - (64.0 * 56 + 32 * 44) / (224 * 128)), <, 0.03);
    g_assert_nonnull (cuv_buffer_get_flow (out));
  }
  g_test_message ("The lowest IoU is %.2f", worst);
  g_assert_cmpfloat (worst, >=, 0.7);
}

static Stage
object_at (int x)
{
  return (Stage){ 64, 48, .actors = { { x, 8, 30, 30 } } };
}

/* A pause does not end the motion. Ten still frames do, and so does the end of the stream. */
static void
test_events (void)
{
  static const int positions[] = { 10, 10, 13, 13, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 19 };
  g_autoptr (GstHarness) h = harness_new (FLOW " ! cudamotiondetect");

  for (int i = 0; i < (int) G_N_ELEMENTS (positions); i++) {
    Stage stage = object_at (positions[i]);

    gst_buffer_unref (show (h, &stage));
    if (i == 2 || i == 15)
      expect_event (h, "motion-began", i);
    if (i == 2 || i == 4 || i == 15)
      expect_event (h, "motion", i);
    if (i == 14)
      expect_event (h, "motion-ended", 4);
    expect_event (h, NULL, 0);
  }
  gst_harness_push_event (h, gst_event_new_eos ());
  expect_event (h, "motion-ended", 15);
}

/* The other branch of the tee, which comes second, must not see the boxes. */
static void
test_draw_changes_while_playing (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! tee name=t ! cudamotiondetect name=motion ! "
                                               "fakesink name=sink async=false t. ! identity");
  g_autoptr (GstElement) motion = gst_bin_get_by_name (GST_BIN (h->element), "motion");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (h->element), "sink");

  for (int i = 0; i < 5; i++) {
    Stage stage = object_at (10 + 3 * i);
    g_autoptr (GstSample) sample = NULL;

    g_object_set (motion, "draw", i % 2, NULL);

    g_autoptr (GstBuffer) beside = show (h, &stage);
    g_object_get (sink, "last-sample", &sample, NULL);

    CuvFrameInfo info = harness_output_info (h);
    g_autoptr (Picture) plain = stage_render (&stage, CUV_FORMAT_NV12);
    g_autoptr (Picture) untouched = harness_picture (beside, &info);
    g_autoptr (Picture) out = harness_picture (gst_sample_get_buffer (sample), &info);

    g_assert_cmpuint (count_regions (gst_sample_get_buffer (sample)), ==, i > 0);
    g_assert_cmpuint (count_regions (beside), ==, 0);
    g_assert_cmpfloat (picture_max_difference (untouched, plain), ==, 0);
    g_assert_cmpint (picture_max_difference (out, plain) > 0, ==, i % 2);
  }
}

static void
test_sizes_change (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 530, 3 }, { 2, 33 } };
  g_autoptr (GstHarness) h = harness_new (FLOW " ! cudamotiondetect draw=true min-area=0");

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    g_autoptr (GstBuffer) out = show (h, &(Stage){ sizes[i / 2][0], sizes[i / 2][1] });

    g_assert_cmpuint (count_regions (out), ==, 0);
  }
}

/* It needs each frame's regions before it can push the frame. */
static void
test_its_waits_are_counted (void)
{
  g_autoptr (GstHarness) h = harness_new (FLOW " ! cudamotiondetect name=motion");

  for (int i = 0; i < 10; i++) {
    Stage stage = object_at (10 + 3 * i);

    gst_buffer_unref (show (h, &stage));
  }
  g_assert_cmpuint (camera_stat (h->element, "motion", CUV_COUNTER_HOST_WAITS), >, 1);
}

static void
test_no_flow (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudamotiondetect");
  g_autoptr (Picture) picture = stage_render (&(Stage){ 32, 32 }, CUV_FORMAT_GRAY8);

  g_assert_cmpint (harness_push (h, picture), ==, GST_FLOW_OK);
  g_assert_cmpint (harness_push (h, picture), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*no flow. Put cudaflowtvl1 before*");
}

int
main (int argc, char **argv)
{
  static const Setup forward = { "! cudamotiondetect" };
  static const Setup backward = { "direction=backward ! cudamotiondetect" };
  static const Setup panning = { "! cudamotiondetect subtract-camera=true", 1.5 };

  harness_init (&argc, &argv);
  g_test_add_data_func ("/motiondetect/boxes/forward", &forward, test_boxes);
  g_test_add_data_func ("/motiondetect/boxes/backward", &backward, test_boxes);
  g_test_add_data_func ("/motiondetect/boxes/panning", &panning, test_boxes);
  g_test_add_func ("/motiondetect/events", test_events);
  g_test_add_func ("/motiondetect/draw-changes-while-playing", test_draw_changes_while_playing);
  g_test_add_func ("/motiondetect/sizes-change", test_sizes_change);
  g_test_add_func ("/motiondetect/its-waits-are-counted", test_its_waits_are_counted);
  g_test_add_func ("/motiondetect/no-flow", test_no_flow);
  return g_test_run ();
}
