/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/caps.h"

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
