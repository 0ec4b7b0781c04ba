/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The TV-L1 operator. */
#include <gst/gst.h>
#include <stdlib.h>

#include "kernels/tvl1/tvl1-median.h"
#include "tests/support/flow.h"
#include "tests/support/scene.h"
#include "tests/support/test.h"

#define FOR_EACH_QUALITY(q) \
  for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_OPENCV; q++)
#define FOR_EACH_PRECISION(p) \
  for (CuvTvl1Precision p = CUV_TVL1_PRECISION_SINGLE; p <= last_precision (); p++)

static gboolean
on_cuda (void)
{
  return cuv_device_info (test_device ())->is_cuda;
}

static gboolean
on_real_gpu (void)
{
  return on_cuda () && !test_is_emulated ();
}

static CuvTvl1Precision
last_precision (void)
{
  return on_cuda () ? CUV_TVL1_PRECISION_HALF : CUV_TVL1_PRECISION_SINGLE;
}

/* For tests that need every kind of step, but no good flow. */
static CuvTvl1Params
brief (CuvTvl1Quality quality, CuvTvl1Precision precision)
{
  CuvTvl1Params params = cuv_tvl1_params (quality);

  params.precision = precision;
  params.scales = params.warps = 2;
  params.iterations = 7;
  return params;
}

static gboolean
skip_if_emulated (void)
{
  if (test_is_emulated ())
    g_test_skip ("too much work for the stand-in driver");
  return test_is_emulated ();
}

/* NULL, and the test is skipped, if it cannot run. */
static FlowScene *
real_scene (const char *name)
{
  g_autofree char *relative = g_build_filename ("flow", name, NULL);
  g_autofree char *folder = skip_if_emulated () ? NULL : test_data_path (relative);

  return folder ? flow_scene_load (folder) : NULL;
}

static int
compare_floats (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

static void
test_median (void)
{
  for (int i = 0; i < 10000; i++) {
    float values[9], sorted[9];

    for (int k = 0; k < 9; k++)
      values[k] = sorted[k] = (float) g_test_rand_int_range (0, 2 + i % 101);
    qsort (sorted, 9, sizeof *sorted, compare_floats);
    g_assert_cmpfloat (tvl1_median (values), ==, sorted[4]);
  }
}

/* A value of weight n is n copies of it. */
static void
test_weighted_median (void)
{
  for (int i = 0; i < 2000; i++) {
    float copies[TVL1_VOTES * 4];
    int votes[TVL1_VOTES], count = 0;

    for (int k = 0; k < TVL1_VOTES; k++) {
      const int value = g_test_rand_int_range (-1 - i % 50, 2 + i % 31);
      const int weight = g_test_rand_int_range (k == 12, 5);

      votes[k] = value * (TVL1_MAX_WEIGHT + 1) + weight;
      for (int n = 0; n < weight; n++)
        copies[count++] = (float) value;
    }
    qsort (copies, count, sizeof *copies, compare_floats);
    g_assert_cmpfloat (tvl1_weighted_median (votes, count), ==, copies[(count - 1) / 2]);
  }
}

/* Sign and units. */
static void
test_known_shift (void)
{
  g_autoptr (FlowScene) scene = flow_scene_shift (72, 56, 3, -2);

  FOR_EACH_QUALITY (quality) {
    CuvTvl1Params params = cuv_tvl1_params (quality);

    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.1);
  }
}

static void
test_every_format (void)
{
  const CuvTvl1Params params = brief (CUV_TVL1_QUALITY_FAST, CUV_TVL1_PRECISION_AUTO);
  g_autoptr (Picture) first = scene_generate (41, 35, 0, 0);
  g_autoptr (Picture) second = scene_generate (41, 35, 1.5, 0.75);
  g_autoptr (Picture) expected = flow_between (test_stream (), &params, first, second);

  for (int i = 0; i < 2 * (test_is_emulated () ? CUV_N_COMMON_FORMATS : CUV_N_PICTURE_FORMATS);
       i++) {
    CuvImageDesc desc = cuv_image_desc (i / 2, 41, 35);

    desc.color.limited_range = i % 2 && desc.format->sample != CUV_SAMPLE_F32;

    g_autoptr (Picture) a = scene_render (first, &desc);
    g_autoptr (Picture) b = scene_render (second, &desc);
    g_autoptr (Picture) flow = flow_between (test_stream (), &params, a, b);

    /* Sixteen bits and floats leave no rounding to hide a wrong scale behind. */
    g_assert_cmpfloat (
        flow_error (flow, expected), <, cuv_format_bits (desc.format, 0) < 16 ? 0.05 : 0.002);
  }
}

static void
compare_with_cpu (const CuvTvl1Params *params, const FlowScene *scene)
{
  const gboolean half = params->precision == CUV_TVL1_PRECISION_HALF;
  Picture *const *frames = scene->frames;
  g_autoptr (Picture) expected = flow_between (test_cpu_stream (), params, frames[0], frames[1]);
  g_autoptr (Picture) flow = flow_between (test_stream (), params, frames[0], frames[1]);

  g_assert_cmpfloat (flow_error (flow, expected), <, half ? 0.005 : 0.0002);
}

/* The sizes lie on either side of the edges of tiles; the large ones get the tallest tiles. */
static void
test_kernels_match_cpu (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 67 }, { 67, 1 }, { 63, 31 }, { 64, 32 },
    { 65, 33 }, { 113, 65 }, { 161, 115 }, { 641, 479 }, { 1920, 1080 } };

  if (!on_cuda ()) {
    g_test_skip ("needs a CUDA device");
    return;
  }

  for (guint i = 0; i < G_N_ELEMENTS (sizes) - (on_real_gpu () ? 0 : 3); i++) {
    g_autoptr (FlowScene) scene = flow_scene_shift (sizes[i][0], sizes[i][1], 0.8, -0.4);

    FOR_EACH_QUALITY (quality) {
      FOR_EACH_PRECISION (precision) {
        CuvTvl1Params params = brief (quality, precision);

        params.iterations = 7 + (int) (i + quality) % 3 * 3;
        params.epsilon = 0;
        g_test_message (
            "%dx%d, quality %d, precision %d", sizes[i][0], sizes[i][1], quality, precision);
        compare_with_cpu (&params, scene);
      }
    }
  }
}

/* Small enough for compute-sanitizer's racecheck. The last size gets the tall tiles of halves. */
static void
test_each_kernel (void)
{
  g_autoptr (FlowScene) small = flow_scene_shift (67, 37, 0.8, -0.4);

  if (!on_cuda ()) {
    g_test_skip ("needs a CUDA device");
    return;
  }

  FOR_EACH_PRECISION (precision) {
    CuvTvl1Params params = brief (CUV_TVL1_QUALITY_ACCURATE, precision);

    compare_with_cpu (&params, small);
    params = brief (CUV_TVL1_QUALITY_OPENCV, precision);
    params.scales = params.warps = 1;
    params.iterations = 24;
    compare_with_cpu (&params, small);
  }
  if (!on_real_gpu ())
    return;

  g_autoptr (FlowScene) large = flow_scene_shift (640, 480, 0.8, -0.4);
  CuvTvl1Params params = brief (CUV_TVL1_QUALITY_OPENCV, CUV_TVL1_PRECISION_HALF);

  params.scales = params.warps = 1;
  params.iterations = 8;
  params.epsilon = 0;
  compare_with_cpu (&params, large);
}

/* Convergence is checked after 12 iterations, then after every 12 more. */
static void
test_epsilon (void)
{
  g_autoptr (FlowScene) scene = flow_scene_shift (70, 40, 0.8, -0.4);
  Picture *const *frames = scene->frames;

  FOR_EACH_PRECISION (precision) {
    CuvTvl1Params params = brief (CUV_TVL1_QUALITY_OPENCV, precision);
    g_autoptr (GPtrArray) flows = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
    const struct {
      int iterations;
      double epsilon;
    } runs[] = { { 48, 10 }, { 12, 1e-9 }, { 48, 1e-9 }, { 48, 0 } };

    for (guint i = 0; i < G_N_ELEMENTS (runs); i++) {
      params.iterations = runs[i].iterations;
      params.epsilon = runs[i].epsilon;
      g_ptr_array_add (flows, flow_between (test_stream (), &params, frames[0], frames[1]));
    }
    g_assert_cmpfloat (flow_error (flows->pdata[0], flows->pdata[1]), ==, 0);
    g_assert_cmpfloat (flow_error (flows->pdata[2], flows->pdata[3]), <, 0.002);
    g_assert_cmpfloat (flow_error (flows->pdata[0], flows->pdata[3]), >, 0.004);

    params.iterations = 53;
    params.epsilon = 0.01;
    compare_with_cpu (&params, scene);
  }
}

static void
assert_finite (const CuvTvl1Params *params, const Picture *first, const Picture *second)
{
  g_autoptr (Picture) flow = flow_between (test_stream (), params, first, second);

  g_assert_cmpfloat (flow_error (flow, flow), ==, 0);
}

static Picture *
flat_picture (const CuvImageDesc *desc, double value)
{
  Picture *picture = picture_new (desc);

  for (int i = 0; i < desc->width * desc->height; i++)
    picture_set (picture, 0, i % desc->width, i / desc->width, value);
  return picture;
}

static void
test_degenerate_frames (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 1, 9 }, { 9, 1 }, { 35, 33 } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, sizes[i][0], sizes[i][1]);
    g_autoptr (Picture) black = flat_picture (&desc, 0);
    g_autoptr (Picture) white = flat_picture (&desc, 1);
    g_autoptr (Picture) noise = picture_new_random (&desc, 1);
    g_autoptr (Picture) broken = picture_new_random (&desc, 2);
    float *samples = (float *) broken->image.planes[0].data;

    for (int x = 0; x < desc.width; x += 2)
      samples[x] = x % 4 ? INFINITY : NAN;

    FOR_EACH_QUALITY (quality) {
      CuvTvl1Params params = brief (quality, CUV_TVL1_PRECISION_AUTO);
      g_autoptr (Picture) still = flow_between (test_stream (), &params, white, white);
      g_autoptr (Picture) zero = picture_new (&still->image.desc);

      g_assert_cmpfloat (flow_error (still, zero), <, 0.001);
      assert_finite (&params, black, white);
      assert_finite (&params, noise, black);
      assert_finite (&params, noise, broken);
    }
  }
}

static void
test_extreme_parameters (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 40, 36);
  g_autoptr (Picture) first = picture_new_random (&desc, 1);
  g_autoptr (Picture) second = picture_new_random (&desc, 2);

  for (int i = 0; i < 16; i++) {
    CuvTvl1Params params = brief (CUV_TVL1_QUALITY_BALANCED, CUV_TVL1_PRECISION_AUTO);

    params.tau = i & 1 ? 1 : 0.001;
    params.lambda = i & 2 ? 100 : 0;
    params.theta = i & 4 ? 100 : 0.001;
    params.downscale = i & 8 ? 16 : 1;
    params.scale_step = i % 3 ? 0.99 : 0.1;
    assert_finite (&params, first, second);
  }
}

static void
test_bad_parameters (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 64, 64);
  CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_FAST);
  GError *error = NULL;

  params.theta = 0;
  g_assert_null (cuv_tvl1_new (test_stream (), &params, &desc, &error));
  g_assert_error (error, CUV_ERROR, CUV_ERROR_SETTINGS);
  g_clear_error (&error);
}

static void
test_8k (void)
{
  if (!on_real_gpu ()) {
    g_test_skip ("needs a GPU");
    return;
  }

  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 7680, 4320);
  CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);
  g_autoptr (Picture) first = picture_new_random (&desc, 1);
  g_autoptr (Picture) second = picture_new_random (&desc, 2);

  assert_finite (&params, first, second);
}

/* A half has steps of a quarter of a pixel at 300. */
static void
test_long_motion (void)
{
  if (skip_if_emulated ())
    return;

  const double k = on_cuda () ? 1 : 0.125;
  g_autoptr (FlowScene) scene =
      flow_scene_shift ((int) (3840 * k), (int) (2160 * k), 300.3 * k, -120.6 * k);

  FOR_EACH_PRECISION (precision) {
    CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);

    params.precision = precision;
    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.06);
  }
}

/* An eighth of the width. */
static void
test_wide_motion (void)
{
  if (skip_if_emulated ())
    return;

  g_autoptr (FlowScene) scene = flow_scene_shift (160, 90, 20, -8);

  for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_ACCURATE; q++) {
    CuvTvl1Params params = cuv_tvl1_params (q);

    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.1);
  }
}

static void
test_backward (void)
{
  g_autoptr (FlowScene) scene = flow_scene_shift (50, 40, 1.5, 1);
  CuvTvl1Params params = brief (CUV_TVL1_QUALITY_BALANCED, CUV_TVL1_PRECISION_AUTO);
  Picture *const *frames = scene->frames;
  g_autoptr (Picture) reversed = flow_between (test_stream (), &params, frames[1], frames[0]);

  params.direction = CUV_TVL1_BACKWARD;

  g_autoptr (Picture) backward = flow_between (test_stream (), &params, frames[0], frames[1]);
  g_assert_cmpfloat (picture_max_difference (backward, reversed), ==, 0);
}

static void
test_downscale (void)
{
  static const double factors[] = { 1.5, 2, 3 };
  g_autoptr (FlowScene) scene = flow_scene_shift (161, 121, 6, -4);

  for (guint i = 0; i < G_N_ELEMENTS (factors); i++) {
    CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_FAST);

    params.downscale = factors[i];
    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.1 * factors[i]);
  }
}

/* The error of the last of @count frames in which a texture, which starts at @start, moves as it
 * does in @scene. */
static double
follow (CuvTvl1 *tvl1, const FlowScene *scene, double start, double u, int count)
{
  const CuvImageDesc *desc = &scene->truth->image.desc;
  g_autoptr (Picture) flow = NULL;

  for (int i = 0; i < count; i++) {
    g_autoptr (Picture) frame = scene_generate (desc->width, desc->height, start + i * u, 0);

    g_clear_pointer (&flow, picture_free);
    flow = flow_next (test_stream (), tvl1, frame);
  }
  return flow_error (flow, scene->truth);
}

static void
test_warm_start (void)
{
  g_autoptr (FlowScene) right = flow_scene_shift (64, 48, 2, 0);
  g_autoptr (FlowScene) left = flow_scene_shift (64, 48, -3, 0);
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGB, 64, 48);
  CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);

  /* After a cut, the first flow within the new scene is as good as ever. */
  params.warm_start = TRUE;
  g_autoptr (CuvTvl1) full = cuv_tvl1_new (test_stream (), &params, &desc, NULL);
  g_assert_cmpfloat (follow (full, right, 0, 2, 3), <, 0.05);
  g_assert_cmpfloat (follow (full, left, 5000, -3, 2), <, 0.05);

  /* Work that is too little for one frame adds up over several, until a restart. */
  params.scales = params.warps = 1;
  params.iterations = 10;
  g_autoptr (CuvTvl1) hasty = cuv_tvl1_new (test_stream (), &params, &desc, NULL);
  double cold = follow (hasty, right, 0, 2, 2);
  g_assert_cmpfloat (follow (hasty, right, 4, 2, 8), <, cold / 4);
  cuv_tvl1_restart (hasty);
  g_assert_cmpfloat (follow (hasty, right, 0, 2, 2), ==, cold);
}

static void
test_middlebury (void)
{
  static const double limits[] = {
    [CUV_TVL1_QUALITY_FAST] = 0.35,
    [CUV_TVL1_QUALITY_BALANCED] = 0.25,
    [CUV_TVL1_QUALITY_ACCURATE] = 0.2,
  };
  double means[G_N_ELEMENTS (limits)] = { 0 };

  for (int i = 0; i < FLOW_N_MIDDLEBURY; i++) {
    g_autoptr (FlowScene) scene = real_scene (flow_scene_names[i]);

    if (!scene)
      return;
    for (guint quality = 0; quality < G_N_ELEMENTS (limits); quality++) {
      CuvTvl1Params params = cuv_tvl1_params (quality);

      means[quality] += flow_scene_error (test_stream (), &params, scene) / FLOW_N_MIDDLEBURY;
    }
  }
  for (guint quality = 0; quality < G_N_ELEMENTS (limits); quality++)
    g_assert_cmpfloat (means[quality], <=, limits[quality]);
}

static void
test_exposure_step (void)
{
  g_autoptr (FlowScene) scene = flow_scene_shift (72, 56, 3, -2);

  flow_expose (scene->frames[0], 0.75);
  flow_expose (scene->frames[1], 0.75 * 1.2);
  for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_ACCURATE; q++) {
    CuvTvl1Params params = cuv_tvl1_params (q);

    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.1);
  }
}

static void
test_matches_opencv_cuda (void)
{
  g_autoptr (FlowScene) scene = real_scene ("RubberWhale");
  g_autofree char *path = scene ? test_data_path ("opencv-cuda/RubberWhale-fixed-work.flo") : NULL;

  if (!path)
    return;
  picture_free (scene->truth);
  scene->truth = flow_load (path);
  FOR_EACH_PRECISION (precision) {
    CuvTvl1Params params = flow_fixed_work (precision);

    g_assert_cmpfloat (flow_scene_error (test_stream (), &params, scene), <, 0.01);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  gst_init (&argc, &argv);
  g_test_add_func ("/median", test_median);
  g_test_add_func ("/weighted-median", test_weighted_median);
  g_test_add_func ("/known-shift", test_known_shift);
  g_test_add_func ("/every-format", test_every_format);
  g_test_add_func ("/kernels-match-cpu", test_kernels_match_cpu);
  g_test_add_func ("/each-kernel", test_each_kernel);
  g_test_add_func ("/epsilon", test_epsilon);
  g_test_add_func ("/degenerate-frames", test_degenerate_frames);
  g_test_add_func ("/extreme-parameters", test_extreme_parameters);
  g_test_add_func ("/bad-parameters", test_bad_parameters);
  g_test_add_func ("/8k", test_8k);
  g_test_add_func ("/long-motion", test_long_motion);
  g_test_add_func ("/wide-motion", test_wide_motion);
  g_test_add_func ("/backward", test_backward);
  g_test_add_func ("/downscale", test_downscale);
  g_test_add_func ("/warm-start", test_warm_start);
  g_test_add_func ("/exposure-step", test_exposure_step);
  g_test_add_func ("/middlebury", test_middlebury);
  g_test_add_func ("/matches-opencv-cuda", test_matches_opencv_cuda);
  return g_test_run ();
}
