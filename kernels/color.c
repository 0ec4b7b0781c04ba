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
    return format->has_alpha ? argb >> 24 : 255;
  if (format->sample == CUV_SAMPLE_F32)
    return level / 255;

  if (format->model == CUV_MODEL_YUV && component > 0) {
    float chroma =
        component == 1 ? (rgb[2] - luma) / (1 - color->kb) : (rgb[0] - luma) / (1 - color->kr);

    level = 128 + chroma * (color->limited_range ? 112.0f / 255 : 0.5f);
  } else if (color->limited_range) {
    level = 16 + level * 219 / 255;
  }
  if (format->sample == CUV_SAMPLE_U16)
    return roundf (level * (color->limited_range ? 256 : 257));
  return fminf (roundf (level), 255);
}
