/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nvmm STACK LIBRARY...: NVMM in and out, against the doubles of one of NVIDIA's stacks. */
#include <dlfcn.h>

#include "common/memory/flow-meta.h"
#include "tests/promises/observe.h"
#include "tests/support/nvmm/double.h"
#include "tests/support/pipeline.h"

#define WIDTH 66
#define HEIGHT 34
#define POOL 4

#define NVMM "video/x-raw(memory:NVMM)"
#define TO_NVMM " ! capsfilter caps=\"" NVMM "\""
#define TO_CUDA " ! capsfilter caps=\"video/x-raw(" CUV_CAPS_FEATURE ")\""
#define FLOW "cudaflowtvl1 quality=fast scales=1 warps=1 iterations=2"

static const NvmmDouble *library;
static gboolean has_records, has_hardware, has_egl;

/* BT.601 in limited range, as an NvBufSurfaceColorFormat and as JetPack 4's number. */
static const struct {
  CuvFormatId format;
  int numbers[2];
} formats[] = { { CUV_FORMAT_NV12, { 6, 5 } }, { CUV_FORMAT_I420, { 2, 0 } },
  { CUV_FORMAT_UYVY, { 10, 9 } }, { CUV_FORMAT_RGBA, { 19, 17 } },
  { CUV_FORMAT_P010_10LE, { 29, 20 } } };

static DoubleShape
shape_of (guint format, gboolean is_block_linear)
{
  return (DoubleShape){ WIDTH, HEIGHT, formats[format].numbers[has_records], is_block_linear,
    has_records };
}

static void
copy_pixels (const Picture *picture, DoubleSurface *surface, gboolean writes)
{
  const CuvImageDesc *desc = &picture->image.desc;

  for (int p = 0; p < desc->format->n_planes; p++) {
    for (int y = 0; y < cuv_plane_rows (desc, p); y++) {
      guint8 *ours = cuv_plane_row (picture->image.planes[p], y);
      guint8 *theirs = (guint8 *) surface->pixels.planes[p] + y * surface->pixels.pitches[p];

      memcpy (writes ? theirs : ours, writes ? ours : theirs, cuv_plane_row_bytes (desc, p));
    }
  }
}

/* As NVIDIA's memory, it cannot be shared. The surface goes with it. */
static GstBuffer *
new_buffer (DoubleShape shape, const Picture *picture)
{
  DoubleSurface *surface = library->create (&shape);

  if (picture)
    copy_pixels (picture, surface, TRUE);
  return gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_NO_SHARE, surface->descriptor,
      surface->descriptor_size, 0, surface->descriptor_size, surface,
      (GDestroyNotify) library->destroy);
}

/* What a consumer finds in @buffer. */
static DoubleSurface *
surface_of (GstBuffer *buffer)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
  DoubleSurface *surface =
      library->find (map.size == 1008 ? FIELD (int, map.data, 500)
                                      : (int) FIELD (guint64, FIELD (void *, map.data, 24), 24));

  g_assert_cmpuint (map.size, ==, surface->descriptor_size);
  gst_buffer_unmap (buffer, &map);
  return surface;
}

static GstHarness *
new_harness (const char *line, CuvFormatId format, const char *fields)
{
  GstHarness *h = harness_new ("%s", line);
  g_autofree char *caps = g_strdup_printf (NVMM ",format=%s,width=%d,height=%d,framerate=30/1%s",
      cuv_format_get (format)->name, WIDTH, HEIGHT, fields);

  gst_harness_set_src_caps_str (h, caps);
  return h;
}

static Picture *
new_picture (CuvFormatId format, guint32 seed)
{
  CuvImageDesc desc = cuv_image_desc (format, WIDTH, HEIGHT);

  return picture_new_random (&desc, seed);
}

static void
check_input (guint format, gboolean is_block_linear)
{
  g_autoptr (GstHarness) h = new_harness ("cudablur" TO_CUDA, formats[format].format, "");
  g_autoptr (GstHarness) plain = harness_new ("cudablur");
  g_autoptr (GstBufferList) pool = gst_buffer_list_new ();
  const CuvImageDesc desc = cuv_image_desc (formats[format].format, WIDTH, HEIGHT);
  gsize frame_bytes = 0;

  for (int p = 0; p < desc.format->n_planes; p++)
    frame_bytes += (gsize) cuv_plane_row_bytes (&desc, p) * cuv_plane_rows (&desc, p);
  for (int i = 0; i < POOL; i++)
    gst_buffer_list_add (pool, new_buffer (shape_of (format, is_block_linear), NULL));

  for (int i = 0; i < 3 * POOL; i++) {
    g_autoptr (Picture) in = new_picture (formats[format].format, i);
    g_autoptr (Picture) expected = harness_process (plain, in);
    GstBuffer *buffer = gst_buffer_list_get (pool, i % POOL);

    copy_pixels (in, surface_of (buffer), TRUE);
    standin_reset ();
    g_assert_cmpint (gst_harness_push (h, gst_buffer_ref (buffer)), ==, GST_FLOW_OK);

    g_assert_cmpuint (standin_count (STANDIN_BYTES_ACROSS), ==, is_block_linear ? frame_bytes : 0);
    g_assert_cmpuint (standin_count (STANDIN_BYTES_UP) + standin_count (STANDIN_BYTES_DOWN), ==, 0);
    g_assert_cmpuint (standin_count ("cuGraphicsEGLRegisterImage"), ==, has_egl && i < POOL);
    g_assert_cmpint (surface_of (buffer)->n_images, ==, 0);
    if (i >= POOL)
      g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 0);

    g_autoptr (Picture) out = harness_pull (h);
    g_assert_cmpfloat (picture_max_difference (out, expected), ==, 0);
  }
}

static void
test_input (void)
{
  for (guint format = 0; format < G_N_ELEMENTS (formats); format++) {
    check_input (format, FALSE);
    if (has_hardware)
      check_input (format, TRUE);
  }
}

static void
test_output (void)
{
  for (guint format = 0; format < G_N_ELEMENTS (formats); format++) {
    g_autoptr (GstHarness) h = harness_new ("cudablur name=it" TO_NVMM);
    g_autoptr (GstHarness) plain = harness_new ("cudablur");
    g_autoptr (GstBuffer) kept = NULL;

    for (int i = 0; i < 12; i++) {
      g_autoptr (Picture) in = new_picture (formats[format].format, i);
      g_autoptr (Picture) expected = harness_process (plain, in);
      g_autoptr (Picture) seen = picture_new (&in->image.desc);

      standin_reset ();
      g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

      g_autoptr (GstBuffer) out = gst_harness_pull (h);
      DoubleSurface *surface = surface_of (out);

      g_assert_false (is_busy (h, "it"));
      copy_pixels (seen, surface, FALSE);
      g_assert_cmpfloat (picture_max_difference (seen, expected), ==, 0);
      g_assert_cmpint (surface->shape.color_format, ==, formats[format].numbers[has_records]);
      g_assert_cmpint (surface->shape.is_record, ==, has_records);
      g_assert_cmpint (surface->n_images, ==, 0);
      g_assert_true (has_records || FIELD (guint32, surface->descriptor, 8) == 1);
      g_assert_cmpuint (standin_count (STANDIN_BYTES_ACROSS), ==, 0);
      g_assert_cmpuint (standin_count (STANDIN_DEVICE_SYNCS), <=, i == 0 ? G_MAXINT : 0);
      if (i > 4)
        g_assert_cmpuint (
            standin_count (STANDIN_ALLOCATIONS) + standin_count ("cuGraphicsEGLRegisterImage"), ==,
            0);

      /* A consumer's copy keeps the surface, and the pool makes no new one for it. */
      g_assert_true (!kept || surface_of (kept) != surface);
      gst_clear_buffer (&kept);
      kept = cuv_buffer_copy_detached (out);
    }
  }
}

static void
test_an_input_is_kept_until_it_is_read (void)
{
  g_autoptr (GstHarness) h = new_harness ("cudadilate name=it" TO_CUDA, CUV_FORMAT_NV12, "");
  g_autoptr (GstBuffer) buffer = new_buffer (shape_of (0, FALSE), NULL);

  gst_buffer_unref (gst_harness_push_and_pull (h, gst_buffer_ref (buffer)));
  standin_hold (stream_of (h, "it"));
  gst_buffer_unref (gst_harness_push_and_pull (h, gst_buffer_ref (buffer)));
  g_assert_false (gst_buffer_is_writable (buffer));
  g_assert_true (standin_release (stream_of (h, "it")));
  while (!gst_buffer_is_writable (buffer))
    g_usleep (1000);
}

/* A camera with four buffers, which waits for each to come back. */
static void
test_a_small_pool_is_not_starved (void)
{
  static const char *const chains[] = { FLOW " ! cudastabilize lookahead=8", "cudawarp angle=2",
    "cuvupload ! " FLOW " ! cudaflowview", FLOW " ! cudamotiondetect" };

  for (guint c = 0; c < G_N_ELEMENTS (chains); c++) {
    g_autofree char *line = g_strconcat (chains[c], TO_NVMM, NULL);
    g_autoptr (GstHarness) h = new_harness (line, CUV_FORMAT_NV12, "");
    g_autoptr (GstBufferList) pool = gst_buffer_list_new ();
    g_autoptr (Picture) picture = new_picture (CUV_FORMAT_NV12, c);

    gst_harness_set_drop_buffers (h, TRUE);
    for (int i = 0; i < POOL; i++)
      gst_buffer_list_add (pool, new_buffer (shape_of (0, has_hardware), picture));
    for (int i = 0; i < 3 * POOL; i++) {
      GstBuffer *buffer = gst_buffer_list_get (pool, i % POOL);

      while (!gst_buffer_is_writable (buffer))
        g_usleep (1000);
      g_assert_cmpint (gst_harness_push (h, gst_buffer_ref (buffer)), ==, GST_FLOW_OK);
    }
    gst_harness_push_event (h, gst_event_new_eos ());
    g_assert_cmpuint (gst_harness_buffers_received (h), ==, (gsize) 3 * POOL);
  }
}

/* The buffer is not writable, so the flow goes on a copy, which holds only the descriptor. */
static void
test_a_surface_passes_with_its_flow (void)
{
  g_autoptr (GstHarness) h = new_harness (FLOW TO_NVMM, CUV_FORMAT_NV12, "");
  g_autoptr (GstHarness) reader = new_harness ("cudadilate", CUV_FORMAT_NV12, "");
  g_autoptr (Picture) picture = new_picture (CUV_FORMAT_NV12, 1);
  GstBuffer *in = new_buffer (shape_of (0, FALSE), picture);
  DoubleSurface *surface = surface_of (in);

  gst_buffer_unref (gst_harness_push_and_pull (h, gst_buffer_ref (in)));
  standin_reset ();
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, gst_buffer_ref (in));
  gst_buffer_unref (in);
  finish (h);

  g_assert_true (surface_of (out) == surface);
  g_assert_nonnull (cuv_buffer_get_flow (out));
  gst_buffer_unref (gst_harness_push_and_pull (reader, gst_buffer_ref (out)));
  g_assert_cmpuint (standin_count ("cuGraphicsEGLRegisterImage"), ==, 0);

  /* A sink that takes anything could do nothing with a descriptor. */
  g_assert_true (harness_output_info (reader).on_device);
}

static void
test_colour (void)
{
  /* Y, U and V are 100, 90 and 200. The results are by the equations of BT.601 and BT.709. */
  static const struct {
    int numbers[2];
    const char *fields;
    int rgb[3];
  } cases[] = {
    { { 6, 5 }, "", { 213, 54, 21 } },
    { { 7, 6 }, "", { 201, 62, 33 } },
    { { 33, 30 }, "", { 227, 68, 18 } },
    { { 34, 31 }, "", { 213, 73, 29 } },
    { { 34, 31 }, ",colorimetry=bt601", { 213, 54, 21 } },
  };
  g_autoptr (Picture) in = new_picture (CUV_FORMAT_NV12, 0);

  for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
    picture_set (in, i % 3, (i / 3 % WIDTH) >> (i % 3 > 0), (i / 3 / WIDTH) >> (i % 3 > 0),
        (const float[]){ 100, 90, 200 }[i % 3]);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h =
        new_harness ("cudadilate name=first ! capsfilter caps=\"" NVMM
                     "\" ! cuvconvert ! capsfilter caps=video/x-raw,format=RGB",
            CUV_FORMAT_NV12, cases[i].fields);
    DoubleShape shape = shape_of (0, FALSE);

    shape.color_format = cases[i].numbers[has_records];
    for (int frame = 0; frame < 2; frame++) {
      g_assert_cmpint (gst_harness_push (h, new_buffer (shape, in)), ==, GST_FLOW_OK);

      g_autoptr (Picture) out = harness_pull (h);
      for (int c = 0; c < 3; c++)
        g_assert_cmpfloat (ABS (picture_get (out, c, 5, 5) - cases[i].rgb[c]), <=, 1);
      gst_harness_push_upstream_event (h, gst_event_new_reconfigure ());
    }
  }
}

/* nv3dsink's caps, and an encoder's, after a camera's UYVY. */
static void
test_a_consumer_of_other_formats (void)
{
  static const char *const cases[][2] = { { "{NV12,I420,RGBA}", "RGBA" },
    { "{I420,NV12}", "NV12" } };
  g_autoptr (Picture) in = new_picture (CUV_FORMAT_UYVY, 1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *line =
        g_strdup_printf ("cudawarp angle=3 ! capsfilter caps=\"" NVMM ",format=%s\"", cases[i][0]);
    g_autoptr (GstHarness) h = new_harness (line, CUV_FORMAT_UYVY, "");
    g_autoptr (GstHarness) plain = harness_new (
        "cudawarp angle=3 ! cuvconvert ! capsfilter caps=video/x-raw,format=%s", cases[i][1]);
    g_autoptr (Picture) expected = harness_process (plain, in);
    g_autoptr (Picture) seen = picture_new (&expected->image.desc);
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, new_buffer (shape_of (2, FALSE), in));

    g_assert_cmpstr (harness_output_info (h).desc.format->name, ==, cases[i][1]);
    copy_pixels (seen, surface_of (out), FALSE);
    g_assert_cmpfloat (picture_max_difference (seen, expected), ==, 0);
  }
}

static void
assert_refused (GstBuffer *buffer, const char *pattern)
{
  g_autoptr (GstHarness) h = new_harness ("cudadilate", CUV_FORMAT_NV12, "");

  g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_ERROR);
  harness_assert_error (h, pattern);
}

static GstBuffer *
new_bytes (gsize size, guint8 value)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_memset (buffer, 0, value, size);
  return buffer;
}

/* An NvBufSurface in which the 32 bits at @offset are @value; of its first surface, if @in_list. */
static GstBuffer *
new_altered (gboolean in_list, int offset, guint32 value)
{
  GstBuffer *buffer = new_buffer ((DoubleShape){ WIDTH, HEIGHT, 6 }, NULL);
  void *descriptor = surface_of (buffer)->descriptor;

  FIELD (guint32, in_list ? FIELD (void *, descriptor, 24) : descriptor, offset) = value;
  return buffer;
}

static void
test_bad_descriptors (void)
{
  DoubleShape small = shape_of (0, FALSE);

  small.height /= 2;
  assert_refused (new_buffer (small, NULL), "*caps say NV12 66x34*surface is 66x18*");
  assert_refused (new_buffer (shape_of (3, FALSE), NULL), "*caps say NV12*(RGBA)*");
  assert_refused (new_bytes (WIDTH * HEIGHT * 3 / 2, 1), "*no NVMM descriptor*");
  assert_refused (gst_buffer_new (), "*buffer of 0 bytes*");
  assert_refused (new_bytes (1008, 0), has_records ? "*does not know*" : "*no NVMM descriptor*");
  for (int value = 0; value < 256; value += 8)
    assert_refused (new_bytes (value % 16 ? 64 : 72, value), "*lists no surface*");

  assert_refused (new_altered (FALSE, 8, 2), "*batch*nvstreamdemux*");
  assert_refused (new_altered (FALSE, 16, 99), "*unknown memory type 99*");
  assert_refused (new_altered (TRUE, 12, 29), "*colour format 29*");
  assert_refused (new_altered (TRUE, 48, 1000), "*1000 planes*");
  assert_refused (new_altered (TRUE, 48 + 36, 8), "*pitch of 8*");
  if (!has_hardware)
    assert_refused (new_altered (TRUE, 48 + 56, 1 << 30), "*not memory that*");

  if (has_egl) {
    g_setenv ("DISPLAY", "localhost:10.0", TRUE);
    assert_refused (new_buffer (shape_of (0, FALSE), NULL), "*EGL*unset DISPLAY*");
    g_unsetenv ("DISPLAY");
  }
}

/* Each surface has the descriptor number of the last, which has gone. */
static void
test_a_reused_fd_is_another_surface (void)
{
  g_autoptr (GstHarness) h = new_harness ("cuvdownload", CUV_FORMAT_NV12, "");

  for (int i = 0; i < 3; i++) {
    g_autoptr (Picture) in = new_picture (CUV_FORMAT_NV12, i);

    g_assert_cmpint (gst_harness_push (h, new_buffer (shape_of (0, has_hardware && i == 1), in)),
        ==, GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    g_assert_cmpfloat (picture_max_difference (out, in), ==, 0);
    while (library->count () > 0)
      g_usleep (1000);
  }
}

/* A call that fails leaves an error, and nothing behind. */
static void
test_driver_faults (void)
{
  static const char *const calls[] = { "cuGraphicsEGLRegisterImage",
    "cuGraphicsResourceGetMappedEglFrame" };

  for (guint i = 0; has_egl && i < 3 * G_N_ELEMENTS (calls); i++) {
    g_autoptr (GstHarness) h = new_harness ("cudadilate" TO_NVMM, CUV_FORMAT_NV12, "");

    standin_fail (calls[i / 3], i % 3 + 1, CUDA_ERROR_OUT_OF_MEMORY, FALSE);
    g_assert_cmpint (
        gst_harness_push (h, new_buffer (shape_of (0, TRUE), NULL)), ==, GST_FLOW_ERROR);
    harness_assert_error (h, "Cannot map an NVMM surface: cuGraphics*");
  }
}

static void
run_and_check_leaks (gconstpointer test)
{
  ((GTestFunc) test) ();
  g_assert_cmpint (library->count (), ==, 0);
  g_assert_cmpint (standin_live_resources (), ==, 0);
}

#define ADD(path, test) g_test_add_data_func (path, (gconstpointer) (test), run_and_check_leaks)

int
main (int argc, char **argv)
{
  /* Our own search then finds these, by their sonames. */
  for (int i = 2; i < argc; i++)
    g_assert_nonnull (dlopen (argv[i], RTLD_NOW | RTLD_GLOBAL));
  library = dlsym (RTLD_DEFAULT, "nvmm_double");
  has_records = g_str_equal (argv[1], "jetpack-4");
  has_hardware = !g_str_equal (argv[1], "x86");
  has_egl = g_str_has_prefix (argv[1], "jetpack");

  pipeline_tests_init (&argc, &argv);
  ADD ("/input", test_input);
  ADD ("/output", test_output);
  ADD ("/an-input-is-kept-until-it-is-read", test_an_input_is_kept_until_it_is_read);
  ADD ("/a-small-pool-is-not-starved", test_a_small_pool_is_not_starved);
  ADD ("/a-surface-passes-with-its-flow", test_a_surface_passes_with_its_flow);
  ADD ("/colour", test_colour);
  ADD ("/a-consumer-of-other-formats", test_a_consumer_of_other_formats);
  ADD ("/bad-descriptors", test_bad_descriptors);
  ADD ("/a-reused-fd-is-another-surface", test_a_reused_fd_is_another_surface);
  ADD ("/driver-faults", test_driver_faults);
  return pipeline_tests_run ();
}
