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

#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      const int row = first + i * rows_at_once;

      keys[i] = load_keys<Size, 4> (pass, x, row < piece.rows ? y + row : -1);
    }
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
    CuvMorphTileRun next = args.runs[piece.first_run];

    if (p > 0)
      __syncthreads ();
    load_tile<Size> (args.pass, piece, tile);
    __syncthreads ();

    for (int r = piece.first_run; r < piece.end_run && y < args.pass.plane.rows; r++) {
      const CuvMorphTileRun run = next;
      const uint32_t *const words = own + run.offset / 4;
      const int bits = run.offset % 4 * 8;

      next = args.runs[min (r + 1, piece.end_run - 1)];
      slide<Size, ROWS> (
          run.length,
          [&] (int i) {
            return Aligned ? words[i * PITCH]
                           : __funnelshift_r (words[i * PITCH], words[i * PITCH + 1], bits);
          },
          [&] (int row, Keys<Size> keys) { best[row] = best[row] | keys; });
    }
  }

  Words<1> out[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    out[row].word[0] = pack (best[row]);
  store_column<Size> (args.pass, x, y, out);
}

#define KERNEL(name, size, aligned) \
  CUV_KERNEL (name, CuvMorphMaskArgs, THREADS) \
  { \
    filter_mask<size, aligned> (args); \
  }

KERNEL (morph_mask_8, 1, false)
KERNEL (morph_mask_8x4, 1, true)
KERNEL (morph_mask_16, 2, false)
KERNEL (morph_mask_32, 4, true)
