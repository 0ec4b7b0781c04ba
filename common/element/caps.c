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
