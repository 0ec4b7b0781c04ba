/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of an iteration in single and in half precision, behind one interface. A Pair
 * holds one quantity for both components of the flow. */
#pragma once

#include <cuda_fp16.h>
#include <string.h>

#include "kernels/kernel.cuh"
#include "kernels/tvl1/tvl1-math.h"

template <typename To, typename From>
CUV_DEVICE To
bit_cast (const From &from)
{
  static_assert (sizeof (To) == sizeof (From), "");
  To to;

  memcpy (static_cast<void *> (&to), &from, sizeof to);
  return to;
}

/* Two columns. */
template <typename T> struct Two {
  T at[2];
};

/* Moves them with one instruction, which the copy constructor of a __half2 would split. */
template <int BYTES> struct alignas (BYTES) Words {
  unsigned at[BYTES / 4];
};

template <typename T>
CUV_DEVICE Two<T>
load_two (const void *from)
{
  const Words<sizeof (Two<T>)> words = *static_cast<const Words<sizeof (Two<T>)> *> (from);

  return bit_cast<Two<T>> (words);
}

template <typename T>
CUV_DEVICE void
store_two (void *to, const Two<T> &two)
{
  *static_cast<Words<sizeof two> *> (to) = bit_cast<Words<sizeof two>> (two);
}

struct Single {
  typedef Tvl1Vec Pair;
  typedef Tvl1Line Line;

  /* Whether a thread keeps its flows as differences from one of them. */
  static constexpr bool relative = false;

  /* How many of its units make a pixel. */
  static constexpr float units = 1;

  CUV_DEVICE Pair pack (Tvl1Vec v)
  {
    return v;
  }

  CUV_DEVICE Tvl1Vec unpack (Pair p)
  {
    return p;
  }

  CUV_DEVICE Line pack (Tvl1Line line)
  {
    return line;
  }

  CUV_DEVICE void store_linear (Tvl1Linear linear, int i, Tvl1Sample error, Tvl1Vec flow)
  {
    linear.gradient[i] = error.gradient;
    linear.residual[i] = tvl1_residual (error, flow);
  }

  /* The values are the residuals, in units. */
  CUV_DEVICE Two<Tvl1Sample> load_linear (Tvl1Linear linear, int i)
  {
    const Two<Tvl1Vec> gradient = load_two<Tvl1Vec> (linear.gradient + i);
    const Two<float> residual = load_two<float> (linear.residual + i);

    return { { { residual.at[0], gradient.at[0] }, { residual.at[1], gradient.at[1] } } };
  }

  CUV_DEVICE void load_dual (Tvl1Dual dual, int i, Two<Pair> &px, Two<Pair> &py)
  {
    px = load_two<Pair> (dual.x + i);
    py = load_two<Pair> (dual.y + i);
  }

  CUV_DEVICE void store_dual (Tvl1Dual dual, int i, const Two<Pair> &px, const Two<Pair> &py)
  {
    store_two (dual.x + i, px);
    store_two (dual.y + i, py);
  }

  CUV_DEVICE Pair add (Pair a, Pair b)
  {
    return tvl1_vec (a.x + b.x, a.y + b.y);
  }

  CUV_DEVICE Pair sub (Pair a, Pair b)
  {
    return tvl1_vec (a.x - b.x, a.y - b.y);
  }

  CUV_DEVICE Pair from_lane (Pair p, int lane)
  {
    return tvl1_vec (
        __shfl_sync (CUV_FULL_WARP, p.x, lane), __shfl_sync (CUV_FULL_WARP, p.y, lane));
  }

  CUV_DEVICE Pair threshold (Line line, Pair flow)
  {
    return tvl1_threshold (line, flow);
  }

  CUV_DEVICE Pair damping (Pair dx, Pair dy, Pair tau_over_theta)
  {
    return tvl1_vec (
        tvl1_damping (dx.x, dy.x, tau_over_theta.x), tvl1_damping (dx.y, dy.y, tau_over_theta.y));
  }

  CUV_DEVICE Pair ascend (Pair p, Pair slope, Pair tau, Pair damping)
  {
    return tvl1_vec ((p.x + tau.x * slope.x) * damping.x, (p.y + tau.y * slope.y) * damping.y);
  }
};

struct Half {
  typedef __half2 Pair;
  struct Line {
    __half2 normal, offset_and_reach;
  };

  /* A half cannot add a hundredth of a pixel to a flow of 30, but neighbouring flows are alike. */
  static constexpr bool relative = true;

  /* Squared slopes are then normal numbers from 0.002 to 64 pixels a pixel. */
  static constexpr float units = 4;

  CUV_DEVICE Pair pack (Tvl1Vec v)
  {
    return __floats2half2_rn (v.x, v.y);
  }

  CUV_DEVICE Tvl1Vec unpack (Pair p)
  {
    return tvl1_vec (__low2float (p), __high2float (p));
  }

  /* The offset may overflow, because the reach then limits the step. */
  CUV_DEVICE Line pack (Tvl1Line line)
  {
    return { pack (line.normal), __floats2half2_rn (line.offset, line.reach) };
  }

  /* The residual must cancel the gradient as it is stored, or long flows would magnify its
   * rounding. */
  CUV_DEVICE void store_linear (Tvl1Linear linear, int i, Tvl1Sample error, Tvl1Vec flow)
  {
    const Pair gradient = pack (error.gradient);

    error.gradient = unpack (gradient);
    linear.gradient[i] = tvl1_vec (bit_cast<float> (gradient), units * tvl1_residual (error, flow));
  }

  CUV_DEVICE Two<Tvl1Sample> load_linear (Tvl1Linear linear, int i)
  {
    const Two<Tvl1Vec> two = load_two<Tvl1Vec> (linear.gradient + i);

    return { { { two.at[0].y, unpack (bit_cast<Pair> (two.at[0].x)) },
        { two.at[1].y, unpack (bit_cast<Pair> (two.at[1].x)) } } };
  }

  CUV_DEVICE void load_dual (Tvl1Dual dual, int i, Two<Pair> &px, Two<Pair> &py)
  {
    const Two<Two<Pair>> both = load_two<Two<Pair>> (dual.x + i);

    px = both.at[0];
    py = both.at[1];
  }

  CUV_DEVICE void store_dual (Tvl1Dual dual, int i, const Two<Pair> &px, const Two<Pair> &py)
  {
    store_two (dual.x + i, Two<Two<Pair>>{ { px, py } });
  }

  CUV_DEVICE Pair add (Pair a, Pair b)
  {
    return __hadd2 (a, b);
  }

  CUV_DEVICE Pair sub (Pair a, Pair b)
  {
    return __hsub2 (a, b);
  }

  CUV_DEVICE Pair from_lane (Pair p, int lane)
  {
    return __shfl_sync (CUV_FULL_WARP, p, lane);
  }

  CUV_DEVICE Pair threshold (Line line, Pair flow)
  {
    const Pair distance = __hfma2 (__low2half2 (line.normal), __low2half2 (flow),
        __hfma2 (
            __high2half2 (line.normal), __high2half2 (flow), __low2half2 (line.offset_and_reach)));
#if __CUDA_ARCH__ >= 860
    unsigned bits;

    asm("min.xorsign.abs.f16x2 %0, %1, %2;"
        : "=r"(bits)
        : "r"(bit_cast<unsigned> (distance)),
        "r"(bit_cast<unsigned> (__high2half2 (line.offset_and_reach))));
    const Pair step = bit_cast<Pair> (bits);
#elif __CUDA_ARCH__ >= 800
    const Pair reach = __high2half2 (line.offset_and_reach);
    const Pair step = __hmin2 (__hmax2 (distance, __hneg2 (reach)), reach);
#else
    const float reach = __high2float (line.offset_and_reach);
    const Pair step = __float2half2_rn (tvl1_saturate (__low2float (distance), reach));
#endif

    return __hfma2 (__hneg2 (step), line.normal, flow);
  }

  /* The GPU takes roots and reciprocals one at a time, as floats, which would double the cost of an
   * iteration. These work on the bits of both halves, which are nearly their logarithms. */

  /* From 5.3% too small to 2.1% too large, which offsets the reciprocal's bias, and at most 256.
   * The shift leaves a stray bit in the low half's sign. */
  CUV_DEVICE Pair rough_sqrt (Pair x)
  {
    return __habs2 (bit_cast<Pair> ((bit_cast<unsigned> (x) >> 1) + 0x1dc61dc6U));
  }

  /* With one step of Newton's method: exact near 1, and never more than 1.6% too small. */
  CUV_DEVICE Pair rough_reciprocal (Pair x)
  {
    const Pair guess = bit_cast<Pair> (0x78007800U - bit_cast<unsigned> (x));

    return __hmul2 (guess, __hfma2 (__hneg2 (x), guess, __float2half2_rn (2)));
  }

  CUV_DEVICE Pair damping (Pair dx, Pair dy, Pair tau_over_theta)
  {
    const Pair length = rough_sqrt (__hfma2 (dx, dx, __hmul2 (dy, dy)));

    return rough_reciprocal (__hfma2 (length, tau_over_theta, __float2half2_rn (1)));
  }

  CUV_DEVICE Pair ascend (Pair p, Pair slope, Pair tau, Pair damping)
  {
    return __hmul2 (__hfma2 (tau, slope, p), damping);
  }
};
