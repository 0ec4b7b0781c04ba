/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Live sources and a flow that cannot keep up. The flow's stream is held, so nothing is timed. */
#include "common/memory/flow-meta.h"
#include "tests/support/camera.h"

#define SIZE 32
#define DURATION GST_MSECOND
#define WARM_UP 6
#define OVERLOAD 40

#define FLOW "cudaflowtvl1 name=flow scales=1 warps=1 iterations=1"
#define CHAIN "cuvupload name=upload memory=%s ! " FLOW " %s ! cudaflowview mode=overlay"

static GstHarness *
new_chain (const char *memory, const char *flow_properties)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, SIZE, SIZE);
  GstHarness *h = harness_new (CHAIN, memory, flow_properties);

  camera_negotiate (h, &desc);
  return h;
}

/* Captures frame @index in our pool, takes a frame's duration over it, and returns any output. */
static GstBuffer *
capture (GstHarness *h, int index)
{
  GstBuffer *buffer = camera_acquire (h);

  gst_buffer_memset (buffer, 0, index, (gsize) SIZE * SIZE);
  GST_BUFFER_PTS (buffer) = index * DURATION;
  GST_BUFFER_DURATION (buffer) = DURATION;
  gst_harness_set_time (h, (index + 1) * DURATION);
  g_usleep (2 * GST_TIME_AS_USECONDS (DURATION));
  g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_OK);
  return gst_harness_try_pull (h);
}

/* The same for a frame that must come out, and which this waits for. */
static GstBuffer *
capture_and_wait (GstHarness *h, int index)
{
  GstBuffer *out = capture (h, index);
  guint8 pixel;

  g_assert_nonnull (out);
  gst_buffer_extract (out, 0, &pixel, 1);
  return out;
}

static void
warm_up (GstHarness *h)
{
  for (int i = 0; i < WARM_UP; i++)
    gst_buffer_unref (capture_and_wait (h, i));
}

static int
count_qos_messages (GstHarness *h)
{
  GstMessage *message;
  int count = 0;

  for (; (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (h->element), GST_MESSAGE_QOS)); count++)
    gst_message_unref (message);
  return count;
}

static void
assert_span (GstBuffer *buffer, int from, int to)
{
  const CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  g_assert_cmpuint (flow->previous_pts, ==, from * DURATION);
  g_assert_cmpuint (flow->pts, ==, to * DURATION);
}

/* Two frames get in. The rest are dropped, and the source is not kept waiting for a buffer. */
static void
test_overload_drops_frames (gconstpointer memory)
{
  g_autoptr (GstHarness) h = new_chain (memory, "");
  g_autoptr (GstBuffer) last = NULL;
  guint8 pixel;

  warm_up (h);

  TestGate *gate = camera_hold (h->element, "flow");
  guint64 allocations = cuv_process_counters ().values[CUV_COUNTER_ALLOCATIONS];
  gint64 start = g_get_monotonic_time ();
  TestGate *upload = NULL;

  for (int i = 0; i < OVERLOAD; i++) {
    /* Nor when a frame comes before the last has been copied. */
    if (i == 10)
      upload = camera_hold (h->element, "upload");
    if (i == 12)
      test_gate_open (upload);

    g_autoptr (GstBuffer) out = capture (h, WARM_UP + i);

    g_assert_cmpint (out != NULL, ==, i < 2);
    if (out)
      gst_buffer_replace (&last, out);
  }
  g_assert_cmpint (g_get_monotonic_time () - start, <, 10 * G_TIME_SPAN_SECOND); /* the gate's */
  g_assert_cmpuint (cuv_process_counters ().values[CUV_COUNTER_ALLOCATIONS], ==, allocations);
  g_assert_cmpint (count_qos_messages (h), ==, OVERLOAD - 2);

  test_gate_open (gate);
  gst_buffer_extract (last, 0, &pixel, 1);

  g_autoptr (GstBuffer) next = capture_and_wait (h, WARM_UP + OVERLOAD);
  g_assert_true (GST_BUFFER_IS_DISCONT (next));
  assert_span (next, WARM_UP + 1, WARM_UP + OVERLOAD);
}

static void
assert_keeps_every_frame (GstHarness *h)
{
  warm_up (h);

  TestGate *gate = camera_hold (h->element, "flow");
  for (int i = WARM_UP; i < WARM_UP + 3; i++) {
    g_autoptr (GstBuffer) out = capture (h, i);

    g_assert_nonnull (out);
    assert_span (out, i - 1, i);
  }
  test_gate_open (gate);
}

static void
test_no_qos_keeps_every_frame (void)
{
  g_autoptr (GstHarness) h = new_chain ("auto", "qos=false");

  assert_keeps_every_frame (h);
}

static GstPadProbeReturn
answer_as_a_file (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (info->data, FALSE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

static void
test_file_keeps_every_frame (void)
{
  g_autoptr (GstHarness) h = new_chain ("auto", "");

  gst_pad_add_probe (h->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_as_a_file, NULL, NULL);
  assert_keeps_every_frame (h);
}

/* The sink has shown frame 5 three frames late. */
static void
test_sinks_qos_is_obeyed (void)
{
  g_autoptr (GstHarness) h = new_chain ("auto", "");

  warm_up (h);
  gst_harness_push_upstream_event (
      h, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 4, 3 * DURATION, 5 * DURATION));
  for (int i = 6; i <= 8; i++)
    g_assert_null (capture (h, i));

  g_autoptr (GstBuffer) next = capture_and_wait (h, 9);
  assert_span (next, 5, 9);
}

/* No element keeps a frame back, so the latency is the source's. */
static void
test_latency (void)
{
  g_autoptr (GstHarness) h = new_chain ("auto", "");

  gst_harness_set_upstream_latency (h, 33 * GST_MSECOND);
  warm_up (h);
  g_assert_cmpuint (gst_harness_query_latency (h), ==, 33 * GST_MSECOND);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_data_func ("/overload-drops-frames/device", "device", test_overload_drops_frames);
  g_test_add_data_func ("/overload-drops-frames/mapped", "mapped", test_overload_drops_frames);
  g_test_add_func ("/no-qos-keeps-every-frame", test_no_qos_keeps_every_frame);
  g_test_add_func ("/file-keeps-every-frame", test_file_keeps_every_frame);
  g_test_add_func ("/sinks-qos-is-obeyed", test_sinks_qos_is_obeyed);
  g_test_add_func ("/latency", test_latency);
  return g_test_run ();
}
