/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Any conversion, one output sample at a time. */
#pragma once

#include "kernels/convert/convert-math.h"

/* The input samples under one output sample. The two at the ends count in part. */
typedef struct {
  int first, last;
  float first_weight, last_weight;
} ConvertSpan;

CUV_INLINE ConvertSpan
convert_span (const ConvertAxis *axis, int index)
{
  const float unit = 1.0f / 4294967296.0f;
  int64_t start = axis->origin + index * axis->step, end = start + axis->span - 1;
  ConvertSpan span = { (int) (start >> 32), (int) (end >> 32),
    (float) ~(uint32_t) start * unit + unit, (float) (uint32_t) end * unit + unit };

  return span;
}

CUV_INLINE float
convert_weight (ConvertSpan span, int index)
{
  return index == span.first ? span.first_weight : index == span.last ? span.last_weight : 1.0f;
}

/* What one position on a grid holds. */
typedef enum {
  CONVERT_READ_U8,
  CONVERT_READ_U16,
  CONVERT_READ_FLOAT,
  CONVERT_READ_CHROMA,
  CONVERT_READ_RGB24,
  CONVERT_READ_RGB32,
} ConvertRead;

CUV_INLINE ConvertPixel
convert_read (const CuvChannel *channels, ConvertRead kind, int x, int y)
{
  const uint8_t *sample = cuv_channel_at (channels[0], x, y);
  ConvertPixel pixel = { { 0 } };

  switch (kind) {
    case CONVERT_READ_U8:
      pixel.c[0] = *sample;
      break;
    case CONVERT_READ_U16:
      pixel.c[0] = *(const uint16_t *) sample;
      break;
    case CONVERT_READ_FLOAT:
      pixel.c[0] = *(const float *) sample;
      break;
    case CONVERT_READ_CHROMA:
      pixel.c[0] = *sample;
      pixel.c[1] = *cuv_channel_at (channels[1], x, y);
      break;
    case CONVERT_READ_RGB24:
      for (int c = 0; c < 3; c++)
        pixel.c[c] = sample[c];
      break;
    case CONVERT_READ_RGB32:
      for (int c = 0; c < 4; c++)
        pixel.c[c] = cuv_byte (*(const uint32_t *) sample, c);
      break;
  }
  return pixel;
}

/* The mean of the input under output sample (@x, @y). The edges repeat outwards. */
CUV_INLINE ConvertPixel
convert_mean (
    const CuvChannel *channels, ConvertRead kind, const ConvertMapping *mapping, int x, int y)
{
  ConvertSpan columns = convert_span (&mapping->x, x), rows = convert_span (&mapping->y, y);
  float scale = mapping->x.inverse_span * mapping->y.inverse_span;
  ConvertPixel mean = { { 0 } };

  for (int j = rows.first; j <= rows.last; j++) {
    ConvertPixel sum = { { 0 } };

    for (int i = columns.first; i <= columns.last; i++) {
      ConvertPixel pixel = convert_read (
          channels, kind, convert_clamp (i, channels->width), convert_clamp (j, channels->height));

      for (int c = 0; c < 4; c++)
        sum.c[c] += convert_weight (columns, i) * pixel.c[c];
    }
    for (int c = 0; c < 4; c++)
      mean.c[c] += convert_weight (rows, j) * scale * sum.c[c];
  }
  return mean;
}

CUV_INLINE ConvertPixel
convert_gather (const ConvertArgs *args, int grid, int x, int y)
{
  const CuvChannel *in = args->in.channels;
  const ConvertMapping *from = args->mappings[grid];
  ConvertPixel pixel = { { 0 } }, chroma;

  switch (args->in.packing) {
    case CONVERT_GRAY16:
      pixel.c[0] = convert_mean (in, CONVERT_READ_U16, from, x, y).c[0];
      return pixel;
    case CONVERT_FLOAT:
      pixel.c[0] =
          convert_limit_float (args, convert_mean (in, CONVERT_READ_FLOAT, from, x, y).c[0]);
      return pixel;
    case CONVERT_RGB24:
      return convert_mean (in, CONVERT_READ_RGB24, from, x, y);
    case CONVERT_RGB32:
      return convert_mean (in, CONVERT_READ_RGB32, from, x, y);
    default:
      break;
  }

  if (grid == CONVERT_PIXELS)
    pixel.c[0] = convert_mean (in, CONVERT_READ_U8, from, x, y).c[0];
  if (convert_is_yuv (args->in.packing) && (grid == CONVERT_CHROMA || args->luma_needs_chroma)) {
    chroma = convert_mean (in + 1, CONVERT_READ_CHROMA, from + CONVERT_CHROMA, x, y);
    pixel.c[1] = chroma.c[0];
    pixel.c[2] = chroma.c[1];
  }
  return pixel;
}

CUV_INLINE void
convert_write (const ConvertArgs *args, int grid, int x, int y, ConvertPixel pixel)
{
  const CuvChannel *out = args->out.channels;

  if (grid == CONVERT_CHROMA) {
    for (int c = 1; c < 3; c++)
      *cuv_channel_at (out[c], x, y) = (uint8_t) convert_component_8 (args, pixel, c);
    return;
  }

  uint8_t *sample = cuv_channel_at (out[0], x, y);
  switch (args->out.packing) {
    case CONVERT_GRAY16:
      *(uint16_t *) sample = (uint16_t) cuv_quantize (convert_component (args, pixel, 0), 65535);
      break;
    case CONVERT_FLOAT:
      *(float *) sample = convert_component (args, pixel, 0);
      break;
    case CONVERT_RGB24:
      for (int c = 0; c < 3; c++)
        sample[c] = (uint8_t) convert_component_8 (args, pixel, c);
      break;
    case CONVERT_RGB32:
      *(uint32_t *) sample = convert_rgb32 (args, pixel);
      break;
    default:
      *sample = (uint8_t) convert_component_8 (args, pixel, 0);
      break;
  }
}

/* The output's rows of pixels, and then its rows of chroma. */
CUV_INLINE int
convert_scale_rows (const ConvertArgs *args)
{
  const CuvChannel *out = args->out.channels;

  return out[0].height + (convert_is_yuv (args->out.packing) ? out[1].height : 0);
}

CUV_INLINE void
convert_scale_sample (const ConvertArgs *args, int x, int row)
{
  const CuvChannel *out = args->out.channels;
  int grid = row < out[0].height ? CONVERT_PIXELS : CONVERT_CHROMA;
  int y = grid == CONVERT_PIXELS ? row : row - out[0].height;

  if (x < out[grid].width)
    convert_write (args, grid, x, y, convert_gather (args, grid, x, y));
}
