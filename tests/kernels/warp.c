/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp operator, against a float64 reference that shares no code with it. */
#include "kernels/warp/warp.h"

#include <string.h>

#include "tests/support/picture.h"
#include "tests/support/test.h"

typedef struct {
  CuvMatrix back; /* from the output to the input */
  CuvWarpParams params; /* but for the matrix and the flow */
  const Picture *flow;
} Case;

static Case
case_new (CuvMatrix back)
{
  return (Case){ back, CUV_WARP_PARAMS_DEFAULT };
}

/* A turn, a zoom and some perspective, which leave part of the output empty. */
static CuvMatrix
perspective (const CuvImageDesc *desc)
{
  return (CuvMatrix){ { { 1.1, -0.097, -0.02 * desc->width }, { 0.097, 1.13, -0.11 * desc->height },
      { 0.03 / desc->width, 0.05 / desc->height, 1 } } };
}

static Picture *
run (CuvStream *stream, const Case *c, const Picture *picture, const CuvImageDesc *desc)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvWarp) warp = cuv_warp_new (stream, desc->format, &error);
  CuvWarpParams params = c->params;
  CuvImage in, out, flow;
  g_autoptr (CuvBlock) in_block G_GNUC_UNUSED = picture_upload (stream, picture, &in);
  g_autoptr (CuvBlock) out_block G_GNUC_UNUSED = picture_alloc_poisoned (stream, desc, &out);
  g_autoptr (CuvBlock) flow_block G_GNUC_UNUSED =
      c->flow ? picture_upload (stream, c->flow, &flow) : NULL;

  g_assert_no_error (error);
  params.matrix = cuv_matrix_inverse (c->back);
  params.flow = c->flow ? &flow : NULL;
  cuv_warp_run (warp, &params, &in, &out);
  return picture_download (stream, &out);
}

static double
weight (CuvInterpolation interpolation, double distance)
{
  const double a = -0.75, d = fabs (distance);

  if (interpolation == CUV_INTERPOLATION_NEAREST)
    return distance > -0.5 && distance <= 0.5;
  if (interpolation == CUV_INTERPOLATION_LINEAR)
    return MAX (1 - d, 0);
  if (d < 1)
    return (a + 2) * d * d * d - (a + 3) * d * d + 1;
  return d < 2 ? a * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

static int
fold (CuvBorder border, int i, int size)
{
  while (i < 0 || i >= size) {
    if (border == CUV_BORDER_CONSTANT)
      return -1;
    if (border == CUV_BORDER_REPLICATE)
      i = CLAMP (i, 0, size - 1);
    else if (border == CUV_BORDER_WRAP)
      i += i < 0 ? size : -size;
    else
      i = i < 0 ? -1 - i : 2 * size - 1 - i;
  }
  return i;
}

static double
sample (const Picture *picture, int component, CuvInterpolation interpolation, CuvBorder border,
    double outside, CuvPoint p)
{
  CuvChannel size = cuv_image_channel (&picture->image, component);
  int left = (int) floor (p.x) - 1, top = (int) floor (p.y) - 1;
  double sum = 0;

  for (int y = top; y < top + 4; y++) {
    double down = weight (interpolation, y - p.y);

    for (int x = left; down != 0 && x < left + 4; x++) {
      double w = down * weight (interpolation, x - p.x);
      int i = fold (border, x, size.width), j = fold (border, y, size.height);

      if (w != 0)
        sum += w * (i < 0 || j < 0 ? outside : picture_get (picture, component, i, j));
    }
  }
  return sum;
}

static CuvPoint
distort (const CuvLens *lens, CuvPoint pixel)
{
  const CuvCamera *camera = &lens->calibration.camera;
  const double *k = lens->calibration.k;
  double x = (pixel.x - lens->view.m[0][2]) / lens->view.m[0][0];
  double y = (pixel.y - lens->view.m[1][2]) / lens->view.m[1][1], r = hypot (x, y), t = atan (r);
  CuvPoint p;

  if (lens->calibration.model == CUV_LENS_FISHEYE) {
    double bent = t + k[0] * pow (t, 3) + k[1] * pow (t, 5) + k[2] * pow (t, 7) + k[3] * pow (t, 9);

    p = (CuvPoint){ bent * cos (atan2 (y, x)), bent * sin (atan2 (y, x)) };
  } else {
    double radial = (1 + k[0] * r * r + k[1] * pow (r, 4) + k[4] * pow (r, 6)) /
        (1 + k[5] * r * r + k[6] * pow (r, 4) + k[7] * pow (r, 6));

    p = (CuvPoint){ x * radial + 2 * k[2] * x * y + k[3] * (r * r + 2 * x * x),
      y * radial + k[2] * (r * r + 2 * y * y) + 2 * k[3] * x * y };
  }
  return (CuvPoint){ camera->fx * p.x + camera->cx, camera->fy * p.y + camera->cy };
}

/* From a pixel of the output to one of the input; NaN for nowhere. */
static CuvPoint
locate (const Case *c, double x, double y)
{
  const double (*m)[3] = c->back.m;
  double w = m[2][0] * x + m[2][1] * y + m[2][2];
  CuvPoint p = { (m[0][0] * x + m[0][1] * y + m[0][2]) / w,
    (m[1][0] * x + m[1][1] * y + m[1][2]) / w };

  if (w <= 0)
    return (CuvPoint){ NAN, NAN };
  if (c->params.lens)
    p = distort (c->params.lens, p);
  if (c->flow)
    p = (CuvPoint){ p.x + sample (c->flow, 0, CUV_INTERPOLATION_LINEAR, CUV_BORDER_REPLICATE, 0, p),
      p.y + sample (c->flow, 1, CUV_INTERPOLATION_LINEAR, CUV_BORDER_REPLICATE, 0, p) };
  return p;
}

static double
black (const CuvFormat *format, int component)
{
  const double level = (picture_white (format) + picture_unit (format)) / 256.0;

  if (component == 3)
    return picture_white (format);
  return format->model != CUV_MODEL_YUV ? 0 : level * (component == 0 ? 16 : 128);
}

static gboolean
is_near_tie (double position)
{
  double distance = fabs (position - floor (position) - 0.5);

  return distance > 0 && distance < 1e-3;
}

/* The largest error in every @skip-th row and column, in 255ths of white. */
static double
error_of (const Case *c, const Picture *in, const Picture *out, int skip)
{
  const CuvImageDesc *from = &in->image.desc, *to = &out->image.desc;
  const CuvFormat *format = to->format;
  double white = picture_white (format), most = 0;

  for (int i = 0; i < format->n_components; i++) {
    CuvChannel size = cuv_image_channel (&out->image, i);
    int sx = 1 << format->components[i].shift_x, sy = 1 << format->components[i].shift_y;

    for (int y = 0; y < size.height; y += skip) {
      for (int x = 0; x < size.width; x += skip) {
        CuvPoint p = locate (c, x * sx + !to->color.cosited_x * (sx - 1) / 2.0,
            y * sy + !to->color.cosited_y * (sy - 1) / 2.0);
        double expected = black (format, i);

        p = (CuvPoint){ (p.x - !from->color.cosited_x * (sx - 1) / 2.0) / sx,
          (p.y - !from->color.cosited_y * (sy - 1) / 2.0) / sy };
        if (c->params.interpolation == CUV_INTERPOLATION_NEAREST &&
            (is_near_tie (p.x) || is_near_tie (p.y)))
          continue;
        if (fabs (p.x) + fabs (p.y) < 1e6)
          expected = sample (in, i, c->params.interpolation, c->params.border, expected, p);
        if (format->sample != CUV_SAMPLE_F32)
          expected = CLAMP (expected, 0, white);

        double got = picture_get (out, i, x, y);
        if (got != expected && !(isnan (got) && isnan (expected)))
          most = isnan (got - expected) ? INFINITY : MAX (most, fabs (got - expected));
      }
    }
  }
  return most * 255 / white;
}

/* Rounding takes half a level of the format's own. */
static void
check (const Case *c, const Picture *in, const CuvImageDesc *desc)
{
  g_autoptr (Picture) out = run (test_stream (), c, in, desc);
  double error = error_of (c, in, out, 1);
  double rounding = desc->format->sample == CUV_SAMPLE_F32
      ? 0
      : 127.5 * picture_unit (desc->format) / picture_white (desc->format);

  if (error > rounding + 0.05)
    g_error ("%s %dx%d to %dx%d, interpolation %d, border %d: off by %g levels", desc->format->name,
        in->image.desc.width, in->image.desc.height, desc->width, desc->height,
        c->params.interpolation, c->params.border, error);
}

static void
test_every_format (void)
{
  static const int sizes[][4] = { { 1, 1, 1, 1 }, { 2, 3, 9, 8 }, { 67, 45, 71, 39 } };

  for (int format = 0; format < CUV_N_PICTURE_FORMATS; format++) {
    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
      CuvImageDesc from = cuv_image_desc (format, sizes[s][0], sizes[s][1]);
      CuvImageDesc to = cuv_image_desc (format, sizes[s][2], sizes[s][3]);
      g_autoptr (Picture) in = picture_new_random (&from, s);
      Case c = case_new (perspective (&from));

      for (int i = 0; i < 12; i++) {
        c.params.interpolation = i % 3;
        c.params.border = i / 3;
        in->image.desc.color.cosited_x = to.color.cosited_x = i & 1;
        to.color.cosited_y = (i & 2) != 0;
        check (&c, in, &to);
      }
    }
  }
}

static void
test_identity_is_exact (void)
{
  for (int i = 0; i < 3 * CUV_N_PICTURE_FORMATS; i++) {
    CuvImageDesc desc = cuv_image_desc (i / 3, 45, 31);
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    Case c = case_new (cuv_matrix_times (CUV_MATRIX_IDENTITY, 0.3));

    c.params.interpolation = i % 3;
    g_autoptr (Picture) out = run (test_stream (), &c, in, &desc);
    g_assert_cmpfloat (picture_max_difference (in, out), ==, 0);
  }
}

/* Positions are floats, so the error grows with the frame. Noise shows it most. */
static void
test_4k (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_GRAY16_LE, CUV_FORMAT_NV12, CUV_FORMAT_YUY2,
    CUV_FORMAT_RGBA };
  gboolean on_gpu = cuv_device_info (test_device ())->is_cuda && !test_is_emulated ();

  for (guint i = 0; i < (on_gpu ? G_N_ELEMENTS (formats) : 2); i++) {
    CuvImageDesc desc = cuv_image_desc (formats[i], 3840, on_gpu ? 2160 : 64);
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    Case c = case_new (perspective (&desc));
    g_autoptr (Picture) out = run (test_stream (), &c, in, &desc);
    g_autoptr (Picture) cpu = run (test_cpu_stream (), &c, in, &desc);
    double error = error_of (&c, in, out, 5);

    g_test_message ("%s: %.3f levels", desc.format->name, error);
    g_assert_cmpfloat (error, <, 1);
    g_assert_cmpfloat (
        picture_max_difference (out, cpu), <=, desc.format->sample == CUV_SAMPLE_U8 ? 1 : 257);
  }
}

/* It passes through row 20 exactly, where W is 0. */
static void
test_horizon (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBA, 40, 48);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);
  Case c = case_new ((CuvMatrix){ { { 1, 1, -40 }, { 0, 0, 16 }, { 0, 0.0625, -1.25 } } });

  for (int border = 0; border <= CUV_BORDER_WRAP; border++) {
    c.params.border = border;
    check (&c, in, &desc);
  }
}

/* A mirrored view of the ground is also an upright view of the sky, so only points can tell the two
 * apart. A matrix of either sign gives the upright one. */
static void
test_both_sides_show_picture (void)
{
  static const CuvPoint ground[4] = { { 290, 300 }, { 350, 300 }, { 560, 470 }, { 90, 470 } };
  static const CuvPoint y_upwards[4] = { { 300, 460 }, { 340, 460 }, { 340, 260 }, { 300, 260 } };
  static const CuvPoint sky[4] = { { 290, 10 }, { 350, 10 }, { 350, 100 }, { 290, 100 } };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 640, 480);
  CuvMatrix of_ground, of_sky;
  CuvPoint targets[4];

  g_assert_true (cuv_matrix_from_points (ground, y_upwards, &of_ground));
  for (int i = 0; i < 4; i++) {
    targets[i] = sky[i];
    g_assert_false (cuv_matrix_apply (of_ground, &targets[i]));
  }
  g_assert_true (cuv_matrix_from_points (sky, targets, &of_sky));

  for (int i = 0; i < 2; i++) {
    CuvMatrix faced = cuv_matrix_face_picture (i ? of_sky : of_ground, &desc, &desc);
    CuvPoint below = ground[0], above = sky[0];

    g_assert_false (cuv_matrix_apply (faced, &below));
    g_assert_true (cuv_matrix_apply (faced, &above));
    g_assert_cmpfloat (hypot (below.x - y_upwards[0].x, below.y - y_upwards[0].y), <, 1e-6);
  }
}

/* The output spans several copies of the picture on each side of it. */
static void
test_borders_repeat (void)
{
  for (int i = 0; i < 9 * CUV_N_COMMON_FORMATS; i++) {
    CuvImageDesc from = cuv_image_desc (i / 9, 13, 10), to = cuv_image_desc (i / 9, 40, 32);
    g_autoptr (Picture) in = picture_new_random (&from, i);
    Case c = case_new (cuv_matrix_scaling (2.875, 2.625, -55, -39));

    c.params.interpolation = i % 3;
    c.params.border = CUV_BORDER_REPLICATE + i / 3 % 3;
    check (&c, in, &to);
  }
}

static void
test_far_away (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 16, 16);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);

  for (int i = 0; i < 48; i++) {
    double shift = 4e6 * pow (3.1, i);
    Case c = case_new (cuv_matrix_scaling (1, 1, -shift, shift));
    g_autoptr (Picture) blank = run (test_stream (), &c, in, &desc);

    c.params.border = CUV_BORDER_REPLICATE;
    g_autoptr (Picture) corner = run (test_stream (), &c, in, &desc);
    g_assert_cmpfloat (picture_get (blank, 0, 3, 3), ==, 0);
    g_assert_cmpfloat (picture_get (corner, 0, 3, 3), ==, picture_get (in, 0, 0, 15));
  }
}

static void
test_float_specials (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, 40, 40);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);

  picture_set (in, 0, 20, 20, NAN);
  picture_set (in, 0, 0, 39, NAN);
  picture_set (in, 0, 10, 9, INFINITY);
  picture_set (in, 0, 30, 30, -7);
  for (int i = 0; i < 6; i++) {
    Case c = case_new (cuv_matrix_scaling (1, 1, i < 3 ? 2 : 0.25, -1));

    c.params.interpolation = i % 3;
    check (&c, in, &desc);
  }
}

static CuvLens
make_lens (CuvLensModel model, const CuvImageDesc *desc)
{
  g_autoptr (GError) error = NULL;
  CuvCalibration calibration = { model, { 50, 52, 31, 23 },
    { -0.1, 0.03, 0.004, -0.003, 0.01, 0.05, 0.02, 0.001 }, 64, 48 };
  CuvLens lens;

  cuv_lens_init (&lens, &calibration, desc, 0.5, &error);
  g_assert_no_error (error);
  return lens;
}

/* Every choice of flow, lens and matrix is one resampling, and keeps chroma with its luma. */
static void
test_flow_lens_and_matrix (void)
{
  CuvImageDesc flow_desc = cuv_image_desc (CUV_FORMAT_FLOW, 64, 48);
  g_autoptr (Picture) flow = picture_new_random (&flow_desc, 7);

  picture_set (flow, 0, 20, 20, NAN);
  picture_set (flow, 1, 41, 9, -INFINITY);
  for (int i = 0; i < 12 * CUV_N_COMMON_FORMATS; i++) {
    CuvImageDesc desc = cuv_image_desc (i / 12, 64, 48);
    g_autoptr (Picture) in = picture_new_random (&desc, i);
    CuvLens lens = make_lens (i % 3 == 1 ? CUV_LENS_STANDARD : CUV_LENS_FISHEYE, &desc);
    Case c = case_new (i % 12 < 6 ? CUV_MATRIX_IDENTITY : perspective (&desc));

    c.flow = i % 2 ? flow : NULL;
    c.params.lens = i % 3 ? &lens : NULL;
    c.params.border = i % 4;
    c.params.interpolation = i % 5 ? CUV_INTERPOLATION_LINEAR : CUV_INTERPOLATION_CUBIC;
    check (&c, in, &desc);
  }
}

static void
test_undistorted_points (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 640, 480);

  for (int i = 0; i < 2 * 25; i++) {
    CuvLens lens = make_lens (i < 25 ? CUV_LENS_STANDARD : CUV_LENS_FISHEYE, &desc);
    int column = i % 5, row = i / 5 % 5;
    CuvPoint pixel = { column * 160, row * 120 }, p = pixel;

    g_assert_true (cuv_lens_undistort (&lens, &p));
    p = distort (&lens, p);
    g_assert_cmpfloat (hypot (p.x - pixel.x, p.y - pixel.y), <, 0.01);
  }
}

/* A warped picture of one coordinate tells where each pixel was read. */
static void
test_lens_positions_at_4k (void)
{
  CuvImageDesc from = cuv_image_desc (CUV_FORMAT_GRAY32F, 3840, 2880);
  CuvImageDesc to = cuv_image_desc (CUV_FORMAT_GRAY32F, 96, 72);
  g_autoptr (Picture) ramp = picture_new (&from);
  Case c = case_new (cuv_matrix_scaling (40.3, 40.3, 0, 0));

  c.params.border = CUV_BORDER_REPLICATE;
  for (int axis = 0; axis < 2; axis++) {
    for (int y = 0; y < from.height; y++) {
      float *row = (float *) cuv_plane_row (ramp->image.planes[0], y);

      for (int x = 0; x < from.width; x++)
        row[x] = (float) (axis ? y : x);
    }
    for (int model = CUV_LENS_STANDARD; model <= CUV_LENS_FISHEYE; model++) {
      CuvLens lens = make_lens (model, &from);

      c.params.lens = &lens;
      g_autoptr (Picture) out = run (test_stream (), &c, ramp, &to);
      double pixels = error_of (&c, ramp, out, 1) / 255;

      g_test_message ("model %d, axis %d: %.4f pixels", model, axis, pixels);
      g_assert_cmpfloat (pixels, <, 0.01);
    }
  }
}

/* Middlebury's mark for it is a huge number, of which even a small share is no shift. */
static void
test_unknown_flow (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 16, 16);
  CuvImageDesc flow_desc = cuv_image_desc (CUV_FORMAT_FLOW, 16, 16);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);
  g_autoptr (Picture) flow = picture_new_random (&flow_desc, 2);
  Case c = case_new (cuv_matrix_scaling (1, 1, 1e-4, 1e-4));

  c.flow = flow;
  c.params.border = CUV_BORDER_REPLICATE;
  picture_set (flow, 1, 8, 8, 1e9);

  g_autoptr (Picture) out = run (test_stream (), &c, in, &desc);
  picture_set (flow, 1, 8, 8, NAN);
  g_assert_cmpfloat (error_of (&c, in, out, 1), <, 0.55);
}

/* r - 0.3 r^3 is 0 again at r = 1.83, where the model would show the picture's centre. */
static void
test_lens_has_no_ghost (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 64, 48);
  CuvCalibration calibration = { CUV_LENS_STANDARD, { 100, 100, 32, 24 }, { -0.3 } };
  g_autoptr (Picture) in = picture_new (&desc);
  Case c = case_new (cuv_matrix_scaling (4, 1, 0, 0));
  CuvLens lens;

  memset (in->image.planes[0].data, 200, in->size);
  g_assert_true (cuv_lens_init (&lens, &calibration, &desc, -1, NULL));
  c.params.lens = &lens;

  g_autoptr (Picture) out = run (test_stream (), &c, in, &desc);
  g_assert_cmpfloat (picture_get (out, 0, 8, 24), ==, 200);
  g_assert_cmpfloat (picture_get (out, 0, 54, 24), ==, 0);
}

/* The expected values are those of the standards' colour bars. */
static void
test_border_color (void)
{
  static const struct {
    CuvFormatId format;
    guint32 argb;
    gboolean bt709;
    double samples[4];
  } cases[] = {
    { CUV_FORMAT_BGRA, 0x80102030, FALSE, { 0x10, 0x20, 0x30, 0x80 } },
    { CUV_FORMAT_RGBX, 0x00102030, FALSE, { 0x10, 0x20, 0x30, 0xff } },
    { CUV_FORMAT_BGR, 0xff102030, FALSE, { 0x10, 0x20, 0x30 } },
    { CUV_FORMAT_NV12, 0xffff0000, FALSE, { 81, 90, 240 } },
    { CUV_FORMAT_UYVY, 0xffff0000, TRUE, { 63, 102, 240 } },
    { CUV_FORMAT_I420, 0xff00ff00, TRUE, { 173, 42, 26 } },
    { CUV_FORMAT_GRAY8, 0xffff0000, FALSE, { 76 } },
    { CUV_FORMAT_GRAY16_LE, 0xffffffff, FALSE, { 65535 } },
    { CUV_FORMAT_GRAY32F, 0xffffffff, FALSE, { 1 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    CuvImageDesc desc = cuv_image_desc (cases[i].format, 9, 9);
    Case c = case_new (cuv_matrix_scaling (1, 1, 100, 0));

    if (cases[i].bt709)
      desc.color = (CuvColor){ 0.2126f, 0.0722f, TRUE };
    c.params.border_color = cases[i].argb;

    g_autoptr (Picture) in = picture_new_random (&desc, i);
    g_autoptr (Picture) out = run (test_stream (), &c, in, &desc);
    for (int k = 0; k < desc.format->n_components; k++) {
      g_assert_cmpfloat (picture_get (out, k, 0, 0), ==, cases[i].samples[k]);
      g_assert_cmpfloat (picture_get (out, k, 4, 4), ==, cases[i].samples[k]);
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/every-format", test_every_format);
  g_test_add_func ("/identity-is-exact", test_identity_is_exact);
  g_test_add_func ("/4k", test_4k);
  g_test_add_func ("/horizon", test_horizon);
  g_test_add_func ("/both-sides-show-picture", test_both_sides_show_picture);
  g_test_add_func ("/borders-repeat", test_borders_repeat);
  g_test_add_func ("/far-away", test_far_away);
  g_test_add_func ("/float-specials", test_float_specials);
  g_test_add_func ("/flow-lens-and-matrix", test_flow_lens_and_matrix);
  g_test_add_func ("/undistorted-points", test_undistorted_points);
  g_test_add_func ("/lens-positions-at-4k", test_lens_positions_at_4k);
  g_test_add_func ("/unknown-flow", test_unknown_flow);
  g_test_add_func ("/lens-has-no-ghost", test_lens_has_no_ghost);
  g_test_add_func ("/border-color", test_border_color);
  return g_test_run ();
}
