/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor on every back end, through the C API. test_tensor.py holds it to OpenCV. */
#include <math.h>

#include "tests/api/app.h"

/* Of the frame that @h gives next, with its shape in @info. */
static guint8 *
pull_tensor (GstHarness *h, CuvTensorInfo *info)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
  g_autoptr (CuvFrame) frame = cuv_frame_new_tensor (buffer, NULL);

  g_assert_true (cuv_buffer_get_tensor_info (buffer, info));
  g_assert_false (cuv_frame_begin_write (frame, app_stream (), NULL));
  g_assert_true (cuv_frame_begin_read (frame, app_stream (), NULL));

  const int size = info->width * info->height * 3 * (info->type == CUV_TENSOR_FLOAT16 ? 2 : 4);
  const CuvImage bytes = { cuv_image_desc (CUV_FORMAT_GRAY8, size, 1),
    { { cuv_frame_get_data (frame, 0), size } } };
  g_autoptr (Picture) values = picture_download (test_stream (), &bytes);

  return memcpy (g_malloc (size), values->image.planes[0].data, size);
}

static double
value_at (const guint8 *values, const CuvTensorInfo *info, int c, int x, int y)
{
  const int i = info->layout == CUV_TENSOR_NHWC ? (y * info->width + x) * 3 + c
                                                : (c * info->height + y) * info->width + x;

  if (info->type == CUV_TENSOR_FLOAT32)
    return ((const float *) values)[i];

  const int half = ((const guint16 *) values)[i], exponent = half >> 10 & 31;
  return ldexp ((half & 1023) + (exponent ? 1024 : 0), MAX (exponent, 1) - 25) *
      (half >> 15 ? -1 : 1);
}

/* Both interpolate linearly where they enlarge. */
static void
test_every_format_as_cuvconvert (void)
{
  for (CuvFormatId format = 0; format < CUV_N_COMMON_FORMATS; format++) {
    const CuvImageDesc desc = cuv_image_desc (format, 37, 21);
    const gboolean is_bgr = format % 3 == 0;
    g_autoptr (Picture) in = picture_new_random (&desc, format);
    g_autoptr (GstHarness) convert =
        harness_new ("cuvconvert ! capsfilter caps=video/x-raw,format=RGB,width=100,height=90");
    g_autoptr (GstHarness) h = harness_new ("cudatensor width=100 height=90 mean=<10,100,200.5> "
                                            "scale=<0.5> channel-order=%s layout=%s type=%s",
        is_bgr ? "bgr" : "rgb", format & 1 ? "nhwc" : "nchw", format & 2 ? "float16" : "float32");
    g_autoptr (Picture) rgb = harness_process (convert, in);
    CuvTensorInfo info;

    harness_push (h, in);
    g_autofree guint8 *values = pull_tensor (h, &info);
    for (int i = 0; i < 3 * 100 * 90; i++) {
      const int c = i % 3, x = i / 3 % 100, y = i / 300;
      const double sample = 2 * value_at (values, &info, c, x, y) + (double[]){ 10, 100, 200.5 }[c];

      g_assert_cmpfloat (fabs (sample - picture_get (rgb, is_bgr ? 2 - c : c, x, y)), <=, 0.6);
    }
  }
}

static void
test_changes_while_playing (void)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 80, 40);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);
  g_autoptr (GstHarness) h = harness_new ("cudatensor ! cudadilate");
  g_autoptr (GstElement) element = gst_harness_find_element (h, "cudatensor");
  CuvTensorInfo info;

  harness_push (h, in);
  g_autofree guint8 *whole = pull_tensor (h, &info);
  g_assert_cmpfloat (
      fabs (value_at (whole, &info, 2, 79, 39) - picture_get (in, 0, 79, 39)), <, 1e-3);

  g_object_set (
      element, "width", 20, "height", 20, "add-borders", TRUE, "border-value", 114.0, NULL);
  harness_push (h, in);
  g_autofree guint8 *boxed = pull_tensor (h, &info);
  g_assert_cmpfloat (fabs (value_at (boxed, &info, 1, 3, 4) - 114), <, 1e-3);
  g_assert_true (
      info.scale_x == 4 && info.scale_y == 4 && info.offset_x == 0 && info.offset_y == -20);
}

static void
test_the_frame_is_untouched (void)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 38, 22);
  g_autoptr (GstHarness) h = harness_new ("cudatensor width=8 height=8");
  g_autoptr (Picture) in = picture_new_random (&desc, 1), out = harness_process (h, in);

  g_assert_cmpfloat (picture_max_difference (in, out), ==, 0);
}

static void
test_scaling_drops_it (void)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 16, 16);
  g_autoptr (GstHarness) h =
      harness_new ("cudatensor ! cuvconvert ! capsfilter caps=video/x-raw,width=8");
  g_autoptr (Picture) in = picture_new (&desc);
  g_autoptr (GError) error = NULL;

  harness_push (h, in);
  g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
  g_assert_null (cuv_frame_new_tensor (buffer, &error));
  g_assert_nonnull (strstr (error->message, "Put cudatensor before"));
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/every-format-as-cuvconvert", test_every_format_as_cuvconvert);
  g_test_add_func ("/changes-while-playing", test_changes_while_playing);
  g_test_add_func ("/the-frame-is-untouched", test_the_frame_is_untouched);
  g_test_add_func ("/scaling-drops-it", test_scaling_drops_it);
  return g_test_run ();
}
