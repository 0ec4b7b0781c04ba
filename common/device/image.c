/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/image.h"

/* Two memory sectors. Common video widths are multiples of it, so their frames have no padding
 * and move in one linear copy. */
#define PITCH_ALIGN 64

/* clang-format off */
#define FORMAT(id, name, model, sample, ...) \
  [CUV_FORMAT_##id] = { CUV_FORMAT_##id, name, CUV_MODEL_##model, CUV_SAMPLE_##sample, __VA_ARGS__ }

#define MOSAIC(index, name, sample, ...) \
  [CUV_FORMAT_FIRST_BAYER + (index)] = { CUV_FORMAT_FIRST_BAYER + (index), name, CUV_MODEL_BAYER, \
    CUV_SAMPLE_##sample, 1, 1, { { 0, 0, CUV_SAMPLE_##sample } }, .mosaic = { __VA_ARGS__ } }
#define BAYER(index, suffix, sample, ...) \
  MOSAIC (4 * (index), "rggb" suffix, sample, 0, 0, __VA_ARGS__), \
  MOSAIC (4 * (index) + 1, "grbg" suffix, sample, 1, 0, __VA_ARGS__), \
  MOSAIC (4 * (index) + 2, "gbrg" suffix, sample, 0, 1, __VA_ARGS__), \
  MOSAIC (4 * (index) + 3, "bggr" suffix, sample, 1, 1, __VA_ARGS__)

/* After the counts of planes and components: { plane, offset, step, shift_x, shift_y } for each. */
static const CuvFormat formats[CUV_N_FORMATS] = {
  FORMAT (GRAY8, "GRAY8", GRAY, U8, 1, 1, { { 0, 0, 1 } }),
  FORMAT (GRAY16_LE, "GRAY16_LE", GRAY, U16, 1, 1, { { 0, 0, 2 } }),
  FORMAT (NV12, "NV12", YUV, U8, 2, 3, { { 0, 0, 1 }, { 1, 0, 2, 1, 1 }, { 1, 1, 2, 1, 1 } }),
  FORMAT (I420, "I420", YUV, U8, 3, 3, { { 0, 0, 1 }, { 1, 0, 1, 1, 1 }, { 2, 0, 1, 1, 1 } }),
  FORMAT (Y42B, "Y42B", YUV, U8, 3, 3, { { 0, 0, 1 }, { 1, 0, 1, 1 }, { 2, 0, 1, 1 } }),
  FORMAT (YUY2, "YUY2", YUV, U8, 1, 3, { { 0, 0, 2 }, { 0, 1, 4, 1 }, { 0, 3, 4, 1 } }),
  FORMAT (UYVY, "UYVY", YUV, U8, 1, 3, { { 0, 1, 2 }, { 0, 0, 4, 1 }, { 0, 2, 4, 1 } }),
  FORMAT (RGB, "RGB", RGB, U8, 1, 3, { { 0, 0, 3 }, { 0, 1, 3 }, { 0, 2, 3 } }),
  FORMAT (BGR, "BGR", RGB, U8, 1, 3, { { 0, 2, 3 }, { 0, 1, 3 }, { 0, 0, 3 } }),
  FORMAT (RGBA, "RGBA", RGB, U8, 1, 4, { { 0, 0, 4 }, { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } }, TRUE),
  FORMAT (BGRA, "BGRA", RGB, U8, 1, 4, { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 }, { 0, 3, 4 } }, TRUE),
  FORMAT (RGBX, "RGBx", RGB, U8, 1, 4, { { 0, 0, 4 }, { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } }),
  FORMAT (BGRX, "BGRx", RGB, U8, 1, 4, { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 }, { 0, 3, 4 } }),
  FORMAT (GRAY32F, "GRAY32F", GRAY, F32, 1, 1, { { 0, 0, 4 } }),
  FORMAT (FLOW, "FLOW", FLOW, F32, 1, 2, { { 0, 0, 8 }, { 0, 4, 8 } }),
  BAYER (0, "", U8, 8),
  BAYER (1, "10le", U16, 10), BAYER (2, "10be", U16, 10, TRUE),
  BAYER (3, "12le", U16, 12), BAYER (4, "12be", U16, 12, TRUE),
  BAYER (5, "14le", U16, 14), BAYER (6, "14be", U16, 14, TRUE),
  BAYER (7, "16le", U16, 16), BAYER (8, "16be", U16, 16, TRUE),
};
/* clang-format on */

const CuvFormat *
cuv_format_get (CuvFormatId id)
{
  return &formats[id];
}

const CuvFormat *
cuv_format_from_name (const char *name)
{
  for (int i = 0; i < CUV_N_FORMATS; i++) {
    if (i != CUV_FORMAT_FLOW && g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  }
  return NULL;
}

CuvImageDesc
cuv_image_desc (CuvFormatId format, int width, int height)
{
  CuvColor color = { 0.299f, 0.114f, .limited_range = formats[format].model == CUV_MODEL_YUV };

  return (CuvImageDesc){ &formats[format], width, height, color };
}

gboolean
cuv_image_desc_equal (const CuvImageDesc *a, const CuvImageDesc *b)
{
  const CuvColor *p = &a->color, *q = &b->color;

  return a->format == b->format && a->width == b->width && a->height == b->height &&
      p->kr == q->kr && p->kb == q->kb && p->limited_range == q->limited_range &&
      p->cosited_x == q->cosited_x && p->cosited_y == q->cosited_y;
}

static int
subsample (int size, int shift)
{
  return (size + (1 << shift) - 1) >> shift;
}

int
cuv_plane_row_bytes (const CuvImageDesc *desc, int plane)
{
  int bytes = 0;

  for (int i = 0; i < desc->format->n_components; i++) {
    const CuvComponent *c = &desc->format->components[i];

    if (c->plane == plane)
      bytes = MAX (bytes, subsample (desc->width, c->shift_x) * c->step);
  }
  return bytes;
}

int
cuv_plane_rows (const CuvImageDesc *desc, int plane)
{
  for (int i = 0; i < desc->format->n_components; i++) {
    if (desc->format->components[i].plane == plane)
      return subsample (desc->height, desc->format->components[i].shift_y);
  }
  return 0;
}

CuvLayout
cuv_layout_aligned (const CuvImageDesc *desc)
{
  CuvLayout layout = { 0 };

  for (int p = 0; p < desc->format->n_planes; p++) {
    layout.offsets[p] = layout.size;
    layout.pitches[p] = (cuv_plane_row_bytes (desc, p) + PITCH_ALIGN - 1) & -PITCH_ALIGN;
    layout.size += (gsize) layout.pitches[p] * cuv_plane_rows (desc, p);
  }
  return layout;
}

CuvImage
cuv_image_at (const CuvImageDesc *desc, const CuvLayout *layout, guint8 *data)
{
  CuvImage image = { *desc };

  for (int p = 0; p < desc->format->n_planes; p++)
    image.planes[p] = (CuvPlane){ data + layout->offsets[p], layout->pitches[p] };
  return image;
}

CuvBlock *
cuv_image_alloc (CuvStream *stream, const CuvImageDesc *desc, CuvImage *image, GError **error)
{
  CuvLayout layout = cuv_layout_aligned (desc);
  CuvBlock *block = cuv_block_new (stream, CUV_BLOCK_DEVICE, layout.size, error);

  if (block)
    *image = cuv_image_at (desc, &layout, block->data);
  return block;
}

CuvChannel
cuv_image_channel (const CuvImage *image, int component)
{
  const CuvComponent *c = &image->desc.format->components[component];
  const CuvPlane *plane = &image->planes[c->plane];

  return (CuvChannel){ plane->data + c->offset, plane->pitch, c->step,
    subsample (image->desc.width, c->shift_x), subsample (image->desc.height, c->shift_y) };
}

gboolean
cuv_image_is_aligned (const CuvImage *image)
{
  guintptr bits = 0;

  for (int p = 0; p < image->desc.format->n_planes; p++)
    bits |= (guintptr) image->planes[p].data | (guintptr) image->planes[p].pitch;
  return bits % CUV_ROW_ALIGN == 0;
}

void
cuv_image_copy (CuvStream *stream, const CuvImage *dst, const CuvImage *src)
{
  for (int p = 0; p < src->desc.format->n_planes; p++)
    cuv_stream_copy_2d (stream, dst->planes[p].data, dst->planes[p].pitch, src->planes[p].data,
        src->planes[p].pitch, cuv_plane_row_bytes (&src->desc, p), cuv_plane_rows (&src->desc, p));
}
