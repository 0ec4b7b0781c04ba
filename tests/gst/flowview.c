/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaflowview and cudaflowenc, on frames that carry known flow. */
#include <math.h>
#include <string.h>

#include "common/memory/flow-meta.h"
#include "tests/support/harness.h"

#define WIDTH 48
#define HEIGHT 32

/* In system memory, and the same everywhere. */
static GstBuffer *
uniform_flow (const CuvImageDesc *desc, float u, float v)
{
  gsize count = (gsize) 2 * desc->width * desc->height;
  float *data = g_new (float, count);

  for (gsize i = 0; i < count; i++)
    data[i] = i % 2 ? v : u;
  return gst_buffer_new_wrapped (data, count * sizeof *data);
}

static GstFlowReturn
push_frame (GstHarness *h, const CuvImageDesc *desc, GstBuffer *forward, GstBuffer *backward)
{
  g_autoptr (Picture) picture = picture_new_random (desc, 1);
  GstBuffer *buffer = harness_buffer (picture);

  if (forward || backward)
    cuv_buffer_set_flow (buffer, forward, backward);
  GST_BUFFER_PTS (buffer) = gst_harness_buffers_received (h) * GST_SECOND;
  return harness_push_buffer (h, desc, buffer);
}

/* The first component of the first pixel that @h draws for a flow of (@u, 0). */
static double
draw_speed (GstHarness *h, float u)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) flow = uniform_flow (&desc, u, 0);

  g_assert_cmpint (push_frame (h, &desc, flow, NULL), ==, GST_FLOW_OK);

  g_autoptr (Picture) out = harness_pull (h);
  return picture_get (out, 0, 0, 0);
}

static void
set_mode (GstHarness *h, const char *mode)
{
  g_autoptr (GstElement) view = gst_bin_get_by_name (GST_BIN (h->element), "view");

  gst_util_set_object_arg (G_OBJECT (view), "mode", mode);
}

/* Flow to the left is cyan, with a little less green than blue. The mode changes at every frame. */
static void
test_every_format_and_mode (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 19, 17 } };
  static const struct {
    const char *mode;
    CuvFormatId format;
    int component;
    int least, most;
  } modes[] = {
    { "color", CUV_FORMAT_RGBA, 1, 209, 209 },
    { "magnitude", CUV_FORMAT_GRAY8, 0, 255, 255 },
    { "overlay", CUV_FORMAT_RGBA, 2, 165, 255 },
    { "arrows", CUV_FORMAT_RGBA, 2, 0, 255 },
    { "mask", CUV_FORMAT_GRAY8, 0, 255, 255 },
    { "flow-x", CUV_FORMAT_GRAY8, 0, 116, 116 },
    { "flow-y", CUV_FORMAT_GRAY8, 0, 128, 128 },
  };
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowview name=view max-flow=2");

  for (guint i = 0; i < CUV_N_COMMON_FORMATS * G_N_ELEMENTS (sizes); i++) {
    CuvImageDesc desc = cuv_image_desc (i / 2, sizes[i % 2][0], sizes[i % 2][1]);
    g_autoptr (GstBuffer) flow = uniform_flow (&desc, -3, 0);

    for (guint m = 0; m < G_N_ELEMENTS (modes); m++) {
      set_mode (h, modes[m].mode);
      g_assert_cmpint (push_frame (h, &desc, flow, NULL), ==, GST_FLOW_OK);

      g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
      CuvFrameInfo info = harness_output_info (h);
      CuvImageDesc expected = cuv_image_desc (modes[m].format, desc.width, desc.height);
      g_autoptr (Picture) out = harness_picture (buffer, &info);
      double value = picture_get (out, modes[m].component, desc.width - 1, desc.height - 1);

      g_assert_true (cuv_image_desc_equal (&info.desc, &expected));
      g_assert_true (cuv_buffer_get_flow (buffer)->forward == flow);
      g_assert_cmpfloat (value, >=, modes[m].least);
      g_assert_cmpfloat (value, <=, modes[m].most);
    }
  }
}

static GstPadProbeReturn
change_mode_once (GstPad *pad, GstPadProbeInfo *info, gpointer h)
{
  if (GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info)) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  set_mode (h, "color");
  return GST_PAD_PROBE_REMOVE;
}

/* The application changes the mode after the caps are settled, and before the frame is drawn. */
static void
test_mode_changes_during_a_frame (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowview name=view max-flow=5");

  g_assert_cmpfloat (draw_speed (h, 1), ==, 255);
  set_mode (h, "magnitude");
  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, change_mode_once, h, NULL);
  g_assert_cmpfloat (draw_speed (h, 1), ==, 51);
  g_assert_cmpfloat (draw_speed (h, 1), ==, 255);
}

static void
test_first_frame_is_still (void)
{
  static const char *const modes[] = { "color", "overlay", "arrows", "magnitude", "mask",
    "flow-x" };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_I420, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) still = uniform_flow (&desc, 0, 0);

  for (guint m = 0; m < G_N_ELEMENTS (modes); m++) {
    g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowview mode=%s", modes[m]);

    g_assert_cmpint (push_frame (h, &desc, NULL, NULL), ==, GST_FLOW_OK);
    g_assert_cmpint (push_frame (h, &desc, still, NULL), ==, GST_FLOW_OK);

    g_autoptr (Picture) first = harness_pull (h), second = harness_pull (h);
    g_assert_cmpfloat (picture_max_difference (first, second), ==, 0);
  }
}

/* Black before there is flow, and an error if the flow has no confidence. */
static void
test_confidence (void)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, 19, 3);
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowview mode=confidence");
  g_autoptr (Picture) confidence = picture_new_random (&desc, 2);
  g_autoptr (GstBuffer) flow = uniform_flow (&desc, 1, 2);
  GstBuffer *frame = harness_buffer (confidence);

  cuv_buffer_set_flow (frame, flow, NULL)->confidence[CUV_FLOW_FORWARD] =
      harness_buffer (confidence);
  g_assert_cmpint (push_frame (h, &desc, NULL, NULL), ==, GST_FLOW_OK);
  g_assert_cmpint (harness_push_buffer (h, &desc, frame), ==, GST_FLOW_OK);

  g_autoptr (Picture) first = harness_pull (h), second = harness_pull (h);
  for (int i = 0; i < desc.width * desc.height; i++) {
    const int x = i % desc.width, y = i / desc.width;

    g_assert_cmpfloat (picture_get (first, 0, x, y), ==, 0);
    g_assert_cmpfloat (
        picture_get (second, 0, x, y), ==, round (255 * picture_get (confidence, 0, x, y)));
  }

  g_assert_cmpint (push_frame (h, &desc, flow, NULL), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*confidence=true*");
}

static void
test_flush_forgets_the_scale (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowview mode=magnitude");
  GstSegment segment;

  g_assert_cmpfloat (draw_speed (h, 50), >, 220);
  g_assert_cmpfloat (draw_speed (h, 5), <, 30);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  g_assert_cmpfloat (draw_speed (h, 5), >, 220);
}

static void
test_flo_files (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 7, 3 }, { WIDTH, HEIGHT } };
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowenc");

  for (guint i = 0; i < CUV_N_COMMON_FORMATS; i++) {
    CuvImageDesc desc = cuv_image_desc (i, sizes[i % 3][0], sizes[i % 3][1]);
    gsize size = (gsize) 8 * desc.width * desc.height;
    guint32 *words = g_malloc (size);
    g_autoptr (GstBuffer) flow = gst_buffer_new_wrapped (words, size);
    guint8 header[12] = { 'P', 'I', 'E', 'H', desc.width, 0, 0, 0, desc.height };

    /* Any bits, NaNs among them, must arrive as they are. */
    for (gsize w = 0; w < size / 4; w++)
      words[w] = g_test_rand_int ();
    g_assert_cmpint (push_frame (h, &desc, NULL, NULL), ==, GST_FLOW_OK);
    g_assert_cmpint (push_frame (h, &desc, flow, NULL), ==, GST_FLOW_OK);
    g_assert_cmpuint (gst_harness_buffers_in_queue (h), ==, 1);

    g_autoptr (GstBuffer) file = gst_harness_pull (h);
    g_assert_cmpuint (gst_buffer_get_size (file), ==, sizeof header + size);
    g_assert_cmpint (gst_buffer_memcmp (file, 0, header, sizeof header), ==, 0);
    g_assert_cmpint (gst_buffer_memcmp (file, sizeof header, words, size), ==, 0);
    g_assert_cmpuint (GST_BUFFER_PTS (file), ==, i * GST_SECOND);
    g_assert_null (cuv_buffer_get_flow (file));
  }
}

/* The speed of the flow in a .flo file, or in a picture of magnitudes up to 255. */
static float
pull_speed (GstHarness *h, gboolean is_file)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
  guint8 level;
  float u;

  gst_buffer_extract (buffer, 0, &level, sizeof level);
  gst_buffer_extract (buffer, 12, &u, sizeof u);
  return is_file ? u : level;
}

static void
test_direction (gconstpointer element)
{
  static const struct {
    const char *direction;
    gboolean has_forward, has_backward;
    float speed;
    const char *error;
  } cases[] = {
    { "auto", TRUE, TRUE, 10 },
    { "auto", FALSE, TRUE, 20 },
    { "forward", TRUE, TRUE, 10 },
    { "backward", TRUE, TRUE, 20 },
    { "forward", FALSE, TRUE, 0, "*no forward flow*direction=forward*cudaflowtvl1*" },
    { "backward", TRUE, FALSE, 0, "*no backward flow*direction=backward*cudaflowtvl1*" },
    { "auto", FALSE, FALSE, 0, "*no flow. Put cudaflowtvl1 before*" },
  };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) forward = uniform_flow (&desc, 10, 0);
  g_autoptr (GstBuffer) backward = uniform_flow (&desc, 20, 0);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h =
        harness_new ("cuvupload ! %s direction=%s", (const char *) element, cases[i].direction);

    g_assert_cmpint (push_frame (h, &desc, NULL, NULL), ==, GST_FLOW_OK);
    while (gst_harness_buffers_in_queue (h))
      gst_buffer_unref (gst_harness_pull (h));

    GstFlowReturn ret = push_frame (
        h, &desc, cases[i].has_forward ? forward : NULL, cases[i].has_backward ? backward : NULL);
    g_assert_cmpint (ret, ==, cases[i].error ? GST_FLOW_ERROR : GST_FLOW_OK);
    if (cases[i].error)
      harness_assert_error (h, cases[i].error);
    else
      g_assert_cmpfloat (pull_speed (h, strcmp (element, "cudaflowenc") == 0), ==, cases[i].speed);
  }
}

static void
test_flow_of_another_size (gconstpointer element)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  CuvImageDesc smaller = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT - 1);
  g_autoptr (GstBuffer) flow = uniform_flow (&smaller, 1, 1);
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! %s", (const char *) element);

  g_assert_cmpint (push_frame (h, &desc, flow, NULL), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*too short for FLOW 48x32*");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/view/every-format-and-mode", test_every_format_and_mode);
  g_test_add_func ("/view/mode-changes-during-a-frame", test_mode_changes_during_a_frame);
  g_test_add_func ("/view/first-frame-is-still", test_first_frame_is_still);
  g_test_add_func ("/view/flush-forgets-the-scale", test_flush_forgets_the_scale);
  g_test_add_data_func (
      "/view/direction", "cudaflowview mode=magnitude max-flow=255", test_direction);
  g_test_add_data_func ("/view/flow-of-another-size", "cudaflowview", test_flow_of_another_size);
  g_test_add_func ("/enc/flo-files", test_flo_files);
  g_test_add_data_func ("/enc/direction", "cudaflowenc", test_direction);
  g_test_add_data_func ("/enc/flow-of-another-size", "cudaflowenc", test_flow_of_another_size);
  g_test_add_func ("/confidence", test_confidence);
  return g_test_run ();
}
