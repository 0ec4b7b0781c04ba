/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The convert operator, against the textbook formulas in double precision. */
#include <math.h>
#include <stdlib.h>

#include "kernels/convert/convert.h"
#include "tests/support/picture.h"
#include "tests/support/test.h"

static Picture *
convert_on (CuvStream *stream, const Picture *picture, const CuvImageDesc *desc)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvConvert) convert = cuv_convert_new (stream, &picture->image.desc, desc, &error);
  CuvImage in, out;

  g_assert_no_error (error);

  g_autoptr (CuvBlock) in_block G_GNUC_UNUSED = picture_upload (stream, picture, &in);
  g_autoptr (CuvBlock) out_block G_GNUC_UNUSED = picture_alloc_poisoned (stream, desc, &out);
  cuv_convert_run (convert, &in, &out);
  return picture_download (stream, &out);
}

/* A stretch of one axis, as fractions of the picture's side. */
typedef struct {
  double centre, length;
} Extent;

static Extent
sample_extent (int index, int size, int shift, gboolean cosited)
{
  double pixels = 1 << shift;

  return (Extent){ (index * pixels + (cosited ? 0.5 : pixels / 2)) / size, pixels / size };
}

/* The share of @sample in the mean over @wanted, which is widened to one sample at least. */
static double
share (Extent wanted, Extent sample)
{
  double length = MAX (wanted.length, sample.length);
  double overlap = (length + sample.length) / 2 - fabs (wanted.centre - sample.centre);

  return CLAMP (overlap, 0, sample.length) / length;
}

/* All that is known of a Bayer format comes from its name, such as "grbg12be". */
static double
bayer_white (const CuvFormat *format)
{
  return exp2 (format->name[4] ? (double) strtol (format->name + 4, NULL, 10) : 8) - 1;
}

static int
bayer_byte_order (const CuvFormat *format, int sample)
{
  return g_str_has_suffix (format->name, "be") ? GUINT16_SWAP_LE_BE (sample) : sample;
}

static Picture *
random_mosaic (const CuvImageDesc *desc, guint32 seed)
{
  Picture *picture = picture_new_random (desc, seed);

  for (int i = 0; i < desc->width * desc->height; i++) {
    int x = i % desc->width, y = i / desc->width;
    int sample = (int) picture_get (picture, 0, x, y) & (int) bayer_white (desc->format);

    picture_set (picture, 0, x, y, bayer_byte_order (desc->format, sample));
  }
  return picture;
}

/* The pixel's own sample if that has colour @c, or else the mean of the neighbours that have. */
static double
demosaic (const Picture *picture, int c, int x, int y)
{
  const CuvImageDesc *desc = &picture->image.desc;
  double sum = 0, count = 0;

  for (int reach = 0; count == 0; reach++) {
    for (int j = y - reach; j <= y + reach; j++) {
      for (int i = x - reach; i <= x + reach; i++) {
        int column = MIN (abs (i), 2 * desc->width - 2 - i);
        int row = MIN (abs (j), 2 * desc->height - 2 - j);

        if (desc->format->name[row % 2 * 2 + column % 2] == "rgb"[c]) {
          sum += bayer_byte_order (desc->format, (int) picture_get (picture, 0, column, row));
          count++;
        }
      }
    }
  }
  return sum / count;
}

static double
mean (const Picture *picture, int c, Extent across, Extent down)
{
  const CuvImageDesc *desc = &picture->image.desc;
  const CuvComponent *component = &desc->format->components[c];
  gboolean is_bayer = desc->format->model == CUV_MODEL_BAYER;
  CuvChannel channel = cuv_image_channel (&picture->image, is_bayer ? 0 : c);
  double columns = desc->width / exp2 (component->shift_x);
  double rows = desc->height / exp2 (component->shift_y), sum = 0;

  for (int y = (int) ((down.centre - down.length) * rows) - 2;
       y < (down.centre + down.length) * rows + 2; y++) {
    double weight =
        share (down, sample_extent (y, desc->height, component->shift_y, desc->color.cosited_y));

    for (int x = (int) ((across.centre - across.length) * columns) - 2;
         weight > 0 && x < (across.centre + across.length) * columns + 2; x++) {
      sum += weight *
          share (
              across, sample_extent (x, desc->width, component->shift_x, desc->color.cosited_x)) *
          (is_bayer ? demosaic : picture_get) (
              picture, c, CLAMP (x, 0, channel.width - 1), CLAMP (y, 0, channel.height - 1));
    }
  }
  return sum;
}

/* What one level of eight bits comes to, as in ITU-T H.273. */
static double
level_of (const CuvFormat *format)
{
  return (picture_white (format) + picture_unit (format)) / 256.0;
}

static void
levels (const CuvImageDesc *desc, double *black, double *white)
{
  gboolean limited = desc->color.limited_range;

  *black = limited ? 16 * level_of (desc->format) : 0;
  *white = limited ? 235 * level_of (desc->format) : picture_white (desc->format);
  if (desc->format->model == CUV_MODEL_BAYER)
    *white = bayer_white (desc->format);
}

static double
chroma_range (const CuvImageDesc *desc)
{
  return desc->color.limited_range ? 224 * level_of (desc->format) : picture_white (desc->format);
}

static void
mean_rgba (const Picture *picture, Extent across, Extent down, double rgba[4])
{
  const CuvImageDesc *desc = &picture->image.desc;
  double kr = desc->color.kr, kb = desc->color.kb, kg = 1 - kr - kb, black, white, v[4] = { 0 };
  gboolean is_bayer = desc->format->model == CUV_MODEL_BAYER;

  for (int c = 0; c < (is_bayer ? 3 : desc->format->n_components); c++)
    v[c] = mean (picture, c, across, down);
  levels (desc, &black, &white);
  for (int c = 0; c < 3; c++)
    rgba[c] =
        (v[is_bayer || desc->format->model == CUV_MODEL_RGB ? c : 0] - black) / (white - black);
  rgba[3] = desc->format->has_alpha ? v[3] / picture_white (desc->format) : 1;

  if (desc->format->model == CUV_MODEL_YUV) {
    double range = chroma_range (desc), zero = 128 * level_of (desc->format);
    double pb = (v[1] - zero) / range, pr = (v[2] - zero) / range;

    rgba[0] += (2 - 2 * kr) * pr;
    rgba[1] -= (2 - 2 * kb) * kb / kg * pb + (2 - 2 * kr) * kr / kg * pr;
    rgba[2] += (2 - 2 * kb) * pb;
  }
}

/* Not rounded. */
static double
expected_sample (const Picture *in, const CuvImageDesc *desc, int c, int x, int y)
{
  const CuvComponent *component = &desc->format->components[c];
  double kr = desc->color.kr, kb = desc->color.kb, black, white, rgba[4];

  mean_rgba (in, sample_extent (x, desc->width, component->shift_x, desc->color.cosited_x),
      sample_extent (y, desc->height, component->shift_y, desc->color.cosited_y), rgba);
  levels (desc, &black, &white);

  double luma = kr * rgba[0] + (1 - kr - kb) * rgba[1] + kb * rgba[2];
  if (c == 3)
    return picture_white (desc->format) * (desc->format->has_alpha ? rgba[3] : 1);
  if (desc->format->model == CUV_MODEL_RGB || c == 0)
    return black + (white - black) * (desc->format->model == CUV_MODEL_RGB ? rgba[c] : luma);
  return 128 * level_of (desc->format) +
      chroma_range (desc) / 2 *
      (c == 1 ? (rgba[2] - luma) / (1 - kb) : (rgba[0] - luma) / (1 - kr));
}

static void
check_conversion (const CuvImageDesc *from, const CuvImageDesc *to, guint32 seed)
{
  gboolean is_bayer = from->format->model == CUV_MODEL_BAYER;
  g_autoptr (Picture) in = (is_bayer ? random_mosaic : picture_new_random) (from, seed);
  g_autoptr (Picture) out = convert_on (test_stream (), in, to);
  gboolean is_float = to->format->sample == CUV_SAMPLE_F32;
  double largest = picture_white (to->format), unit = picture_unit (to->format);
  double tolerance = is_float ? 4e-6 : unit / 2 + 4e-6 * largest;

  /* Colour is rounded to 8 bits between two passes. */
  if (is_bayer && to->format->model != CUV_MODEL_GRAY &&
      (to->format->model == CUV_MODEL_YUV || to->width != from->width ||
          to->height != from->height))
    tolerance += 0.5;

  for (int c = 0; c < to->format->n_components; c++) {
    CuvChannel channel = cuv_image_channel (&out->image, c);

    for (int y = 0; y < channel.height; y++) {
      for (int x = 0; x < channel.width; x++) {
        double expected = expected_sample (in, to, c, x, y), got = picture_get (out, c, x, y);

        if (!(fabs (got - (is_float ? expected : CLAMP (expected, 0, largest))) <= tolerance))
          g_error ("%s %dx%d to %s %dx%d, seed %u: component %d at (%d, %d) is %.7g, not %.7g",
              from->format->name, from->width, from->height, to->format->name, to->width,
              to->height, seed, c, x, y, got, expected);
      }
    }
  }

  if (cuv_device_info (test_device ())->is_cuda) {
    g_autoptr (Picture) on_cpu = convert_on (test_cpu_stream (), in, to);

    g_assert_cmpfloat (picture_max_difference (out, on_cpu), <=, is_float ? tolerance : unit);
  }
}

static CuvImageDesc
random_desc (GRand *random, CuvFormatId format, int width, int height)
{
  CuvImageDesc desc = cuv_image_desc (format, width, height);

  if (format != CUV_FORMAT_GRAY32F)
    desc.color.limited_range = g_rand_boolean (random);
  if (desc.format->model == CUV_MODEL_YUV) {
    if (g_rand_boolean (random)) {
      desc.color.kr = 0.2126f;
      desc.color.kb = 0.0722f;
    }
    desc.color.cosited_x = g_rand_boolean (random);
    desc.color.cosited_y = g_rand_int_range (random, 0, 4) == 0;
  }
  return desc;
}

/* Every pair of formats, with random sizes up to @limit and random colorimetry. */
static void
check_pairs (int rounds, int limit, gboolean scale)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (limit);

  for (int i = 0; i < rounds * CUV_N_COMMON_FORMATS * CUV_N_COMMON_FORMATS; i++) {
    int sides[4];

    for (int s = 0; s < 4; s++)
      sides[s] = s < 2 || scale ? g_rand_int_range (random, 1, limit + 1) : sides[s - 2];

    CuvImageDesc from = random_desc (random, i % CUV_N_COMMON_FORMATS, sides[0], sides[1]);
    CuvImageDesc to =
        random_desc (random, i / CUV_N_COMMON_FORMATS % CUV_N_COMMON_FORMATS, sides[2], sides[3]);
    check_conversion (&from, &to, i);
  }
}

static void
test_same_size (void)
{
  check_pairs (test_is_emulated () ? 2 : 8, 5, FALSE);
  check_pairs (test_is_emulated () ? 2 : 8, 19, FALSE);
}

static void
test_scaled (void)
{
  check_pairs (1, 4, TRUE);
  check_pairs (test_is_emulated () ? 1 : 3, 24, TRUE);
}

/* They share one path, so each meets a sample of the others. */
static void
test_planar_formats (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const int count = CUV_N_PICTURE_FORMATS - CUV_N_COMMON_FORMATS;

  for (int i = 0; i < count * (test_is_emulated () ? 8 : 80); i++) {
    const int round = i / count;
    CuvFormatId formats[2];
    int sides[4];

    formats[round % 2] = CUV_N_COMMON_FORMATS + i % count;
    formats[1 - round % 2] = g_rand_int_range (random, 0, CUV_N_PICTURE_FORMATS);
    for (int s = 0; s < 4; s++)
      sides[s] = s < 2 || round & 2 ? g_rand_int_range (random, 1, 20) : sides[s - 2];

    CuvImageDesc from = random_desc (random, formats[0], sides[0], sides[1]);
    CuvImageDesc to = random_desc (random, formats[1], sides[2], sides[3]);
    check_conversion (&from, &to, i);
  }
}

static void
check_sizes (const int (*sizes)[4], guint count, const CuvFormatId *formats, guint n_formats)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (count);

  for (guint i = 0; i < count * n_formats; i++) {
    const int *size = sizes[i / n_formats];
    CuvImageDesc from = random_desc (random, formats[i % n_formats], size[0], size[1]);
    CuvImageDesc to =
        random_desc (random, formats[g_rand_int (random) % n_formats], size[2], size[3]);

    check_conversion (&from, &to, i);
  }
}

/* Halving, thirds, long spans, several blocks, and the longest sides. */
static void
test_special_sizes (void)
{
  static const int sizes[][4] = { { 36, 20, 18, 10 }, { 34, 22, 17, 11 }, { 36, 18, 12, 6 },
    { 18, 10, 36, 20 }, { 20, 20, 10, 30 }, { 301, 9, 3, 2 }, { 77, 50, 1, 1 }, { 1, 1, 70, 9 },
    { 261, 19, 261, 19 }, { 3, 300, 4, 2 }, { 1101, 3, 1, 2 }, { 701, 5, 300, 9 },
    { 99, 5, 263, 6 } };
  static const int longest[][4] = { { CUV_MAX_SIZE, 1, CUV_MAX_SIZE - 1, 1 },
    { 1, CUV_MAX_SIZE - 1, 1, CUV_MAX_SIZE } };
  static const CuvFormatId formats[] = { CUV_FORMAT_GRAY8, CUV_FORMAT_GRAY16_LE, CUV_FORMAT_GRAY32F,
    CUV_FORMAT_NV12, CUV_FORMAT_I420, CUV_FORMAT_Y42B, CUV_FORMAT_YUY2, CUV_FORMAT_UYVY,
    CUV_FORMAT_BGR, CUV_FORMAT_RGBA, CUV_FORMAT_P010_10LE, CUV_FORMAT_A420 };

  check_sizes (sizes, G_N_ELEMENTS (sizes), formats, G_N_ELEMENTS (formats));
  check_sizes (longest, G_N_ELEMENTS (longest), formats, 1);
}

/* Scaling within one format, which has kernels of its own for whole factors and for enlarging. */
static void
test_scaled_within_a_format (void)
{
  static const int sizes[][4] = { { 1052, 20, 526, 10 }, { 34, 22, 17, 11 }, { 150, 18, 50, 6 },
    { 6, 6, 2, 2 }, { 88, 24, 22, 6 }, { 40, 20, 8, 4 }, { 18, 20, 36, 40 }, { 131, 7, 262, 14 },
    { 99, 5, 263, 37 }, { 1, 1, 9, 9 }, { 20, 7, 20, 8 }, { 20, 20, 10, 40 } };
  static const CuvFormatId formats[] = { CUV_FORMAT_GRAY8, CUV_FORMAT_NV12, CUV_FORMAT_I420,
    CUV_FORMAT_Y42B, CUV_FORMAT_RGBA, CUV_FORMAT_BGRX };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes) * G_N_ELEMENTS (formats); i++) {
    const int *size = sizes[i / 2 / G_N_ELEMENTS (formats)];
    CuvImageDesc from =
        random_desc (random, formats[i / 2 % G_N_ELEMENTS (formats)], size[0], size[1]);

    from.color.cosited_x = from.format->model == CUV_MODEL_YUV && i % 2;
    CuvImageDesc to = { from.format, size[2], size[3], from.color };
    check_conversion (&from, &to, i);
  }
}

/* Every order and depth to every format, at sizes from 2x2 on, and one case in three scaled. */
static void
test_bayer (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < CUV_N_BAYER_FORMATS * CUV_N_COMMON_FORMATS; i++) {
    int width = i % 50 ? g_rand_int_range (random, 2, 14) : 133;
    int height = g_rand_int_range (random, 2, 12);
    CuvImageDesc from =
        cuv_image_desc (CUV_FORMAT_FIRST_BAYER + i % CUV_N_BAYER_FORMATS, width, height);

    if (g_rand_int_range (random, 0, 3) == 0) {
      width = g_rand_int_range (random, 1, 14);
      height = g_rand_int_range (random, 1, 12);
    }

    CuvImageDesc to = random_desc (random, i / CUV_N_BAYER_FORMATS, width, height);
    check_conversion (&from, &to, i);
  }
}

static void
test_unusual_floats (void)
{
  static const double values[] = { NAN, INFINITY, -INFINITY, -7, 300, 0.5 };
  static const double gray[] = { 0, 255, 0, 0, 255, 128 };
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, G_N_ELEMENTS (values), 1);
  g_autoptr (Picture) in = picture_new (&desc);

  for (int x = 0; x < desc.width; x++)
    picture_set (in, 0, x, 0, values[x]);

  for (int height = 1; height <= 2; height++) {
    CuvImageDesc to_float = cuv_image_desc (CUV_FORMAT_GRAY32F, desc.width, height);
    CuvImageDesc to_yuv = cuv_image_desc (CUV_FORMAT_NV12, desc.width, height);

    to_yuv.color.limited_range = FALSE;

    g_autoptr (Picture) floats = convert_on (test_stream (), in, &to_float);
    g_autoptr (Picture) yuv = convert_on (test_stream (), in, &to_yuv);
    for (int x = 0; x < desc.width; x++) {
      double got = picture_get (floats, 0, x, 0);

      g_assert_true (isnan (values[x]) ? isnan (got) : got == values[x]);
      g_assert_cmpfloat (picture_get (yuv, 0, x, 0), ==, gray[x]);
      g_assert_cmpfloat (picture_get (yuv, 1, x / 2, 0), ==, 128);
    }
  }
}

/* Otherwise two runs would give different files. */
static void
test_spare_luma_is_written (void)
{
  CuvImageDesc to = cuv_image_desc (CUV_FORMAT_YUY2, 5, 1);

  for (int width = 5; width <= 6; width++) {
    CuvImageDesc from = cuv_image_desc (CUV_FORMAT_GRAY8, width, 1);
    g_autoptr (Picture) in = picture_new_random (&from, 1);
    g_autoptr (Picture) out = convert_on (test_stream (), in, &to);

    g_assert_cmpfloat (picture_get (out, 0, 5, 0), ==, picture_get (out, 0, 4, 0));
  }
}

static void
test_refuses_what_is_no_picture (void)
{
  const CuvImageDesc good = cuv_image_desc (CUV_FORMAT_RGB, 4, 4);
  const CuvImageDesc bad[] = { cuv_image_desc (CUV_FORMAT_FLOW, 4, 4),
    cuv_image_desc (CUV_FORMAT_RGB, 0, 4), cuv_image_desc (CUV_FORMAT_RGB, 4, CUV_MAX_SIZE + 1),
    cuv_image_desc (CUV_FORMAT_FIRST_BAYER, 1, 4) };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (cuv_convert_new (
        test_stream (), i % 2 ? &good : &bad[i / 2], i % 2 ? &bad[i / 2] : &good, &error));
    g_assert_error (error, CUV_ERROR, CUV_ERROR_SETTINGS);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/same-size", test_same_size);
  g_test_add_func ("/scaled", test_scaled);
  g_test_add_func ("/planar-formats", test_planar_formats);
  g_test_add_func ("/scaled-within-a-format", test_scaled_within_a_format);
  g_test_add_func ("/special-sizes", test_special_sizes);
  g_test_add_func ("/bayer", test_bayer);
  g_test_add_func ("/unusual-floats", test_unusual_floats);
  g_test_add_func ("/spare-luma-is-written", test_spare_luma_is_written);
  g_test_add_func ("/refuses-what-is-no-picture", test_refuses_what_is_no_picture);
  return g_test_run ();
}
