/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/camera.h"

#include <gst/allocators/gstdmabuf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/cuv/cuv-filter.h"
#include "common/device/backend.h"

#define N_BARS 8

/* White, yellow, cyan, green, magenta, red, blue and black. */
static const double bars[N_BARS][3] = { { 255, 255, 255 }, { 255, 255, 0 }, { 0, 255, 255 },
  { 0, 255, 0 }, { 255, 0, 255 }, { 255, 0, 0 }, { 0, 0, 255 }, { 0, 0, 0 } };

static void
free_pool (gpointer pool)
{
  gst_buffer_pool_set_active (pool, FALSE);
  gst_object_unref (pool);
}

void
camera_negotiate (GstHarness *harness, const CuvImageDesc *desc)
{
  g_autoptr (GstCaps) caps = harness_caps (desc);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool;

  gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  g_assert_true (gst_pad_peer_query (harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  g_object_set_data_full (G_OBJECT (harness->srcpad), "pool", pool, free_pool);
}

GstBuffer *
camera_acquire (GstHarness *harness)
{
  GstBufferPool *pool = g_object_get_data (G_OBJECT (harness->srcpad), "pool");
  GstBuffer *buffer;

  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), ==, GST_FLOW_OK);
  return buffer;
}

GstBuffer *
camera_new_dmabuf (gsize size)
{
  g_autoptr (GstAllocator) allocator = gst_dmabuf_allocator_new ();
  GstBuffer *buffer = gst_buffer_new ();
  int fd = memfd_create ("frame", MFD_CLOEXEC);

  g_assert_cmpint (ftruncate (fd, (off_t) size), ==, 0);
  gst_buffer_append_memory (buffer, gst_dmabuf_allocator_alloc (allocator, fd, size));
  return buffer;
}

guint64
camera_stat (GstElement *bin, const char *name, CuvCounter counter)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), name);
  g_autoptr (GstStructure) stats = NULL;
  guint64 value;

  g_object_get (element, "stats", &stats, NULL);
  g_assert_true (gst_structure_get_uint64 (stats, cuv_counter_name (counter), &value));
  return value;
}

guint64
camera_bytes_copied (GstElement *bin, const char *name)
{
  guint64 bytes = 0;

  for (CuvCounter c = CUV_COUNTER_BYTES_TO_DEVICE; c <= CUV_COUNTER_BYTES_ON_HOST; c++)
    bytes += camera_stat (bin, name, c);
  return bytes;
}

gboolean
camera_device_registers (void)
{
  return !test_device ()->info.is_cuda || test_device ()->has_host_register;
}

TestGate *
camera_hold (GstElement *bin, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), name);

  return test_gate_new (cuv_filter_get_stream (CUV_FILTER (element)));
}

void
camera_assert_bars (const Picture *rgba, gboolean is_gray, double tolerance)
{
  const CuvImageDesc *desc = &rgba->image.desc;

  for (int y = desc->height / 2; y < desc->height; y++) {
    for (int bar = 0; bar < N_BARS; bar++) {
      const double *rgb = bars[bar];
      double gray = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
      int x = desc->width * (2 * bar + 1) / (2 * N_BARS);

      for (int c = 0; c < 3; c++) {
        double seen = picture_get (rgba, c, x, y), expected = is_gray ? gray : rgb[c];

        if (ABS (seen - expected) > tolerance)
          g_error ("channel %d of bar %d is %g in row %d, not %g", c, bar, seen, y, expected);
      }
    }
  }
}

Picture *
camera_new_bars (int width, int height)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGB, width, height);
  Picture *picture = picture_new (&desc);

  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      for (int c = 0; c < 3; c++)
        picture_set (picture, c, x, y, bars[x * N_BARS / width][c]);
    }
  }
  return picture;
}
