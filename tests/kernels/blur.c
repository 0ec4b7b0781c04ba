/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blurs and thresholds on the test's device, against the CPU back end. tests/reference/test_blur.py
 * holds that to OpenCV. */
#include "kernels/blur/blur.h"

#include <math.h>

#include "kernels/threshold/threshold.h"
#include "tests/support/picture.h"
#include "tests/support/test.h"

typedef struct {
  CuvBlurParams blur; /* its size is a threshold's block size */
  gboolean is_threshold;
  CuvThresholdMethod method;
  CuvThresholdType type;
} Work;

static Picture *
run_on (CuvStream *stream, const Work *work, const Picture *picture)
{
  const CuvImageDesc *desc = &picture->image.desc;
  CuvImage in, out;
  g_autoptr (CuvBlock) in_block G_GNUC_UNUSED = picture_upload (stream, picture, &in);
  g_autoptr (CuvBlock) out_block G_GNUC_UNUSED = picture_alloc_poisoned (stream, desc, &out);
  g_autoptr (GError) error = NULL;

  if (work->is_threshold) {
    const double most = desc->format->sample == CUV_SAMPLE_F32 ? 1
        : desc->format->sample == CUV_SAMPLE_U16               ? 65535
                                                               : 255;
    g_autoptr (CuvThreshold) threshold =
        cuv_threshold_new (stream, work->method, work->blur.size, desc, &error);

    g_assert_no_error (error);
    cuv_threshold_run (
        threshold, &(CuvThresholdLevels){ work->type, most / 3, most, 2 }, &in, &out);
  } else {
    g_autoptr (CuvBlur) blur = cuv_blur_new (stream, &work->blur, desc, &error);

    g_assert_no_error (error);
    cuv_blur_run (blur, &in, &out);
  }
  return picture_download (stream, &out);
}

static void
check (const Work *work, CuvFormatId format, int width, int height)
{
  const CuvImageDesc desc = cuv_image_desc (format, width, height);
  const gboolean is_exact = desc.format->sample == CUV_SAMPLE_U8 || work->is_threshold ||
      work->blur.method == CUV_BLUR_MEDIAN;
  g_autoptr (Picture) in = picture_new_random (&desc, width);
  g_autoptr (Picture) actual = run_on (test_stream (), work, in);
  g_autoptr (Picture) expected = run_on (test_cpu_stream (), work, in);
  const double difference = picture_max_difference (actual, expected);

  if (difference > (is_exact                                       ? 0
                           : desc.format->sample == CUV_SAMPLE_F32 ? 1e-5
                                                                   : picture_unit (desc.format)))
    g_error ("%s %dx%d, method %d, size %d: off by %g", desc.format->name, width, height,
        work->is_threshold ? work->method : work->blur.method, work->blur.size, difference);
}

static gboolean
skip_on_the_cpu (void)
{
  if (!cuv_device_info (test_device ())->is_cuda)
    g_test_skip ("the CPU is the reference");
  return !cuv_device_info (test_device ())->is_cuda;
}

/* Each kernel, with frames that are narrower than it and frames of several tiles. */
static void
test_sizes (void)
{
  static const CuvBlurParams kernels[] = { { CUV_BLUR_GAUSSIAN, 1 }, { CUV_BLUR_GAUSSIAN, 3 },
    { CUV_BLUR_GAUSSIAN, 5 }, { CUV_BLUR_BOX, 8 }, { CUV_BLUR_GAUSSIAN, 15 },
    { CUV_BLUR_GAUSSIAN, 31 }, { CUV_BLUR_BOX, 65 }, { CUV_BLUR_GAUSSIAN, 67 },
    { CUV_BLUR_MEDIAN, 3 }, { CUV_BLUR_MEDIAN, 5 }, { CUV_BLUR_MEDIAN, 7 } };
  static const CuvFormatId formats[] = { CUV_FORMAT_NV12, CUV_FORMAT_RGB, CUV_FORMAT_RGBA };

  if (skip_on_the_cpu ())
    return;
  for (guint k = 0; k < G_N_ELEMENTS (kernels); k++) {
    for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
      for (int width = 1; width <= 6; width++)
        check (&(Work){ kernels[k] }, formats[f], width, 7 - width);
      for (int width = 1; width <= 6 && kernels[k].size <= 5; width++)
        check (&(Work){ kernels[k] }, formats[f], width, 33);
      check (&(Work){ kernels[k] }, formats[f], f ? 347 : 1043, kernels[k].size > 5 ? 9 : 17);
      check (&(Work){ kernels[k] }, formats[f], 21, kernels[k].size + 18);
      if (!test_is_emulated ())
        check (&(Work){ kernels[k] }, formats[f], 1283, 211);
    }
  }
}

static void
test_formats (void)
{
  if (skip_on_the_cpu ())
    return;
  for (int format = 0; format < CUV_N_COMMON_FORMATS; format++) {
    const CuvFormat *f = cuv_format_get (format);
    const gboolean has_8_bit_luma = f->sample == CUV_SAMPLE_U8 && f->model != CUV_MODEL_RGB;

    for (int method = 0; method <= CUV_BLUR_MEDIAN; method++)
      check (&(Work){ { method, 5 } }, format, 45, 19);
    for (int type = 0; type <= CUV_THRESHOLD_TOZERO_INV; type++)
      check (&(Work){ .is_threshold = TRUE, .type = type }, format, 45, 19);
    if (has_8_bit_luma) {
      check (&(Work){ { 0 }, TRUE, CUV_THRESHOLD_OTSU, CUV_THRESHOLD_TRUNC }, format, 4201, 19);
      check (&(Work){ { .size = 11 }, TRUE, CUV_THRESHOLD_ADAPTIVE_MEAN }, format, 45, 19);
    }
  }
}

/* Each component is blurred as gray of that depth is, to the nearest level of its own. */
static void
test_planar_formats (void)
{
  for (int i = 0; i < 3 * (CUV_N_PICTURE_FORMATS - CUV_N_COMMON_FORMATS); i++) {
    const CuvImageDesc desc = cuv_image_desc (CUV_N_COMMON_FORMATS + i / 3, 21, 13);
    const CuvFormat *format = desc.format;
    const CuvImageDesc gray = cuv_image_desc (
        format->sample == CUV_SAMPLE_U8 ? CUV_FORMAT_GRAY8 : CUV_FORMAT_GRAY16_LE, 21, 13);
    const Work work = { { i % 3, 5 } };
    const int last = format->n_components - 1;
    const int c = format->components[last].shift_x ? 0 : last;
    g_autoptr (Picture) in = picture_new_random (&desc, i), alone = picture_new (&gray);

    for (int p = 0; p < 21 * 13; p++)
      picture_set (alone, 0, p % 21, p / 21, picture_get (in, c, p % 21, p / 21));

    g_autoptr (Picture) out = run_on (test_stream (), &work, in);
    g_autoptr (Picture) expected = run_on (test_stream (), &work, alone);

    for (int p = 0; p < 21 * 13; p++) {
      const double got = picture_get (out, c, p % 21, p / 21);

      g_assert_cmpuint ((guint) got & ~picture_white (format), ==, 0);
      g_assert_cmpfloat (
          fabs (got - picture_get (expected, 0, p % 21, p / 21)), <=, picture_unit (format) / 2.0);
    }
  }
}

/* A network of comparisons that is right for zeros and ones is right for all values. Its rows are
 * sorted, so only the number of ones in each matters, and all those cases are tried here. */
static void
test_the_median_of_25 (void)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 5 * 6 * 6 * 6, 5 * 6 * 6);
  g_autoptr (Picture) in = picture_new (&desc);
  int ones[6 * 6 * 6 * 6 * 6] = { 0 };

  for (int i = 0; i < (int) G_N_ELEMENTS (ones); i++) {
    for (int row = 0, rest = i; row < 5; row++, rest /= 6) {
      ones[i] += rest % 6;
      for (int x = 0; x < rest % 6; x++)
        picture_set (in, 0, i % 216 * 5 + (2 * x + i) % 5, i / 216 * 5 + row, 1);
    }
  }

  g_autoptr (Picture) out = run_on (test_stream (), &(Work){ { CUV_BLUR_MEDIAN, 5 } }, in);
  for (int i = 0; i < (int) G_N_ELEMENTS (ones); i++)
    g_assert_cmpfloat (picture_get (out, 0, i % 216 * 5 + 2, i / 216 * 5 + 2), ==, ones[i] > 12);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/sizes", test_sizes);
  g_test_add_func ("/formats", test_formats);
  g_test_add_func ("/planar-formats", test_planar_formats);
  g_test_add_func ("/the-median-of-25", test_the_median_of_25);
  return g_test_run ();
}
