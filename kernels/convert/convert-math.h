/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments and the arithmetic that every conversion shares, on both back ends. */
#pragma once

#include "kernels/quantize.h"

/* Formats that differ only in the order of R, G and B are one packing: the matrix swaps them. */
typedef enum {
  CONVERT_GRAY8,
  CONVERT_GRAY16,
  CONVERT_FLOAT,
  CONVERT_RGB24,
  CONVERT_RGB32,
  CONVERT_NV12,
  CONVERT_I420,
  CONVERT_YUY2,
  CONVERT_UYVY,
} ConvertPacking;

/* Where an image has samples. Only YUV has a chroma grid. */
enum {
  CONVERT_PIXELS,
  CONVERT_CHROMA,
  CONVERT_N_GRIDS
};

typedef struct {
  ConvertPacking packing;
  CuvChannel channels[3]; /* R, G and B in the order in which they are stored */
} ConvertImage;

/* Output sample i is the mean of the input from origin + i * step on, over a span of at least one
 * sample. A span of exactly one is linear interpolation. In samples, with 32 fractional bits. */
typedef struct {
  int64_t origin, step, span;
  float inverse_span;
} ConvertAxis;

typedef struct {
  ConvertAxis x, y;
} ConvertMapping;

typedef struct {
  ConvertImage in, out;

  /* From input samples as they are stored, and a 1, to output samples on a scale of 0 to 1. */
  float matrix[3][4];
  int keeps_alpha;
  int luma_needs_chroma;

  ConvertMapping mappings[CONVERT_N_GRIDS][CONVERT_N_GRIDS]; /* by [output grid][input grid] */
} ConvertArgs;

/* Three colour components and alpha, as they are stored. */
typedef struct {
  float c[4];
} ConvertPixel;

CUV_INLINE int
convert_is_yuv (ConvertPacking packing)
{
  return packing >= CONVERT_NV12;
}

CUV_INLINE int
convert_clamp (int index, int count)
{
  return index < 0 ? 0 : index < count ? index : count - 1;
}

/* Floats stay as they are only on their way to floats. Otherwise an infinity would meet the
 * matrix's zeros, and tint the picture. */
CUV_INLINE float
convert_limit_float (const ConvertArgs *args, float value)
{
  return args->out.packing == CONVERT_FLOAT ? value : cuv_saturate (value);
}

/* Output component @c of @pixel, from 0 to 1. */
CUV_INLINE float
convert_component (const ConvertArgs *args, ConvertPixel pixel, int c)
{
  const float *m = args->matrix[c];

  return m[3] + m[0] * pixel.c[0] + m[1] * pixel.c[1] + m[2] * pixel.c[2];
}

CUV_INLINE uint32_t
convert_component_8 (const ConvertArgs *args, ConvertPixel pixel, int c)
{
  return cuv_quantize (convert_component (args, pixel, c), 255);
}

CUV_INLINE uint32_t
convert_rgb32 (const ConvertArgs *args, ConvertPixel pixel)
{
  return cuv_pack_bytes (convert_component_8 (args, pixel, 0), convert_component_8 (args, pixel, 1),
      convert_component_8 (args, pixel, 2),
      args->keeps_alpha ? cuv_quantize (pixel.c[3] * (1.0f / 255), 255) : 255);
}
