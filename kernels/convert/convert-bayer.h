/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bilinear demosaicing: a colour that a pixel lacks is the mean of the neighbours that have it.
 *
 * The colour of the even rows counts as the first component, and that of the odd rows as the third.
 * The matrix knows which of them is red. */
#pragma once

#include "kernels/convert/convert-math.h"

/* A tile's row, and a sample on each side. */
typedef struct {
  float at[CONVERT_TILE_WIDTH + 2];
} ConvertMosaicRow;

/* Mirrors about the first and the last sample, which keeps the pattern. Of the indices further out,
 * only a valid address is needed. */
CUV_INLINE int
convert_mirror (int index, int count)
{
  return index < 0 ? 1 : index < count ? index : count - 2;
}

/* Two 16-bit samples, in our byte order. */
CUV_INLINE uint32_t
convert_bayer_pair (const ConvertArgs *args, uint32_t word)
{
  return args->big_endian ? cuv_pack_bytes (word >> 8, word, word >> 24, word >> 16) : word;
}

CUV_INLINE ConvertMosaicRow
convert_load_mosaic_row (const ConvertArgs *args, ConvertPacking packing, int column, int y)
{
  const int x = CONVERT_TILE_WIDTH * column, width = args->in.channels[0].width;
  const unsigned left = convert_mirror (x - 1, width), right = convert_mirror (x + 4, width);
  const uint8_t *bytes =
      cuv_plane_row (args->in.planes[0], convert_mirror (y, args->in.channels[0].height));
  ConvertMosaicRow row;

  if (packing == CONVERT_BAYER8) {
    convert_load_four (bytes, CONVERT_GRAY8, column, &row.at[1]);
    row.at[0] = cuv_to_float (bytes[left]);
    row.at[5] = cuv_to_float (bytes[right]);
  } else {
    const uint16_t *samples = (const uint16_t *) bytes;
    ConvertWords2 own = ((const ConvertWords2 *) bytes)[column];
    uint32_t words[3] = { own.w[0], own.w[1], samples[right] | (uint32_t) samples[left] << 16 };

    for (int i = 0; i < 6; i++)
      row.at[(i + 1) % 6] =
          cuv_to_float (convert_bayer_pair (args, words[i / 2]) >> i % 2 * 16 & 0xffff);
  }

  /* The picture may end inside the tile. */
  for (int i = 1; i < CONVERT_TILE_WIDTH; i++)
    row.at[1 + i] = x + i == width ? row.at[i - 1] : row.at[1 + i];
  return row;
}

CUV_INLINE void
convert_demosaic (const ConvertArgs *args, ConvertPacking packing, int column, int y,
    ConvertPixel pixels[CONVERT_TILE_HEIGHT][CONVERT_TILE_WIDTH])
{
  ConvertMosaicRow rows[CONVERT_TILE_HEIGHT + 2];

  for (int j = 0; j < CONVERT_TILE_HEIGHT + 2; j++)
    rows[j] = convert_load_mosaic_row (args, packing, column, y - 1 + j);

  for (int j = 0; j < CONVERT_TILE_HEIGHT; j++) {
    const float *own = rows[j + 1].at;
    float down[CONVERT_TILE_WIDTH + 2];

    for (int i = 0; i < CONVERT_TILE_WIDTH + 2; i++)
      down[i] = (rows[j].at[i] + rows[j + 2].at[i]) * 0.5f;

    for (int i = 0; i < CONVERT_TILE_WIDTH; i++) {
      int is_green = (i + j) % 2 != args->starts_green;
      float across = (own[i] + own[i + 2]) * 0.5f;
      float *c = pixels[j][i].c;

      c[1] = is_green ? own[i + 1] : (across + down[i + 1]) * 0.5f;
      c[2 * j] = is_green ? across : own[i + 1];
      c[2 - 2 * j] = is_green ? down[i + 1] : (down[i] + down[i + 2]) * 0.5f;
    }
  }
}
