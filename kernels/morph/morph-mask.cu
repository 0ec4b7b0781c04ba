/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Any mask, as vertical runs. A thread's rows share most of each run, so it reads each word of a
 * run once for all of them. */
#include "kernels/morph/pass.cuh"

#define ROWS CUV_MORPH_MASK_ROWS
#define PITCH CUV_MORPH_MASK_PITCH
#define THREADS (32 * CUV_MORPH_MASK_WARPS)

/* Loads that each thread has in flight. */
#define BATCH 6

template <int Size>
CUV_DEVICE void
load_tile (const CuvMorphPass &pass, const CuvMorphPiece &piece, uint32_t *tile)
{
  const int thread = threadIdx.y * 32 + threadIdx.x;
  const int vector = thread % piece.vectors, rows_at_once = THREADS / piece.vectors;
  const int x = blockIdx.x * 4 * 32 + piece.x + 16 * vector;
  const int y = blockIdx.y * ROWS * CUV_MORPH_MASK_WARPS + piece.y;

  if (thread >= rows_at_once * piece.vectors)
    return;

  for (int first = thread / piece.vectors; first < piece.rows; first += BATCH * rows_at_once) {
    Words<4> keys[BATCH];

    load_keys<Size> (pass, x, y + first, rows_at_once, y + piece.rows, keys);
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      const int row = first + i * rows_at_once;

      if (row < piece.rows)
        reinterpret_cast<Words<4> *> (tile + row * PITCH)[vector] = keys[i];
    }
  }
}

/* @Aligned says that a pixel is a word, so that no run starts inside one. */
template <int Size, bool Aligned>
CUV_DEVICE void
filter_mask (const CuvMorphMaskArgs &args)
{
  CUV_DYNAMIC_SHARED (uint32_t, tile);
  const int x = 4 * (blockIdx.x * 32 + threadIdx.x);
  const int y = ROWS * (blockIdx.y * CUV_MORPH_MASK_WARPS + threadIdx.y);
  const uint32_t *const own = tile + threadIdx.y * ROWS * PITCH + threadIdx.x;
  Keys<Size> best[ROWS] = {};

  if (copies_chroma<Size> (args.pass))
    return;

  for (int p = 0; p < args.n_pieces; p++) {
    const CuvMorphPiece piece = args.pieces[p];
    CuvMorphRunPair next = args.pairs[piece.first_pair];

    if (p > 0)
      __syncthreads ();
    load_tile<Size> (args.pass, piece, tile);
    __syncthreads ();

    for (int n = piece.first_pair; n < piece.end_pair && y < args.pass.plane.rows; n++) {
      const CuvMorphRunPair pair = next;
      const auto load = [&] (unsigned offset, int row) {
        const uint32_t *const words = own + offset / 4 + row * PITCH;

        return Keys<Size>::unpack (
            Aligned ? words[0] : __funnelshift_r (words[0], words[1], 8 * offset));
      };

      next = args.pairs[min (n + 1, piece.end_pair - 1)];
      slide<Size, ROWS> (
          pair.length,
          [&] (int i) { return load (pair.offsets[0], i) | load (pair.offsets[1], i); },
          [&] (int row, Keys<Size> keys) { best[row] = best[row] | keys; });
    }
  }

  Words<1> out[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    out[row].word[0] = best[row].pack ();
  store_column<Size> (args.pass, x, y, out);
}

#define KERNEL(name, size, aligned) \
  CUV_KERNEL (name, CuvMorphMaskArgs, THREADS) \
  { \
    filter_mask<size, aligned> (args); \
  }

KERNEL (mask_8, 1, false)
KERNEL (mask_aligned_8, 1, true)
KERNEL (mask_16, 2, false)
KERNEL (mask_aligned_32, 4, true)
