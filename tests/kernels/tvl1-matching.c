/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the matching adds to TV-L1: large motion, occlusion, regular patterns and confidence. */
#include <gst/gst.h>
#include <math.h>

#include "tests/support/flow.h"
#include "tests/support/test.h"

#define FOR_EACH_QUALITY(q) \
  for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_ACCURATE; q++)

#define WIDTH 300
#define HEIGHT 200

typedef struct {
  int x, y, width, height;
} Box;

static gboolean
skip_if_emulated (void)
{
  if (test_is_emulated ())
    g_test_skip ("too much work for the stand-in driver");
  return test_is_emulated ();
}

/* Darkens @scene, and adds a bright @box that moves by (@u, @v). */
static void
add_object (FlowScene *scene, Box box, int u, int v)
{
  g_autoptr (FlowScene) paint = flow_scene_shift (box.height, box.width, 0, 0);

  for (int i = 0; i < 2; i++)
    flow_expose (scene->frames[i], 0.5);
  for (int y = 0; y < box.height; y++) {
    for (int x = 0; x < box.width; x++) {
      const double value = 110 + 0.6 * picture_get (paint->frames[0], 0, y, x);

      picture_set (scene->frames[0], 0, box.x + x, box.y + y, value);
      picture_set (scene->frames[1], 0, box.x + x + u, box.y + y + v, value);
      picture_set (scene->truth, 0, box.x + x, box.y + y, u);
      picture_set (scene->truth, 1, box.x + x, box.y + y, v);
    }
  }
}

/* The share of the pixels in @box whose flow is within a pixel of (@u, @v). */
static double
share_moving (const Picture *flow, Box box, double u, double v)
{
  int count = 0;

  for (int y = box.y; y < box.y + box.height; y++) {
    for (int x = box.x; x < box.x + box.width; x++)
      count += hypot (picture_get (flow, 0, x, y) - u, picture_get (flow, 1, x, y) - v) < 1;
  }
  return (double) count / box.width / box.height;
}

static double
mean_in (const Picture *picture, Box box)
{
  double sum = 0;

  for (int y = box.y; y < box.y + box.height; y++) {
    for (int x = box.x; x < box.x + box.width; x++)
      sum += picture_get (picture, 0, x, y);
  }
  return sum / box.width / box.height;
}

/* It moves further than its own size, by a sixth of the width, and so covers other pixels. */
static const Box object = { 90, 70, 40, 40 }, covered = { 146, 64, 36, 36 };

static FlowScene *
fast_object_scene (void)
{
  FlowScene *scene = flow_scene_shift (WIDTH, HEIGHT, -4, 0);

  add_object (scene, object, 50, -8);
  return scene;
}

static void
test_fast_object (void)
{
  if (skip_if_emulated ())
    return;

  g_autoptr (FlowScene) scene = fast_object_scene ();

  FOR_EACH_QUALITY (quality) {
    const CuvTvl1Params params = cuv_tvl1_params (quality);
    g_autoptr (Picture) flow =
        flow_between (test_stream (), &params, scene->frames[0], scene->frames[1]);

    g_assert_cmpfloat (share_moving (flow, object, 50, -8), >, 0.8);
    g_assert_cmpfloat (share_moving (flow, covered, -4, 0), >, 0.9);
  }
}

/* The pixels that leave the frame get the flow of the rest. */
static void
test_wide_pan (void)
{
  if (skip_if_emulated ())
    return;

  g_autoptr (FlowScene) scene = flow_scene_shift (WIDTH, HEIGHT, -50, 20);

  FOR_EACH_QUALITY (quality) {
    const CuvTvl1Params params = cuv_tvl1_params (quality);
    g_autoptr (Picture) flow =
        flow_between (test_stream (), &params, scene->frames[0], scene->frames[1]);

    g_assert_cmpfloat (flow_error (flow, scene->truth), <, 0.2);
    g_assert_cmpfloat (share_moving (flow, (Box){ 0, 0, 50, HEIGHT }, -50, 20), >, 0.8);
  }
}

/* Of the many flows that fit a chessboard, the shortest is wanted. */
static void
test_chessboard (void)
{
  static const int squares[] = { 7, 10, 16 };

  if (skip_if_emulated ())
    return;

  const int width = 160, height = 120;
  g_autoptr (FlowScene) scene = flow_scene_shift (width, height, 3, -2);

  for (guint s = 0; s < G_N_ELEMENTS (squares); s++) {
    const int side = squares[s];

    for (int i = 0; i < 2 * width * height; i++) {
      const int frame = i % 2, x = i / 2 % width, y = i / 2 / width;
      const int square = (x + 2 * side - 3 * frame) / side + (y + 2 * frame) / side;

      picture_set (scene->frames[frame], 0, x, y, square % 2 ? 204 : 51);
    }
    FOR_EACH_QUALITY (quality) {
      const CuvTvl1Params params = cuv_tvl1_params (quality);

      g_test_message ("squares of %d, quality %d", side, quality);
      g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.5);
    }
  }
}

static void
test_confidence (void)
{
  static const Box visible = { 20, 140, 260, 50 }, leaving = { 0, 0, 3, HEIGHT };

  if (skip_if_emulated ())
    return;

  g_autoptr (FlowScene) scene = fast_object_scene ();

  FOR_EACH_QUALITY (quality) {
    const CuvTvl1Params params = cuv_tvl1_params (quality);
    g_autoptr (Picture) confidence = NULL;
    g_autoptr (Picture) flow = flow_rated (test_stream (), &params, scene, &confidence);

    g_assert_cmpfloat (mean_in (confidence, visible), >, 0.9);
    g_assert_cmpfloat (mean_in (confidence, covered), <, 0.25);
    g_assert_cmpfloat (mean_in (confidence, leaving), <, 0.25);
    g_assert_cmpfloat (flow_confident_error (flow, confidence, scene->truth), <,
        0.6 * flow_error (flow, scene->truth));
  }
}

/* Unrelated frames, of any size, at any level. Asking for confidence leaves the flow as it was. */
static void
test_confidence_of_noise (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 37 }, { 53, 41 } };

  for (guint i = 0; i < 4 * G_N_ELEMENTS (sizes); i++) {
    const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, sizes[i / 4][0], sizes[i / 4][1]);
    g_autoptr (Picture) first = picture_new_random (&desc, 1);
    g_autoptr (Picture) second = picture_new_random (&desc, 2);
    g_autoptr (Picture) confidence = NULL;
    CuvTvl1Params params = cuv_tvl1_params (i % 4);

    params.warps = 1;
    params.iterations = 4;

    g_autoptr (Picture) plain = flow_between (test_stream (), &params, first, second);
    g_autoptr (Picture) flow =
        flow_rated (test_stream (), &params, &(FlowScene){ { first, second } }, &confidence);

    g_assert_cmpfloat (picture_max_difference (flow, plain), ==, 0);
    for (int p = 0; p < desc.width * desc.height; p++) {
      g_assert_cmpfloat (picture_get (confidence, 0, p % desc.width, p / desc.width), >=, 0);
      g_assert_cmpfloat (picture_get (confidence, 0, p % desc.width, p / desc.width), <=, 1);
    }
    if (desc.width > 2)
      g_assert_cmpfloat (mean_in (confidence, (Box){ 0, 0, desc.width, desc.height }), <, 0.4);
  }
}

/* Confidence needs the matches both ways, and a flow alone ends with only its own. */
static void
test_confidence_leaves_the_flow_alone (void)
{
  g_autoptr (FlowScene) scene = flow_scene_shift (61, 45, -2, 1);
  CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_FAST);

  add_object (scene, (Box){ 15, 10, 20, 20 }, 9, 3);
  params.warps = params.iterations = 1;
  for (params.direction = CUV_TVL1_FORWARD; params.direction < CUV_TVL1_BOTH; params.direction++) {
    g_autoptr (Picture) confidence = NULL;
    g_autoptr (Picture) rated = flow_rated (test_stream (), &params, scene, &confidence);
    g_autoptr (Picture) flow =
        flow_between (test_stream (), &params, scene->frames[0], scene->frames[1]);

    g_assert_cmpfloat (picture_max_difference (flow, rated), ==, 0);
  }
}

/* Rounding may tip a choice between two matches, so a few pixels may differ by much. */
static void
test_kernels_match_cpu (void)
{
  g_autoptr (FlowScene) scene = flow_scene_shift (99, 61, -2, 1);

  if (!cuv_device_info (test_device ())->is_cuda) {
    g_test_skip ("needs a CUDA device");
    return;
  }

  add_object (scene, (Box){ 25, 15, 30, 30 }, 15, 3);
  FOR_EACH_QUALITY (quality) {
    CuvTvl1Params params = cuv_tvl1_params (quality);
    g_autoptr (Picture) confidence = NULL, expected_confidence = NULL;
    int alike = 0;

    params.precision = CUV_TVL1_PRECISION_SINGLE;
    params.warps = 1;
    params.iterations = 4;

    g_autoptr (Picture) flow = flow_rated (test_stream (), &params, scene, &confidence);
    g_autoptr (Picture) expected =
        flow_rated (test_cpu_stream (), &params, scene, &expected_confidence);

    for (int i = 0; i < 99 * 61; i++) {
      const int x = i % 99, y = i / 99;

      alike += fabs (picture_get (flow, 0, x, y) - picture_get (expected, 0, x, y)) < 0.02 &&
          fabs (picture_get (flow, 1, x, y) - picture_get (expected, 1, x, y)) < 0.02 &&
          fabs (picture_get (confidence, 0, x, y) - picture_get (expected_confidence, 0, x, y)) <
              0.02;
    }
    g_assert_cmpfloat (alike, >, 0.95 * 99 * 61);
  }
}

/* The limits are the errors of OpenCV's DIS at its medium preset, halved. */
static void
test_real_pairs (void)
{
  static const struct {
    const char *name;
    double limit;
  } pairs[] = { { "flow-large/Chairs2", 1.71 }, { "flow-large/SintelMarket", 10.7 } };
  const CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_autofree char *folder = skip_if_emulated () ? NULL : test_data_path (pairs[i].name);

    if (!folder)
      return;

    g_autoptr (FlowScene) scene = flow_scene_load (folder);
    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, pairs[i].limit);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  gst_init (&argc, &argv);
  g_test_add_func ("/fast-object", test_fast_object);
  g_test_add_func ("/wide-pan", test_wide_pan);
  g_test_add_func ("/chessboard", test_chessboard);
  g_test_add_func ("/confidence", test_confidence);
  g_test_add_func ("/confidence-of-noise", test_confidence_of_noise);
  g_test_add_func ("/confidence-leaves-the-flow-alone", test_confidence_leaves_the_flow_alone);
  g_test_add_func ("/kernels-match-cpu", test_kernels_match_cpu);
  g_test_add_func ("/real-pairs", test_real_pairs);
  return g_test_run ();
}
