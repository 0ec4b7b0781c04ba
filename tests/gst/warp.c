/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudawarp: its properties, caps and metas. tests/kernels/warp.c checks the resampling. */
#include <gst/controller/controller.h>
#include <math.h>
#include <string.h>

#include "common/memory/flow-meta.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

#define WIDTH 64
#define HEIGHT 48

static Picture *
noise (CuvFormatId format)
{
  CuvImageDesc desc = cuv_image_desc (format, WIDTH, HEIGHT);

  return picture_new_random (&desc, format);
}

static GstHarness *
warp_new (const char *rest)
{
  return harness_new ("cuvupload ! cudawarp name=warp %s", rest);
}

static GstElement *
warp_of (GstHarness *h)
{
  return gst_bin_get_by_name (GST_BIN (h->element), "warp");
}

static Picture *
process (const char *properties, const Picture *in)
{
  g_autoptr (GstHarness) h = warp_new (properties);

  return harness_process (h, in);
}

/* Pushes @buffer, which has the size and format of @picture. */
static GstFlowReturn
push (GstHarness *h, const Picture *picture, GstBuffer *buffer)
{
  gst_harness_set_src_caps (h, harness_caps (&picture->image.desc));
  return gst_harness_push (h, buffer);
}

static void
assert_shifted (const Picture *in, const Picture *out, int dx, int dy)
{
  for (int y = 0; y < out->image.desc.height; y++) {
    for (int x = 0; x < out->image.desc.width; x++) {
      gboolean inside = x >= dx && x - dx < WIDTH && y >= dy && y - dy < HEIGHT;

      g_assert_cmpfloat (
          picture_get (out, 0, x, y), ==, inside ? picture_get (in, 0, x - dx, y - dy) : 0);
    }
  }
}

static void
test_default_changes_nothing (void)
{
  g_autoptr (GstHarness) h = warp_new ("");

  for (int i = 0; i < 2 * CUV_N_COMMON_FORMATS; i++) {
    CuvImageDesc desc = cuv_image_desc (i / 2, i % 2 ? 37 : 1, i % 2 ? 21 : 1);
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    g_autoptr (Picture) out = harness_process (h, in);

    g_assert_cmpfloat (picture_max_difference (in, out), ==, 0);
  }
}

static void
test_ways_to_shift (void)
{
  static const char *const lines[] = {
    "matrix=\"<1,0,10,0,1,-3,0,0,1>\"",
    "matrix=\"< 1.0, 0, 1e1, 0., 1, -3, 0, 0, 1 >\"",
    "matrix=\"<<1,0,10>,<0,1,-3>,<0,0,1>>\"",
    "matrix=\"<-2,0,-20,0,-2,6,0,0,-2>\"",
    "matrix=\"<1,0,-10,0,1,3,0,0,1>\" inverse=true",
    "translate-x=10 translate-y=-3",
    "matrix=\"<1,0,4,0,1,0,0,0,1>\" translate-x=6 translate-y=-3 angle=720",
    "source-points=\"<0,3,20,3,20,23,0,23>\" target-points=\"<10,0,30,0,30,20,10,20>\"",
    "source-points=\"<-10,3,53,3,53,50,-10,50>\"",
    "target-points=\"<-10,3,53,3,53,50,-10,50>\" inverse=true",
  };
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (Picture) out = process (lines[i], in);

    assert_shifted (in, out, 10, -3);
  }
}

static void
test_refused (void)
{
  static const char *const cases[][2] = {
    { "matrix=\"<1,0,10,0,1,0>\"", "*matrix*has 6 numbers*needs 9*" },
    { "matrix=\"<1,0,0,0,1,0,0,0,1,0>\"", "*matrix*has 10 numbers*" },
    { "matrix=\"<1,0,x,0,1,0,0,0,1>\"", "Entry 3 of the matrix*not a finite number*" },
    { "matrix=\"<1,0,0,0,nan,0,0,0,1>\"", "Entry 5 *not a finite number*" },
    { "matrix=\"<inf,0,0,0,1,0,0,0,1>\"", "Entry 1 *not a finite number*" },
    { "matrix=\"<0,0,0,0,0,0,0,0,0>\"", "*singular*" },
    { "matrix=\"<0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9>\"", "*singular*" },
    { "scale=0", "scale=0*singular*" },
    { "source-points=\"<1,2,3>\"", "*source-points*has 3 numbers*needs 8*" },
    { "source-points=\"<0,0,1,1,2,2,0,5>\"", "*no three on a line*" },
    { "target-points=\"<0,0,9,0,0,9,9,9>\"", "*same order*" },
    { "calibration-file=/no/such.yml", "*\"/no/such.yml\"*" },
  };
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = warp_new (cases[i][0]);

    g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_ERROR);
    harness_assert_error (h, cases[i][1]);
  }
}

static void
test_matrix_changes_on_every_frame (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new ("");
  g_autoptr (GstElement) warp = warp_of (h);
  g_auto (GValue) value = G_VALUE_INIT;
  gsize allocated = 0;

  for (int i = 0; i < 12; i++) {
    g_autofree char *matrix = g_strdup_printf ("<1,0,%d,0,1,0,0,0,1>", i);

    gst_util_set_object_arg (G_OBJECT (warp), "matrix", matrix);
    g_autoptr (Picture) out = harness_process (h, in);
    assert_shifted (in, out, i, 0);
    if (i == 0)
      allocated = cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE);
  }
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE), ==, allocated);

  g_value_init (&value, GST_TYPE_ARRAY);
  g_object_get_property (G_OBJECT (warp), "matrix", &value);
  g_assert_cmpuint (gst_value_array_get_size (&value), ==, 9);
  g_assert_cmpfloat (g_value_get_double (gst_value_array_get_value (&value, 2)), ==, 11);
}

/* On each frame, a ramp from 1 to 5 does what setting @property would. */
static void
test_controller (gconstpointer property)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new ("");
  g_autoptr (GstElement) warp = warp_of (h);
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 1);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 4 * GST_SECOND, 5);
  gst_object_add_control_binding (GST_OBJECT (warp),
      gst_direct_control_binding_new_absolute (GST_OBJECT (warp), property, ramp));

  for (int second = 1; second <= 4; second++) {
    g_autofree char *setting = g_strdup_printf ("%s=%d", (const char *) property, second + 1);
    g_autoptr (Picture) expected = process (setting, in);
    GstBuffer *buffer = harness_buffer (in);

    GST_BUFFER_PTS (buffer) = second * GST_SECOND;
    g_assert_cmpint (push (h, in, buffer), ==, GST_FLOW_OK);
    g_autoptr (Picture) out = harness_pull (h);
    g_assert_cmpfloat (picture_max_difference (out, expected), <=, 1);
    g_assert_cmpfloat (picture_max_difference (out, in), >, 100);
  }
}

static void
test_size_from_downstream (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (Picture) out = process ("! cuvdownload ! capsfilter caps=video/x-raw,width=90", in);

  g_assert_cmpint (out->image.desc.width, ==, 90);
  g_assert_cmpint (out->image.desc.height, ==, HEIGHT);
  assert_shifted (in, out, 0, 0);
}

/* Caps without colorimetry mean BT.601 at 48 lines, but BT.709 at 720. */
static void
test_colorimetry_survives_resizing (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_NV12);
  g_autoptr (GstHarness) h = warp_new ("! cuvdownload ! capsfilter caps=video/x-raw,height=720");

  gst_harness_set_src_caps_str (h, "video/x-raw,format=NV12,width=64,height=48,framerate=30/1");
  g_assert_cmpint (gst_harness_push (h, harness_buffer (in)), ==, GST_FLOW_OK);
  g_assert_cmpfloat (harness_output_info (h).desc.color.kr, ==, 0.299f);
}

/* Rows above @horizon must be black, and the middle of the last row must show the picture. */
static void
assert_ground_below (const char *properties, int horizon)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);

  memset (in->image.planes[0].data, 200, in->size);
  g_autoptr (Picture) out = process (properties, in);
  g_assert_cmpfloat (picture_get (out, 0, WIDTH / 2, HEIGHT - 1), ==, 200);
  for (int i = 0; i < WIDTH * horizon; i++)
    g_assert_cmpfloat (picture_get (out, 0, i % WIDTH, i / WIDTH), ==, 0);
}

static void
test_near_side_of_the_horizon (void)
{
  /* The horizon lies below the centre, at y = 30, and the matrix has either sign. */
  assert_ground_below ("matrix=\"<10,32,-1280,0,47,-1800,0,1,-30>\" inverse=true border=wrap", 30);
  assert_ground_below ("matrix=\"<-10,-32,1280,0,-47,1800,0,-1,30>\" inverse=true border=wrap", 30);
  /* The same, mirrored. */
  assert_ground_below ("matrix=\"<-10,32,-640,0,47,-1800,0,1,-30>\" inverse=true border=wrap", 30);
  /* Mirrored, with some of the picture on both sides. */
  assert_ground_below ("source-points=\"<40,20,24,20,24,24,40,24>\" "
                       "target-points=\"<27,35,37,35,47,45,17,45>\" border=wrap",
      30);
}

static void
test_matrix_meta (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new ("translate-x=1");
  GstBuffer *buffer = harness_buffer (in);
  float *matrix = gst_buffer_add_video_affine_transformation_meta (buffer)->matrix;

  /* An eighth to the right, and a quarter up. */
  matrix[12] = 0.125f;
  matrix[13] = 0.25f;
  g_assert_cmpint (push (h, in, buffer), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) result = gst_harness_pull (h);
  CuvFrameInfo info = harness_output_info (h);
  g_autoptr (Picture) moved = harness_picture (result, &info);
  g_autoptr (Picture) next = harness_process (h, in);
  g_assert_null (gst_buffer_get_video_affine_transformation_meta (result));
  assert_shifted (in, moved, 1 + WIDTH / 8, -HEIGHT / 4);
  assert_shifted (in, next, 1, 0);

  buffer = harness_buffer (in);
  gst_buffer_add_video_affine_transformation_meta (buffer)->matrix[0] = NAN;
  g_assert_cmpint (push (h, in, buffer), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*Meta is singular or not finite*");
}

/* The product of the two mirrors, but the matrix alone says which side is the ground. */
static void
test_flip_meta_keeps_the_ground (void)
{
  g_autoptr (GstHarness) h = warp_new ("matrix=\"<1,16,-448,0,12,-355,0,0.5,-13>\"");
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (Picture) flipped = picture_new (&in->image.desc);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    picture_set (
        flipped, 0, i % WIDTH, HEIGHT - 1 - i / WIDTH, picture_get (in, 0, i % WIDTH, i / WIDTH));

  GstBuffer *buffer = harness_buffer (flipped);
  float *matrix = gst_buffer_add_video_affine_transformation_meta (buffer)->matrix;
  matrix[5] = -1;
  matrix[13] = 1;
  g_assert_cmpint (push (h, in, buffer), ==, GST_FLOW_OK);

  g_autoptr (Picture) out = harness_pull (h);
  g_autoptr (Picture) expected = harness_process (h, in);
  g_assert_cmpfloat (picture_get (expected, 0, 32, 15), >, 0);
  g_assert_cmpfloat (picture_max_difference (out, expected), <=, 1);
}

static GstBuffer *
buffer_with_flow (const Picture *picture, gboolean forward, float u, float v)
{
  GstBuffer *buffer = harness_buffer (picture);
  float *field = g_new (float, 2 * WIDTH * HEIGHT);
  g_autoptr (GstBuffer) flow = gst_buffer_new_wrapped (field, 2 * WIDTH * HEIGHT * sizeof *field);

  for (int i = 0; i < 2 * WIDTH * HEIGHT; i++)
    field[i] = i % 2 ? v : u;
  cuv_buffer_set_flow (buffer, forward ? flow : NULL, forward ? NULL : flow);
  return buffer;
}

static GstBuffer *
carry_metas (const char *properties)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new (properties);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *buffer = buffer_with_flow (in, TRUE, 1, 1);
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta (buffer, "face", 10, 20, 12, 6);

  region->id = 7;
  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("detection"));
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 5, 0);
  g_assert_cmpint (push (h, in, buffer), ==, GST_FLOW_OK);

  buffer = gst_harness_pull (h);
  g_assert_nonnull (gst_buffer_get_reference_timestamp_meta (buffer, clock));
  return buffer;
}

static void
test_metas (void)
{
  static const struct {
    const char *properties;
    gboolean keeps_flow;
    guint region[4];
  } cases[] = {
    { "", TRUE, { 10, 20, 12, 6 } },
    { "translate-x=-14 translate-y=2", FALSE, { 0, 22, 8, 6 } },
    { "angle=180", FALSE, { 42, 22, 12, 6 } },
    { "scale=0.5", FALSE, { 21, 22, 6, 3 } },
    { "translate-x=60", FALSE },
    { "mode=flow", FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstBuffer) out = carry_metas (cases[i].properties);
    GstVideoRegionOfInterestMeta *r = gst_buffer_get_video_region_of_interest_meta_id (out, 7);

    g_assert_cmpint (cuv_buffer_get_flow (out) != NULL, ==, cases[i].keeps_flow);
    g_assert_cmpuint (gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), ==,
        cases[i].region[2] > 0);
    if (r) {
      const guint box[] = { r->x, r->y, r->w, r->h };

      g_assert_cmpmem (box, sizeof box, cases[i].region, sizeof box);
      g_assert_nonnull (gst_video_region_of_interest_meta_get_param (r, "detection"));
    }
  }
}

static void
test_flow (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new ("mode=flow");
  g_autoptr (Picture) first = harness_process (h, in);

  assert_shifted (in, first, 0, 0);

  /* The scene has moved by (3, -2), so aligning it moves it back. */
  g_assert_cmpint (push (h, in, buffer_with_flow (in, TRUE, 3, -2)), ==, GST_FLOW_OK);
  g_autoptr (Picture) aligned = harness_pull (h);
  assert_shifted (in, aligned, -3, 2);

  g_assert_cmpint (push (h, in, buffer_with_flow (in, FALSE, 3, -2)), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*no forward flow*");
}

/* The mean difference in luma, away from the edges where the scene comes into view. */
static double
inner_difference (const Picture *a, const Picture *b)
{
  const int margin = 8;
  double sum = 0;

  for (int y = margin; y < HEIGHT - margin; y++) {
    for (int x = margin; x < WIDTH - margin; x++)
      sum += fabs (picture_get (a, 0, x, y) - picture_get (b, 0, x, y));
  }
  return sum / ((WIDTH - 2 * margin) * (HEIGHT - 2 * margin));
}

static Picture *
moved_scene (double dx, double dy)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr (Picture) rgb = scene_generate (WIDTH, HEIGHT, dx, dy);

  return scene_render (rgb, &desc);
}

static void
test_computed_flow_aligns (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowtvl1 ! cudawarp mode=flow");
  g_autoptr (Picture) before = moved_scene (0, 0);
  g_autoptr (Picture) after = moved_scene (3, -2);
  g_autoptr (Picture) first = harness_process (h, before);
  g_autoptr (Picture) aligned = harness_process (h, after);

  g_assert_cmpfloat (picture_max_difference (before, first), ==, 0);
  g_assert_cmpfloat (inner_difference (before, aligned), <, inner_difference (before, after) / 10);
}

static void
test_flow_is_missing (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new ("mode=flow");

  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);
  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "*cudaflowtvl1*");
}

static void
test_calibration_changes_while_playing (void)
{
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);
  g_autoptr (GstHarness) h = warp_new ("");
  g_autoptr (GstElement) warp = warp_of (h);
  g_autoptr (Picture) last = harness_process (h, in);
  static const char *const steps[][2] = { { "calibration-file", TEST_CALIBRATIONS "/ros.yaml" },
    { "alpha", "1" }, { "rectify", "true" }, { "lens-model", "fisheye" },
    { "calibration-file", "" } };

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (Picture) before = last;

    gst_util_set_object_arg (G_OBJECT (warp), steps[i][0], steps[i][1]);
    last = harness_process (h, in);
    g_assert_cmpfloat (picture_max_difference (before, last), >, 100);
  }
  assert_shifted (in, last, 0, 0);
}

static void
test_calibration_warnings (void)
{
  static const char *const cases[][2] = { { "", "*ros.yaml*projection_matrix is ignored*" },
    { "rectify=true alpha=0", "*alpha is ignored*" }, { "rectify=true camera=front", NULL } };
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *properties =
        g_strconcat ("calibration-file=\"" TEST_CALIBRATIONS "/ros.yaml\" ", cases[i][0], NULL);
    g_autoptr (GstHarness) h = warp_new (properties);

    for (int frame = 0; frame < 2; frame++) {
      g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

      g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);
      if (frame == 0 && cases[i][1])
        g_assert_true (warning && g_pattern_match_simple (cases[i][1], warning));
      else
        g_assert_null (warning);
    }
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/default-changes-nothing", test_default_changes_nothing);
  g_test_add_func ("/ways-to-shift", test_ways_to_shift);
  g_test_add_func ("/refused", test_refused);
  g_test_add_func ("/matrix-changes-on-every-frame", test_matrix_changes_on_every_frame);
  g_test_add_data_func ("/controller/angle", "angle", test_controller);
  g_test_add_data_func ("/controller/scale", "scale", test_controller);
  g_test_add_data_func ("/controller/translate-x", "translate-x", test_controller);
  g_test_add_data_func ("/controller/translate-y", "translate-y", test_controller);
  g_test_add_func ("/size-from-downstream", test_size_from_downstream);
  g_test_add_func ("/colorimetry-survives-resizing", test_colorimetry_survives_resizing);
  g_test_add_func ("/flip-meta-keeps-the-ground", test_flip_meta_keeps_the_ground);
  g_test_add_func ("/near-side-of-the-horizon", test_near_side_of_the_horizon);
  g_test_add_func ("/matrix-meta", test_matrix_meta);
  g_test_add_func ("/metas", test_metas);
  g_test_add_func ("/flow", test_flow);
  g_test_add_func ("/computed-flow-aligns", test_computed_flow_aligns);
  g_test_add_func ("/flow-is-missing", test_flow_is_missing);
  g_test_add_func ("/calibration-changes-while-playing", test_calibration_changes_while_playing);
  g_test_add_func ("/calibration-warnings", test_calibration_warnings);
  return g_test_run ();
}
