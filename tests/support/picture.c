/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/picture.h"

#include <math.h>

Picture *
picture_new (const CuvImageDesc *desc)
{
  CuvLayout layout = cuv_layout_aligned (desc);
  Picture *picture = g_new (Picture, 1);

  *picture = (Picture){ cuv_image_at (desc, &layout, g_malloc0 (layout.size)), layout.size };
  return picture;
}

/* Tests store Bayer in either byte order. */
guint32
picture_white (const CuvFormat *format)
{
  if (format->sample == CUV_SAMPLE_F32)
    return 1;
  return cuv_format_is_picture (format) ? cuv_format_mask (format, 0)
                                        : (1u << 8 * format->sample) - 1;
}

guint32
picture_unit (const CuvFormat *format)
{
  return 1u << format->components[0].low_bit;
}

Picture *
picture_new_random (const CuvImageDesc *desc, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Picture *picture = picture_new (desc);
  void *data = picture->image.planes[0].data;
  const guint32 used_bits =
      desc->format->sample == CUV_SAMPLE_U16 ? picture_white (desc->format) * 0x10001u : ~0u;

  for (gsize i = 0; i < picture->size / 4; i++) {
    if (desc->format->sample == CUV_SAMPLE_F32)
      ((float *) data)[i] = (float) g_rand_double (random);
    else
      ((guint32 *) data)[i] = g_rand_int (random) & used_bits;
  }
  return picture;
}

void
picture_free (Picture *picture)
{
  g_free (picture->image.planes[0].data);
  g_free (picture);
}

static double
load (CuvSample type, const void *sample)
{
  if (type == CUV_SAMPLE_F32)
    return *(const float *) sample;
  return type == CUV_SAMPLE_U16 ? *(const guint16 *) sample : *(const guint8 *) sample;
}

double
picture_get (const Picture *picture, int component, int x, int y)
{
  return load (picture->image.desc.format->sample,
      cuv_channel_at (cuv_image_channel (&picture->image, component), x, y));
}

void
picture_set (Picture *picture, int component, int x, int y, double value)
{
  void *sample = cuv_channel_at (cuv_image_channel (&picture->image, component), x, y);
  const CuvFormat *format = picture->image.desc.format;
  const double unit = picture_unit (format);
  CuvSample type = format->sample;

  if (type == CUV_SAMPLE_F32)
    *(float *) sample = (float) value;
  else if (type == CUV_SAMPLE_U16)
    *(guint16 *) sample =
        (guint16) (unit * round (CLAMP (value, 0, picture_white (format)) / unit));
  else
    *(guint8 *) sample = (guint8) lround (CLAMP (value, 0, 255));
}

double
picture_max_difference (const Picture *a, const Picture *b)
{
  const CuvImageDesc *desc = &a->image.desc;
  double most = 0;

  g_assert_true (desc->format == b->image.desc.format);
  g_assert_cmpint (desc->width, ==, b->image.desc.width);
  g_assert_cmpint (desc->height, ==, b->image.desc.height);

  for (int c = 0; c < desc->format->n_components; c++) {
    CuvChannel left = cuv_image_channel (&a->image, c), right = cuv_image_channel (&b->image, c);

    for (int y = 0; y < left.height; y++) {
      for (int x = 0; x < left.width; x++) {
        double p = load (desc->format->sample, cuv_channel_at (left, x, y));
        double q = load (desc->format->sample, cuv_channel_at (right, x, y));

        if (!isnan (p) != !isnan (q))
          return INFINITY;
        if (fabs (p - q) > most)
          most = fabs (p - q);
      }
    }
  }
  return most;
}

double
picture_psnr (const Picture *a, const Picture *b)
{
  const CuvFormat *format = a->image.desc.format;
  double squares = 0, count = 0;

  for (int c = 0; c < format->n_components; c++) {
    const CuvChannel size = cuv_image_channel (&a->image, c);

    for (int y = 0; y < size.height; y++) {
      for (int x = 0; x < size.width; x++, count++)
        squares += pow (picture_get (a, c, x, y) - picture_get (b, c, x, y), 2);
    }
  }
  return 20 * log10 (picture_white (format)) - 10 * log10 (squares / count);
}

static void
wait_for (CuvStream *stream)
{
  g_autoptr (GError) error = NULL;

  cuv_stream_sync (stream, &error);
  g_assert_no_error (error);
}

CuvBlock *
picture_alloc_poisoned (CuvStream *stream, const CuvImageDesc *desc, CuvImage *image)
{
  g_autoptr (GError) error = NULL;
  CuvBlock *block = cuv_image_alloc (stream, desc, image, &error);

  g_assert_no_error (error);
  cuv_stream_fill (stream, block->data, 0xcd, block->size);
  return block;
}

CuvBlock *
picture_upload (CuvStream *stream, const Picture *picture, CuvImage *image)
{
  CuvBlock *block = picture_alloc_poisoned (stream, &picture->image.desc, image);

  cuv_image_copy (stream, image, &picture->image);
  wait_for (stream);
  return block;
}

Picture *
picture_download (CuvStream *stream, const CuvImage *image)
{
  Picture *picture = picture_new (&image->desc);

  cuv_image_copy (stream, &picture->image, image);
  wait_for (stream);
  return picture;
}
