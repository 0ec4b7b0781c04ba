/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/scene.h"

#include <gst/app/gstappsink.h>
#include <math.h>
#include <string.h>

#include "common/device/parallel.h"
#include "tests/support/harness.h"

Picture *
scene_load (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "filesrc name=file ! pngdec ! videoconvert ! video/x-raw,format=RGB ! appsink name=sink",
      &error);

  g_assert_no_error (error);
  gst_object_ref_sink (pipeline);

  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_object_set (file, "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstSample) sample =
      gst_app_sink_try_pull_preroll (GST_APP_SINK (sink), 60 * GST_SECOND);
  CuvFrameInfo info;

  if (!sample || !cuv_frame_info_from_caps (&info, gst_sample_get_caps (sample), NULL))
    g_error ("cannot read %s", path);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return harness_picture (gst_sample_get_buffer (sample), &info);
}

/* From -1 to 1. */
static double
lattice (int x, int y, guint32 seed)
{
  guint32 h = (guint32) x * 0x9e3779b1u ^ (guint32) y * 0x85ebca77u ^ seed * 0xc2b2ae3du;

  h = (h ^ h >> 15) * 0x2c1b3c6du;
  h = (h ^ h >> 12) * 0x297a2d39u;
  return (h ^ h >> 15) / (double) G_MAXINT32 - 1;
}

static double
smooth_noise (double x, double y, guint32 seed)
{
  int i = (int) floor (x), j = (int) floor (y);
  double s = x - i, t = y - j;

  s = s * s * (3 - 2 * s);
  t = t * t * (3 - 2 * t);
  return (1 - t) * ((1 - s) * lattice (i, j, seed) + s * lattice (i + 1, j, seed)) +
      t * ((1 - s) * lattice (i, j + 1, seed) + s * lattice (i + 1, j + 1, seed));
}

typedef struct {
  Picture *picture;
  double dx, dy;
} Texture;

static void
generate_rows (const void *args, int first, int end)
{
  const Texture *t = args;
  const int width = t->picture->image.desc.width;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < width; x++) {
      double u = x - t->dx, v = y - t->dy, gray = 128;

      for (int period = 4; period <= MAX (256, width / 2); period *= 2)
        gray += 24 * smooth_noise (u / period, v / period, period);
      for (int c = 0; c < 3; c++)
        picture_set (t->picture, c, x, y, gray + 30 * smooth_noise (u / 48, v / 48, c));
    }
  }
}

Picture *
scene_generate (int width, int height, double dx, double dy)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGB, width, height);
  Picture *picture = picture_new (&desc);

  cuv_parallel_rows (generate_rows, &(Texture){ picture, dx, dy }, height);
  return picture;
}

static int
mirror (int i, int size)
{
  i %= 2 * size;
  return i < size ? i : 2 * size - 1 - i;
}

/* Component @c of the colour @rgb, on a scale of 0 to 255. */
static double
encode (const CuvImageDesc *desc, int c, const guint8 *rgb)
{
  const CuvColor *color = &desc->color;
  double luma = color->kr * (double) rgb[0] + (1.0 - color->kr - color->kb) * rgb[1] +
      color->kb * (double) rgb[2];

  if (c == 3)
    return 255;
  if (desc->format->model == CUV_MODEL_RGB || c == 0) {
    double value = desc->format->model == CUV_MODEL_RGB ? rgb[c] : luma;

    return color->limited_range ? 16 + value * 219 / 255 : value;
  }

  double chroma =
      c == 1 ? (rgb[2] - luma) / (2 - 2.0 * color->kb) : (rgb[0] - luma) / (2 - 2.0 * color->kr);
  return 128 + chroma * (color->limited_range ? 224.0 / 255 : 1);
}

static Picture *
render_pixels (const Picture *rgb, const CuvImageDesc *desc)
{
  const CuvFormat *format = desc->format;
  CuvChannel source = cuv_image_channel (&rgb->image, 0);
  Picture *picture = picture_new (desc);
  double scale = 1;

  if (format->sample == CUV_SAMPLE_U16)
    scale = desc->color.limited_range ? (picture_white (format) + picture_unit (format)) / 256.0
                                      : picture_white (format) / 255.0;
  else if (format->sample == CUV_SAMPLE_F32)
    scale = 1.0 / 255;

  for (int c = 0; c < format->n_components; c++) {
    CuvChannel channel = cuv_image_channel (&picture->image, c);

    for (int y = 0; y < channel.height; y++) {
      for (int x = 0; x < channel.width; x++) {
        const guint8 *pixel =
            cuv_channel_at (source, mirror (x << format->components[c].shift_x, source.width),
                mirror (y << format->components[c].shift_y, source.height));

        picture_set (picture, c, x, y, scale * encode (desc, c, pixel));
      }
    }
  }
  return picture;
}

/* The mirrored scene repeats, so most of a large picture is a copy. */
Picture *
scene_render (const Picture *rgb, const CuvImageDesc *desc)
{
  CuvImageDesc period = *desc;

  period.width = MIN (desc->width, 2 * rgb->image.desc.width);
  period.height = MIN (desc->height, 2 * rgb->image.desc.height);

  g_autoptr (Picture) tile = render_pixels (rgb, &period);
  Picture *picture = picture_new (desc);

  for (int p = 0; p < desc->format->n_planes; p++) {
    int bytes = cuv_plane_row_bytes (desc, p), tile_bytes = cuv_plane_row_bytes (&period, p);

    for (int y = 0; y < cuv_plane_rows (desc, p); y++) {
      const guint8 *from = cuv_plane_row (tile->image.planes[p], y % cuv_plane_rows (&period, p));

      for (int x = 0; x < bytes; x += tile_bytes)
        memcpy (cuv_plane_row (picture->image.planes[p], y) + x, from, MIN (tile_bytes, bytes - x));
    }
  }
  return picture;
}
