/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The morphology operator: against its definition, and the kernels against the CPU back end.
 * tests/reference compares that with OpenCV. */
#include "kernels/morph/morph.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "tests/support/picture.h"
#include "tests/support/test.h"

#define N_OPERATIONS (CUV_MORPH_BLACKHAT + 1)
#define PICK(random, array) (array)[g_rand_int_range (random, 0, G_N_ELEMENTS (array))]

/* Any large window of uniform noise holds white, which would hide mistakes. Here each step away
 * from grey is rarer than the last, so windows of every size differ. */
static Picture *
spiky_picture (const CuvImageDesc *desc, GRand *random)
{
  const CuvSample sample = desc->format->sample;
  const double grey = sample == CUV_SAMPLE_F32 ? 0 : (picture_white (desc->format) + 1) / 2.0;
  Picture *picture = picture_new_random (desc, g_rand_int (random));

  for (int c = 0; c < desc->format->n_components; c++) {
    CuvChannel channel = cuv_image_channel (&picture->image, c);

    for (int y = 0; y < channel.height; y++) {
      for (int x = 0; x < channel.width; x++) {
        double u = g_rand_double_range (random, -1, 1);

        picture_set (picture, c, x, y, grey + copysign (log (fabs (u)), u) * MAX (grey, 1) / 12);
      }
    }
  }
  return picture;
}

static char *
random_mask (GRand *random, int width, int height, double density)
{
  char *mask = g_strnfill (height * (width + 1) - 1, '/');

  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      mask[y * (width + 1) + x] = g_rand_double (random) < density ? '1' : '0';
  }
  mask[g_rand_int_range (random, 0, height) * (width + 1) + g_rand_int_range (random, 0, width)] =
      '1';
  return mask;
}

static Picture *
run (CuvStream *stream, const CuvMorphParams *params, const Picture *picture)
{
  const CuvImageDesc *desc = &picture->image.desc;
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvMorph) morph = cuv_morph_new (stream, params, desc, &error);
  CuvImage in, out;

  g_assert_no_error (error);

  g_autoptr (CuvBlock) in_block G_GNUC_UNUSED = picture_upload (stream, picture, &in);
  g_autoptr (CuvBlock) out_block G_GNUC_UNUSED = picture_alloc_poisoned (stream, desc, &out);
  cuv_morph_run (morph, &in, &out);
  return picture_download (stream, &out);
}

static void
check (const CuvMorphParams *p, const Picture *in, const Picture *expected)
{
  const CuvImageDesc *desc = &in->image.desc;
  g_autoptr (Picture) out = run (test_stream (), p, in);

  if (picture_max_difference (out, expected) != 0)
    g_error ("Wrong on %s %dx%d: operation %d, shape %d, %dx%d, anchor %d,%d, %d times, mask %.99s",
        desc->format->name, desc->width, desc->height, p->operation, p->shape, p->width, p->height,
        p->anchor_x, p->anchor_y, p->iterations, p->mask ?: "none");
}

static int
filtered_components (const CuvImageDesc *desc)
{
  return desc->format->model == CUV_MODEL_YUV ? 1 : desc->format->n_components;
}

static Picture *
copy (const Picture *picture)
{
  Picture *result = picture_new (&picture->image.desc);

  memcpy (result->image.planes[0].data, picture->image.planes[0].data, picture->size);
  return result;
}

/* The largest sample under the mask for a @sign of 1, and the smallest for -1. */
static double
extreme_at (const CuvMorphParams *p, const Picture *in, int sign, int c, int x, int y)
{
  const CuvImageDesc *desc = &in->image.desc;
  double best = -INFINITY;

  for (int j = 0; j < p->height; j++) {
    for (int i = 0; i < p->width; i++) {
      int u = x + i - p->anchor_x, v = y + j - p->anchor_y;
      gboolean inside = u >= 0 && u < desc->width && v >= 0 && v < desc->height;
      double value = inside ? sign * picture_get (in, c, u, v) : -FLT_MAX;

      if (p->mask[j * (p->width + 1) + i] == '1' && (value > best || isnan (value)))
        best = value;
    }
  }
  return sign * best;
}

/* Takes @picture. */
static Picture *
extremes (const CuvMorphParams *p, Picture *picture, int sign)
{
  const CuvImageDesc desc = picture->image.desc;

  for (int i = 0; i < p->iterations; i++) {
    g_autoptr (Picture) in = copy (picture);

    for (int c = 0; c < filtered_components (&desc); c++) {
      for (int n = 0; n < desc.width * desc.height; n++) {
        int x = n % desc.width, y = n / desc.width;

        picture_set (picture, c, x, y, extreme_at (p, in, sign, c, x, y));
      }
    }
  }
  return picture;
}

/* Takes both. */
static Picture *
minus (Picture *a, Picture *b)
{
  const CuvImageDesc *desc = &a->image.desc;

  for (int c = 0; c < filtered_components (desc); c++) {
    for (int n = 0; n < desc->width * desc->height; n++) {
      int x = n % desc->width, y = n / desc->width;

      picture_set (a, c, x, y, picture_get (a, c, x, y) - picture_get (b, c, x, y));
    }
  }
  picture_free (b);
  return a;
}

static Picture *
by_definition (const CuvMorphParams *p, const Picture *in)
{
  switch (p->operation) {
    case CUV_MORPH_ERODE:
      return extremes (p, copy (in), -1);
    case CUV_MORPH_DILATE:
      return extremes (p, copy (in), 1);
    case CUV_MORPH_OPEN:
      return extremes (p, extremes (p, copy (in), -1), 1);
    case CUV_MORPH_CLOSE:
      return extremes (p, extremes (p, copy (in), 1), -1);
    case CUV_MORPH_GRADIENT:
      return minus (extremes (p, copy (in), 1), extremes (p, copy (in), -1));
    case CUV_MORPH_TOPHAT:
      return minus (copy (in), extremes (p, extremes (p, copy (in), -1), 1));
    default:
      return minus (extremes (p, extremes (p, copy (in), 1), -1), copy (in));
  }
}

/* One mask for each kernel: the 3x3 square and cross, a rectangle, and anything at all. */
static void
check_definition (const Picture *in, CuvMorphOperation operation, GRand *random)
{
  for (int kind = 0; kind < 4; kind++) {
    CuvMorphParams p = { operation, 0, 3, 3, NULL, 1, 1, 1 };

    if (kind >= 2) {
      p.width = g_rand_int_range (random, 1, 9);
      p.height = g_rand_int_range (random, 1, 9);
      p.anchor_x = g_rand_int_range (random, 0, p.width);
      p.anchor_y = g_rand_int_range (random, 0, p.height);
      p.iterations = g_rand_int_range (random, 0, 4);
    }

    g_autofree char *mask = kind == 0 ? g_strdup ("010/111/010")
                                      : random_mask (random, p.width, p.height, kind < 3 ? 1 : 0.5);
    p.mask = mask;

    g_autoptr (Picture) expected = by_definition (&p, in);
    check (&p, in, expected);
  }
}

static void
test_definition (void)
{
  static const int sides[] = { 1, 2, 3, 5, 16, 17, 22 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < CUV_N_PICTURE_FORMATS * N_OPERATIONS; i++) {
    int width = PICK (random, sides), height = PICK (random, sides);
    CuvImageDesc desc = cuv_image_desc (i / N_OPERATIONS, width, height);
    g_autoptr (Picture) in = spiky_picture (&desc, random);

    check_definition (in, i % N_OPERATIONS, random);
  }
}

/* NaN of either sign spreads, and infinities meet the finite value that lies outside the frame. */
static void
test_special_floats (void)
{
  static const float specials[] = { NAN, -NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 1e-42f,
    -1e-42f, 0.0f, -0.0f };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, 23, 19);
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (int i = 0; i < 4 * N_OPERATIONS; i++) {
    const float backgrounds[] = { -INFINITY, INFINITY, 0, 0.5f };
    g_autoptr (Picture) in = picture_new (&desc);

    for (int n = 0; n < desc.width * desc.height; n++)
      picture_set (in, 0, n % desc.width, n / desc.width,
          g_rand_int_range (random, 0, 20) ? backgrounds[i % 4] : PICK (random, specials));
    check_definition (in, i / 4, random);
  }
}

static gboolean
skip_on_cpu (void)
{
  if (cuv_device_info (test_device ())->is_cuda)
    return FALSE;
  g_test_skip ("compares the kernels with the CPU back end");
  return TRUE;
}

static void
check_against_cpu (const CuvMorphParams *params, const Picture *in)
{
  g_autoptr (Picture) expected = run (test_cpu_stream (), params, in);

  check (params, in, expected);
}

/* Small enough for compute-sanitizer's racecheck. The last two masks are cut into pieces. */
static void
test_each_kernel (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_NV12, CUV_FORMAT_GRAY16_LE, CUV_FORMAT_GRAY32F,
    CUV_FORMAT_RGB, CUV_FORMAT_RGBA, CUV_FORMAT_UYVY };
  static const int kernels[][3] = { { CUV_MORPH_RECT, 3, 3 }, { CUV_MORPH_CROSS, 3, 3 },
    { CUV_MORPH_RECT, 5, 9 }, { CUV_MORPH_RECT, 31, 17 }, { CUV_MORPH_ELLIPSE, 9, 17 },
    { CUV_MORPH_CROSS, 49, 3 }, { CUV_MORPH_CROSS, 3, 95 } };
  g_autoptr (GRand) random = g_rand_new_with_seed (5);

  if (skip_on_cpu ())
    return;

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    CuvImageDesc desc = cuv_image_desc (formats[f], 131, 67);
    g_autoptr (Picture) in = spiky_picture (&desc, random);

    for (guint k = 0; k < G_N_ELEMENTS (kernels); k++) {
      CuvMorphParams p = CUV_MORPH_PARAMS_DEFAULT;

      p.shape = kernels[k][0];
      p.width = kernels[k][1];
      p.height = kernels[k][2];
      check_against_cpu (&p, in);
    }
  }
}

/* Frames of several tiles, and kernels on either side of each size at which the code changes. */
static void
test_random (void)
{
  static const int sides[] = { 1, 2, 3, 3, 4, 5, 6, 7, 8, 13, 14, 15, 16, 17, 41, 46, 47, 90, 91,
    178, 254, 255 };
  const int cases = test_is_emulated () ? 6 * CUV_N_COMMON_FORMATS : 1000;
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  if (skip_on_cpu ())
    return;

  for (int i = 0; i < cases; i++) {
    int width = g_rand_int_range (random, 1, i % 4 ? 200 : 700);
    int height = g_rand_int_range (random, 1, i % 4 == 1 ? 300 : 80);
    CuvImageDesc desc = cuv_image_desc (i % CUV_N_COMMON_FORMATS, width, height);
    g_autoptr (Picture) in = spiky_picture (&desc, random);
    CuvMorphParams p = CUV_MORPH_PARAMS_DEFAULT;
    g_autofree char *mask = NULL;
    int kind = i / CUV_N_COMMON_FORMATS % 6;

    p.operation = g_rand_int_range (random, 0, g_rand_boolean (random) ? 2 : N_OPERATIONS);
    p.shape = kind == 0 ? g_rand_int_range (random, 0, 2) : kind % 3;
    if (kind > 0) {
      p.width = PICK (random, sides);
      p.height = PICK (random, sides);
      p.iterations = g_rand_int_range (random, 0, 4) ? 1 : g_rand_int_range (random, 2, 4);
    }
    if (kind > 0 && g_rand_boolean (random)) {
      p.anchor_x = g_rand_int_range (random, 0, p.width);
      p.anchor_y = g_rand_int_range (random, 0, p.height);
    }
    if (kind == 4)
      p.shape = CUV_MORPH_RECT;
    if (kind == 5)
      mask = random_mask (random, p.width, p.height, p.width * p.height > 400 ? 0.01 : 0.8);
    p.mask = mask;
    check_against_cpu (&p, in);
  }
}

/* What the benchmark times, at a size that fills a GPU. */
static void
test_full_hd (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_GRAY8, CUV_FORMAT_RGBA, CUV_FORMAT_NV12,
    CUV_FORMAT_YUY2, CUV_FORMAT_GRAY32F };
  static const int kernels[][2] = { { CUV_MORPH_RECT, 3 }, { CUV_MORPH_RECT, 15 },
    { CUV_MORPH_RECT, 151 }, { CUV_MORPH_ELLIPSE, 5 }, { CUV_MORPH_ELLIPSE, 41 } };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  if (skip_on_cpu ())
    return;
  if (test_is_emulated ()) {
    g_test_skip ("too slow on the stand-in driver");
    return;
  }

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    CuvImageDesc desc = cuv_image_desc (formats[f], 1920, 1080);
    g_autoptr (Picture) in = spiky_picture (&desc, random);

    for (guint k = 0; k < G_N_ELEMENTS (kernels); k++) {
      CuvMorphParams p = CUV_MORPH_PARAMS_DEFAULT;

      p.shape = kernels[k][0];
      p.width = p.height = kernels[k][1];
      check_against_cpu (&p, in);
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/definition", test_definition);
  g_test_add_func ("/special-floats", test_special_floats);
  g_test_add_func ("/each-kernel", test_each_kernel);
  g_test_add_func ("/random", test_random);
  g_test_add_func ("/full-hd", test_full_hd);
  return g_test_run ();
}
