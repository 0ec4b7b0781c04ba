/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libcuv on every back end. ordering.c has what only the stand-in driver can show. */
#include "tests/api/app.h"
#include "tests/support/flow.h"

#define WIDTH 75
#define HEIGHT 41

#define assert_message(error, code, pattern) \
  do { \
    g_assert_error (error, CUV_ERROR, code); \
    if (!g_pattern_match_simple (pattern, (error)->message)) \
      g_error ("\"%s\" is not like \"%s\"", (error)->message, pattern); \
    g_clear_error (&(error)); \
  } while (0)

static gboolean
is_cuda (void)
{
  return cuv_device_info (test_device ())->is_cuda;
}

static Picture *
read_frame (CuvFrame *frame, const CuvImageDesc *desc)
{
  g_assert_nonnull (frame);
  g_assert_cmpint (cuv_frame_get_device_id (frame), ==, is_cuda () ? 0 : CUV_DEVICE_CPU);
  g_assert_true (cuv_frame_begin_read (frame, app_stream (), NULL));

  CuvImage image = app_image (frame, desc);
  Picture *picture = picture_download (test_stream (), &image);

  g_assert_true (cuv_frame_end (frame, NULL));
  return picture;
}

static GstHarness *
harness_for (CuvSource *source, const char *line)
{
  GstHarness *h = harness_new ("%s", line);

  gst_harness_set_src_caps (h, gst_caps_ref (cuv_source_get_caps (source)));
  return h;
}

static void
assert_pulls (GstHarness *h, const Picture *expected)
{
  g_autoptr (Picture) out = harness_pull (h);

  g_assert_cmpfloat (picture_max_difference (out, expected), ==, 0);
}

static guint64
stat_of (const GstStructure *stats, const char *name)
{
  guint64 value;

  g_assert_true (gst_structure_get_uint64 (stats, name, &value));
  return value;
}

static void
test_read_every_format (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload");

  for (CuvFormatId id = 0; id < CUV_N_COMMON_FORMATS; id++) {
    CuvImageDesc desc = cuv_image_desc (id, WIDTH, HEIGHT);
    g_autoptr (Picture) in = picture_new_random (&desc, id);

    g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
    g_autoptr (CuvFrame) frame = cuv_frame_new (buffer, caps, NULL);
    g_autoptr (Picture) out = read_frame (frame, &desc);
    g_assert_cmpfloat (picture_max_difference (out, in), ==, 0);
  }
}

static void
test_read_flow (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowtvl1 quality=fast");
  g_autoptr (FlowScene) scene = flow_scene_shift (64, 48, 3, -2);
  g_autoptr (GError) error = NULL;

  harness_push (h, scene->frames[0]);
  harness_push (h, scene->frames[1]);

  g_autoptr (GstBuffer) first = gst_harness_pull (h), second = gst_harness_pull (h);
  g_assert_false (cuv_buffer_has_flow (first, CUV_FLOW_FORWARD));
  g_assert_null (cuv_frame_new_flow (first, CUV_FLOW_FORWARD, &error));
  assert_message (error, CUV_ERROR_NO_FLOW, "*cudaflowtvl1*first frame*");
  g_assert_null (cuv_frame_new_flow (second, CUV_FLOW_BACKWARD, &error));
  assert_message (error, CUV_ERROR_NO_FLOW, "*direction*");
  g_assert_true (cuv_buffer_has_flow (second, CUV_FLOW_FORWARD));
  g_assert_false (cuv_buffer_has_confidence (second, CUV_FLOW_FORWARD));
  g_assert_null (cuv_frame_new_confidence (second, CUV_FLOW_FORWARD, &error));
  assert_message (error, CUV_ERROR_NO_FLOW, "*confidence=true*");

  /* It outlives its buffer and its pipeline. */
  g_autoptr (CuvFrame) frame = cuv_frame_new_flow (second, CUV_FLOW_FORWARD, NULL);
  gst_clear_buffer (&second);
  g_clear_pointer (&h, harness_free);

  g_autoptr (Picture) flow = read_frame (frame, &scene->truth->image.desc);
  g_assert_cmpfloat (flow_error (flow, scene->truth), <, 0.3);
  g_assert_false (cuv_frame_begin_write (frame, app_stream (), &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "*read-only*");
}

static void
test_read_confidence (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowtvl1 quality=fast confidence=true");
  g_autoptr (FlowScene) scene = flow_scene_shift (63, 48, 3, -2);
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, 63, 48);

  harness_push (h, scene->frames[0]);
  harness_push (h, scene->frames[1]);

  g_autoptr (GstBuffer) first = gst_harness_pull (h), second = gst_harness_pull (h);
  g_assert_false (cuv_buffer_has_confidence (first, CUV_FLOW_FORWARD));
  g_assert_false (cuv_buffer_has_confidence (second, CUV_FLOW_BACKWARD));
  g_assert_true (cuv_buffer_has_confidence (second, CUV_FLOW_FORWARD));

  g_autoptr (CuvFrame) frame = cuv_frame_new_confidence (second, CUV_FLOW_FORWARD, NULL);
  g_autoptr (Picture) confidence = read_frame (frame, &desc);
  g_assert_cmpfloat (picture_get (confidence, 0, 30, 24), >, 0.8);
  g_assert_cmpfloat (picture_get (confidence, 0, 62, 24), <, 0.3);
}

/* The span survives an element that copies the meta. */
static void
test_flow_span (void)
{
  const GstClockTime times[] = { 7, 40, 173, GST_CLOCK_TIME_NONE, 200 };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  g_autoptr (Picture) picture = picture_new (&desc);
  g_autoptr (GstHarness) h =
      harness_new ("cuvupload ! cudaflowtvl1 scales=1 warps=1 iterations=1 ! cudadilate");

  for (guint i = 0; i < G_N_ELEMENTS (times); i++) {
    GstBuffer *in = harness_buffer (picture);
    GstClockTime previous_pts, pts;

    GST_BUFFER_PTS (in) = times[i];
    g_assert_cmpint (harness_push_buffer (h, &desc, in), ==, GST_FLOW_OK);

    g_autoptr (GstBuffer) out = gst_harness_pull (h);
    g_assert_cmpint (cuv_buffer_get_flow_span (out, &previous_pts, &pts), ==, i > 0);
    g_assert_cmpuint (previous_pts, ==, i > 0 ? times[i - 1] : GST_CLOCK_TIME_NONE);
    g_assert_cmpuint (pts, ==, i > 0 ? times[i] : GST_CLOCK_TIME_NONE);
  }
}

static void
test_system_memory_is_refused (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  g_autoptr (CuvSource) source = app_source_new (CUV_DEVICE_AUTO, &desc);
  g_autoptr (Picture) picture = picture_new (&desc);
  g_autoptr (GstBuffer) buffer = harness_buffer (picture), empty = gst_buffer_new ();
  g_autoptr (GstCaps) vague = gst_caps_from_string ("video/x-raw");
  g_autoptr (GError) error = NULL;

  g_assert_null (cuv_frame_new (buffer, cuv_source_get_caps (source), &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "*system memory*cuvupload*");
  g_assert_null (cuv_frame_new (empty, cuv_source_get_caps (source), &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "*too short*");
  g_assert_null (cuv_frame_new (buffer, NULL, &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "Cannot process*");
  g_assert_null (cuv_source_new (CUV_DEVICE_AUTO, vague, &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "Cannot process*");
  g_assert_null (cuv_source_new (99, cuv_source_get_caps (source), &error));
  assert_message (error, CUV_ERROR_NO_DEVICE, "*devices are*");
}

static void
test_pool_is_filled_and_reused (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr (CuvSource) source = app_source_new (CUV_DEVICE_AUTO, &desc);
  g_autoptr (GstHarness) h = harness_for (source, "cuvdownload");
  gpointer first_address = NULL;

  for (int i = 0; i < 3; i++) {
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    GstBuffer *buffer = cuv_source_acquire (source, NULL);
    g_autoptr (CuvFrame) frame = cuv_frame_new (buffer, cuv_source_get_caps (source), NULL);
    g_autoptr (CuvFrame) rival = cuv_frame_new (buffer, cuv_source_get_caps (source), NULL);

    g_assert_false (cuv_frame_begin_write (rival, app_stream (), NULL));
    g_assert_true (cuv_frame_begin_write (frame, app_stream (), NULL));

    CuvImage image = app_image (frame, &desc);
    cuv_image_copy (test_stream (), &image, &in->image);
    cuv_stream_sync (test_stream (), NULL);
    g_assert_true (cuv_frame_end (frame, NULL));

    g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_OK);
    assert_pulls (h, in);
    first_address = first_address ?: image.planes[0].data;
    g_assert_true (image.planes[0].data == first_address);
  }
}

/* With odd pitches and addresses if it is not @aligned. */
static void
check_wrap (CuvFormatId format, CuvBlockKind kind, gboolean aligned)
{
  CuvImageDesc desc = cuv_image_desc (format, WIDTH, HEIGHT);
  CuvLayout layout = cuv_layout_aligned (&desc);
  g_autoptr (Picture) in = picture_new_random (&desc, format);
  g_autoptr (CuvBlock) block = cuv_block_new (test_stream (), kind, 2 * layout.size, NULL);
  g_autoptr (CuvSource) source = app_source_new (CUV_DEVICE_AUTO, &desc);
  g_autoptr (GstHarness) h = harness_for (source, "cudadilate kernel-width=1 kernel-height=1");
  g_autoptr (GError) error = NULL;
  int releases = 0;

  for (int p = 0; !aligned && p < desc.format->n_planes; p++) {
    layout.offsets[p] = 2 * layout.offsets[p] + 3;
    layout.pitches[p] += 1;
  }

  CuvImage image = cuv_image_at (&desc, &layout, block->data);
  cuv_image_copy (test_stream (), &image, &in->image);
  cuv_stream_sync (test_stream (), NULL);

  GstBuffer *buffer = app_wrap (source, &image, app_stream (), &releases, &error);
  g_assert_no_error (error);

  CuvFrame *frame = cuv_frame_new (buffer, cuv_source_get_caps (source), NULL);
  g_assert_false (cuv_frame_begin_write (frame, app_stream (), NULL));
  g_assert_true (cuv_frame_begin_read (frame, app_stream (), NULL));
  g_assert_true (cuv_frame_get_data (frame, 0) == image.planes[0].data);

  CuvFrameInfo info;
  cuv_frame_info_from_caps (&info, cuv_source_get_caps (source), NULL);
  g_autoptr (Picture) mapped = harness_picture (buffer, &info);
  g_assert_cmpfloat (picture_max_difference (mapped, in), ==, 0);
  g_object_unref (frame);

  g_assert_cmpint (g_atomic_int_get (&releases), ==, 0);
  g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_OK);
  assert_pulls (h, in);
  app_await_releases (&releases, 1);
}

static void
test_wrap (void)
{
  for (CuvFormatId id = 0; id < CUV_N_COMMON_FORMATS; id++) {
    check_wrap (id, CUV_BLOCK_DEVICE, TRUE);
    check_wrap (id, CUV_BLOCK_DEVICE, FALSE);
    check_wrap (id, CUV_BLOCK_PINNED, id % 2);
  }
}

static void
test_wrap_names_each_fault (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBA, WIDTH, HEIGHT);
  g_autoptr (CuvSource) source = app_source_new (CUV_DEVICE_AUTO, &desc);
  g_autoptr (Picture) pageable = picture_new (&desc);
  g_autoptr (GError) error = NULL;
  CuvImage good, bad;
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = cuv_image_alloc (test_stream (), &desc, &good, NULL);
  int releases = 0;

  bad = good;
  bad.planes[0].pitch = WIDTH;
  g_assert_null (app_wrap (source, &bad, app_stream (), &releases, &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "The pitch*75*300 bytes*");

  bad = good;
  bad.desc.format = cuv_format_get (CUV_FORMAT_NV12);
  g_assert_null (app_wrap (source, &bad, app_stream (), &releases, &error));
  assert_message (error, CUV_ERROR_BAD_FRAME, "RGBA has 1 planes, not 2*");

  bad = good;
  bad.planes[0].data = NULL;
  g_assert_null (app_wrap (source, &bad, app_stream (), &releases, &error));
  assert_message (error, CUV_ERROR_BAD_POINTER, is_cuda () ? "*no memory at all*" : "*readable*");
  g_assert_cmpint (releases, ==, 3);

  if (!is_cuda ())
    return;

  g_assert_null (app_wrap (source, &pageable->image, app_stream (), &releases, &error));
  assert_message (error, CUV_ERROR_BAD_POINTER, "*pageable*cudaMalloc*");

  /* A block that is reused may be twice the size asked for. */
  bad = good;
  bad.planes[0].pitch *= 3;
  g_assert_null (app_wrap (source, &bad, app_stream (), &releases, &error));
  assert_message (error, CUV_ERROR_BAD_POINTER, "*past the end*");
  g_assert_cmpint (releases, ==, 5);
}

static void
test_context_chooses_the_device (void)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (
      "videotestsrc num-buffers=1 ! cuvupload ! cudadilate ! fakesink name=sink", NULL));
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstContext) context = cuv_context_new (CUV_DEVICE_CPU);
  g_autoptr (GstSample) sample = NULL;

  gst_element_set_context (pipeline, context);
  for (int run = 0; run < 2; run++) {
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    g_assert_cmpint (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE), ==,
        GST_STATE_CHANGE_SUCCESS);
    g_object_get (sink, "last-sample", &sample, NULL);

    g_autoptr (CuvFrame) frame =
        cuv_frame_new (gst_sample_get_buffer (sample), gst_sample_get_caps (sample), NULL);
    g_assert_cmpint (cuv_frame_get_device_id (frame), ==, CUV_DEVICE_CPU);
    g_clear_pointer (&sample, gst_sample_unref);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}

static GstStructure *
stats_of (GstHarness *h, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (h->element), name);
  GstStructure *stats;

  g_object_get (element, "stats", &stats, NULL);
  return stats;
}

static void
test_stats (void)
{
  const guint64 frames = 20, bytes = (guint64) 64 * 48;
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 64, 48);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);
  g_autoptr (GstHarness) h = harness_new (
      "cuvupload name=up ! cudadilate name=dilate measure-time=true ! cuvdownload name=down");
  g_autoptr (GstStructure) warm = NULL;

  for (guint i = 0; i < frames; i++) {
    if (i == frames / 2)
      warm = cuv_get_stats ();
    picture_free (harness_process (h, in));
  }

  g_autoptr (GstStructure) all = cuv_get_stats ();
  g_assert_cmpuint (stat_of (warm, "allocations"), >, 0);
  g_assert_cmpuint (stat_of (all, "allocations"), ==, stat_of (warm, "allocations"));
  g_assert_cmpuint (stat_of (all, "frames") - stat_of (warm, "frames"), ==, 3 * frames / 2);

  /* They stay readable after a stop. */
  gst_element_set_state (h->element, GST_STATE_NULL);
  g_autoptr (GstStructure) up = stats_of (h, "up"), dilate = stats_of (h, "dilate"),
                           down = stats_of (h, "down");
  g_assert_cmpuint (stat_of (up, "bytes-to-device"), ==, is_cuda () ? frames * bytes : 0);
  g_assert_cmpuint (stat_of (up, "bytes-on-host"), ==, (is_cuda () ? 1 : 2) * frames * bytes);
  g_assert_cmpuint (stat_of (down, "bytes-to-host"), ==, is_cuda () ? frames * bytes : 0);
  g_assert_cmpuint (stat_of (dilate, "bytes-to-host"), ==, 0);
  g_assert_cmpuint (stat_of (up, "timed-frames"), ==, 0);
  g_assert_cmpuint (stat_of (dilate, "timed-frames"), ==, frames);
  g_assert_cmpuint (stat_of (dilate, "device-time"), >, 0);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/frame/every-format", test_read_every_format);
  g_test_add_func ("/frame/flow", test_read_flow);
  g_test_add_func ("/read-confidence", test_read_confidence);
  g_test_add_func ("/flow-span", test_flow_span);
  g_test_add_func ("/frame/system-memory-is-refused", test_system_memory_is_refused);
  g_test_add_func ("/source/pool", test_pool_is_filled_and_reused);
  g_test_add_func ("/source/wrap", test_wrap);
  g_test_add_func ("/source/wrap-names-each-fault", test_wrap_names_each_fault);
  g_test_add_func ("/context/chooses-the-device", test_context_chooses_the_device);
  g_test_add_func ("/stats", test_stats);
  return g_test_run ();
}
