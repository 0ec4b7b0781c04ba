/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CuvFilter's contract, through a subclass that uses the installed headers alone. It holds frames,
 * and makes any number of copies of each. */
#include <cuv/cuv.h>

#include "tests/support/pipeline.h"

#define SIDE 16
#define DURATION (40 * GST_MSECOND)

G_DECLARE_FINAL_TYPE (Repeater, repeater, TEST, REPEATER, CuvFilter)

struct _Repeater {
  CuvFilter parent;

  guint delay, copies;
  gboolean fails_to_drain;
  guint made; /* of the oldest frame */
  guint configures, restarts, releases;
};

G_DEFINE_TYPE (Repeater, repeater, CUV_TYPE_FILTER)

/* Makes the next copy of the oldest frame, while more than @keep are held. */
static gboolean
repeat (CuvFilter *filter, guint keep)
{
  Repeater *self = TEST_REPEATER (filter);
  GstBuffer *output;
  CuvImage in, out;

  while (self->copies == 0 && cuv_filter_get_n_held (filter) > keep)
    cuv_filter_pop_held (filter);
  if (cuv_filter_get_n_held (filter) <= keep)
    return TRUE;

  GstBuffer *frame = cuv_filter_peek_held (filter, 0);
  if (++self->made == self->copies) {
    self->made = 0;
    cuv_filter_pop_held (filter);
  }
  if (!cuv_filter_read (filter, frame, &in) ||
      !(output = cuv_filter_acquire_output (filter, frame, &out)))
    return FALSE;
  cuv_stream_copy_image (cuv_filter_get_stream (filter), &out, &in);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static gboolean
repeater_process (CuvFilter *filter, GstBuffer *input)
{
  return cuv_filter_hold_input (filter, TRUE);
}

static gboolean
repeater_generate (CuvFilter *filter)
{
  return repeat (filter, TEST_REPEATER (filter)->delay);
}

static gboolean
repeater_drain (CuvFilter *filter)
{
  g_autoptr (GError) error = g_error_new_literal (CUV_ERROR, CUV_ERROR_SETTINGS, "No draining");

  if (TEST_REPEATER (filter)->fails_to_drain && cuv_filter_get_n_held (filter) > 0)
    return CUV_FILTER_ERROR (filter, error);
  return repeat (filter, 0);
}

static gboolean
repeater_configure (CuvFilter *filter)
{
  TEST_REPEATER (filter)->configures++;
  return TRUE;
}

static void
repeater_restart (CuvFilter *filter)
{
  g_assert_cmpuint (cuv_filter_get_n_held (filter), ==, 0);
  TEST_REPEATER (filter)->made = 0;
  TEST_REPEATER (filter)->restarts++;
}

static void
repeater_release (CuvFilter *filter)
{
  TEST_REPEATER (filter)->releases++;
}

static void
repeater_class_init (RepeaterClass *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Repeater", "Filter/Video", "Delays and repeats frames", "Tests");
  filter_class->configure = repeater_configure;
  filter_class->release = repeater_release;
  filter_class->restart = repeater_restart;
  filter_class->process = repeater_process;
  filter_class->generate = repeater_generate;
  filter_class->drain = repeater_drain;
  cuv_filter_class_add_pads (filter_class, CUV_VIDEO_CAPS ("GRAY8"), CUV_VIDEO_CAPS ("GRAY8"));
}

static void
repeater_init (Repeater *self)
{
}

/* A harness that notes what comes out: a frame's shade, "e" and a custom event's number, or the
 * name of another event. */
typedef struct {
  GstHarness *harness;
  Repeater *repeater;
  GString *log;
} Rig;

static GstPadProbeReturn
note (GstPad *pad, GstPadProbeInfo *info, gpointer log)
{
  guint8 shade;

  if (GST_IS_BUFFER (info->data)) {
    g_assert_cmpuint (gst_buffer_extract (info->data, SIDE + 1, &shade, 1), ==, 1);
    g_assert_cmpuint (GST_BUFFER_PTS (info->data), ==, shade * DURATION);
    g_string_append_printf (log, "%d ", shade);
    return GST_PAD_PROBE_DROP;
  }
  g_string_append_printf (log, "%s ",
      GST_EVENT_TYPE (info->data) == GST_EVENT_CUSTOM_DOWNSTREAM
          ? gst_structure_get_name (gst_event_get_structure (info->data))
          : GST_EVENT_TYPE_NAME (info->data));
  return GST_PAD_PROBE_OK;
}

static void
set_height (Rig *rig, int height)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, SIDE, height);
  g_autoptr (GstCaps) caps = harness_caps (&desc);

  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);
  gst_harness_push_event (rig->harness, gst_event_new_caps (caps));
}

static void
send_segment (Rig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}

static Rig
rig_new (guint delay, guint copies)
{
  Rig rig = { harness_new ("repeater"), NULL, g_string_new (NULL) };

  rig.repeater = TEST_REPEATER (gst_harness_find_element (rig.harness, "repeater"));
  rig.repeater->delay = delay;
  rig.repeater->copies = copies;
  cuv_filter_set_latency (CUV_FILTER (rig.repeater), delay);
  set_height (&rig, SIDE);
  send_segment (&rig);
  gst_pad_add_probe (rig.harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, note, rig.log, NULL);
  return rig;
}

static void
rig_clear (Rig *rig)
{
  harness_free (rig->harness);
  g_assert_cmpuint (rig->repeater->releases, ==, 1);
  gst_object_unref (rig->repeater);
  g_string_free (rig->log, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static void
push_frame (Rig *rig, int shade)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, (gsize) 2 * SIDE * SIDE, NULL);

  gst_buffer_memset (buffer, 0, shade, gst_buffer_get_size (buffer));
  GST_BUFFER_PTS (buffer) = shade * DURATION;
  g_assert_cmpint (gst_harness_push (rig->harness, buffer), ==, GST_FLOW_OK);
}

static void
push_marker (Rig *rig, int number)
{
  g_autofree char *name = g_strdup_printf ("e%d", number);

  gst_harness_push_event (rig->harness,
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty (name)));
}

static void
flush (Rig *rig)
{
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  send_segment (rig);
}

static void
test_none_one_or_several_outputs (void)
{
  static const char *const expected[] = { "eos ", "1 2 eos ", "1 1 2 2 eos ", "1 1 1 2 2 2 eos " };

  for (guint copies = 0; copies < G_N_ELEMENTS (expected); copies++) {
    g_auto (Rig) rig = rig_new (1, copies);

    push_frame (&rig, 1);
    g_assert_cmpstr (rig.log->str, ==, "");
    push_frame (&rig, 2);
    gst_harness_push_event (rig.harness, gst_event_new_eos ());
    g_assert_cmpstr (rig.log->str, ==, expected[copies]);
    g_assert_cmpuint (rig.repeater->configures, ==, 1);
  }
}

static void
test_a_flush_drops_what_is_held (void)
{
  g_auto (Rig) rig = rig_new (2, 1);

  push_frame (&rig, 1);
  push_marker (&rig, 1);
  flush (&rig);
  g_assert_cmpuint (rig.repeater->restarts, ==, 1);
  push_frame (&rig, 2);
  gst_harness_push_event (rig.harness, gst_event_new_eos ());
  g_assert_cmpstr (rig.log->str, ==, "segment 2 eos ");
}

/* An element that stops deactivates its source pad first. */
static void
test_a_segment_that_meets_a_stop_is_no_error (void)
{
  g_auto (Rig) rig = rig_new (0, 1);
  GstBuffer *frame = gst_buffer_new_allocate (NULL, (gsize) SIDE * SIDE, NULL);

  gst_buffer_memset (frame, 0, 0, (gsize) SIDE * SIDE);
  gst_pad_set_active (GST_BASE_TRANSFORM_SRC_PAD (rig.repeater), FALSE);
  send_segment (&rig);
  g_assert_cmpint (gst_harness_push (rig.harness, frame), ==, GST_FLOW_FLUSHING);
}

static void
test_latency (void)
{
  g_auto (Rig) rig = rig_new (3, 1);

  g_assert_cmpuint (gst_harness_query_latency (rig.harness), ==, 3 * DURATION);
}

static void
test_an_error_while_draining_is_reported (void)
{
  g_auto (Rig) rig = rig_new (2, 1);

  rig.repeater->fails_to_drain = TRUE;
  push_frame (&rig, 1);
  gst_harness_push_event (rig.harness, gst_event_new_eos ());
  harness_assert_error (rig.harness, "No draining.");
}

/* What comes out is what went in, in its order, whatever the subclass holds meanwhile. */
static void
test_nothing_overtakes (void)
{
  for (guint32 seed = 0; seed < (test_is_emulated () ? 10 : 60); seed++) {
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
    g_auto (Rig) rig = rig_new (g_rand_int_range (rand, 0, 6), g_rand_int_range (rand, 1, 4));
    g_autoptr (GString) expected = g_string_new (NULL);
    int height = SIDE;

    for (int step = 1; step < 60; step++) {
      switch (g_rand_int_range (rand, 0, 16)) {
        case 0:
          set_height (&rig, ++height < 2 * SIDE ? height : (height = SIDE));
          g_string_append (expected, "caps ");
          break;
        case 1:
          send_segment (&rig);
          g_string_append (expected, "segment ");
          break;
        case 2:
          gst_harness_push_event (rig.harness, gst_event_new_gap (step * DURATION, DURATION));
          g_string_append (expected, "gap ");
          break;
        case 3:
          cuv_filter_request_configure (CUV_FILTER (rig.repeater));
          break;
        case 4:
        case 5:
        case 6:
          push_marker (&rig, step);
          g_string_append_printf (expected, "e%d ", step);
          break;
        default:
          push_frame (&rig, step);
          for (guint i = 0; i < rig.repeater->copies; i++)
            g_string_append_printf (expected, "%d ", step);
          break;
      }
    }
    gst_harness_push_event (rig.harness, gst_event_new_eos ());
    g_string_append (expected, "eos ");
    g_assert_cmpstr (rig.log->str, ==, expected->str);
  }
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  gst_element_register (NULL, "repeater", GST_RANK_NONE, repeater_get_type ());
  g_test_add_func ("/none-one-or-several-outputs", test_none_one_or_several_outputs);
  g_test_add_func ("/a-flush-drops-what-is-held", test_a_flush_drops_what_is_held);
  g_test_add_func (
      "/a-segment-that-meets-a-stop-is-no-error", test_a_segment_that_meets_a_stop_is_no_error);
  g_test_add_func ("/latency", test_latency);
  g_test_add_func (
      "/an-error-while-draining-is-reported", test_an_error_while_draining_is_reported);
  g_test_add_func ("/nothing-overtakes", test_nothing_overtakes);
  return pipeline_tests_run ();
}
