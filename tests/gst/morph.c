/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadilate, cudaerode and cudamorphology. */
#include "kernels/morph/morph.h"

#include <gst/app/app.h>

#include "tests/support/harness.h"

#define SIDE 9

/* Black, with one white pixel in the middle. */
static Picture *
dot_new (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, SIDE, SIDE);
  Picture *dot = picture_new (&desc);

  picture_set (dot, 0, SIDE / 2, SIDE / 2, 255);
  return dot;
}

/* Asserts what becomes of the dot: how many pixels are white, and where the first of them is. */
static void
assert_dot_becomes (GstHarness *h, int area, int left, int top)
{
  g_autoptr (Picture) dot = dot_new ();
  g_autoptr (Picture) out = harness_process (h, dot);
  int white = 0;

  for (int i = 0; i < SIDE * SIDE; i++) {
    if (picture_get (out, 0, i % SIDE, i / SIDE) == 255 && white++ == 0)
      g_assert_cmpint (i, ==, top * SIDE + left);
  }
  g_assert_cmpint (white, ==, area);
}

static void
set (GstHarness *h, const char *factory, const char *name, const char *value)
{
  g_autoptr (GstElement) element = gst_harness_find_element (h, factory);

  gst_util_set_object_arg (G_OBJECT (element), name, value);
}

static void
test_properties_while_playing (void)
{
  static const struct {
    const char *name, *value;
    int area, left, top;
  } steps[] = {
    { "kernel-width", "5", 15, 2, 3 },
    { "kernel-height", "2", 10, 2, 4 },
    { "anchor-x", "0", 10, 0, 4 },
    { "anchor-y", "0", 10, 0, 3 },
    { "shape", "cross", 6, 4, 3 },
    { "mask", "10/01", 2, 3, 3 },
    { "iterations", "3", 4, 1, 1 },
    { "iterations", "0", 1, 4, 4 },
    { "mask", "", 1, 4, 4 },
    { "iterations", "1", 6, 4, 3 },
  };
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudadilate ! cuvdownload");

  assert_dot_becomes (h, 9, 3, 3);
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    set (h, "cudadilate", steps[i].name, steps[i].value);
    assert_dot_becomes (h, steps[i].area, steps[i].left, steps[i].top);
  }
}

static void
test_operation_while_playing (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudamorphology ! cuvdownload");

  assert_dot_becomes (h, 0, 0, 0);
  set (h, "cudamorphology", "operation", "gradient");
  assert_dot_becomes (h, 9, 3, 3);
  set (h, "cudamorphology", "operation", "tophat");
  assert_dot_becomes (h, 1, 4, 4);
}

/* The caps change from frame to frame. */
static void
test_close_is_dilate_then_erode (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 37, 21 }, { 130, 7 } };
  const char *kernel = "shape=ellipse kernel-width=6 kernel-height=5 iterations=2";
  g_autoptr (GstHarness) one =
      harness_new ("cuvupload ! cudamorphology operation=close %s", kernel);
  g_autoptr (GstHarness) two =
      harness_new ("cuvupload ! cudadilate %s ! cudaerode %s", kernel, kernel);

  for (guint i = 0; i < CUV_N_COMMON_FORMATS * G_N_ELEMENTS (sizes); i++) {
    const int *size = sizes[i % G_N_ELEMENTS (sizes)];
    CuvImageDesc desc = cuv_image_desc (i / G_N_ELEMENTS (sizes), size[0], size[1]);
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    g_autoptr (Picture) a = harness_process (one, in);
    g_autoptr (Picture) b = harness_process (two, in);

    g_assert_cmpfloat (picture_max_difference (a, b), ==, 0);
    g_assert_cmpint (picture_max_difference (a, in) > 0, ==, size[0] > 1);
  }
}

/* Values far outside 0 to 1 cross every kind of element unharmed. The second frame has flow. */
static void
test_float_from_appsrc (void)
{
  static const float in[2][4] = { { -7, 1e6f, -3, -4 }, { 0.1f, -2, -9, 2500 } };
  static const float mirrored[2][4] = { { -3, 1e6f, 1e6f, -7 }, { 2500, -2, 0.1f, 0.1f } };
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (
      "appsrc name=src caps=video/x-cuv-float,format=GRAY32F,width=4,height=2,framerate=0/1 ! "
      "cuvupload ! cudadilate mask=11 ! "
      "cudawarp matrix=\"<-1,0,3,0,1,0,0,0,1>\" interpolation=nearest ! "
      "cudaflowtvl1 ! cuvconvert ! cuvdownload ! appsink name=sink",
      NULL));
  g_autoptr (GstElement) src = gst_bin_get_by_name (GST_BIN (pipeline), "src");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 2; i++) {
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, sizeof in, NULL);

    gst_buffer_fill (buffer, 0, in, sizeof in);
    gst_app_src_push_buffer (GST_APP_SRC (src), buffer);

    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 60 * GST_SECOND);
    g_assert_nonnull (sample);
    g_assert_cmpint (
        gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, mirrored, sizeof mirrored), ==, 0);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

static void
test_bad_settings (void)
{
  g_autofree char *too_wide = g_strnfill (CUV_MORPH_MAX_SIZE + 1, '1');
  const struct {
    const char *name, *value, *error;
  } cases[] = {
    { "anchor-x", "3", "*anchor (3, 1) is outside the 3x3 kernel*" },
    { "anchor-y", "200", "*anchor (1, 200) is outside*" },
    { "mask", "0,1,0", "*Character 2 of the mask*such as 010/111/010*" },
    { "mask", "010/11/010", "*Row 2 of the mask has 2 cells, but the first has 3*" },
    { "mask", "11/", "*Row 2 of the mask has 0 cells*" },
    { "mask", "00/00", "*mask has no 1*" },
    { "mask", "/", "*mask has no 1*" },
    { "mask", too_wide, "*256x1*from 1 to 255*" },
  };
  g_autoptr (Picture) dot = dot_new ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaerode");

    set (h, "cudaerode", cases[i].name, cases[i].value);
    g_assert_cmpint (harness_push (h, dot), ==, GST_FLOW_ERROR);
    harness_assert_error (h, cases[i].error);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/properties-while-playing", test_properties_while_playing);
  g_test_add_func ("/operation-while-playing", test_operation_while_playing);
  g_test_add_func ("/close-is-dilate-then-erode", test_close_is_dilate_then_erode);
  g_test_add_func ("/float-from-appsrc", test_float_from_appsrc);
  g_test_add_func ("/bad-settings", test_bad_settings);
  return g_test_run ();
}
