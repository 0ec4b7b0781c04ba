/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Conversion at one size, a tile at a time. The results are those of convert-scale.h, but the
 * weights are known beforehand, neighbours share their chroma and memory moves in whole words. */
#pragma once

#include "kernels/convert/convert-bayer.h"

typedef struct {
  ConvertPixel pixels[CONVERT_TILE_HEIGHT][CONVERT_TILE_WIDTH];
  ConvertPixel chroma[CONVERT_TILE_HEIGHT][CONVERT_TILE_WIDTH / 2]; /* the input at 4:2:2 */
} ConvertTile;

/* Whether a row of RGB24 reaches word @index. Its last tile may overrun even the padding. */
CUV_INLINE int
convert_has_word (CuvChannel channel, int index)
{
  return 4 * index < 3 * channel.width;
}

CUV_INLINE ConvertPixel
convert_mix (ConvertPixel a, ConvertPixel b, float share_of_b)
{
  for (int c = 0; c < 3; c++)
    a.c[c] += (b.c[c] - a.c[c]) * share_of_b;
  return a;
}

/* Four pixels of gray, luma or RGB, from column 4 * @column on. */
CUV_INLINE void
convert_load_row (
    const ConvertArgs *args, ConvertPacking packing, int column, int y, ConvertPixel *pixels)
{
  const uint8_t *row = cuv_plane_row (args->in.planes[0], y);

  if (packing == CONVERT_RGB32) {
    ConvertWords4 words = ((const ConvertWords4 *) row)[column];

    for (int i = 0; i < 16; i++)
      pixels[i / 4].c[i % 4] = cuv_byte (words.w[i / 4], i % 4);
  } else if (packing == CONVERT_RGB24) {
    uint32_t words[3];

    for (int i = 0, at = 3 * column; i < 3; i++, at++)
      words[i] = convert_has_word (args->in.channels[0], at) ? ((const uint32_t *) row)[at] : 0;
    for (int i = 0; i < 12; i++)
      pixels[i / 3].c[i % 3] = cuv_byte (words[i / 4], i % 4);
  } else if (convert_is_packed_yuv (packing)) {
    ConvertWords2 words = ((const ConvertWords2 *) row)[column];

    for (int i = 0; i < 4; i++)
      pixels[i].c[0] = cuv_byte (words.w[i / 2], i % 2 * 2 + (packing == CONVERT_UYVY));
  } else {
    float samples[4];

    convert_load_four (row, packing, column, samples);
    for (int i = 0; i < 4; i++)
      pixels[i].c[0] =
          packing == CONVERT_FLOAT ? convert_limit_float (args, samples[i]) : samples[i];
  }
}

/* U and V, as the second and third components. */
CUV_INLINE ConvertPixel
convert_read_chroma (const ConvertArgs *args, ConvertPacking packing, unsigned x, int y)
{
  const CuvChannel *in = args->in.channels;
  ConvertPixel pixel = { { 0 } };

  for (int c = 1; c < 3; c++) {
    if (packing == CONVERT_I420 || packing == CONVERT_Y42B)
      pixel.c[c] = cuv_to_float (cuv_channel_at (in[c], 0, y)[x]);
    else if (packing == CONVERT_NV12)
      pixel.c[c] = cuv_byte (((const uint16_t *) cuv_channel_at (in[1], 0, y))[x], c - 1);
    else
      pixel.c[c] = cuv_byte (((const uint32_t *) cuv_plane_row (args->in.planes[0], y))[x],
          2 * c - (packing == CONVERT_YUY2 ? 1 : 2));
  }
  return pixel;
}

/* The tile's two chroma samples in row @y of the input's chroma, and one on each side. */
CUV_INLINE void
convert_load_chroma (
    const ConvertArgs *args, ConvertPacking packing, int column, int y, ConvertPixel *chroma)
{
  const CuvChannel *in = args->in.channels;

  y = convert_clamp (y, in[1].height);
  for (int i = 0; i < 4; i++)
    chroma[i] =
        convert_read_chroma (args, packing, convert_clamp (2 * column - 1 + i, in[1].width), y);
}

CUV_INLINE void
convert_load_yuv (
    const ConvertArgs *args, ConvertPacking packing, int column, int y, ConvertTile *tile)
{
  const ConvertSiting *siting = &args->siting;
  ConvertPixel own[4];

  if (convert_is_420 (packing))
    convert_load_chroma (args, packing, column, y / 2, own);

  for (int j = 0; j < CONVERT_TILE_HEIGHT; j++) {
    ConvertPixel line[4];

    /* In 4:2:0 this is the neighbour above or below, which the row's own chroma then outweighs. */
    convert_load_chroma (
        args, packing, column, convert_is_420 (packing) ? y / 2 + 2 * j - 1 : y + j, line);
    for (int i = 0; convert_is_420 (packing) && i < 4; i++)
      line[i] = convert_mix (own[i], line[i], siting->neighbour_y[j]);

    for (int i = 0; i < CONVERT_TILE_WIDTH; i++) {
      ConvertPixel mixed =
          convert_mix (line[1 + i / 2], line[i / 2 + i % 2 * 2], siting->neighbour_x[i % 2]);

      tile->pixels[j][i].c[1] = mixed.c[1];
      tile->pixels[j][i].c[2] = mixed.c[2];
    }
    for (int i = 0; i < 2; i++)
      tile->chroma[j][i] =
          convert_is_420 (packing) && convert_is_420 (args->out.packing) ? own[1 + i] : line[1 + i];
  }
}

/* Halves the width of row @j. A cosited sample also takes from the pixel before its two. */
CUV_INLINE void
convert_subsample_rgb (
    const ConvertArgs *args, ConvertPacking packing, int x, int y, int j, ConvertTile *tile)
{
  const ConvertPixel *pixels = tile->pixels[j];
  const uint8_t *bytes = cuv_channel_at (args->in.channels[0], convert_max (x - 1, 0), y);
  ConvertPixel before = { { 0 } };

  for (int c = 0; c < 3; c++)
    before.c[c] = packing == CONVERT_RGB32 ? cuv_byte (*(const uint32_t *) bytes, c)
                                           : cuv_to_float (bytes[c]);
  for (int i = 0; i < CONVERT_TILE_WIDTH; i += 2) {
    ConvertPixel after = x + i + 1 < args->in.channels[0].width ? pixels[i + 1] : pixels[i];

    tile->chroma[j][i / 2] =
        convert_mix (pixels[i], convert_mix (after, before, args->siting.before_x), 0.5f);
    before = after;
  }
}

CUV_INLINE void
convert_load_tile (const ConvertArgs *args, ConvertPacking packing, int to_yuv, int column, int y,
    ConvertTile *tile)
{
  if (packing == CONVERT_BAYER8 || packing == CONVERT_BAYER16) {
    if (!to_yuv)
      convert_demosaic (args, packing, column, y, tile->pixels);
    return;
  }

  for (int j = 0; j < CONVERT_TILE_HEIGHT; j++) {
    int row = convert_clamp (y + j, args->in.channels[0].height);

    convert_load_row (args, packing, column, row, tile->pixels[j]);
    if (to_yuv && (packing == CONVERT_RGB24 || packing == CONVERT_RGB32))
      convert_subsample_rgb (args, packing, CONVERT_TILE_WIDTH * column, row, j, tile);
  }
  if (convert_is_yuv (packing))
    convert_load_yuv (args, packing, column, y, tile);
}

CUV_INLINE uint32_t
convert_luma_word (const ConvertArgs *args, const ConvertPixel *pixels)
{
  return cuv_pack_bytes (convert_component_8 (args, pixels[0], 0),
      convert_component_8 (args, pixels[1], 0), convert_component_8 (args, pixels[2], 0),
      convert_component_8 (args, pixels[3], 0));
}

/* Gray or RGB. */
CUV_INLINE void
convert_store_row (
    const ConvertArgs *args, ConvertPacking packing, int column, int y, const ConvertPixel *pixels)
{
  uint8_t *row = cuv_plane_row (args->out.planes[0], y);

  if (packing == CONVERT_RGB32) {
    ConvertWords4 words;

    for (int i = 0; i < 4; i++)
      words.w[i] = convert_rgb32 (args, pixels[i]);
    ((ConvertWords4 *) row)[column] = words;
  } else if (packing == CONVERT_RGB24) {
    uint32_t bytes[12];

    for (int i = 0; i < 12; i++)
      bytes[i] = convert_component_8 (args, pixels[i / 3], i % 3);
    for (int i = 0, at = 3 * column; i < 12; i += 4, at++) {
      if (convert_has_word (args->out.channels[0], at))
        ((uint32_t *) row)[at] =
            cuv_pack_bytes (bytes[i], bytes[i + 1], bytes[i + 2], bytes[i + 3]);
    }
  } else if (packing == CONVERT_FLOAT) {
    ConvertFloats4 floats;

    for (int i = 0; i < 4; i++)
      floats.f[i] = convert_component (args, pixels[i], 0);
    ((ConvertFloats4 *) row)[column] = floats;
  } else if (packing == CONVERT_GRAY16) {
    ConvertWords2 words = { { 0, 0 } };

    for (int i = 0; i < 4; i++)
      words.w[i / 2] |= (uint32_t) convert_gray16 (args, pixels[i]) << i % 2 * 16;
    ((ConvertWords2 *) row)[column] = words;
  } else {
    ((uint32_t *) row)[column] = convert_luma_word (args, pixels);
  }
}

CUV_INLINE void
convert_store_packed_yuv (
    const ConvertArgs *args, int column, int y, const ConvertTile *tile, int j)
{
  ConvertPacking packing = args->out.packing;
  ConvertWords2 words;

  for (int i = 0; i < 2; i++) {
    uint32_t y0 = convert_component_8 (args, tile->pixels[j][2 * i], 0);
    uint32_t y1 = convert_component_8 (args, tile->pixels[j][2 * i + 1], 0);
    uint32_t u = convert_component_8 (args, tile->chroma[j][i], 1);
    uint32_t v = convert_component_8 (args, tile->chroma[j][i], 2);

    if (convert_has_spare_luma (args, CONVERT_TILE_WIDTH * column + 2 * i))
      y1 = y0;
    words.w[i] =
        packing == CONVERT_YUY2 ? cuv_pack_bytes (y0, u, y1, v) : cuv_pack_bytes (u, y0, v, y1);
  }
  ((ConvertWords2 *) cuv_plane_row (args->out.planes[0], y))[column] = words;
}

/* Row @y of the chroma planes, which is the mean of the tile's rows @top and @bottom. */
CUV_INLINE void
convert_store_chroma (
    const ConvertArgs *args, int column, int y, const ConvertTile *tile, int top, int bottom)
{
  const CuvChannel *out = args->out.channels;
  uint32_t u[2], v[2];

  for (int i = 0; i < 2; i++) {
    ConvertPixel mean = convert_mix (tile->chroma[top][i], tile->chroma[bottom][i], 0.5f);

    u[i] = convert_component_8 (args, mean, 1);
    v[i] = convert_component_8 (args, mean, 2);
  }

  if (args->out.packing == CONVERT_NV12) {
    ((uint32_t *) cuv_channel_at (out[1], 0, y))[column] = cuv_pack_bytes (u[0], v[0], u[1], v[1]);
  } else {
    ((uint16_t *) cuv_channel_at (out[1], 0, y))[column] =
        (uint16_t) cuv_pack_bytes (u[0], u[1], 0, 0);
    ((uint16_t *) cuv_channel_at (out[2], 0, y))[column] =
        (uint16_t) cuv_pack_bytes (v[0], v[1], 0, 0);
  }
}

/* @in and @out are the packings in @args, and @to_yuv says whether @out is YUV. Where they are
 * constants, the code for the other cases folds away. */
CUV_INLINE void
convert_tile (
    const ConvertArgs *args, ConvertPacking in, ConvertPacking out, int to_yuv, int column, int row)
{
  int y = CONVERT_TILE_HEIGHT * row;
  ConvertTile tile = { { { { { 0 } } } } };

  /* Each case has a constant, and so is compiled for its packing alone. */
#define LOAD(packing) \
  case packing: \
    convert_load_tile (args, packing, to_yuv, column, y, &tile); \
    break
  switch (in) {
    LOAD (CONVERT_GRAY8);
    LOAD (CONVERT_GRAY16);
    LOAD (CONVERT_FLOAT);
    LOAD (CONVERT_RGB24);
    LOAD (CONVERT_RGB32);
    LOAD (CONVERT_BAYER8);
    LOAD (CONVERT_BAYER16);
    LOAD (CONVERT_NV12);
    LOAD (CONVERT_I420);
    LOAD (CONVERT_Y42B);
    LOAD (CONVERT_YUY2);
    LOAD (CONVERT_UYVY);
    default:
      break;
  }
#undef LOAD

  CONVERT_PRAGMA (unroll)
  for (int j = 0; j < CONVERT_TILE_HEIGHT; j++) {
    if (y + j == args->out.channels[0].height)
      break;
    if (!to_yuv)
      convert_store_row (args, out, column, y + j, tile.pixels[j]);
    else if (convert_is_packed_yuv (out))
      convert_store_packed_yuv (args, column, y + j, &tile, j);
    else
      convert_store_row (args, CONVERT_GRAY8, column, y + j, tile.pixels[j]);
    if (to_yuv && out == CONVERT_Y42B)
      convert_store_chroma (args, column, y + j, &tile, j, j);
  }
  if (to_yuv && convert_is_420 (out))
    convert_store_chroma (args, column, row, &tile, 0, 1);
}
