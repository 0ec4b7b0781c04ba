/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways from a camera's memory to kernels, with this test as the camera. */
#include <sys/mman.h>
#include <unistd.h>

#include "common/device/foreign.h"
#include "tests/support/camera.h"
#include "tests/support/scene.h"

#define WIDTH 64
#define HEIGHT 48
#define BYTES ((gsize) WIDTH * HEIGHT * 2)
#define FRAMES 12
#define DRIVER_BUFFERS 3

#define UPLOAD "cuvupload name=upload memory=%s"

/* Draws frame @index of a moving scene into @buffer, as a camera does, and returns it. */
static GstBuffer *
expose (GstBuffer *buffer, const CuvImageDesc *desc, int index)
{
  g_autoptr (Picture) rgb = scene_generate (desc->width, desc->height, index, -0.5 * index);
  g_autoptr (Picture) picture = scene_render (rgb, desc);
  g_autoptr (GstBuffer) pixels = harness_buffer (picture);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  g_assert_cmphex ((guintptr) map.data % getpagesize (), ==, 0);
  g_assert_cmpuint (gst_buffer_extract (pixels, 0, map.data, map.size), ==, map.size);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

static void
push (GstHarness *h, GstBuffer *buffer)
{
  g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_OK);
}

static GstHarness *
capture_in_our_pool (const char *memory, const char *rest, const CuvImageDesc *desc)
{
  GstHarness *h = harness_new (UPLOAD "%s", memory, rest);

  camera_negotiate (h, desc);
  for (int i = 0; i < FRAMES; i++)
    push (h, expose (camera_acquire (h), desc, i));
  return h;
}

static void
assert_scene (GstHarness *h, const CuvImageDesc *desc)
{
  for (int i = 0; i < FRAMES; i++) {
    g_autoptr (Picture) rgb = scene_generate (desc->width, desc->height, i, -0.5 * i);
    g_autoptr (Picture) expected = scene_render (rgb, desc);
    g_autoptr (Picture) out = harness_pull (h);

    g_assert_cmpfloat (picture_max_difference (expected, out), ==, 0);
  }
}

static void
test_memory_property (gconstpointer memory)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_YUY2, WIDTH, HEIGHT);
  g_autoptr (GstHarness) h = capture_in_our_pool (memory, "", &desc);
  gboolean mapped = g_str_equal (memory, "auto") ? cuv_device_info (test_device ())->integrated
                                                 : g_str_equal (memory, "mapped");

  g_assert_cmpuint (camera_bytes_copied (h->element, "upload"), ==, mapped ? 0 : FRAMES * BYTES);
  assert_scene (h, &desc);
}

/* The pool's few buffers are refilled as soon as they are back, while kernels may be reading. */
static void
test_kernels_read_in_place (gconstpointer reader)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_YUY2, CUV_FORMAT_NV12, CUV_FORMAT_GRAY16_LE };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    CuvImageDesc desc = cuv_image_desc (formats[f], WIDTH, HEIGHT);
    g_autoptr (GstHarness) mapped = capture_in_our_pool ("mapped", reader, &desc);
    g_autoptr (GstHarness) copied = capture_in_our_pool ("device", reader, &desc);

    for (int i = 0; i < FRAMES; i++) {
      g_autoptr (Picture) out = harness_pull (mapped), expected = harness_pull (copied);

      g_assert_cmpfloat (picture_max_difference (expected, out), ==, 0);
    }
    g_assert_cmpuint (camera_bytes_copied (mapped->element, "upload"), ==, 0);
    g_assert_cmpuint (camera_bytes_copied (mapped->element, "reader"), ==,
        camera_bytes_copied (copied->element, "reader"));
  }
}

static void
test_unaligned_rows_are_copied_once (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_YUY2, WIDTH + 2, HEIGHT);
  g_autoptr (GstHarness) h = capture_in_our_pool ("mapped", "", &desc);

  g_assert_cmpuint (
      camera_bytes_copied (h->element, "upload"), ==, (gsize) FRAMES * 2 * (WIDTH + 2) * HEIGHT);
  assert_scene (h, &desc);
}

/* v4l2src's allocator, as far as we can tell. */
typedef GstAllocator Driver;
typedef GstAllocatorClass DriverClass;

typedef struct {
  GstMemory memory;
  void *data;
} DriverMemory;

static GType driver_get_type (void);
G_DEFINE_TYPE (Driver, driver, GST_TYPE_ALLOCATOR)

static gpointer
driver_map (GstMemory *memory, gsize size, GstMapFlags flags)
{
  return ((DriverMemory *) memory)->data;
}

static void
driver_unmap (GstMemory *memory)
{
}

static void
driver_free (GstAllocator *allocator, GstMemory *memory)
{
  g_autofree DriverMemory *self = (DriverMemory *) memory;
  CuvBlockKind kind;

  if (cuv_device_info (test_device ())->is_cuda)
    g_assert_false (cuv_device_check_range (test_device (), self->data, BYTES, &kind, NULL));
  munmap (self->data, BYTES);
}

static void
driver_class_init (DriverClass *klass)
{
  klass->free = driver_free;
}

static void
driver_init (Driver *self)
{
  self->mem_type = "V4l2Memory";
  self->mem_map = driver_map;
  self->mem_unmap = driver_unmap;
}

static GstMemory *
new_mmap_memory (void)
{
  g_autoptr (GstAllocator) driver = gst_object_ref_sink (g_object_new (driver_get_type (), NULL));
  DriverMemory *self = g_new0 (DriverMemory, 1);

  gst_memory_init (&self->memory, GST_MEMORY_FLAG_NO_SHARE, driver, NULL, BYTES, 0, 0, BYTES);
  self->data = mmap (NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return &self->memory;
}

static GstBuffer *
new_driver_buffer (const char *mode)
{
  if (g_str_equal (mode, "dmabuf"))
    return camera_new_dmabuf (BYTES);

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, new_mmap_memory ());
  return buffer;
}

static void
assert_staged (GstHarness *h, int frames)
{
  g_assert_cmpuint (camera_bytes_copied (h->element, "upload"), ==, (FRAMES + frames) * BYTES);
}

static void
test_recurring_buffers (gconstpointer mode)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_YUY2, WIDTH, HEIGHT);
  g_autoptr (GstHarness) h = harness_new (UPLOAD, "auto");
  GstBuffer *buffers[DRIVER_BUFFERS];

  gst_harness_set_src_caps (h, harness_caps (&desc));
  for (int i = 0; i < DRIVER_BUFFERS; i++)
    buffers[i] = new_driver_buffer (mode);

  for (int i = 0; i < FRAMES; i++) {
    GstBuffer *buffer = buffers[i % DRIVER_BUFFERS];

    /* It comes back without another frame to push it out. */
    while (!gst_buffer_is_writable (buffer))
      g_usleep (100);
    push (h, gst_buffer_ref (expose (buffer, &desc, i)));
  }

  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  gst_pad_peer_query (h->srcpad, drain);
  for (int i = 0; i < DRIVER_BUFFERS; i++) {
    g_assert_true (gst_buffer_is_writable (buffers[i]));
    gst_buffer_unref (buffers[i]);
  }

  assert_staged (h, camera_device_registers () ? DRIVER_BUFFERS : FRAMES);
  assert_scene (h, &desc);
}

static void
test_single_use_buffers (gconstpointer mode)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_YUY2, WIDTH, HEIGHT);
  g_autoptr (GstHarness) h = harness_new (UPLOAD, "mapped");

  gst_harness_set_src_caps (h, harness_caps (&desc));
  for (int i = 0; i < FRAMES; i++)
    push (h, expose (new_driver_buffer (mode), &desc, i));
  assert_staged (h, FRAMES);
  assert_scene (h, &desc);
}

/* JPEG is full range: read as video range, the ends of a gray ramp would be 16 out. */
static void
check_mjpeg (const char *decoder, CuvFormatId format)
{
  CuvImageDesc desc = cuv_image_desc (format, 256, 32);
  g_autoptr (GstHarness) h =
      harness_new ("jpegenc quality=100 idct-method=islow ! %s ! " UPLOAD
                   " ! cuvconvert ! video/x-raw(" CUV_CAPS_FEATURE "),format=RGBA ! identity",
          decoder, "mapped");
  g_autoptr (Picture) rgb = camera_new_bars (desc.width, desc.height);

  for (int x = 0; x < desc.width; x++) {
    for (int y = 0; y < 8; y++) {
      for (int c = 0; c < 3; c++)
        picture_set (rgb, c, x, y, x);
    }
  }
  desc.color.limited_range = FALSE;

  g_autoptr (Picture) in = scene_render (rgb, &desc);
  g_autoptr (Picture) out = harness_process (h, in);
  camera_assert_bars (out, FALSE, 3);
  for (int x = 0; x < desc.width; x++)
    g_assert_cmpfloat (ABS (picture_get (out, 1, x, 2) - x), <=, 2);

  /* A decoder is offered no pool that is slow to read. */
  g_assert_cmpint (camera_bytes_copied (h->element, "upload") > 0, ==,
      cuv_device_info (test_device ())->pinned_is_uncached);
}

/* From 4:2:2, avdec_mjpeg makes Y42B, and jpegdec I420. */
static void
test_mjpeg (gconstpointer decoder)
{
  g_autofree char *line = g_strconcat ("jpegenc ! ", decoder, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) codec =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!codec) {
    g_test_skip (error->message);
    return;
  }
  check_mjpeg (decoder, CUV_FORMAT_I420);
  check_mjpeg (decoder, CUV_FORMAT_Y42B);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_data_func ("/memory/auto", "auto", test_memory_property);
  g_test_add_data_func ("/memory/device", "device", test_memory_property);
  g_test_add_data_func ("/memory/mapped", "mapped", test_memory_property);
  g_test_add_data_func ("/in-place/flow",
      " ! cudaflowtvl1 scales=1 warps=1 iterations=2 ! cudaflowview name=reader mode=overlay",
      test_kernels_read_in_place);
  g_test_add_data_func (
      "/in-place/dilate", " ! cudadilate name=reader", test_kernels_read_in_place);
  g_test_add_data_func ("/in-place/warp",
      " ! cudawarp name=reader matrix=\"<1,0.1,0,0,1,2,0,0,1>\"", test_kernels_read_in_place);
  g_test_add_data_func (
      "/in-place/download", " ! cuvdownload name=reader", test_kernels_read_in_place);
  g_test_add_func ("/in-place/unaligned-rows", test_unaligned_rows_are_copied_once);
  g_test_add_data_func ("/recurring/mmap", "mmap", test_recurring_buffers);
  g_test_add_data_func ("/recurring/dmabuf", "dmabuf", test_recurring_buffers);
  g_test_add_data_func ("/single-use/mmap", "mmap", test_single_use_buffers);
  g_test_add_data_func ("/single-use/dmabuf", "dmabuf", test_single_use_buffers);
  g_test_add_data_func ("/mjpeg/jpegdec", "jpegdec idct-method=islow", test_mjpeg);
  g_test_add_data_func ("/mjpeg/avdec_mjpeg", "jpegparse ! avdec_mjpeg", test_mjpeg);
  return g_test_run ();
}
