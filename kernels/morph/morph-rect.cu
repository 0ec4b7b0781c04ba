/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rectangles of any size, in one launch.
 *
 * Each thread slides the window down one column of words, straight from the frame. The result goes
 * to shared memory transposed, so that the lanes of a word are rows. The same slide then works
 * along the rows, where a step of one sample would otherwise fall inside a word. */
#include "kernels/morph/pass.cuh"

#define ROWS CUV_MORPH_RECT_ROWS
#define SPAN CUV_MORPH_RECT_SPAN

/* Loads from the frame that a thread has in flight. Tall windows are bound by their latency. */
#define BATCH 32

/* The maxima down the column at byte @x, for the rows from @y on. */
template <int Size>
CUV_DEVICE void
slide_down (const CuvMorphRectArgs &args, int x, int y, uint32_t (&column)[ROWS])
{
  const CuvMorphPass &pass = args.pass;
  const Column<1> src (pass.src, x);
  const uint32_t inside = cuv_morph_inside (&pass.plane, x);
  const int top = y - args.anchor_y, last_row = pass.plane.rows - 1;

#pragma unroll
  for (int row = 0; row < ROWS; row++)
    column[row] = cuv_morph_outside (Size);
  if (!inside)
    return;

  /* A window that crosses an edge holds the row at that edge, so repeating it changes nothing. */
  slide<Size, ROWS, BATCH> (
      args.height,
      [&] (int i) {
        const uint32_t word = src[max (min (top + i, last_row), 0)].word[0];

        return Keys<Size>::unpack (
            cuv_morph_encode (Size, word, pass.flip, Size == 4 ? ~0u : inside));
      },
      [&] (int row, Keys<Size> keys) {
        const bool crosses = top + row < 0 || top + row + args.height - 1 > last_row;

        column[row] = Size == 4 ? max (keys.pack (), crosses ? column[row] : 0) : keys.pack ();
      });
}

/* Filters the rows of @tile in place, leaving each result where its output column is. */
template <int Size>
CUV_DEVICE void
slide_along (const CuvMorphRectArgs &args, uint32_t *tile)
{
  constexpr unsigned lanes = 4 / Size;
  const unsigned stride = Size == 1 ? args.pass.plane.step : 1;
  const unsigned per_group = blockDim.x / (ROWS / lanes);
  const unsigned group = threadIdx.x / per_group, index = threadIdx.x % per_group;
  const unsigned first = index / stride * stride * SPAN + index % stride;
  const bool is_needed = first < args.tile_words * lanes;
  uint32_t *const start = tile + group * args.shared_pitch + first;
  uint32_t span[SPAN];

  if (is_needed)
    slide<Size, SPAN> (
        args.width,
        [&] (int i) { return Keys<Size>::unpack (start[args.skew + i * (int) stride]); },
        [&] (int i, Keys<Size> keys) { span[i] = keys.pack (); });
  __syncthreads ();

  if (is_needed) {
#pragma unroll
    for (int i = 0; i < SPAN; i++)
      start[i * stride] = span[i];
  }
}

template <int Size>
CUV_DEVICE void
filter_rect (const CuvMorphRectArgs &args)
{
  constexpr int lanes = 4 / Size;
  CUV_DYNAMIC_SHARED (uint32_t, tile);
  const int x = 4 * (blockIdx.x * args.tile_words + threadIdx.x), y = blockIdx.y * ROWS;
  const auto square_at = [&] (int row) -> Words<lanes> & {
    return reinterpret_cast<Words<lanes> *> (tile + row / lanes * args.shared_pitch)[threadIdx.x];
  };

  if (copies_chroma<Size> (args.pass))
    return;

  uint32_t column[ROWS];
  slide_down<Size> (args, x - 4 * args.lead, y, column);
#pragma unroll
  for (int row = 0; row < ROWS; row += lanes) {
    Words<lanes> square;

#pragma unroll
    for (int i = 0; i < lanes; i++)
      square.word[i] = column[row + i];
    square_at (row) = transpose (square);
  }
  __syncthreads ();

  slide_along<Size> (args, tile);
  __syncthreads ();

  if ((int) threadIdx.x >= args.tile_words)
    return;

  Words<1> out[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; row += lanes) {
    const Words<lanes> square = transpose (square_at (row));

#pragma unroll
    for (int i = 0; i < lanes; i++)
      out[row + i].word[0] = square.word[i];
  }
  store_column<Size> (args.pass, x, y, out);
}

/* Two blocks of the largest size make 64 registers a thread, which is the most that sm_53 allows.
 */
#define KERNEL(name, size) \
  CUV_KERNEL (name, CuvMorphRectArgs, CUV_MORPH_RECT_MAX_THREADS, 2) \
  { \
    filter_rect<size> (args); \
  }

KERNEL (rect_8, 1)
KERNEL (rect_16, 2)
KERNEL (rect_32, 4)
