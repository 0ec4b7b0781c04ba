/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The 3x3 square and cross, at the speed of a copy: wide accesses, and no shared memory. */
#include "kernels/morph/pass.cuh"

#define ROWS CUV_MORPH_3X3_ROWS

template <int Size>
CUV_DEVICE void
filter_3x3 (const CuvMorph3x3Args &args)
{
  const CuvMorphPass &pass = args.pass;
  const int x = 16 * (blockIdx.x * 32 + threadIdx.x);
  const int y = ROWS * (blockIdx.y * CUV_MORPH_3X3_WARPS + threadIdx.y);
  const bool is_first = threadIdx.x == 0, is_last = threadIdx.x == 31;
  const int bits = 8 * pass.plane.step;

  if (copies_chroma<Size> (pass) || y >= pass.plane.rows)
    return;

  /* The threads at the ends of the warp also take the word beyond it, as their fifth. */
  const int beyond = is_first ? x - 4 : is_last ? x + 16 : -4;
  Keys<Size> in[ROWS + 2][5];
#pragma unroll
  for (int row = 0; row < ROWS + 2; row++) {
    const Words<4> own = load_keys<Size, 4> (pass, x, y + row - 1);

#pragma unroll
    for (int i = 0; i < 4; i++)
      in[row][i] = unpack<Size> (own.word[i]);
    in[row][4] = unpack<Size> (load_keys<Size, 1> (pass, beyond, y + row - 1).word[0]);
  }

  Words<4> out[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    Keys<Size> column[5];
    uint32_t side[5]; /* what each word gives to its neighbours */

#pragma unroll
    for (int i = 0; i < 5; i++) {
      column[i] = in[row][i] | in[row + 1][i] | in[row + 2][i];
      side[i] = args.corners ? pack (column[i]) : pack (in[row + 1][i]);
    }

    const uint32_t before = __shfl_up_sync (CUV_FULL_WARP, side[3], 1);
    const uint32_t after = __shfl_down_sync (CUV_FULL_WARP, side[0], 1);
    const uint32_t line[6] = { is_first ? side[4] : before, side[0], side[1], side[2], side[3],
      is_last ? side[4] : after };
#pragma unroll
    for (int i = 0; i < 4; i++)
      out[row].word[i] =
          pack (column[i] | unpack<Size> (__funnelshift_lc (line[i], line[i + 1], bits)) |
              unpack<Size> (__funnelshift_rc (line[i + 1], line[i + 2], bits)));
  }
  store_column<Size> (pass, x, y, out);
}

#define KERNEL(name, size) \
  CUV_KERNEL (name, CuvMorph3x3Args, 32 * CUV_MORPH_3X3_WARPS) \
  { \
    filter_3x3<size> (args); \
  }

KERNEL (morph_3x3_8, 1)
KERNEL (morph_3x3_16, 2)
KERNEL (morph_3x3_32, 4)
