/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading and writing the planes of a pass. */
#pragma once

#include "kernels/morph/keys.cuh"
#include "kernels/morph/morph-args.h"

/* The words at one place in each row of a plane. */
template <int N> struct Column {
  uint8_t *top;
  unsigned pitch;

  __device__ __forceinline__ Column (CuvPlane plane, int x)
      : top (plane.data + x), pitch (plane.pitch)
  {
#if __CUDA_ARCH__ && __CUDACC_VER_MAJOR__ >= 12
    /* Unless the sum is hidden from it, the compiler adds x again for each row. */
    asm("" : "+l"(top));
    __builtin_assume (__isGlobal (top));
#endif
  }

  __device__ __forceinline__ Words<N> &operator[] (unsigned y) const
  {
    return *reinterpret_cast<Words<N> *> (top + (size_t) y * pitch);
  }
};

/* Reads @Rows vectors of keys at byte @x, inside the frame or not: from row @y, and then from each
 * @stride rows further down that is above @end. All the loads are in flight together. */
template <int Size, int N, int Rows>
CUV_DEVICE void
load_keys (const CuvMorphPass &pass, int x, int y, int stride, int end, Words<N> (&keys)[Rows])
{
  const Column<N> src (pass.src, x);
  const uint32_t outside = cuv_morph_decode (Size, cuv_morph_outside (Size), pass.flip);
  const unsigned rows = cuv_morph_inside (&pass.plane, x) ? max (min (end, pass.plane.rows), 0) : 0;

#pragma unroll
  for (int row = 0; row < Rows; row++) {
#pragma unroll
    for (int i = 0; i < N; i++)
      keys[row].word[i] = outside;
    if ((unsigned) (y + row * stride) < rows)
      keys[row] = src[y + row * stride];
  }
#pragma unroll
  for (int i = 0; i < N; i++) {
    const uint32_t inside = cuv_morph_inside (&pass.plane, x + 4 * i);

#pragma unroll
    for (int row = 0; row < Rows; row++)
      keys[row].word[i] = cuv_morph_encode (Size, keys[row].word[i], pass.flip, inside);
  }
}

/* Replaces each word of @column with @func (it, the word of @plane at the same place). */
template <int N, int Rows, typename Func>
CUV_DEVICE void
combine (Words<N> (&column)[Rows], CuvPlane plane, int x, int y, int last_row, Func func)
{
  const Column<N> others (plane, x);

#pragma unroll
  for (int row = 0; row < Rows; row++) {
    const Words<N> other = others[min (y + row, last_row)];

#pragma unroll
    for (int i = 0; i < N; i++)
      column[row].word[i] = func (column[row].word[i], other.word[i]);
  }
}

/* Finishes the keys of @column and writes them from byte @x of row @y down, as far as the frame
 * goes. Each stage takes the whole column, so that its loads are in flight together. */
template <int Size, int N, int Rows>
CUV_DEVICE void
store_column (const CuvMorphPass &pass, int x, int y, Words<N> (&column)[Rows])
{
  const Column<N> dst (pass.dst, x);
  const int last_row = pass.plane.rows - 1;

  if (x >= pass.plane.row_bytes)
    return;

#pragma unroll
  for (int row = 0; row < Rows; row++) {
#pragma unroll
    for (int i = 0; i < N; i++)
      column[row].word[i] = cuv_morph_decode (Size, column[row].word[i], pass.flip);
  }
  if (pass.subtract != CUV_MORPH_PLAIN)
    combine (column, pass.other, x, y, last_row, [&] (uint32_t word, uint32_t other) {
      return cuv_morph_subtract (Size, &pass, word, other);
    });
  if (Size == 2 && ~pass.plane.filtered)
    combine (column, pass.src, x, y, last_row, [&] (uint32_t word, uint32_t source) {
      return cuv_morph_keep_chroma (&pass.plane, word, source);
    });

#pragma unroll
  for (int row = 0; row < Rows; row++) {
    if (y + row <= last_row)
      dst[y + row] = column[row];
  }
}

/* Layer 0 of the grid filters, and each further one copies a plane. True in those. */
template <int Size>
CUV_DEVICE bool
copies_chroma (const CuvMorphPass &pass)
{
  if (Size != 1 || blockIdx.z == 0)
    return false;

  const CuvMorphCopy copy = blockIdx.z == 1 ? pass.chroma[0] : pass.chroma[1];
  const unsigned vectors = (pass.chroma_bytes + 15) / 16, threads = blockDim.x * blockDim.y;
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;

  for (unsigned i = block * threads + threadIdx.y * blockDim.x + threadIdx.x;
       i < vectors * pass.chroma_rows; i += gridDim.x * gridDim.y * threads) {
    const int x = 16 * (i % vectors), y = i / vectors;

    Column<4> (copy.dst, x)[y] = Column<4> (copy.src, x)[y];
  }
  return true;
}
