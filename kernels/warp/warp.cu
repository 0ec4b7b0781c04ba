/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each thread writes a small patch of every layer. Nearly all patches read only inside the picture,
 * or only outside it, and have paths without a test on any tap. The rest go pixel by pixel. */
#include "kernels/kernel.cuh"
#include "kernels/warp/warp-math.h"
#include "kernels/warp/warp-shapes.h"

/* N samples that move in as few accesses as their size allows. */
template <typename T, int N> struct alignas ((N * sizeof (T)) & -(N * sizeof (T))) Vector {
  T samples[N];
};

/* A layer's WarpPacking, as a type. */
template <typename T, int CHANNELS, int STEP = CHANNELS * sizeof (T)> struct Packing {
  typedef T Sample;
  static constexpr int channels = CHANNELS, step = STEP, stride = STEP / CHANNELS;
  static constexpr bool dense = stride == sizeof (T);
};

/* Conversions run at a fraction of the speed of arithmetic, so integer samples get none. Their bits
 * are read as denormal floats, which a GPU multiplies at full speed. Weights are scaled up, so that
 * the sum keeps its fraction, and scaling it down again rounds it to an integer's bits. */
template <typename T> struct Arithmetic {
  static constexpr float gain = 16777216.0f;

  CUV_DEVICE float widen (T sample)
  {
    return __uint_as_float (sample);
  }

  CUV_DEVICE T narrow (float sum, bool may_overshoot)
  {
    int bits = __float_as_int (sum * (1 / gain));

    return T (may_overshoot ? min (max (bits, 0), int (T (~0))) : bits);
  }
};

template <> struct Arithmetic<float> {
  static constexpr float gain = 1;

  CUV_DEVICE float widen (float sample)
  {
    return sample;
  }

  CUV_DEVICE float narrow (float sum, bool)
  {
    return sum;
  }
};

template <typename P>
CUV_DEVICE Vector<typename P::Sample, P::channels>
load_pixel (const uint8_t *address)
{
  Vector<typename P::Sample, P::channels> pixel;

  if (P::dense) {
    pixel = *reinterpret_cast<const decltype (pixel) *> (address);
  } else {
#pragma unroll
    for (int c = 0; c < P::channels; c++)
      pixel.samples[c] = address[c * P::stride];
  }
  return pixel;
}

template <typename P, int N>
CUV_DEVICE void
store_pixels (uint8_t *address, const Vector<typename P::Sample, N> &pixels)
{
  if (P::dense) {
    *reinterpret_cast<Vector<typename P::Sample, N> *> (address) = pixels;
  } else {
#pragma unroll
    for (int i = 0; i < N; i++)
      address[i * P::stride] = pixels.samples[i];
  }
}

/* Adding this leaves a float no bits for a fraction, and its whole part in the lowest ones. */
#define WHOLE 12582912.0f

/* The index of the first tap. It is beyond any picture for NaN, and for a position too large. */
template <int TAPS>
CUV_DEVICE unsigned
first_tap (float position)
{
  return __float_as_uint (__fadd_rd (position, WHOLE)) - __float_as_uint (WHOLE) - (TAPS / 2 - 1);
}

CUV_DEVICE float
fraction (float position)
{
  return position - (__fadd_rd (position, WHOLE) - WHOLE);
}

template <typename P, int TAPS>
CUV_DEVICE void
interpolate_inside (const CuvChannel &in, WarpPoint p, typename P::Sample *result)
{
  typedef Arithmetic<typename P::Sample> A;
  const uint8_t *row = in.data + size_t (first_tap<TAPS> (p.y)) * unsigned (in.pitch) +
      size_t (first_tap<TAPS> (p.x)) * P::step;
  float across[WARP_MAX_TAPS], down[WARP_MAX_TAPS], sums[P::channels] = {};

  warp_weights (TAPS, fraction (p.x), across);
  warp_weights (TAPS, fraction (p.y), down);
#pragma unroll
  for (int j = 0; j < TAPS; j++, row += unsigned (in.pitch)) {
#pragma unroll
    for (int i = 0; i < TAPS; i++) {
      auto pixel = load_pixel<P> (row + i * P::step);

#pragma unroll
      for (int c = 0; c < P::channels; c++)
        sums[c] = warp_add (
            sizeof *result, sums[c], across[i] * (down[j] * A::gain), A::widen (pixel.samples[c]));
    }
  }

#pragma unroll
  for (int c = 0; c < P::channels; c++)
    result[c] = A::narrow (sums[c], TAPS > 2);
}

template <typename P, int TAPS, int ACROSS, int DOWN>
CUV_DEVICE void
warp_patch (const WarpArgs &args, const WarpLayer &layer)
{
  typedef typename P::Sample Sample;
  constexpr int count = ACROSS * DOWN;
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * ACROSS;
  const int y = (blockIdx.y * blockDim.y + threadIdx.y) * DOWN;
  WarpPoint points[count];

  if (x >= layer.out.width || y >= layer.out.height)
    return;

#pragma unroll
  for (int i = 0; i < count; i++)
    points[i] = warp_project (&layer, float (x) + i % ACROSS, float (y) + i / ACROSS);
  warp_locate (&args, &layer, points, count);

  unsigned right = 0, bottom = 0;
#pragma unroll
  for (int i = 0; i < count; i++) {
    right = max (right, first_tap<TAPS> (points[i].x));
    bottom = max (bottom, first_tap<TAPS> (points[i].y));
  }

  const bool whole = x + ACROSS <= layer.out.width && y + DOWN <= layer.out.height;
  Vector<Sample, ACROSS * P::channels> rows[DOWN];

  if (whole && right < unsigned (max (layer.in.width - (TAPS - 1), 0)) &&
      bottom < unsigned (max (layer.in.height - (TAPS - 1), 0))) {
#pragma unroll
    for (int i = 0; i < count; i++)
      interpolate_inside<P, TAPS> (
          layer.in, points[i], &rows[i / ACROSS].samples[i % ACROSS * P::channels]);
  } else {
    bool blank = whole;

#pragma unroll
    for (int i = 0; i < count; i++)
      blank &= warp_is_blank (&args, &layer, TAPS, points[i]);

    if (!blank) {
#pragma unroll 1
      for (int i = 0; i < count; i++) {
        if (x + i % ACROSS < layer.out.width && y + i / ACROSS < layer.out.height)
          warp_pixel (&args, &layer, { sizeof (Sample), P::channels, P::stride, P::step }, TAPS,
              x + i % ACROSS, y + i / ACROSS);
      }
      return;
    }

#pragma unroll
    for (int i = 0; i < count * P::channels; i++)
      rows[i / (ACROSS * P::channels)].samples[i % (ACROSS * P::channels)] =
          Sample (layer.border[i % P::channels]);
  }

  uint8_t *out = layer.out.data + ptrdiff_t (y) * layer.out.pitch + x * P::step;
#pragma unroll
  for (int j = 0; j < DOWN; j++, out += layer.out.pitch)
    store_pixels<P> (out, rows[j]);
}

#define FORMAT(name) \
  template <int TAPS, int ACROSS, int DOWN> CUV_DEVICE void name (const WarpArgs &args)

FORMAT (gray8)
{
  warp_patch<Packing<uint8_t, 1>, TAPS, ACROSS, DOWN> (args, args.layers[0]);
}

FORMAT (gray16)
{
  warp_patch<Packing<uint16_t, 1>, TAPS, ACROSS, DOWN> (args, args.layers[0]);
}

FORMAT (gray32f)
{
  warp_patch<Packing<float, 1>, TAPS, ACROSS, DOWN> (args, args.layers[0]);
}

FORMAT (nv12)
{
  gray8<TAPS, ACROSS, DOWN> (args);
  warp_patch<Packing<uint8_t, 2>, TAPS, ACROSS / 2, DOWN / 2> (args, args.layers[1]);
}

FORMAT (i420)
{
  gray8<TAPS, ACROSS, DOWN> (args);
  warp_patch<Packing<uint8_t, 1>, TAPS, ACROSS / 2, DOWN / 2> (args, args.layers[1]);
  warp_patch<Packing<uint8_t, 1>, TAPS, ACROSS / 2, DOWN / 2> (args, args.layers[2]);
}

FORMAT (y42b)
{
  gray8<TAPS, ACROSS, DOWN> (args);
  warp_patch<Packing<uint8_t, 1>, TAPS, ACROSS / 2, DOWN> (args, args.layers[1]);
  warp_patch<Packing<uint8_t, 1>, TAPS, ACROSS / 2, DOWN> (args, args.layers[2]);
}

FORMAT (yuy2)
{
  warp_patch<Packing<uint8_t, 1, 2>, TAPS, ACROSS, DOWN> (args, args.layers[0]);
  warp_patch<Packing<uint8_t, 2, 4>, TAPS, ACROSS / 2, DOWN> (args, args.layers[1]);
}

FORMAT (rgb)
{
  warp_patch<Packing<uint8_t, 3>, TAPS, ACROSS, DOWN> (args, args.layers[0]);
}

FORMAT (rgba)
{
  warp_patch<Packing<uint8_t, 4>, TAPS, ACROSS, DOWN> (args, args.layers[0]);
}

#define KERNELS(name, across, down) \
  CUV_KERNEL (warp_linear_##name, WarpArgs, WARP_BLOCK_WIDTH *WARP_BLOCK_HEIGHT) \
  { \
    name<2, across, down> (args); \
  } \
  CUV_KERNEL (warp_cubic_##name, WarpArgs, WARP_BLOCK_WIDTH *WARP_BLOCK_HEIGHT) \
  { \
    name<4, across, down> (args); \
  }
WARP_KERNELS (KERNELS)
