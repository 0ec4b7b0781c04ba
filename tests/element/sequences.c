/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random sequences of frames and events, through the filters that keep frames. What comes
 * out is what went in, in its order, but for what a flush has dropped. */
#include "tests/support/pipeline.h"

#define STEPS 50
#define DURATION (40 * GST_MSECOND)

/* Timestamps are those of a stream that has run for six weeks. */
#define START ((GstClockTime) 6 * 7 * 24 * 3600 * GST_SECOND)

typedef struct {
  const char *line; /* its element `it` takes a number from 1 to 4 as `property` */
  const char *property;
  guint delay;
} Subject;

static char *
describe (gpointer item)
{
  if (GST_IS_BUFFER (item)) {
    const GstReferenceTimestampMeta *meta = gst_buffer_get_reference_timestamp_meta (item, NULL);

    return g_strdup_printf ("frame %" G_GUINT64_FORMAT " for %" G_GUINT64_FORMAT
                            " with %" G_GUINT64_FORMAT,
        GST_BUFFER_PTS (item), GST_BUFFER_DURATION (item), meta ? meta->timestamp : 0);
  }

  /* A filter makes caps of its own. */
  if (GST_EVENT_TYPE (item) == GST_EVENT_CAPS)
    return g_strdup ("caps");
  return g_strdup_printf ("%s %u", GST_EVENT_TYPE_NAME (item), gst_event_get_seqnum (item));
}

/* What has gone in and not yet come out. */
typedef struct {
  GstHarness *harness;
  GQueue due;
  guint frames;
} Ledger;

static gboolean
is_flush (gpointer item)
{
  return GST_IS_EVENT (item) &&
      (GST_EVENT_TYPE (item) == GST_EVENT_FLUSH_START ||
          GST_EVENT_TYPE (item) == GST_EVENT_FLUSH_STOP);
}

static GstPadProbeReturn
check_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Ledger *ledger = data;

  if (!is_flush (info->data)) {
    g_autofree char *expected = g_queue_pop_head (&ledger->due), *found = describe (info->data);

    g_assert_cmpstr (found, ==, expected);
    ledger->frames -= GST_IS_BUFFER (info->data) ? 1 : 0;
  }
  return GST_IS_BUFFER (info->data) ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
send_event (Ledger *ledger, GstEvent *event)
{
  g_queue_push_tail (&ledger->due, describe (event));
  g_assert_true (gst_harness_push_event (ledger->harness, event));
}

static void
send_segment (Ledger *ledger, GstClockTime start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = start;
  send_event (ledger, gst_event_new_segment (&segment));
}

static void
send_caps (Ledger *ledger, const CuvImageDesc *desc)
{
  g_autoptr (GstCaps) caps = harness_caps (desc);

  send_event (ledger, gst_event_new_caps (caps));
}

static void
send_frame (Ledger *ledger, const CuvImageDesc *desc, GstClockTime time)
{
  g_autoptr (Picture) picture = picture_new_random (desc, 1);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *buffer = harness_buffer (picture);

  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = DURATION - time / DURATION % 3;
  gst_buffer_add_reference_timestamp_meta (buffer, clock, time + 1, 1);
  g_queue_push_tail (&ledger->due, describe (buffer));
  ledger->frames++;
  g_assert_cmpint (gst_harness_push (ledger->harness, buffer), ==, GST_FLOW_OK);
}

static void
seek (Ledger *ledger, GstClockTime time)
{
  gst_harness_push_event (ledger->harness, gst_event_new_flush_start ());
  gst_harness_push_event (ledger->harness, gst_event_new_flush_stop (TRUE));
  while (ledger->due.length > 0)
    g_free (g_queue_pop_head (&ledger->due));
  ledger->frames = 0;
  send_segment (ledger, time);
}

static void
play (const Subject *subject, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GstHarness) h = harness_new ("%s", subject->line);
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (h->element), "it");
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 16, 16);
  GstClockTime time = START;
  Ledger ledger = { h };

  gst_harness_set_src_caps (h, harness_caps (&desc));
  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, check_output, &ledger, NULL);
  send_segment (&ledger, time);

  for (int step = 0; step < STEPS; step++, time += DURATION) {
    char value[2] = { (char) g_rand_int_range (rand, '1', '5') };

    switch (g_rand_int_range (rand, 0, 20)) {
      case 0:
        desc =
            cuv_image_desc (step % 2 ? CUV_FORMAT_P010_10LE : CUV_FORMAT_RGB, desc.width + 1, 16);
        send_caps (&ledger, &desc);
        break;
      case 1:
        seek (&ledger, time = START + g_rand_int_range (rand, 0, 100) * GST_SECOND);
        break;
      case 2:
        send_event (&ledger, gst_event_new_segment_done (GST_FORMAT_TIME, (gint64) time));
        send_segment (&ledger, time = START);
        break;
      case 3:
        send_event (&ledger, gst_event_new_gap (time, DURATION));
        break;
      case 4:
        gst_util_set_object_arg (G_OBJECT (it), subject->property, value);
        break;
      case 5:
      case 6:
        send_event (&ledger,
            gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("mark")));
        break;
      default:
        send_frame (&ledger, &desc, time);
        break;
    }
    g_assert_cmpuint (ledger.frames, <=, subject->delay);
  }

  send_event (&ledger, gst_event_new_eos ());
  g_assert_cmpstr (g_queue_peek_head (&ledger.due), ==, NULL);
  g_assert_cmpuint (gst_harness_query_latency (h) / GST_MSECOND, ==, subject->delay * 1000 / 30);
}

static void
test_subject (gconstpointer subject)
{
  for (guint32 seed = 0; seed < (test_is_emulated () ? 1 : g_test_slow () ? 200 : 8); seed++)
    play (subject, seed);
}

int
main (int argc, char **argv)
{
#define FLOW "cudaflowtvl1 quality=opencv scales=1 warps=1 iterations=1 ! "
  static const Subject live = { FLOW "cudastabilize name=it lookahead=0", "zoom", 0 };
  static const Subject delayed = { FLOW "cudastabilize name=it lookahead=3", "smoothing", 3 };
  static const Subject denoise = { FLOW "cudadenoise name=it", "strength", 0 };

  pipeline_tests_init (&argc, &argv);
  g_test_add_data_func ("/stabilize/live", &live, test_subject);
  g_test_add_data_func ("/stabilize/delayed", &delayed, test_subject);
  g_test_add_data_func ("/denoise", &denoise, test_subject);
  return pipeline_tests_run ();
}
