/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* mock VERSION: against a mock of nvcodec 1.20, or of one from the future, on the stand-in driver.
 */
#include <cuv/cuv.h>
#include <string.h>

#include "common/memory/frame-info.h"
#include "tests/promises/foreign-memory.h"
#include "tests/promises/observe.h"

#define WIDTH 64
#define HEIGHT 48

typedef GstVideoBufferPool GstCudaBufferPool;
typedef GstVideoBufferPoolClass GstCudaBufferPoolClass;
GType mock_pool_get_type (void);
G_DEFINE_TYPE (GstCudaBufferPool, mock_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static void
mock_pool_class_init (GstCudaBufferPoolClass *klass)
{
}

static void
mock_pool_init (GstCudaBufferPool *pool)
{
}

static GstPadProbeReturn
answer_as_nvcodec (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  GstQuery *query = info->data;
  const char *type = "";

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_pool (query, pool, 0, 0, 0);
    return GST_PAD_PROBE_HANDLED;
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT)
    gst_query_parse_context_type (query, &type);
  if (!g_str_equal (type, "gst.cuda.context"))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstContext) context = gst_context_new (type, FALSE);
  gst_query_set_context (query, context);
  return GST_PAD_PROBE_HANDLED;
}

static void
test_only_the_last_element_hands_over (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudadilate ! cudaflowtvl1 quality=fast");
  g_autoptr (GstBufferPool) pool = gst_object_ref_sink (g_object_new (mock_pool_get_type (), NULL));
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1);

  gst_pad_add_probe (
      h->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_as_nvcodec, pool, NULL);
  picture_free (harness_process (h, in));
  standin_reset ();

  GstBuffer *buffer = harness_buffer (in);
  GST_BUFFER_PTS (buffer) = GST_SECOND;
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 1, 2, 3, 4);
  g_assert_cmpint (harness_push_buffer (h, &in->image.desc, buffer), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  CuvFrameInfo info = harness_output_info (h);
  g_autoptr (Picture) pixels = harness_picture (out, &info);

  g_assert_true (out->pool == pool);
  g_assert_cmpuint (standin_count (STANDIN_BYTES_DOWN), ==, (gsize) WIDTH * HEIGHT);
  g_assert_cmpuint (GST_BUFFER_PTS (out), ==, GST_SECOND);
  g_assert_nonnull (gst_buffer_get_video_region_of_interest_meta_id (out, 0));
  assert_dilated (pixels, in, 3);
}

static void
test_unknown_version_is_copied_with_one_warning (void)
{
  g_autoptr (GstHarness) h = harness_new ("cudadilate");
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1);
  g_autoptr (GstCaps) caps = harness_caps (&in->image.desc);
  CUcontext context;

  cuDevicePrimaryCtxRetain (&context, 0);
  gst_harness_set_src_caps (h, cuv_caps_with_feature (caps, CUV_CAPS_FEATURE));
  for (int i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) buffer = foreign_buffer_new (context, in);

    g_assert_cmpint (gst_harness_push (h, gst_buffer_ref (buffer)), ==, GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    assert_dilated (out, in, 3);
    g_assert_cmpint (foreign_buffer_cpu_maps (buffer), ==, 1);
  }

  g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);
  g_assert_nonnull (strstr (warning, "libgstcuda (1.98)"));
  g_assert_null (harness_pop_message (h, GST_MESSAGE_WARNING));
}

static void
test_the_layout_is_in_the_memory (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_NV12, CUV_FORMAT_I420, CUV_FORMAT_RGBA };
  CUcontext context;

  cuDevicePrimaryCtxRetain (&context, 0);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    CuvImageDesc desc = cuv_image_desc (formats[i], WIDTH, HEIGHT);
    g_autoptr (GstHarness) h = harness_new ("cuvdownload");
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    g_autoptr (GstCaps) plain = harness_caps (&desc);
    g_autoptr (GstCaps) caps = cuv_caps_with_feature (plain, CUV_CAPS_FEATURE);
    g_autoptr (GstBuffer) buffer = foreign_buffer_new_pitched (context, in);

    gst_harness_set_src_caps (h, gst_caps_ref (caps));
    g_assert_cmpint (gst_harness_push (h, gst_buffer_ref (buffer)), ==, GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    g_autoptr (CuvFrame) frame = cuv_frame_new (buffer, caps, NULL);

    g_assert_cmpfloat (picture_max_difference (out, in), ==, 0);
    g_assert_cmpint (foreign_buffer_cpu_maps (buffer), ==, 0);
    g_assert_cmpint (cuv_frame_get_pitch (frame, 0), ==, 512);
  }
}

static gboolean
register_nothing (GstPlugin *plugin)
{
  return TRUE;
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);

  g_autoptr (GstPlugin) real = gst_registry_find_plugin (gst_registry_get (), "nvcodec");
  if (real)
    gst_registry_remove_plugin (gst_registry_get (), real);
  gst_plugin_register_static (GST_VERSION_MAJOR, GST_VERSION_MINOR, "nvcodec", "A mock",
      register_nothing, argv[1], "LGPL", "mock", "mock", "mock");

  if (g_str_has_prefix (argv[1], "1.20.")) {
    g_test_add_func ("/the-layout-is-in-the-memory", test_the_layout_is_in_the_memory);
    return g_test_run ();
  }
  g_test_add_func ("/only-the-last-element-hands-over", test_only_the_last_element_hands_over);
  g_test_add_func ("/unknown-version-is-copied-with-one-warning",
      test_unknown_version_is_copied_with_one_warning);
  return g_test_run ();
}
