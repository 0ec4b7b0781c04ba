/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Any mask, as vertical runs. A thread's rows share most of each run, so it reads each word of a
 * run once for all of them.
 *
 * Shared memory's bandwidth is the limit. In the frame a run can start inside a word, which would
 * double the loads. So in the tile, the lanes of a word are samples that lie 32 columns apart.
 *
 * `Bytes` is the size of a column in the frame, and `Lanes` how many of them share a word. */
#include "kernels/morph/pass.cuh"

#define ROWS CUV_MORPH_MASK_ROWS
#define PITCH CUV_MORPH_MASK_PITCH
#define THREADS (32 * CUV_MORPH_MASK_WARPS)

/* Rows that each thread has in flight. */
#define BATCH 6

/* Four words of the tile, from four columns of the frame for each lane. */
CUV_DEVICE Words<4>
interleave (const CuvMorphPlane &, const Words<4> (&lanes)[1])
{
  return lanes[0];
}

CUV_DEVICE Words<4>
interleave (const CuvMorphPlane &, const Words<2> (&lanes)[2])
{
  const Words<2> left = transpose (Words<2>{ { lanes[0].word[0], lanes[1].word[0] } });
  const Words<2> right = transpose (Words<2>{ { lanes[0].word[1], lanes[1].word[1] } });

  return { { left.word[0], left.word[1], right.word[0], right.word[1] } };
}

/* Of packed YUV, only luma enters the tile. */
template <int Bytes>
CUV_DEVICE Words<4>
interleave (const CuvMorphPlane &plane, const Words<Bytes> (&lanes)[4])
{
  const uint32_t luma = plane.filtered & 1 ? 0x6420 : 0x7531;
  Words<4> square;

#pragma unroll
  for (int i = 0; i < 4; i++) {
    const uint32_t first = lanes[i].word[0], last = lanes[i].word[Bytes - 1];

    square.word[i] = Bytes == 1 ? first : __byte_perm (first, last, luma);
  }
  return transpose (square);
}

/* Undoes that across a warp: each of @Lanes neighbours gets one lane of all their words. */
template <int Lanes>
CUV_DEVICE uint32_t
deinterleave (uint32_t word)
{
  if (Lanes == 4)
    word = __byte_perm (
        word, __shfl_xor_sync (CUV_FULL_WARP, word, 1), threadIdx.x & 1 ? 0x3715 : 0x6240);
  if (Lanes > 1)
    word = __byte_perm (word, __shfl_xor_sync (CUV_FULL_WARP, word, Lanes / 2),
        threadIdx.x & Lanes / 2 ? 0x3276 : 0x5410);
  return word;
}

template <int Size, int Bytes, int Lanes>
CUV_DEVICE void
load_tile (const CuvMorphPass &pass, const CuvMorphPiece &piece, uint32_t *tile)
{
  const int thread = threadIdx.y * 32 + threadIdx.x;
  const int vector = thread % piece.vectors, rows_at_once = THREADS / piece.vectors;
  const int column = blockIdx.x * 32 * Lanes + piece.x + 4 * vector;
  const int y = blockIdx.y * ROWS * CUV_MORPH_MASK_WARPS + piece.y;

  if (thread >= rows_at_once * piece.vectors)
    return;

  for (int first = thread / piece.vectors; first < piece.rows; first += BATCH * rows_at_once) {
    Words<Bytes> keys[Lanes][BATCH];

#pragma unroll
    for (int lane = 0; lane < Lanes; lane++)
      load_keys<Size> (
          pass, (column + 32 * lane) * Bytes, y + first, rows_at_once, y + piece.rows, keys[lane]);
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      const int row = first + i * rows_at_once;
      Words<Bytes> lanes[Lanes];

#pragma unroll
      for (int lane = 0; lane < Lanes; lane++)
        lanes[lane] = keys[lane][i];
      if (row < piece.rows)
        reinterpret_cast<Words<4> *> (tile + row * PITCH)[vector] = interleave (pass.plane, lanes);
    }
  }
}

template <int Size, int Bytes, int Lanes>
CUV_DEVICE void
filter_mask (const CuvMorphMaskArgs &args)
{
  constexpr bool is_packed = Bytes * Lanes > 4;
  constexpr int key_size = Lanes == 1 ? Size : 4 / Lanes;
  using TileKeys = Keys<key_size>;

  CUV_DYNAMIC_SHARED (uint32_t, tile);
  const int y = ROWS * (blockIdx.y * CUV_MORPH_MASK_WARPS + threadIdx.y);
  const uint32_t *const own = tile + threadIdx.y * ROWS * PITCH + threadIdx.x;
  TileKeys best[ROWS] = {};

  if (copies_chroma<Size> (args.pass))
    return;

  for (int p = 0; p < args.n_pieces; p++) {
    const CuvMorphPiece piece = args.pieces[p];
    CuvMorphRunPair next = args.pairs[piece.first_pair];

    if (p > 0)
      __syncthreads ();
    load_tile<Size, Bytes, Lanes> (args.pass, piece, tile);
    __syncthreads ();

    for (int n = piece.first_pair; n < piece.end_pair && y < args.pass.plane.rows; n++) {
      const uint32_t *const a = own + next.offsets[0], *const b = own + next.offsets[1];
      const int length = next.length;

      next = args.pairs[min (n + 1, piece.end_pair - 1)];
      slide<key_size, ROWS> (
          length,
          [&] (int i) { return TileKeys::unpack (a[i * PITCH]) | TileKeys::unpack (b[i * PITCH]); },
          [&] (int row, TileKeys keys) { best[row] = best[row] | keys; });
    }
  }

  const int lane = threadIdx.x % Lanes;
  const int column = 32 * (blockIdx.x * Lanes + lane) + threadIdx.x - lane;
  Words<1 + is_packed> out[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    const uint32_t word = deinterleave<Lanes> (best[row].pack ());

    /* Luma goes to both bytes of a pixel, and chroma then replaces one. */
    out[row].word[0] = is_packed ? __byte_perm (word, 0, 0x1100) : word;
    out[row].word[is_packed] = is_packed ? __byte_perm (word, 0, 0x3322) : word;
  }
  store_column<Size> (args.pass, column * Bytes, y, out);
}

#define KERNEL(name, size, bytes, lanes, ...) \
  CUV_KERNEL (name, CuvMorphMaskArgs, __VA_ARGS__) \
  { \
    filter_mask<size, bytes, lanes> (args); \
  }

KERNEL (mask_8, 1, 1, 4, THREADS)
KERNEL (mask_16, 2, 2, 2, THREADS)
KERNEL (mask_luma_16, 2, 2, 4, THREADS)
KERNEL (mask_word_8, 1, 4, 1, THREADS)

/* Left alone, the compiler saves registers here and keeps too few loads in flight. */
KERNEL (mask_word_32, 4, 4, 1, THREADS, 5)
