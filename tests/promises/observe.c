/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/promises/observe.h"

#include "common/cuv/cuv-filter.h"
#include "common/device/foreign.h"
#include "common/memory/allocator.h"

GstElement *
find_element (GstHarness *harness, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (harness->element), name);

  g_assert_nonnull (element);
  return element;
}

static CuvStream *
find_stream (GstHarness *harness, const char *name)
{
  return cuv_filter_get_stream (CUV_FILTER (find_element (harness, name)));
}

CUstream
stream_of (GstHarness *harness, const char *name)
{
  return cuv_stream_cuda_stream (find_stream (harness, name));
}

int
device_of (GstHarness *harness, const char *name)
{
  const CuvDeviceInfo *info = cuv_device_info (cuv_stream_device (find_stream (harness, name)));

  return info->is_cuda ? info->id : -1;
}

gboolean
is_busy (GstHarness *harness, const char *name)
{
  g_autoptr (CuvEvent) end = cuv_stream_record (find_stream (harness, name));

  return !cuv_event_is_done (end);
}

void
finish (GstHarness *harness)
{
  for (GList *l = GST_BIN_CHILDREN (harness->element); l; l = l->next) {
    if (G_TYPE_CHECK_INSTANCE_TYPE (l->data, g_type_from_name ("CuvFilter")))
      g_assert_true (cuv_stream_sync (cuv_filter_get_stream (CUV_FILTER (l->data)), NULL));
  }
}

CUdeviceptr
address_of (GstBuffer *buffer)
{
  const CuvBlock *block = cuv_memory_block (gst_buffer_peek_memory (buffer, 0));

  g_assert_nonnull (block);
  g_assert_cmpint (block->kind, ==, CUV_BLOCK_DEVICE);
  return (CUdeviceptr) block->data;
}

int
device_holding (GstBuffer *buffer)
{
  int id = -1;

  cuPointerGetAttributes (
      1, &(int){ CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL }, &(void *){ &id }, address_of (buffer));
  return id;
}

Picture *
new_noise (int width, int height, guint32 seed)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, width, height);
  Picture *picture = picture_new_random (&desc, seed);

  /* Mostly dark, or a large dilation would make every picture white. */
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      *(cuv_plane_row (picture->image.planes[0], y) + x) /= x % 23 || y % 19 ? 4 : 1;
  }
  return picture;
}

void
assert_dilated (const Picture *out, const Picture *in, int side)
{
  int width = in->image.desc.width, height = in->image.desc.height, reach = side / 2;

  g_assert_true (cuv_image_desc_equal (&out->image.desc, &in->image.desc));
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      guint8 largest = 0;

      for (int v = MAX (y - reach, 0); v <= MIN (y + reach, height - 1); v++) {
        for (int u = MAX (x - reach, 0); u <= MIN (x + reach, width - 1); u++)
          largest = MAX (largest, cuv_plane_row (in->image.planes[0], v)[u]);
      }
      g_assert_cmpint (cuv_plane_row (out->image.planes[0], y)[x], ==, largest);
    }
  }
}
