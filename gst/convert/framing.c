/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/convert/framing.h"

#include <math.h>

#define PAR "pixel-aspect-ratio"

static const struct {
  const char *tag;
  gboolean transposes, flips_x, flips_y;
} directions[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
  [GST_VIDEO_ORIENTATION_90R] = { "rotate-90", TRUE, TRUE, FALSE },
  [GST_VIDEO_ORIENTATION_180] = { "rotate-180", FALSE, TRUE, TRUE },
  [GST_VIDEO_ORIENTATION_90L] = { "rotate-270", TRUE, FALSE, TRUE },
  [GST_VIDEO_ORIENTATION_HORIZ] = { "flip-rotate-0", FALSE, TRUE, FALSE },
  [GST_VIDEO_ORIENTATION_VERT] = { "flip-rotate-180", FALSE, FALSE, TRUE },
  [GST_VIDEO_ORIENTATION_UL_LR] = { "flip-rotate-270", TRUE, FALSE, FALSE },
  [GST_VIDEO_ORIENTATION_UR_LL] = { "flip-rotate-90", TRUE, TRUE, TRUE },
};

GstVideoOrientationMethod
cuv_direction_from_tag (const char *orientation)
{
  for (guint i = 0; i < G_N_ELEMENTS (directions); i++) {
    if (g_strcmp0 (directions[i].tag, orientation) == 0)
      return i;
  }
  return GST_VIDEO_ORIENTATION_IDENTITY;
}

GstCaps *
cuv_framing_apply_to_caps (const CuvFraming *self, GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);
  GstStructure *s = gst_caps_get_structure (result, 0);
  const gboolean transposes = directions[self->direction].transposes;
  int width = 1, height = 1, n, d;

  /* Too large a crop gets its error message with the first frame. */
  gst_structure_get (s, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  gst_structure_set (s, transposes ? "height" : "width", G_TYPE_INT,
      MAX (width - self->left - self->right, 1), transposes ? "width" : "height", G_TYPE_INT,
      MAX (height - self->top - self->bottom, 1), NULL);
  if (transposes && gst_structure_get_fraction (s, PAR, &n, &d) && n > 0)
    gst_structure_set (s, PAR, GST_TYPE_FRACTION, d, n, NULL);
  return result;
}

static double
pixel_shape (GstCaps *caps)
{
  int n, d;

  return gst_structure_get_fraction (gst_caps_get_structure (caps, 0), PAR, &n, &d) && n > 0
      ? (double) n / d
      : 1;
}

/* It starts on an even pixel, so that no chroma sample is half border there. */
static void
centre (int *start, int *size, double wanted)
{
  const int narrowed = (int) lround (CLAMP (wanted, 1, *size));

  *start = (*size - narrowed) / 2 & ~1;
  *size = narrowed;
}

gboolean
cuv_framing_apply (
    const CuvFraming *self, GstCaps *in, GstCaps *out, CuvConvertGeometry *geometry, GError **error)
{
  const CuvRect whole = geometry->source;
  CuvRect *source = &geometry->source, *target = &geometry->target;

  if (self->direction == GST_VIDEO_ORIENTATION_CUSTOM) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "video-direction=custom means nothing here. For other angles, use cudawarp");
    return FALSE;
  }

  *source = (CuvRect){ whole.x + self->left, whole.y + self->top,
    whole.width - self->left - self->right, whole.height - self->top - self->bottom };
  if (source->width < 1 || source->height < 1) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "Cropping %d+%d columns and %d+%d rows leaves nothing of %dx%d frames. Crop less",
        self->left, self->right, self->top, self->bottom, whole.width, whole.height);
    return FALSE;
  }

  geometry->transposes = directions[self->direction].transposes;
  geometry->flips_x = directions[self->direction].flips_x;
  geometry->flips_y = directions[self->direction].flips_y;
  if (self->adds_borders) {
    const double seen = pixel_shape (in) * source->width / source->height;
    const double shape = (geometry->transposes ? 1 / seen : seen) / pixel_shape (out);
    const CuvRect frame = *target;

    centre (&target->x, &target->width, frame.height * shape);
    centre (&target->y, &target->height, frame.width / shape);
  }
  return TRUE;
}

/* An interval along one axis, as fractions of the picture. */
typedef struct {
  double low, high;
} Interval;

static Interval
within (double start, double size, int part_start, int part_size)
{
  return (Interval){ MAX (start - part_start, 0) / part_size,
    MIN (start + size - part_start, part_size) / part_size };
}

static void
place (Interval i, gboolean flips, int part_start, int part_size, int *start, int *size)
{
  *start = part_start + (int) lround ((flips ? 1 - i.high : i.low) * part_size);
  *size = part_start + (int) lround ((flips ? 1 - i.low : i.high) * part_size) - *start;
}

gboolean
cuv_geometry_map_rect (const CuvConvertGeometry *g, GstVideoRectangle *rect)
{
  const Interval x = within (rect->x, rect->w, g->source.x, g->source.width);
  const Interval y = within (rect->y, rect->h, g->source.y, g->source.height);

  if (x.low >= x.high || y.low >= y.high)
    return FALSE;
  place (g->transposes ? y : x, g->flips_x, g->target.x, g->target.width, &rect->x, &rect->w);
  place (g->transposes ? x : y, g->flips_y, g->target.y, g->target.height, &rect->y, &rect->h);
  return TRUE;
}
