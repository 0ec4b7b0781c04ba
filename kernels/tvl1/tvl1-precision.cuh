/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of an iteration in single and in half precision, behind one interface. A Pair
 * holds one quantity for both components of the flow. */
#pragma once

#include <cuda_fp16.h>

#include "kernels/kernel.cuh"
#include "kernels/tvl1/tvl1-math.h"

struct Single {
  typedef Tvl1Vec Pair;
  typedef Tvl1Line Line;

  /* Whether a thread keeps its flows as differences from one of them. */
  static constexpr bool relative = false;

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

  CUV_DEVICE void ascend (Pair &px, Pair &py, Pair dx, Pair dy, Pair tau, Pair tau_over_theta)
  {
    const float u = tvl1_damping (dx.x, dy.x, tau_over_theta.x);
    const float v = tvl1_damping (dx.y, dy.y, tau_over_theta.x);

    px = tvl1_vec ((px.x + tau.x * dx.x) * u, (px.y + tau.x * dx.y) * v);
    py = tvl1_vec ((py.x + tau.x * dy.x) * u, (py.y + tau.x * dy.y) * v);
  }
};

struct Half {
  typedef __half2 Pair;
  struct Line {
    __half2 normal, offset_and_reach;
  };

  /* A half cannot add a hundredth of a pixel to a flow of 30, but neighbouring flows are alike. */
  static constexpr bool relative = true;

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
    return { pack (line.normal), __floats2half2_rn (line.offset, fminf (line.reach, 256)) };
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
#if __CUDA_ARCH__ >= 800
    const Pair reach = __high2half2 (line.offset_and_reach);
    const Pair step = __hmin2 (__hmax2 (distance, __hneg2 (reach)), reach);
#else
    const float reach = __high2float (line.offset_and_reach);
    const Pair step = __float2half2_rn (tvl1_clamp (__low2float (distance), -reach, reach));
#endif

    return __hfma2 (__hneg2 (step), line.normal, flow);
  }

  CUV_DEVICE void ascend (Pair &px, Pair &py, Pair dx, Pair dy, Pair tau, Pair tau_over_theta)
  {
    const Pair length = h2sqrt (__hfma2 (dx, dx, __hmul2 (dy, dy)));
    const Pair damping = h2rcp (__hfma2 (length, tau_over_theta, __float2half2_rn (1)));

    px = __hmul2 (__hfma2 (tau, dx, px), damping);
    py = __hmul2 (__hfma2 (tau, dy, py), damping);
  }
};
