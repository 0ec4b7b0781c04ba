/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each thread writes a small patch of every layer, with all of its loads in flight together. Pixels
 * that straddle the picture's edge are then written again, one by one, by the general code. */
#include "kernels/warp/warp-shapes.h"
#include "kernels/warp/warp-taps.cuh"

/* N values that move in as few accesses as their size allows. */
template <typename T, int N> struct alignas ((N * sizeof (T)) & -(N * sizeof (T))) Vector {
  T units[N];
};

/* Blocks start in order, and those on the picture's edge take longest. Beginning with the bottom
 * quarter keeps them from being the last to finish. */
CUV_DEVICE unsigned
block_row ()
{
  const unsigned quarter = gridDim.y / 4;

  return blockIdx.y - quarter + (blockIdx.y < quarter ? gridDim.y : 0);
}

template <typename P, int TAPS, int ACROSS, int DOWN> struct Patch {
  static constexpr int count = ACROSS * DOWN;
  static constexpr unsigned all = (1u << count) - 1;

  const WarpArgs &args;
  const WarpLayer &layer;
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * ACROSS;
  const int y = (block_row () * blockDim.y + threadIdx.y) * DOWN;
  unsigned pixels[count] = {};
  unsigned pending = 0; /* a bit for each pixel that is left to finish() */

  __device__ __forceinline__ Patch (const WarpArgs &all_args, int index)
      : args (all_args), layer (all_args.layers[index])
  {
  }

  __device__ __forceinline__ bool is_whole () const
  {
    return x + ACROSS <= layer.out.width && y + DOWN <= layer.out.height;
  }

  /* For a patch with taps outside the picture. Folds in those that the border lets it, makes the
   * others safe to read, and returns a bit for each of these. */
  __device__ __forceinline__ unsigned confine (Axis<TAPS> *xs, Axis<TAPS> *ys)
  {
    unsigned blank = 0, outside = 0;

#pragma unroll
    for (int i = 0; i < count; i++)
      blank |= warp_is_blank (&layer, { xs[i].position, ys[i].position }) << i;
    if (blank == all)
      return all;

    if (args.border != CUV_BORDER_CONSTANT) {
#pragma unroll
      for (int i = 0; i < count; i++) {
        xs[i] = xs[i].folded (args.border, layer.in.width);
        ys[i] = ys[i].folded (args.border, layer.in.height);
      }
    }

#pragma unroll
    for (int i = 0; i < count; i++) {
      if (xs[i].first_tap () >= layer.inside_width || ys[i].first_tap () >= layer.inside_height) {
        xs[i].base = ys[i].base = WHOLE + Axis<TAPS>::before;
        outside |= 1 << i;
      }
    }
    pending = outside & ~blank;
    return outside | blank;
  }

  /* Fills `pixels`, but for the pending pixels. */
  __device__ __forceinline__ void sample ()
  {
    WarpPoint points[count];
    Axis<TAPS> xs[count], ys[count];
    unsigned right = 0, bottom = 0, outside = 0;

#pragma unroll
    for (int i = 0; i < count; i++) {
      const int across = i % ACROSS, down = i / ACROSS;

      points[i] = warp_project (&layer, float (x) + across, float (y) + down);
    }
    warp_locate (&args, &layer, points, count);

#pragma unroll
    for (int i = 0; i < count; i++) {
      xs[i] = Axis<TAPS>::at (points[i].x);
      ys[i] = Axis<TAPS>::at (points[i].y);
      right = max (right, xs[i].first_tap ());
      bottom = max (bottom, ys[i].first_tap ());
    }
    if (right >= layer.inside_width || bottom >= layer.inside_height)
      outside = confine (xs, ys);

    if (outside != all) {
#pragma unroll
      for (int i = 0; i < count; i++)
        pixels[i] = interpolate_inside<P, TAPS> (layer.in, { xs[i].fraction (), ys[i].fraction () },
            ys[i].first_tap () * layer.in.pitch + xs[i].first_tap () * P::step);
    }
    if (outside) {
      const unsigned border = border_pixel<P> (layer);

#pragma unroll
      for (int i = 0; i < count; i++)
        pixels[i] = outside >> i & 1 ? border : pixels[i];
    }
  }

  /* Writes `pixels` to @plane, which they have to themselves. */
  __device__ __forceinline__ void store (uint8_t *plane) const
  {
    typedef typename P::Unit Unit;
    constexpr int units = P::step / sizeof (Unit);
    const unsigned pitch = layer.out.pitch;
    uint8_t *out = plane + size_t (unsigned (y)) * pitch + unsigned (x * P::step);

#pragma unroll
    for (int j = 0; j < DOWN; j++, out += pitch) {
      Vector<Unit, ACROSS * units> row;

#pragma unroll
      for (int i = 0; i < ACROSS * units; i++)
        row.units[i] = Unit (pixels[j * ACROSS + i / units] >> 8 * (i % units));
      *reinterpret_cast<decltype (row) *> (out) = row;
    }
  }

  /* Writes the pixels that have a bit in @own, if they are in the frame. A side of the picture
   * gives all of them to one thread, so neighbours share: lane ^ i takes pixel i. */
  __device__ __forceinline__ void finish (unsigned own) const
  {
    unsigned mask = 0;

    if (!__any_sync (CUV_FULL_WARP, own))
      return;
#pragma unroll
    for (int i = 0; i < count; i++)
      mask |= __shfl_xor_sync (CUV_FULL_WARP, own, i) & 1 << i;
    __syncwarp (); /* these stores replace the owner's */

    for (; mask; mask &= mask - 1) {
      const unsigned i = __ffs (mask) - 1;
      const int column = (x / ACROSS ^ i) * ACROSS + i % ACROSS, row = y + i / ACROSS;

      if (column < layer.out.width && row < layer.out.height)
        warp_pixel (&args, &layer, { sizeof (typename P::Sample), P::channels, P::stride, P::step },
            TAPS, column, row);
    }
  }

  __device__ __forceinline__ unsigned in_frame () const
  {
    return x < layer.out.width && y < layer.out.height ? all : 0;
  }
};

/* A layer that has its plane to itself. */
template <typename P, int TAPS, int ACROSS, int DOWN>
CUV_DEVICE void
warp_plane (const WarpArgs &args, int index)
{
  Patch<P, TAPS, ACROSS, DOWN> patch (args, index);

  if (patch.is_whole ()) {
    patch.sample ();
    patch.store (patch.layer.out.data);
  }
  patch.finish (patch.is_whole () ? patch.pending : patch.in_frame ());
}

#define FORMAT(name) \
  template <int TAPS, int ACROSS, int DOWN> CUV_DEVICE void name (const WarpArgs &args)

FORMAT (gray8)
{
  warp_plane<Gray8, TAPS, ACROSS, DOWN> (args, 0);
}

FORMAT (gray16)
{
  warp_plane<Gray16, TAPS, ACROSS, DOWN> (args, 0);
}

FORMAT (gray32f)
{
  warp_plane<Gray32f, TAPS, ACROSS, DOWN> (args, 0);
}

FORMAT (rgb)
{
  warp_plane<Rgb, TAPS, ACROSS, DOWN> (args, 0);
}

FORMAT (rgba)
{
  warp_plane<Rgba, TAPS, ACROSS, DOWN> (args, 0);
}

FORMAT (nv12)
{
  gray8<TAPS, ACROSS, DOWN> (args);
  warp_plane<Chroma, TAPS, ACROSS / 2, DOWN / 2> (args, 1);
}

FORMAT (i420)
{
  gray8<TAPS, ACROSS, DOWN> (args);
  warp_plane<Gray8, TAPS, ACROSS / 2, DOWN / 2> (args, 1);
  warp_plane<Gray8, TAPS, ACROSS / 2, DOWN / 2> (args, 2);
}

FORMAT (y42b)
{
  gray8<TAPS, ACROSS, DOWN> (args);
  warp_plane<Gray8, TAPS, ACROSS / 2, DOWN> (args, 1);
  warp_plane<Gray8, TAPS, ACROSS / 2, DOWN> (args, 2);
}

/* And UYVY. Luma and chroma are stored together, a word for each row. */
FORMAT (yuy2)
{
  static_assert (ACROSS == 2, "a row of the patch is one word");
  Patch<PackedLuma, TAPS, 2, DOWN> luma (args, 0);
  Patch<PackedChroma, TAPS, 1, DOWN> chroma (args, 1);
  const bool whole = luma.is_whole ();

  if (whole) {
    const unsigned first_chroma = byte_of<PackedChroma> (chroma.layer.out, 0);

    luma.sample ();
    chroma.sample ();
#pragma unroll
    for (int j = 0; j < DOWN; j++)
      chroma.pixels[j] = __byte_perm (
          pack<2> (&luma.pixels[2 * j]), chroma.pixels[j], first_chroma ? 0x5140 : 0x1504);
    chroma.store (chroma.layer.out.data - first_chroma);
  }
  luma.finish (whole ? luma.pending : luma.in_frame ());
  chroma.finish (whole ? chroma.pending : chroma.in_frame ());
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

/* A thread for each pixel, and a slice of the grid for each layer. */
template <int TAPS>
CUV_DEVICE void
warp_planar (const WarpPlanarArgs &args)
{
  const WarpLayer *layer = &args.warp.layers[blockIdx.z];
  const WarpPacking p = args.packings[blockIdx.z];
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x >= layer->out.width || y >= layer->out.height)
    return;

  /* A constant count of channels keeps the sums in registers. */
  if (p.channels == 1)
    warp_pixel (
        &args.warp, layer, { p.size, 1, p.stride, p.step, p.spare_low, p.spare_high }, TAPS, x, y);
  else
    warp_pixel (
        &args.warp, layer, { p.size, 2, p.stride, p.step, p.spare_low, p.spare_high }, TAPS, x, y);
}

CUV_KERNEL (warp_linear_planar, WarpPlanarArgs, WARP_BLOCK_WIDTH *WARP_BLOCK_HEIGHT)
{
  warp_planar<2> (args);
}

CUV_KERNEL (warp_cubic_planar, WarpPlanarArgs, WARP_BLOCK_WIDTH *WARP_BLOCK_HEIGHT)
{
  warp_planar<4> (args);
}
