/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/color.h"

#include <math.h>

float
cuv_color_sample (const CuvImageDesc *desc, int component, guint32 argb)
{
  const CuvFormat *format = desc->format;
  const CuvColor *color = &desc->color;
  float rgb[3] = { argb >> 16 & 0xff, argb >> 8 & 0xff, argb & 0xff };
  float luma = rgb[1] + color->kr * (rgb[0] - rgb[1]) + color->kb * (rgb[2] - rgb[1]);
  float level = format->model == CUV_MODEL_RGB && component < 3 ? rgb[component] : luma;

  if (component == 3)
    level = format->has_alpha ? argb >> 24 : 255;
  else if (format->model == CUV_MODEL_YUV && component == 1)
    level = (rgb[2] - luma) / (1 - color->kb) / 2;
  else if (format->model == CUV_MODEL_YUV && component == 2)
    level = (rgb[0] - luma) / (1 - color->kr) / 2;

  if (format->sample == CUV_SAMPLE_F32)
    return level / 255;

  const CuvCoding coding = cuv_image_coding (desc, component);
  const double unit = 1 << format->components[component].low_bit;

  return (float) fmin (round ((coding.offset + level * coding.gain / 255) / unit) * unit,
      cuv_format_mask (format, component));
}
