/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our memory, as other elements see it: maps, copies, shares and lifetimes. */
#include <string.h>

#include "common/memory/flow-meta.h"
#include "common/memory/pool.h"
#include "common/memory/queue.h"
#include "tests/support/harness.h"

#define SIDE 64
#define BYTES ((gsize) SIDE * SIDE)

static CuvFrameInfo
gray_info (gboolean on_device)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, SIDE, SIDE);

  return (CuvFrameInfo){ desc, cuv_layout_aligned (&desc), GST_VIDEO_FORMAT_GRAY8, on_device };
}

static CuvPool *
new_pool (CuvQueue *queue, gboolean on_device, guint count)
{
  CuvFrameInfo info = gray_info (on_device);
  CuvPool *pool = cuv_pool_new (cuv_queue_stream (queue), &info, count, NULL);

  g_assert_nonnull (pool);
  return pool;
}

static void
fill_on_device (CuvQueue *queue, GstBuffer *buffer, guint8 value)
{
  CuvFrameInfo info = gray_info (TRUE);
  CuvImage image;

  g_assert_true (cuv_queue_write (queue, buffer, &info, &image, NULL));
  cuv_stream_fill (cuv_queue_stream (queue), image.planes[0].data, value, BYTES);
  g_assert_true (cuv_queue_submit (queue, NULL));
}

/* Enqueues a copy of what kernels would see. */
static void
read_on_device (CuvQueue *queue, GstBuffer *buffer, guint8 *host)
{
  CuvFrameInfo info = gray_info (TRUE);
  CuvImage image;

  g_assert_true (cuv_queue_read (queue, buffer, &info, &image, NULL));
  cuv_stream_copy (cuv_queue_stream (queue), host, image.planes[0].data, BYTES);
  g_assert_true (cuv_queue_submit (queue, NULL));
}

static int
byte_on_device (CuvQueue *queue, GstBuffer *buffer, gsize offset)
{
  guint8 host[BYTES];

  read_on_device (queue, buffer, host);
  g_assert_true (cuv_stream_sync (cuv_queue_stream (queue), NULL));
  return host[offset];
}

static int
byte_on_host (GstBuffer *buffer, gsize offset)
{
  guint8 value = 0;

  g_assert_cmpuint (gst_buffer_extract (buffer, offset, &value, 1), ==, 1);
  return value;
}

typedef struct {
  CuvQueue *queue;
  CuvPool *pool;
  GstBuffer *buffer; /* full of 1, on the device only */
} Fixture;

static void
set_up (Fixture *f, gconstpointer data)
{
  f->queue = cuv_queue_new (test_device (), NULL, NULL);
  f->pool = new_pool (f->queue, TRUE, 2);
  f->buffer = cuv_pool_acquire (f->pool, NULL);
  fill_on_device (f->queue, f->buffer, 1);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  gst_clear_buffer (&f->buffer);
  cuv_pool_clear (&f->pool);
  g_clear_pointer (&f->queue, cuv_queue_free);
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE), ==, 0);
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_PINNED), ==, 0);
}

static void
test_map_follows_device_writes (Fixture *f, gconstpointer data)
{
  for (guint8 value = 2; value < 10; value++) {
    fill_on_device (f->queue, f->buffer, value);
    g_assert_cmpint (byte_on_host (f->buffer, BYTES - 1), ==, value);
  }
}

static void
test_partial_write_keeps_the_rest (Fixture *f, gconstpointer data)
{
  gst_buffer_memset (f->buffer, 10, 200, 1);
  g_assert_cmpint (byte_on_device (f->queue, f->buffer, 10), ==, 200);
  g_assert_cmpint (byte_on_device (f->queue, f->buffer, 11), ==, 1);
}

static void
test_pushed_while_mapped (Fixture *f, gconstpointer data)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (f->buffer, &map, GST_MAP_READWRITE));
  map.data[5] = 55;
  g_assert_cmpint (byte_on_device (f->queue, f->buffer, 5), ==, 55);
  gst_buffer_unmap (f->buffer, &map);
}

static void
test_deep_copy_stays_on_the_device (Fixture *f, gconstpointer data)
{
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (f->buffer);
  const CuvBlock *block = cuv_memory_block (gst_buffer_peek_memory (copy, 0));

  g_assert_nonnull (block);
  g_assert_cmpint (block->kind, ==, CUV_BLOCK_DEVICE);
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_PINNED), ==, 0);

  fill_on_device (f->queue, f->buffer, 2);
  g_assert_cmpint (byte_on_device (f->queue, copy, 0), ==, 1);
  g_assert_cmpint (byte_on_device (f->queue, f->buffer, 0), ==, 2);
}

static void
test_writing_a_shared_buffer_copies_it (Fixture *f, gconstpointer data)
{
  g_autoptr (GstBuffer) other = gst_buffer_make_writable (gst_buffer_ref (f->buffer));

  gst_buffer_memset (other, 0, 9, 1);
  g_assert_cmpint (
      cuv_memory_block (gst_buffer_peek_memory (other, 0))->kind, ==, CUV_BLOCK_DEVICE);
  g_assert_cmpint (byte_on_device (f->queue, other, 0), ==, 9);
  g_assert_cmpint (byte_on_device (f->queue, other, 1), ==, 1);
  g_assert_cmpint (byte_on_host (f->buffer, 0), ==, 1);
}

static void
test_regions (Fixture *f, gconstpointer data)
{
  gst_buffer_memset (f->buffer, 100, 42, 1);

  g_autoptr (GstBuffer) part = gst_buffer_copy_region (f->buffer, GST_BUFFER_COPY_MEMORY, 90, 20);
  g_autoptr (GstBuffer) inner = gst_buffer_copy_region (part, GST_BUFFER_COPY_MEMORY, 7, 5);
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (inner);

  g_assert_cmpint (byte_on_host (part, 10), ==, 42);
  g_assert_cmpint (byte_on_host (inner, 3), ==, 42);
  g_assert_cmpuint (gst_buffer_get_size (copy), ==, 5);
  g_assert_cmpint (byte_on_host (copy, 3), ==, 42);
  g_assert_cmpint (byte_on_host (copy, 4), ==, 1);
}

static void
test_buffer_outlives_its_pool (Fixture *f, gconstpointer data)
{
  cuv_pool_clear (&f->pool);
  g_clear_pointer (&f->queue, cuv_queue_free);
  g_assert_cmpint (byte_on_host (f->buffer, 7), ==, 1);
}

/* As after a tee: the pool drops a buffer whose memory a copy still shares. */
static void
test_shared_memory_is_recycled (Fixture *f, gconstpointer data)
{
  for (int i = 0; i < 20; i++) {
    GstBuffer *buffer = cuv_pool_acquire (f->pool, NULL);
    GstBuffer *copy = gst_buffer_copy (buffer);

    gst_buffer_unref (buffer);
    gst_buffer_unref (copy);
    g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE), ==, 2 * BYTES);
  }
}

static void
test_allocation_params (Fixture *f, gconstpointer data)
{
  g_autoptr (GstAllocator) allocator =
      cuv_allocator_new (cuv_queue_stream (f->queue), CUV_BLOCK_PINNED);
  GstAllocationParams params = { GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED,
    .align = 4095, .prefix = 4096, .padding = 9 };

  /* The second round gets the memory that the first has dirtied. */
  for (int round = 0; round < 2; round++) {
    g_autoptr (GstMemory) memory = gst_allocator_alloc (allocator, 100, &params);
    GstMapInfo map;

    g_assert_true (gst_memory_map (memory, &map, GST_MAP_READWRITE));
    g_assert_cmpuint ((guintptr) map.data % 4096, ==, 0);
    g_assert_cmpint (map.data[-4096] | map.data[108], ==, 0);
    memset (map.data - 4096, 0xff, 4096 + 109);
    gst_memory_unmap (memory, &map);
  }
}

static void
test_flow_meta_is_copied (Fixture *f, gconstpointer data)
{
  g_autoptr (GstBuffer) frame = gst_buffer_new_allocate (NULL, 4, NULL);

  cuv_buffer_set_flow (frame, f->buffer, NULL);

  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (frame);
  cuv_buffer_remove_flow (frame);
  g_assert_null (cuv_buffer_get_flow (frame));
  g_assert_true (cuv_buffer_get_flow (copy)->forward == f->buffer);
  g_assert_null (cuv_buffer_get_flow (copy)->backward);
}

/* The rest hold a stream back, which only the CPU back end can do. */

static void
test_readers_wait_for_the_write (void)
{
  g_autoptr (CuvQueue) writer = cuv_queue_new (cuv_device_cpu (), NULL, NULL);
  g_autoptr (CuvQueue) reader = cuv_queue_new (cuv_device_cpu (), NULL, NULL);
  CuvPool *pool = new_pool (writer, TRUE, 1);
  g_autoptr (GstBuffer) buffer = cuv_pool_acquire (pool, NULL);
  guint8 seen[BYTES];

  fill_on_device (writer, buffer, 1);
  g_assert_true (cuv_stream_sync (cuv_queue_stream (writer), NULL));

  TestGate *gate = test_gate_new (cuv_queue_stream (writer));
  fill_on_device (writer, buffer, 2);
  read_on_device (reader, buffer, seen);
  g_usleep (20000);
  test_gate_open (gate);
  g_assert_true (cuv_stream_sync (cuv_queue_stream (reader), NULL));
  g_assert_cmpint (seen[0], ==, 2);
  cuv_pool_clear (&pool);
}

static gpointer
open_later (gpointer gate)
{
  g_usleep (20000);
  test_gate_open (gate);
  return NULL;
}

/* With pinned memory the host is the next writer, as when a producer refills an upload buffer. */
static void
test_reuse_waits_for_every_reader (gconstpointer on_device)
{
  g_autoptr (CuvQueue) writer = cuv_queue_new (cuv_device_cpu (), NULL, NULL);
  g_autoptr (CuvQueue) slow = cuv_queue_new (cuv_device_cpu (), NULL, NULL);
  g_autoptr (CuvQueue) fast = cuv_queue_new (cuv_device_cpu (), NULL, NULL);
  CuvPool *pool = new_pool (writer, on_device != NULL, 1);
  GstBuffer *buffer = cuv_pool_acquire (pool, NULL);
  guint8 seen[2][BYTES];

  fill_on_device (writer, buffer, 1);

  TestGate *gate = test_gate_new (cuv_queue_stream (slow));
  read_on_device (slow, buffer, seen[0]);
  read_on_device (fast, buffer, seen[1]);
  gst_buffer_unref (buffer);

  GThread *opener = g_thread_new (NULL, open_later, gate);
  g_autoptr (GstBuffer) reused = cuv_pool_acquire (pool, NULL);
  if (on_device)
    fill_on_device (writer, reused, 2);
  else
    gst_buffer_memset (reused, 0, 2, BYTES);
  g_thread_join (opener);

  g_assert_cmpint (byte_on_host (reused, 0), ==, 2);
  g_assert_true (cuv_stream_sync (cuv_queue_stream (slow), NULL));
  g_assert_true (cuv_stream_sync (cuv_queue_stream (fast), NULL));
  g_assert_cmpint (seen[0][0], ==, 1);
  g_assert_cmpint (seen[1][0], ==, 1);
  cuv_pool_clear (&pool);
}

static void
test_back_pressure (void)
{
  g_autoptr (CuvQueue) queue = cuv_queue_new (cuv_device_cpu (), NULL, NULL);
  TestGate *gate = test_gate_new (cuv_queue_stream (queue));
  g_autoptr (CuvEvent) first = cuv_stream_record (cuv_queue_stream (queue));

  for (int i = 0; i < CUV_FRAMES_IN_FLIGHT; i++)
    g_assert_true (cuv_queue_submit (queue, NULL));
  g_assert_false (cuv_event_is_done (first));

  GThread *opener = g_thread_new (NULL, open_later, gate);
  g_assert_true (cuv_queue_submit (queue, NULL));
  g_assert_true (cuv_event_is_done (first));
  g_thread_join (opener);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);

#define ADD(path, test) g_test_add (path, Fixture, NULL, set_up, test, tear_down)
  ADD ("/map-follows-device-writes", test_map_follows_device_writes);
  ADD ("/partial-write-keeps-the-rest", test_partial_write_keeps_the_rest);
  ADD ("/pushed-while-mapped", test_pushed_while_mapped);
  ADD ("/deep-copy-stays-on-the-device", test_deep_copy_stays_on_the_device);
  ADD ("/writing-a-shared-buffer-copies-it", test_writing_a_shared_buffer_copies_it);
  ADD ("/regions", test_regions);
  ADD ("/buffer-outlives-its-pool", test_buffer_outlives_its_pool);
  ADD ("/shared-memory-is-recycled", test_shared_memory_is_recycled);
  ADD ("/allocation-params", test_allocation_params);
  ADD ("/flow-meta-is-copied", test_flow_meta_is_copied);
  g_test_add_func ("/readers-wait-for-the-write", test_readers_wait_for_the_write);
  g_test_add_data_func ("/device-reuse-waits-for-readers", "", test_reuse_waits_for_every_reader);
  g_test_add_data_func ("/pinned-reuse-waits-for-readers", NULL, test_reuse_waits_for_every_reader);
  g_test_add_func ("/back-pressure", test_back_pressure);
  return g_test_run ();
}
