/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/caps.h"

#include <math.h>

GstCaps *
cuv_caps_in_formats (const GstCaps *caps, const char *formats)
{
  g_autoptr (GstCaps) targets = gst_caps_from_string (formats);
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstStructure) rest = gst_structure_copy (gst_caps_get_structure (caps, i));

    gst_structure_remove_fields (rest, "format", "colorimetry", "chroma-site", NULL);
    for (guint t = 0; t < gst_caps_get_size (targets); t++) {
      const GstStructure *target = gst_caps_get_structure (targets, t);

      gst_structure_set_name (rest, gst_structure_get_name (target));

      GstStructure *both = gst_structure_intersect (target, rest);
      if (both)
        result = gst_caps_merge_structure (result, both);
    }
  }
  return result;
}

GstCaps *
cuv_caps_with_color (const GstCaps *caps, const CuvColor *color)
{
  static const char *const standards[] = { GST_VIDEO_COLORIMETRY_BT709,
    GST_VIDEO_COLORIMETRY_BT2020, GST_VIDEO_COLORIMETRY_BT601 };
  GstVideoColorimetry colorimetry;
  double kr, kb;

  for (guint i = 0; i < G_N_ELEMENTS (standards); i++) {
    gst_video_colorimetry_from_string (&colorimetry, standards[i]);
    if (gst_video_color_matrix_get_Kr_Kb (colorimetry.matrix, &kr, &kb) &&
        fabs (kr - color->kr) < 1e-3)
      break;
  }
  colorimetry.range =
      color->limited_range ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;

  g_autofree char *name = gst_video_colorimetry_to_string (&colorimetry);
  GstCaps *result = gst_caps_copy (caps);

  gst_caps_set_simple (result, "colorimetry", G_TYPE_STRING, name, NULL);
  return result;
}

static int
distance (const CuvFormat *from, const CuvFormat *to)
{
  const CuvComponent *a = &from->components[1], *b = &to->components[1];

  return 8 * (ABS (a->shift_x - b->shift_x) + ABS (a->shift_y - b->shift_y)) +
      4 * (cuv_format_bits (to, 0) > cuv_format_bits (from, 0)) +
      ABS (to->n_planes - from->n_planes);
}

int
cuv_format_cost (const CuvFormat *from, const CuvFormat *to)
{
  const CuvComponent *a = &from->components[1], *b = &to->components[1];
  const gboolean has_color = from->model != CUV_MODEL_GRAY;
  const gboolean is_common = cuv_format_is_common (from) || from->model == CUV_MODEL_BAYER;
  const int bits =
      from->model == CUV_MODEL_BAYER ? 8 * (int) from->sample : cuv_format_bits (from, 0);

  return (has_color && to->model == CUV_MODEL_GRAY ? CUV_COST_LOSES_COLOR : 0) |
      (is_common && !cuv_format_is_common (to) ? CUV_COST_LEAVES_COMMON : 0) |
      (from->has_alpha && !to->has_alpha ? CUV_COST_LOSES_ALPHA : 0) |
      MAX (bits - cuv_format_bits (to, 0), 0) * CUV_COST_LOSES_DEPTH |
      (has_color && (b->shift_x > a->shift_x || b->shift_y > a->shift_y) ? CUV_COST_LOSES_CHROMA
                                                                         : 0) |
      (to->model != from->model ? CUV_COST_CHANGES_MODEL : 0) |
      (to != from ? CUV_COST_CHANGES_FORMAT : 0) | (is_common ? 0 : distance (from, to));
}
