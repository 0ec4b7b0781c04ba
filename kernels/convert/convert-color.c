/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one matrix that does all of a conversion's colour work. */
#include "kernels/convert/convert-private.h"

static double
largest_sample (const CuvFormat *format)
{
  return format->sample == CUV_SAMPLE_F32 ? 1 : cuv_format_mask (format, 0);
}

/* Gray and Bayer have one component for all three colours. */
static CuvCoding
coding (const CuvImageDesc *desc, int index)
{
  return cuv_image_coding (desc, MIN (index, desc->format->n_components - 1));
}

int
convert_stored_component (const CuvFormat *format, int index)
{
  gboolean is_bgr = format->model == CUV_MODEL_BAYER
      ? format->mosaic.red_y != 0
      : format->model == CUV_MODEL_RGB && format->components[0].offset != 0;

  return is_bgr ? 2 - index : index;
}

static void
decode (const CuvImageDesc *desc, const double stored[3], double rgb[3])
{
  double kr = desc->color.kr, kb = desc->color.kb, value[3];
  gboolean is_rgb = desc->format->model == CUV_MODEL_RGB || desc->format->model == CUV_MODEL_BAYER;

  for (int i = 0; i < 3; i++) {
    CuvCoding code = coding (desc, i);

    value[convert_stored_component (desc->format, i)] = (stored[i] - code.offset) / code.gain;
  }

  for (int c = 0; c < 3; c++)
    rgb[c] = value[is_rgb ? c : 0];
  if (desc->format->model == CUV_MODEL_YUV) {
    rgb[0] += 2 * (1 - kr) * value[2];
    rgb[2] += 2 * (1 - kb) * value[1];
    rgb[1] = (value[0] - kr * rgb[0] - kb * rgb[2]) / (1 - kr - kb);
  }
}

/* Stored component @index of the colour @rgb, on a scale of 0 to 1. */
static double
encode (const CuvImageDesc *desc, const double rgb[3], int index)
{
  double kr = desc->color.kr, kb = desc->color.kb;
  double luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  double yuv[3] = { luma, (rgb[2] - luma) / (2 * (1 - kb)), (rgb[0] - luma) / (2 * (1 - kr)) };
  const double *value = desc->format->model == CUV_MODEL_RGB ? rgb : yuv;
  CuvCoding code = coding (desc, index);

  return (code.offset + code.gain * value[convert_stored_component (desc->format, index)]) /
      largest_sample (desc->format);
}

/* The conversion is affine, so its results at the origin and one step along each axis define it. */
void
convert_color_matrix (const CuvImageDesc *in, const CuvImageDesc *out, float matrix[3][4])
{
  double rgb[4][3];

  for (int column = 0; column < 4; column++)
    decode (in, (const double[]){ column == 0, column == 1, column == 2 }, rgb[column]);

  for (int row = 0; row < 3; row++) {
    double origin = encode (out, rgb[3], row);

    for (int column = 0; column < 4; column++) {
      double value = column < 3 ? encode (out, rgb[column], row) - origin : origin;

      /* Terms that cancel must be exactly 0, for their inputs to go unread. */
      matrix[row][column] = fabs (value) < 1e-12 ? 0 : (float) value;
    }
  }
}
