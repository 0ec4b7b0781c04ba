/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments and the arithmetic that every conversion shares, on both back ends. */
#pragma once

#include "kernels/quantize.h"

#ifdef __CUDACC__
#define CONVERT_PRAGMA(text) _Pragma (#text)
#else
#define CONVERT_PRAGMA(text)
#endif

#define CONVERT_TILE_WIDTH 4
#define CONVERT_TILE_HEIGHT 2

/* Formats that differ only in the order of R, G and B are one packing: the matrix swaps them. */
typedef enum {
  CONVERT_GRAY8,
  CONVERT_GRAY16,
  CONVERT_FLOAT,
  CONVERT_RGB24,
  CONVERT_RGB32,
  CONVERT_PLANAR_RGB, /* this and CONVERT_PLANAR_YUV are only for the output of general patches */
  CONVERT_BAYER8,
  CONVERT_BAYER16,
  CONVERT_NV12,
  CONVERT_I420,
  CONVERT_Y42B,
  CONVERT_YUY2,
  CONVERT_UYVY,
  CONVERT_PLANAR_YUV,
} ConvertPacking;

/* Where an image has samples. Only YUV has a chroma grid. */
enum {
  CONVERT_PIXELS,
  CONVERT_CHROMA,
  CONVERT_N_GRIDS
};

typedef struct {
  ConvertPacking packing;
  CuvPlane planes[4];
  CuvChannel channels[4]; /* R, G and B in the order in which they are stored */
} ConvertImage;

/* Output sample i is the mean of the input from origin + i * step on, over a span of at least one
 * sample. A span of exactly one is linear interpolation. In samples, with 32 fractional bits. */
typedef struct {
  int64_t origin, step, span;
  float weight; /* of a whole sample */
  int least, most; /* the input positions that count. Beyond them, those repeat */
  int first, last; /* the output samples that are not border */
} ConvertAxis;

/* Components of the input that are resampled together: they share a plane and a grid. */
typedef struct {
  int plane;
  ConvertAxis x, y;
  int step; /* samples from position to position */
  int offsets[4]; /* of each component within a position; negative if it is in another pass */
  int chunk_length; /* the positions that the buffer holds */
} ConvertPass;

/* The weights at one size, where they repeat every two pixels. */
typedef struct {
  /* What an even and an odd pixel take from the chroma sample next to their own. */
  float neighbour_x[2], neighbour_y[2];
  /* Half of an output chroma sample is its first pixel. Of the other half, this much is the pixel
   * before that, and the rest is the one after. */
  float before_x;
} ConvertSiting;

typedef struct {
  ConvertImage in, out;

  /* From input samples as they are stored, and a 1, to output samples on a scale of 0 to 1. */
  float matrix[3][4];
  int keeps_alpha;

  /* For tiles. */
  ConvertSiting siting;
  int starts_green, big_endian; /* of Bayer */

  /* For patches, by the output's grid. */
  ConvertPass passes[CONVERT_N_GRIDS][4];
  int n_passes[CONVERT_N_GRIDS];
  int patch_width;

  /* Patches cover each grid as it would be before it is turned, at this size. */
  int widths[CONVERT_N_GRIDS], heights[CONVERT_N_GRIDS];
  int is_framed; /* whether the output is turned, or has borders */
  int transposes, flips_x, flips_y;
  float black[3]; /* as the input stores it */

  /* For general patches, which serve the formats that are not common. */
  float alpha_gain; /* from the input's alpha to eight bits */
  struct {
    int n_components, size, bits, low_bit;
  } planar; /* the output */
} ConvertArgs;

/* Three colour components and alpha, as they are stored. */
typedef struct {
  float c[4];
} ConvertPixel;

typedef struct __attribute__ ((aligned (8))) {
  uint32_t w[2];
} ConvertWords2;

typedef struct __attribute__ ((aligned (16))) {
  uint32_t w[4];
} ConvertWords4;

typedef struct __attribute__ ((aligned (16))) {
  float f[4];
} ConvertFloats4;

CUV_INLINE int
convert_is_yuv (ConvertPacking packing)
{
  return packing >= CONVERT_NV12;
}

CUV_INLINE int
convert_is_420 (ConvertPacking packing)
{
  return packing == CONVERT_NV12 || packing == CONVERT_I420;
}

CUV_INLINE int
convert_is_packed_yuv (ConvertPacking packing)
{
  return packing == CONVERT_YUY2 || packing == CONVERT_UYVY;
}

/* Packed 4:2:2 of an odd width has room for a luma sample after the last, which then repeats. */
CUV_INLINE int
convert_has_spare_luma (const ConvertArgs *args, int x)
{
  return convert_is_packed_yuv (args->out.packing) && x % 2 == 0 &&
      x + 1 == args->out.channels[0].width;
}

CUV_INLINE int
convert_min (int a, int b)
{
  return a < b ? a : b;
}

CUV_INLINE int
convert_max (int a, int b)
{
  return a > b ? a : b;
}

CUV_INLINE int
convert_clamp (int index, int count)
{
  return convert_max (convert_min (index, count - 1), 0);
}

/* Samples 4 * @index to 4 * @index + 3 of a row. Any packing of bytes counts as CONVERT_GRAY8. */
CUV_INLINE void
convert_load_four (const uint8_t *row, ConvertPacking packing, unsigned index, float *samples)
{
  if (packing == CONVERT_FLOAT) {
    ConvertFloats4 floats = ((const ConvertFloats4 *) row)[index];

    for (int i = 0; i < 4; i++)
      samples[i] = floats.f[i];
  } else if (packing == CONVERT_GRAY16) {
    ConvertWords2 words = ((const ConvertWords2 *) row)[index];

    for (int i = 0; i < 4; i++)
      samples[i] = cuv_to_float (words.w[i / 2] >> i % 2 * 16 & 0xffff);
  } else {
    uint32_t word = ((const uint32_t *) row)[index];

    for (int i = 0; i < 4; i++)
      samples[i] = cuv_byte (word, i);
  }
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

CUV_INLINE uint16_t
convert_gray16 (const ConvertArgs *args, ConvertPixel pixel)
{
  return (uint16_t) cuv_quantize (convert_component (args, pixel, 0), 65535);
}

CUV_INLINE uint32_t
convert_rgb32 (const ConvertArgs *args, ConvertPixel pixel)
{
  return cuv_pack_bytes (convert_component_8 (args, pixel, 0), convert_component_8 (args, pixel, 1),
      convert_component_8 (args, pixel, 2),
      args->keeps_alpha ? cuv_quantize (pixel.c[3] * (1.0f / 255), 255) : 255);
}
