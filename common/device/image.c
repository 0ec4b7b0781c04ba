/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/image.h"

#include <math.h>

/* Two memory sectors. Common video widths are multiples of it, so their frames have no padding
 * and move in one linear copy. */
#define PITCH_ALIGN 64

CuvImageDesc
cuv_image_desc (CuvFormatId format, int width, int height)
{
  CuvColor color = { 0.299f, 0.114f,
    .limited_range = cuv_format_get (format)->model == CUV_MODEL_YUV };

  return (CuvImageDesc){ cuv_format_get (format), width, height, color };
}

gboolean
cuv_image_desc_equal (const CuvImageDesc *a, const CuvImageDesc *b)
{
  const CuvColor *p = &a->color, *q = &b->color;

  return a->format == b->format && a->width == b->width && a->height == b->height &&
      p->kr == q->kr && p->kb == q->kb && p->limited_range == q->limited_range &&
      p->cosited_x == q->cosited_x && p->cosited_y == q->cosited_y;
}

CuvCoding
cuv_image_coding (const CuvImageDesc *desc, int component)
{
  const CuvFormat *format = desc->format;

  if (format->sample == CUV_SAMPLE_F32)
    return (CuvCoding){ 0, 1 };

  /* What one level of eight bits comes to. */
  const double level =
      ldexp (1, cuv_format_bits (format, component) + format->components[component].low_bit - 8);
  const double largest = cuv_format_mask (format, component);
  const gboolean is_limited = desc->color.limited_range && component < 3;

  if (format->model == CUV_MODEL_YUV && (component == 1 || component == 2))
    return (CuvCoding){ 128 * level, is_limited ? 224 * level : largest };
  return is_limited ? (CuvCoding){ 16 * level, 219 * level } : (CuvCoding){ 0, largest };
}

static int
subsample (int size, int shift)
{
  return (size + (1 << shift) - 1) >> shift;
}

int
cuv_plane_row_bytes (const CuvImageDesc *desc, int plane)
{
  const CuvStorage storage = desc->format->storage;
  int bytes = 0;

  if (storage == CUV_STORAGE_PALETTE && plane == 1)
    return CUV_PALETTE_BYTES;

  for (int i = 0; i < desc->format->n_components; i++) {
    const CuvComponent *c = &desc->format->components[i];

    if (c->plane == plane)
      bytes = MAX (bytes, subsample (desc->width, c->shift_x) * c->step);
  }
  return storage == CUV_STORAGE_TRIPLES ? (bytes + 2) / 3 * 4 : bytes;
}

int
cuv_plane_rows (const CuvImageDesc *desc, int plane)
{
  for (int i = 0; i < desc->format->n_components; i++) {
    if (desc->format->components[i].plane == plane)
      return subsample (desc->height, desc->format->components[i].shift_y);
  }
  return desc->format->storage == CUV_STORAGE_PALETTE && plane == 1;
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
cuv_image_copy_plane (CuvStream *stream, const CuvImage *dst, const CuvImage *src, int p)
{
  cuv_stream_copy_2d (stream, dst->planes[p].data, dst->planes[p].pitch, src->planes[p].data,
      src->planes[p].pitch, cuv_plane_row_bytes (&src->desc, p), cuv_plane_rows (&src->desc, p));
}

void
cuv_image_copy (CuvStream *stream, const CuvImage *dst, const CuvImage *src)
{
  for (int p = 0; p < src->desc.format->n_planes; p++)
    cuv_image_copy_plane (stream, dst, src, p);
}
