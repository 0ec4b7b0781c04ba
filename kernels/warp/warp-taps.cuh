/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interpolation at a position whose taps all lie in the picture. The kernels are bound by the
 * instructions that they issue, so this is written for few. A pixel is always one register, with
 * its first channel lowest: the compiler would give each byte of an array a register of its own. */
#pragma once

#include "kernels/kernel.cuh"
#include "kernels/warp/warp-math.h"

/* The tests' build for the CPU has it too. */
#if __CUDA_ARCH__ >= 610 || !defined __NVCC__
#define HAS_DOT_PRODUCT 1
#else
#define HAS_DOT_PRODUCT 0
#endif

/* A layer's WarpPacking, as a type. A pixel is moved as one or more of Unit. */
template <typename S, int CHANNELS, typename U = S, int STEP = CHANNELS * sizeof (S)>
struct Packing {
  typedef S Sample;
  typedef U Unit;
  static constexpr int channels = CHANNELS, step = STEP, stride = STEP / CHANNELS;
};

typedef Packing<uint8_t, 1> Gray8;
typedef Packing<uint16_t, 1> Gray16;
typedef Packing<float, 1, uint32_t> Gray32f;
typedef Packing<uint8_t, 2, uint16_t> Chroma;
typedef Packing<uint8_t, 3> Rgb;
typedef Packing<uint8_t, 4, uint32_t> Rgba;
typedef Packing<uint8_t, 1, uint8_t, 2> PackedLuma;
typedef Packing<uint8_t, 2, uint32_t, 4> PackedChroma;

/* Where @channel is in what load_taps() gives. YUY2's chroma comes with the luma round it. */
template <typename P>
CUV_DEVICE unsigned
byte_of (const CuvChannel &in, int channel)
{
  return uintptr_t (in.data) % P::stride + channel * P::stride;
}

/* These read the TAPS pixels from @offset in the row that starts at @row. */
template <int TAPS, typename P>
CUV_DEVICE void
load_taps (P, const uint8_t *row, unsigned offset, unsigned *pixels)
{
#pragma unroll
  for (int i = 0; i < TAPS; i++)
    pixels[i] = *reinterpret_cast<const typename P::Unit *> (row + offset + i * P::step);
}

template <int TAPS>
CUV_DEVICE void
load_taps (Rgb, const uint8_t *row, unsigned offset, unsigned *pixels)
{
  constexpr int bytes = 3 * TAPS, count = (bytes + 3) / 4;
  const unsigned *aligned = reinterpret_cast<const unsigned *> (row + (offset & ~3u));
  unsigned words[count + 1];

#pragma unroll
  for (int i = 0; i <= count; i++)
    words[i] = i < count || offset % 4 + bytes > 4 * count ? aligned[i] : 0;
#pragma unroll
  for (int i = 0; i < count; i++)
    words[i] = __funnelshift_r (words[i], words[i + 1], 8 * offset);
#pragma unroll
  for (int i = 0; i < TAPS; i++)
    pixels[i] = __funnelshift_r (words[3 * i / 4], words[3 * i / 4 + 1], 24 * i);
}

/* Row @j of the taps, of which the first is @offset bytes after the layer's first sample. */
template <typename P, int TAPS>
CUV_DEVICE void
load_row (const CuvChannel &in, unsigned offset, int j, unsigned *pixels)
{
  const uint8_t *plane = in.data - (P::channels > 1 ? byte_of<P> (in, 0) : 0);

  load_taps<TAPS> (P (), plane + size_t (j) * unsigned (in.pitch), offset, pixels);
}

/* The pixel that has byte @index of each of @channels. One channel is a pixel as it is. */
template <int CHANNELS>
CUV_DEVICE unsigned
pack (const unsigned *channels, unsigned index = 0)
{
  unsigned pixel = channels[0];

#pragma unroll
  for (int c = 1; c < CHANNELS; c++)
    pixel = __byte_perm (
        pixel, channels[c], (c == 1 ? index : 0x210 & ~(0xff << 4 * c)) | (4 + index) << 4 * c);
  return pixel;
}

/* Conversions run at a fraction of the speed of arithmetic, so integer samples get none. Their bits
 * are read as denormal floats, which a GPU multiplies at full speed. Weights are scaled up, so that
 * the sum keeps its fraction, and scaling it down again rounds it to an integer's bits. */
template <typename T> struct Arithmetic {
  static constexpr float gain = 16777216.0f;

  CUV_DEVICE unsigned bits (float level)
  {
    return unsigned (level);
  }

  CUV_DEVICE unsigned narrow (float sum, bool may_overshoot)
  {
    int bits = __float_as_int (__fmul_rn (sum, 1 / gain));

    return may_overshoot ? min (max (bits, 0), int (T (~0))) : bits;
  }
};

template <> struct Arithmetic<float> {
  static constexpr float gain = 1;

  CUV_DEVICE unsigned bits (float level)
  {
    return __float_as_uint (level);
  }

  CUV_DEVICE unsigned narrow (float sum, bool)
  {
    return bits (sum);
  }
};

template <typename P>
CUV_DEVICE unsigned
border_pixel (const WarpLayer &layer)
{
  unsigned channels[P::channels];

#pragma unroll
  for (int c = 0; c < P::channels; c++)
    channels[c] = Arithmetic<typename P::Sample>::bits (layer.border[c]);
  return pack<P::channels> (channels);
}

/* Adding this leaves a float no bits for a fraction, and its whole part in the lowest ones. */
#define WHOLE 12582912.0f

/* A position along one axis, as the taps round it. */
template <int TAPS> struct Axis {
  static constexpr int before = TAPS / 2 - 1; /* taps before that of `base` */
  float position, base; /* WHOLE plus the index of the tap before the position */

  CUV_DEVICE Axis at (float position)
  {
    return { position, __fadd_rd (position, WHOLE) };
  }

  /* The same samples from within a picture of @size, as far as one position can stand for them. */
  __device__ __forceinline__ Axis folded (CuvBorder border, float size) const
  {
    float p = cuv_clamp (position, -WARP_FAR, WARP_FAR);

    if (border == CUV_BORDER_WRAP)
      return at (p - size * (__fadd_rd (p * warp_reciprocal (size), WHOLE) - WHOLE));
    if (border == CUV_BORDER_REFLECT)
      p = fabsf (
              p - 2 * size * (__fadd_rn (p * warp_reciprocal (2 * size), WHOLE) - WHOLE) + 0.5f) -
          0.5f;
    if (TAPS > 2)
      return at (p);

    /* The last pixel is reached from the one before it, with a fraction of 1. */
    p = cuv_clamp (p, 0, size - 1);
    return { p, fminf (at (p).base, WHOLE - 2 + size) };
  }

  /* It is beyond any picture for NaN, and for a position too large. */
  __device__ __forceinline__ unsigned first_tap () const
  {
    return __float_as_uint (base) - __float_as_uint (WHOLE) - before;
  }

  __device__ __forceinline__ float fraction () const
  {
    return position - (base - WHOLE);
  }
};

#if HAS_DOT_PRODUCT
/* Divides @weight, whose bits are an integer, between the two halves of a word. */
CUV_DEVICE unsigned
split_weight (float weight, float t)
{
  const float high = __fmul_rn (weight, t);

  return __byte_perm (__float_as_uint (weight - high), __float_as_uint (high), 0x5410);
}

/* Linear interpolation of several bytes. A dot product takes two taps at once and needs no bytes
 * unpacked, which halves the instructions. Weights of 16 bits add 0.01 levels to the error. */
template <typename P>
CUV_DEVICE unsigned
interpolate_bytes (const CuvChannel &in, WarpPoint fraction, unsigned offset)
{
  const float one = __uint_as_float (0xffff), lower = __fmul_rn (one, fraction.y);
  unsigned sums[4] = { 0x8000, 0x8000, 0x8000, 0x8000 };

#pragma unroll
  for (int j = 0; j < 2; j++) {
    const unsigned weights = split_weight (j ? lower : one - lower, fraction.x);
    unsigned taps[2];

    load_row<P, 2> (in, offset, j, taps);
#pragma unroll
    for (int c = 0; c < P::channels; c += 2) {
      const unsigned pairs = __byte_perm (
          taps[0], taps[1], 0x4040 + 0x11 * byte_of<P> (in, c) + 0x1100 * byte_of<P> (in, c + 1));

      sums[c] = __dp2a_lo (weights, pairs, sums[c]);
      sums[c + 1] = __dp2a_hi (weights, pairs, sums[c + 1]);
    }
  }
  return pack<P::channels> (sums, 2);
}
#endif

/* @offset is that of the first tap, in bytes. */
template <typename P, int TAPS>
CUV_DEVICE unsigned
interpolate_inside (const CuvChannel &in, WarpPoint fraction, unsigned offset)
{
  typedef Arithmetic<typename P::Sample> A;
  constexpr int size = sizeof (typename P::Sample);
  float across[WARP_MAX_TAPS], down[WARP_MAX_TAPS], sums[P::channels] = {};
  unsigned channels[P::channels];

#if HAS_DOT_PRODUCT
  if (TAPS == 2 && P::channels > 1)
    return interpolate_bytes<P> (in, fraction, offset);
#endif

  warp_weights (TAPS, fraction.x, across);
  warp_weights (TAPS, fraction.y, down);
#pragma unroll
  for (int j = 0; j < TAPS; j++) {
    unsigned taps[TAPS];

    load_row<P, TAPS> (in, offset, j, taps);
#pragma unroll
    for (int c = 0; c < P::channels; c++) {
      float row = 0;

#pragma unroll
      for (int i = 0; i < TAPS; i++) {
        const unsigned sample =
            P::channels == 1 ? taps[i] : __byte_perm (taps[i], 0, 0x4440 + byte_of<P> (in, c));

        row = warp_add (size, row, across[i] * A::gain, __uint_as_float (sample));
      }
      sums[c] = warp_add (size, sums[c], down[j], row);
    }
  }

#pragma unroll
  for (int c = 0; c < P::channels; c++)
    channels[c] = A::narrow (sums[c], TAPS > 2);
  return pack<P::channels> (channels);
}
