/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two kinds of scaling that memory alone should limit: shrinking by a whole factor, and
 * enlarging. Both stay within one 8-bit format, so each plane is scaled by itself.
 *
 * A thread makes eight bytes of a row. The grid's third dimension is the plane. */
#pragma once

#include "kernels/kernel.cuh"

#include "kernels/convert/convert-scale.h"

namespace
{

struct Plane {
  const ConvertPass *pass;
  CuvPlane in, out;
  uint32_t opaque; /* the bits of each word that are padding, and are set */
};

} // namespace

CUV_DEVICE Plane
find_plane (const ConvertArgs &args, int p)
{
  return { p ? &args.passes[CONVERT_CHROMA][p - 1] : &args.passes[CONVERT_PIXELS][0],
    args.in.planes[p], args.out.planes[p],
    args.out.packing == CONVERT_RGB32 && !args.keeps_alpha ? 0xff000000u : 0 };
}

CUV_DEVICE void
store_eight (const Plane &plane, int column, int y, const uint32_t *s)
{
  reinterpret_cast<ConvertWords2 *> (cuv_plane_row (
      plane.out, y))[column] = { { cuv_pack_bytes (s[0], s[1], s[2], s[3]) | plane.opaque,
      cuv_pack_bytes (s[4], s[5], s[6], s[7]) | plane.opaque } };
}

/* A position is STEP bytes, and Words are what one load takes. */
template <int STEP, int FACTOR, typename Words>
CUV_DEVICE void
shrink (const Plane &plane, int column, int y)
{
  const int row_bytes = (plane.pass->x.most + 1) * STEP, start = column * 8 * FACTOR;

  /* Cosited chroma takes this many 256ths of the position before its block, and not of the last. */
  const int early = STEP < 4 ? (int) (-plane.pass->x.origin >> 24) : 0;

  /* Sums down the columns, two to a word. */
  uint32_t even[2 * FACTOR] = {}, odd[2 * FACTOR] = {};
  int before[STEP] = {};

  CONVERT_PRAGMA (unroll)
  for (int r = 0; r < FACTOR; r++) {
    const uint8_t *row = cuv_plane_row (plane.in, y * FACTOR + r);

    CONVERT_PRAGMA (unroll)
    for (int i = 0; i < 2 * FACTOR; i += sizeof (Words) / 4) {
      const int offset = start + 4 * i < row_bytes ? start + 4 * i : start;
      const Words words = *reinterpret_cast<const Words *> (row + offset);

      for (unsigned w = 0; w < sizeof (Words) / 4; w++) {
        even[i + w] += words.w[w] & 0x00ff00ff;
        odd[i + w] += words.w[w] >> 8 & 0x00ff00ff;
      }
    }
    for (int c = 0; early && c < STEP; c++)
      before[c] += row[convert_max (start - STEP, 0) + c];
  }

  uint32_t samples[8];

  CONVERT_PRAGMA (unroll)
  for (int i = 0; i < 8; i++) {
    int sum = 0, last = 0;

    CONVERT_PRAGMA (unroll)
    for (int k = 0; k < FACTOR; k++) {
      const int at = (i / STEP * FACTOR + k) * STEP + i % STEP;

      last = (int) ((at & 1 ? odd : even)[at / 4] >> (at & 2) * 8 & 0xffff);
      sum += last;
    }
    samples[i] =
        (uint32_t) (256 * sum + early * (before[i % STEP] - last) + 128 * FACTOR * FACTOR) /
        (256 * FACTOR * FACTOR);
    before[i % STEP] = last;
  }
  store_eight (plane, column, y, samples);
}

#define SHRINK_KERNEL(factor, Words) \
  CUV_KERNEL (convert_shrink_##factor, ConvertArgs, 256) \
  { \
    const Plane plane = find_plane (args, blockIdx.z); \
    const int column = blockIdx.x * blockDim.x + threadIdx.x; \
    const int y = blockIdx.y * blockDim.y + threadIdx.y; \
\
    if (8 * column >= (plane.pass->x.last + 1) * plane.pass->step || y > plane.pass->y.last) \
      return; \
    if (plane.pass->step == 4) \
      shrink<4, factor, Words> (plane, column, y); \
    else if (plane.pass->step == 2) \
      shrink<2, factor, Words> (plane, column, y); \
    else \
      shrink<1, factor, Words> (plane, column, y); \
  }

SHRINK_KERNEL (2, ConvertWords4)
SHRINK_KERNEL (3, ConvertWords2)
SHRINK_KERNEL (4, ConvertWords4)

CUV_DEVICE float
fraction (int64_t place)
{
  return cuv_to_float ((uint32_t) place >> 9) * (1.0f / (1 << 23));
}

namespace
{

/* Interpolates along a row, for one thread's eight bytes. A Position holds all the components. */
template <typename Position> struct Across {
  static constexpr int step = sizeof (Position), count = 8 / step;
  unsigned left[count], right[count];
  float share[count];
  uint32_t a[count], b[count]; /* of the row that has been fetched */

  __device__ __forceinline__ Across (const ConvertAxis *axis, int column)
  {
    CONVERT_PRAGMA (unroll)
    for (int i = 0; i < count; i++) {
      const int64_t place = axis->origin + (column * count + i) * axis->step;

      left[i] = convert_position (axis, (int) (place >> 32));
      right[i] = convert_position (axis, (int) (place >> 32) + 1);
      share[i] = fraction (place);
    }
  }

  __device__ __forceinline__ void fetch (const Plane &plane, int y)
  {
    const Position *row = reinterpret_cast<const Position *> (
        cuv_plane_row (plane.in, convert_position (&plane.pass->y, y)));

    CONVERT_PRAGMA (unroll)
    for (int i = 0; i < count; i++) {
      a[i] = __ldg (row + left[i]);
      b[i] = __ldg (row + right[i]);
    }
  }

  __device__ __forceinline__ void interpolate (float *samples) const
  {
    CONVERT_PRAGMA (unroll)
    for (int i = 0; i < 8; i++) {
      const float from = cuv_byte (a[i / step], i % step);

      samples[i] = from + share[i / step] * (cuv_byte (b[i / step], i % step) - from);
    }
  }
};

} // namespace

/* Walks down the output. Each row of the input is interpolated once, and fetched a row early. */
template <typename Position>
CUV_DEVICE void
enlarge (const Plane &plane)
{
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * CONVERT_ENLARGE_ROWS;
  const ConvertAxis *axis = &plane.pass->y;

  if (8 * column >= (plane.pass->x.last + 1) * plane.pass->step || top > axis->last)
    return;

  Across<Position> across (&plane.pass->x, column);
  const int bottom = convert_min (top + CONVERT_ENLARGE_ROWS - 1, axis->last);
  int64_t place = axis->origin + top * axis->step;
  int y = top, row = (int) (place >> 32);
  float above[8], below[8];

  across.fetch (plane, row);
  across.interpolate (above);
  across.fetch (plane, row + 1);
  for (; y <= bottom; row++) {
    across.interpolate (below);
    across.fetch (plane, row + 2);

    CONVERT_PRAGMA (unroll 1)
    for (; y <= bottom && (int) (place >> 32) == row; y++, place += axis->step) {
      const float share = fraction (place);
      uint32_t samples[8];

      for (int i = 0; i < 8; i++)
        samples[i] = cuv_round (above[i] + share * (below[i] - above[i]));
      store_eight (plane, column, y, samples);
    }
    for (int i = 0; i < 8; i++)
      above[i] = below[i];
  }
}

CUV_KERNEL (convert_enlarge, ConvertArgs, 256)
{
  const Plane plane = find_plane (args, blockIdx.z);

  if (plane.pass->step == 2)
    enlarge<uint16_t> (plane);
  else
    enlarge<uint8_t> (plane);
}

/* By itself, it needs fewer registers. */
CUV_KERNEL (convert_enlarge_rgb32, ConvertArgs, 256)
{
  enlarge<uint32_t> (find_plane (args, 0));
}

/* Twice the size has the weights 3/4 and 1/4 alone, so that one word can hold two sums. */
CUV_KERNEL (convert_double_rgb32, ConvertArgs, 256)
{
  constexpr int ROWS = CONVERT_DOUBLE_ROWS / 2;
  const Plane plane = find_plane (args, 0);
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
  uint32_t sums[ROWS + 2][4][2]; /* along a row, in 64ths: of four pixels' even and odd bytes */

  if (2 * column > plane.pass->x.most || top > plane.pass->y.most)
    return;

  CONVERT_PRAGMA (unroll)
  for (int r = 0; r < ROWS + 2; r++) {
    const uint32_t *row = reinterpret_cast<const uint32_t *> (
        cuv_plane_row (plane.in, convert_position (&plane.pass->y, top + r - 1)));
    uint32_t in[4];

    for (int i = 0; i < 4; i++)
      in[i] = row[convert_position (&plane.pass->x, 2 * column + i - 1)] | plane.opaque;
    for (int i = 0; i < 8; i++) {
      const int x = i / 2, near = 1 + x / 2, far = x % 2 ? near + 1 : near - 1, shift = i % 2 * 8;

      sums[r][x][i % 2] =
          48 * (in[near] >> shift & 0x00ff00ff) + 16 * (in[far] >> shift & 0x00ff00ff) + 0x00200020;
    }
  }

  CONVERT_PRAGMA (unroll)
  for (int y = 0; y < 2 * ROWS; y++) {
    const int near = 1 + y / 2, far = y % 2 ? near + 1 : near - 1;
    ConvertWords4 out;

    for (int x = 0; x < 4; x++)
      out.w[x] = __byte_perm (
          3 * sums[near][x][0] + sums[far][x][0], 3 * sums[near][x][1] + sums[far][x][1], 0x7351);
    if (2 * top + y <= plane.pass->y.last)
      reinterpret_cast<ConvertWords4 *> (cuv_plane_row (plane.out, 2 * top + y))[column] = out;
  }
}
