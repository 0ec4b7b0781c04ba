/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/convert/fixate.h"

#include <math.h>

#include "common/element/caps.h"

#define PAR "pixel-aspect-ratio"

/* GStreamer takes YUV that is taller than this to be BT.709, with cosited chroma. */
#define SD_HEIGHT 576

/* The value nearest to @wanted that the size field @name allows. */
static int
nearest_side (const GstStructure *s, const char *name, double wanted)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (s);
  int side = (int) lround (CLAMP (wanted, 1, CUV_MAX_SIZE));

  gst_structure_fixate_field_nearest_int (copy, name, side);
  gst_structure_get_int (copy, name, &side);
  return side;
}

static void
get_par (const GstStructure *s, int *n, int *d)
{
  if (!gst_structure_get_fraction (s, PAR, n, d) || *n <= 0)
    *n = *d = 1;
}

static void
fixate_par (GstStructure *s, int n, int d)
{
  if (gst_structure_has_field (s, PAR))
    gst_structure_fixate_field_nearest_fraction (s, PAR, n, d);
  else
    gst_structure_set (s, PAR, GST_TYPE_FRACTION, n, d, NULL);
}

/* Keeps the shape of the picture. Pixels change theirs only if no allowed size will do, because
 * few programs outside a player look at the pixel aspect ratio. */
static void
fixate_size (GstStructure *s, const GstStructure *input, const CuvImageDesc *in)
{
  g_autoptr (GstStructure) trial = gst_structure_copy (s);
  int in_n, in_d, n, d;

  get_par (input, &in_n, &in_d);
  fixate_par (trial, in_n, in_d);
  get_par (trial, &n, &d);

  double shape = (double) in->width / in->height * in_n / in_d * d / n;
  int height = nearest_side (s, "height", in->height);
  int width = nearest_side (s, "width", height * shape);

  if (fabs (width - height * shape) > 0.5) {
    height = nearest_side (s, "height", width / shape);
    if (fabs (height - width / shape) > 0.5)
      gst_util_fraction_multiply (in_n, in_d, in->width * height, in->height * width, &n, &d);
  }
  gst_structure_set (s, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  fixate_par (s, n, d);
}

static void
prefer_string (GstStructure *s, const char *name, const char *value)
{
  if (gst_structure_has_field (s, name))
    gst_structure_fixate_field_string (s, name, value);
  else
    gst_structure_set (s, name, G_TYPE_STRING, value, NULL);
}

/* YUV always names its colorimetry. The default depends on the height, so a frame that left it
 * unsaid would change its meaning with its size. */
static void
fixate_color (
    GstStructure *s, const CuvFormat *format, const GstStructure *input, const CuvImageDesc *in)
{
  gboolean same_model = format->model == in->format->model;
  const char *colorimetry = same_model ? gst_structure_get_string (input, "colorimetry") : NULL;
  const char *site = same_model ? gst_structure_get_string (input, "chroma-site") : NULL;
  int height = in->height;

  if (format->model == CUV_MODEL_YUV) {
    if (!same_model)
      gst_structure_get_int (s, "height", &height);
    prefer_string (s, "colorimetry", colorimetry ?: height > SD_HEIGHT ? "bt709" : "bt601");
    prefer_string (s, "chroma-site", site ?: height > SD_HEIGHT ? "mpeg2" : "jpeg");
  } else if (format->model == CUV_MODEL_RGB) {
    prefer_string (s, "colorimetry", colorimetry ?: "sRGB");
  } else if (colorimetry && format->sample != CUV_SAMPLE_F32) {
    prefer_string (s, "colorimetry", colorimetry);
  }
}

GstCaps *
cuv_caps_fixate_nearest (GstCaps *allowed, GstCaps *input)
{
  const CuvFormat *best_format = NULL;
  int best_cost = G_MAXINT;
  guint best = 0;
  CuvFrameInfo info;

  /* Input that makes no sense gets its error message when the caps are set. */
  if (gst_caps_is_subset (input, allowed) || !cuv_frame_info_from_caps (&info, input, NULL))
    return gst_caps_ref (input);

  const CuvImageDesc *in = &info.desc;
  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    const GstStructure *s = gst_caps_get_structure (allowed, i);
    const GValue *names = gst_structure_get_value (s, "format");
    gboolean is_list = GST_VALUE_HOLDS_LIST (names);
    gboolean keeps_size = nearest_side (s, "width", in->width) == in->width &&
        nearest_side (s, "height", in->height) == in->height;

    for (guint f = 0; f < (is_list ? gst_value_list_get_size (names) : 1); f++) {
      const CuvFormat *format = cuv_format_from_name (
          g_value_get_string (is_list ? gst_value_list_get_value (names, f) : names));
      int cost = cuv_format_cost (in->format, format) | (keeps_size ? 0 : CUV_COST_CHANGES_SIZE);

      if (cost < best_cost) {
        best = i;
        best_format = format;
        best_cost = cost;
      }
    }
  }
  if (!best_format)
    return gst_caps_new_empty ();

  GstCaps *result = gst_caps_copy_nth (allowed, best);
  GstStructure *s = gst_caps_get_structure (result, 0);

  gst_structure_set (s, "format", G_TYPE_STRING, best_format->name, NULL);
  fixate_size (s, gst_caps_get_structure (input, 0), in);
  fixate_color (s, best_format, gst_caps_get_structure (input, 0), in);
  return gst_caps_fixate (result);
}
