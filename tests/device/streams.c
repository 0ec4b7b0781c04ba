/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device layer: ordering between streams, allocations and the format table. */
#include <gst/video/video.h>
#include <string.h>

#include "common/device/parallel.h"
#include "tests/support/test.h"

#define BYTES ((gsize) 16 << 20)

static CuvStream *
new_stream (CuvDevice *device)
{
  CuvStream *stream = cuv_stream_new (device, NULL);

  g_assert_nonnull (stream);
  return stream;
}

static void
test_event_orders_streams (void)
{
  g_autoptr (CuvStream) reader = new_stream (test_device ());
  CuvStream *writer = test_stream ();
  g_autoptr (CuvBlock) device = cuv_block_new (writer, CUV_BLOCK_DEVICE, BYTES, NULL);
  g_autoptr (CuvBlock) host = cuv_block_new (reader, CUV_BLOCK_PINNED, 1, NULL);

  for (guint8 value = 1; value <= 20; value++)
    cuv_stream_fill (writer, device->data, value, BYTES);

  g_autoptr (CuvEvent) written = cuv_stream_record (writer);
  cuv_stream_wait (reader, written);
  cuv_stream_copy (reader, host->data, device->data + BYTES - 1, 1);
  g_assert_true (cuv_stream_sync (reader, NULL));
  g_assert_cmpint (host->data[0], ==, 20);
  g_assert_true (cuv_event_is_done (written));
}

static void
push_self (gpointer queue)
{
  g_async_queue_push (queue, queue);
  g_async_queue_unref (queue);
}

static void
test_then_waits_for_the_event (void)
{
  g_autoptr (CuvStream) stream = new_stream (cuv_device_cpu ());
  g_autoptr (GAsyncQueue) calls = g_async_queue_new ();
  TestGate *gate = test_gate_new (stream);
  g_autoptr (CuvEvent) event = cuv_stream_record (stream);

  cuv_event_then (event, push_self, g_async_queue_ref (calls));
  g_assert_null (g_async_queue_timeout_pop (calls, 50 * G_TIME_SPAN_MILLISECOND));
  g_assert_false (cuv_event_is_done (event));
  test_gate_open (gate);
  g_assert_nonnull (g_async_queue_timeout_pop (calls, 10 * G_TIME_SPAN_SECOND));
}

static void
test_free_waits_for_pending_work (void)
{
  g_autoptr (CuvBlock) host = cuv_block_new (test_stream (), CUV_BLOCK_PINNED, 1, NULL);
  gsize before = cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE);
  CuvBlock *device = cuv_block_new (test_stream (), CUV_BLOCK_DEVICE, BYTES, NULL);

  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE), ==, before + BYTES);
  cuv_stream_fill (test_stream (), device->data, 7, BYTES);
  cuv_stream_copy (test_stream (), host->data, device->data, 1);
  cuv_block_free (device);
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE), ==, before);
  g_assert_true (cuv_stream_sync (test_stream (), NULL));
  g_assert_cmpint (host->data[0], ==, 7);
}

static void
test_out_of_memory (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (cuv_block_new (test_stream (), CUV_BLOCK_DEVICE, (gsize) 1 << 50, &error));
  g_assert_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY);
  g_assert_nonnull (strstr (error->message, "PiB of device memory"));
  g_assert_true (cuv_stream_sync (test_stream (), NULL));
}

static void
count_rows (const void *args, int first, int end)
{
  for (int y = first; y < end; y++)
    g_atomic_int_inc (&((gint *) args)[y]);
}

static void
test_parallel_covers_each_row_once (void)
{
  for (int rows = 0; rows < 100; rows++) {
    gint counts[100] = { 0 };

    cuv_parallel_rows (count_rows, counts, rows);
    for (int y = 0; y < 100; y++)
      g_assert_cmpint (counts[y], ==, y < rows);
  }
}

static void
test_formats_match_gstreamer (void)
{
  for (int id = 0; id < CUV_N_COMMON_FORMATS; id++) {
    const CuvFormat *ours = cuv_format_get (id);

    if (ours->sample == CUV_SAMPLE_F32)
      continue;

    const GstVideoFormatInfo *theirs =
        gst_video_format_get_info (gst_video_format_from_string (ours->name));
    g_assert_cmpint (ours->n_planes, ==, theirs->n_planes);
    g_assert_cmpint (ours->has_alpha, ==, !!GST_VIDEO_FORMAT_INFO_HAS_ALPHA (theirs));
    g_assert_cmpint (ours->model == CUV_MODEL_YUV, ==, GST_VIDEO_FORMAT_INFO_IS_YUV (theirs));
    for (guint c = 0; c < theirs->n_components; c++) {
      g_assert_cmpint (ours->components[c].plane, ==, theirs->plane[c]);
      g_assert_cmpint (ours->components[c].offset, ==, theirs->poffset[c]);
      g_assert_cmpint (ours->components[c].step, ==, theirs->pixel_stride[c]);
      g_assert_cmpint (ours->components[c].shift_x, ==, theirs->w_sub[c]);
      g_assert_cmpint (ours->components[c].shift_y, ==, theirs->h_sub[c]);
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/event-orders-streams", test_event_orders_streams);
  g_test_add_func ("/then-waits-for-the-event", test_then_waits_for_the_event);
  g_test_add_func ("/free-waits-for-pending-work", test_free_waits_for_pending_work);
  g_test_add_func ("/out-of-memory", test_out_of_memory);
  g_test_add_func ("/parallel-covers-each-row-once", test_parallel_covers_each_row_once);
  g_test_add_func ("/formats-match-gstreamer", test_formats_match_gstreamer);
  return g_test_run ();
}
