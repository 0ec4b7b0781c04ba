/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One word of a plane, on either back end. */
#pragma once

#include "kernels/samples.h"

typedef struct {
  CuvPlane in, out;
  int words, rows;
  int sample_bits; /* 8 or 16 */
  int kept; /* the parity of the rows that are copied */
} DeinterlaceArgs;

CUV_INLINE uint32_t
deinterlace_load (const DeinterlaceArgs *args, int index, int y)
{
  return ((const uint32_t *) cuv_plane_row (args->in, cuv_reflect_101 (y, args->rows)))[index];
}

CUV_INLINE void
deinterlace_word (const DeinterlaceArgs *args, int index, int y)
{
  uint32_t word = deinterlace_load (args, index, y);

  if (y % 2 != args->kept) {
    const uint32_t above = deinterlace_load (args, index, y - 1);
    const uint32_t below = deinterlace_load (args, index, y + 1);

    for (uint32_t lane = (1u << args->sample_bits) - 1; lane; lane <<= args->sample_bits) {
      const uint32_t a = above & lane, b = below & lane, own = word & lane;
      const uint32_t low = a < b ? a : b, high = a < b ? b : a;

      word = (word & ~lane) | (own < low ? low : own > high ? high : own);
    }
  }
  ((uint32_t *) cuv_plane_row (args->out, y))[index] = word;
}
