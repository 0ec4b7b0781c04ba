/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The 3x3 square and cross, at the speed of a copy: wide accesses, and no shared memory. */
#include "kernels/morph/pass.cuh"

#define ROWS CUV_MORPH_3X3_ROWS

template <int Size, bool Corners>
CUV_DEVICE void
filter_3x3 (const CuvMorphPass &pass)
{
  const int x = 16 * (blockIdx.x * CUV_MORPH_3X3_VECTORS + threadIdx.x - 1);
  const int y = ROWS * (blockIdx.y * CUV_MORPH_3X3_WARPS + threadIdx.y);
  const int bits = 8 * pass.plane.step;
  Words<4> in[ROWS + 2], out[ROWS];

  if (copies_chroma<Size> (pass))
    return;
  load_keys<Size> (pass, x, y - 1, 1, pass.plane.rows, in);

#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    Keys<Size> column[4];
    uint32_t line[6]; /* what each word gives to the pixels beside it */

#pragma unroll
    for (int i = 0; i < 4; i++) {
      column[i] = Keys<Size>::unpack (in[row].word[i]) | Keys<Size>::unpack (in[row + 1].word[i]) |
          Keys<Size>::unpack (in[row + 2].word[i]);
      line[i + 1] = Corners ? column[i].pack () : in[row + 1].word[i];
    }
    line[0] = __shfl_up_sync (CUV_FULL_WARP, line[4], 1);
    line[5] = __shfl_down_sync (CUV_FULL_WARP, line[1], 1);

#pragma unroll
    for (int i = 0; i < 4; i++) {
      const auto left = Keys<Size>::unpack (__funnelshift_lc (line[i], line[i + 1], bits));
      const auto right = Keys<Size>::unpack (__funnelshift_rc (line[i + 1], line[i + 2], bits));

      out[row].word[i] = (left | column[i] | right).pack ();
    }
  }

  if (threadIdx.x >= 1 && threadIdx.x <= CUV_MORPH_3X3_VECTORS)
    store_column<Size> (pass, x, y, out);
}

#define KERNEL(name, size, corners) \
  CUV_KERNEL (name, CuvMorphPass, 32 * CUV_MORPH_3X3_WARPS) \
  { \
    filter_3x3<size, corners> (args); \
  }

KERNEL (square_8, 1, true)
KERNEL (square_16, 2, true)
KERNEL (square_32, 4, true)
KERNEL (plus_8, 1, false)
KERNEL (plus_16, 2, false)
KERNEL (plus_32, 4, false)
