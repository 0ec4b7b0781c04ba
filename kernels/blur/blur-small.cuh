/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The 8-bit Gaussians up to 5x5, in registers alone. The weights are whole numbers that add up to
 * 256, so a sum along a row fits in 16 bits, and one word holds two. */
#pragma once

#include "kernels/kernel.cuh"

#include "kernels/blur/blur-math.h"

namespace
{

/* A thread's eight samples of a row, and the eight on either side. */
struct Stretch {
  uint32_t words[6];

  /* Samples @at and @at + 2 of the 24. */
  __device__ __forceinline__ uint32_t pair (int at) const
  {
    const uint32_t own = __byte_perm (words[at / 4], 0, 0x4240 + 0x101 * (at % 2));

    return at % 4 < 2
        ? own
        : __byte_perm (own, __byte_perm (words[at / 4 + 1], 0, 0x4240 + 0x101 * (at % 2)), 0x5432);
  }
};

struct SmallTaps {
  uint32_t middle, near, far;

  __device__ __forceinline__ explicit SmallTaps (const BlurTaps &taps)
      : middle ((uint32_t) taps.weights[BLUR_MAX_RADIUS]),
        near ((uint32_t) taps.weights[BLUR_MAX_RADIUS + 1]),
        far ((uint32_t) taps.weights[BLUR_MAX_RADIUS + 2])
  {
  }

  __device__ __forceinline__ uint32_t sum (
      uint32_t start, uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e) const
  {
    return start + far * (a + e) + near * (b + d) + middle * c;
  }
};

} // namespace

template <int Lanes, bool AtEdge>
CUV_DEVICE Stretch
load_stretch (const uint8_t *row, int index, const int *mirrored)
{
  Stretch s = {};

#pragma unroll
  for (int i = 0; i < 3 && !AtEdge; i++) {
    const uint2 two = __ldg ((const uint2 *) (row + index + 8 * (i - 1)));

    s.words[2 * i] = two.x;
    s.words[2 * i + 1] = two.y;
  }
#pragma unroll
  for (int at = 8 - 2 * Lanes; at < 16 + 2 * Lanes && AtEdge; at++)
    s.words[at / 4] |= (uint32_t) row[mirrored[at]] << at % 4 * 8;
  return s;
}

template <int Lanes, bool AtEdge>
CUV_DEVICE void
blur_small_column (const BlurArgs &args, int index, int wanted_top)
{
  const CuvChannel &in = args.layer.in;

  /* The last run overlaps the one before. With no test in the loop, its loads can all go early. */
  const int top = min (wanted_top, in.height - BLUR_SMALL_ROWS (Lanes));
  const SmallTaps across (args.across), down (args.down);
  uint32_t rows[5][8];
  int mirrored[24];

#pragma unroll
  for (int at = 0; at < 24 && AtEdge; at++) {
    const int shifted = index + at + 8 * (Lanes - 1); /* so that division rounds down */

    mirrored[at] = cuv_reflect_101 (shifted / Lanes - 8, in.width) * Lanes + shifted % Lanes;
  }

#pragma unroll
  for (int j = 0; j < BLUR_SMALL_ROWS (Lanes) + 4; j++) {
    /* It mirrors the rows that count, and keeps the others in the picture. */
    const int last = in.height - 1, y = min (abs (last - abs (last - abs (top + j - 2))), last);
    const Stretch s = load_stretch<Lanes, AtEdge> (cuv_channel_at (in, 0, y), index, mirrored);

#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int first = i / 2 * 4 + i % 2, at = 8 + first;
      const uint32_t sums = across.sum (0, s.pair (at - 2 * Lanes), s.pair (at - Lanes),
          s.pair (at), s.pair (at + Lanes), s.pair (at + 2 * Lanes));

      rows[j % 5][first] = sums & 0xffff;
      rows[j % 5][first + 2] = sums >> 16;
    }
    if (j < 4)
      continue;

    uint32_t v[8];
#pragma unroll
    for (int i = 0; i < 8; i++)
      v[i] = down.sum (1 << 15, rows[(j + 1) % 5][i], rows[(j + 2) % 5][i], rows[(j + 3) % 5][i],
          rows[(j + 4) % 5][i], rows[j % 5][i]);

    /* Each result is the third byte of its sum. */
    *(uint2 *) (cuv_channel_at (args.layer.out, 0, top + j - 4) + index) = {
      __byte_perm (__byte_perm (v[0], v[1], 0x62), __byte_perm (v[2], v[3], 0x62), 0x5410),
      __byte_perm (__byte_perm (v[4], v[5], 0x62), __byte_perm (v[6], v[7], 0x62), 0x5410)
    };
  }
}

/* The columns at the two ends of a row have the grid's first column of blocks, so that no warp
 * takes both ways. There the threads go down the picture, three to a row. */
template <int Lanes>
CUV_DEVICE void
blur_small (const BlurArgs &args)
{
  const CuvChannel &in = args.layer.in;
  const int samples = in.width * Lanes, inner = max (samples / 8 - 2, 0);

  if (blockIdx.x > 0) {
    const int column = (blockIdx.x - 1) * BLUR_SMALL_THREADS + threadIdx.x;

    if (column < inner)
      blur_small_column<Lanes, false> (
          args, 8 * (column + 1), blockIdx.y * BLUR_SMALL_ROWS (Lanes));
    return;
  }

  const int thread = blockIdx.y * BLUR_SMALL_THREADS + threadIdx.x;
  const int index = thread % 3 ? 8 * (inner + thread % 3) : 0,
            top = thread / 3 * BLUR_SMALL_ROWS (Lanes);

  if (index < samples && top < in.height)
    blur_small_column<Lanes, true> (args, index, top);
}

#define SMALL_KERNEL(lanes) \
  CUV_KERNEL (blur_small_##lanes, BlurArgs, BLUR_SMALL_THREADS, (lanes) > 2 ? 4 : 6) \
  { \
    blur_small<lanes> (args); \
  }
SMALL_KERNEL (1)
SMALL_KERNEL (2)
SMALL_KERNEL (3)
SMALL_KERNEL (4)
