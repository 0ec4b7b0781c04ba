/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operations that are one instruction on a GPU, and that vectorise on a CPU. */
#pragma once

#include <math.h>

#include "common/device/view.h"

#ifdef __CUDA_ARCH__
#define TVL1_UNROLL _Pragma ("unroll")
#elif defined(__CUDACC__)
#define TVL1_UNROLL
#else
#define TVL1_UNROLL _Pragma ("GCC unroll 25")
#endif

/* Both give @b if @a is NaN. */
CUV_INLINE float
tvl1_min (float a, float b)
{
#ifdef __CUDA_ARCH__
  return fminf (a, b);
#else
  return a < b ? a : b;
#endif
}

CUV_INLINE float
tvl1_max (float a, float b)
{
#ifdef __CUDA_ARCH__
  return fmaxf (a, b);
#else
  return a > b ? a : b;
#endif
}

/* Correct rounding would double the cost of an iteration, which corrects its own errors anyway. */
#if __CUDA_ARCH__ >= 530
#define TVL1_APPROXIMATE(name, instruction, exact) \
  CUV_INLINE float name (float x) \
  { \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x; \
  }
#else
#define TVL1_APPROXIMATE(name, instruction, exact) \
  CUV_INLINE float name (float x) \
  { \
    return exact; \
  }
#endif

TVL1_APPROXIMATE (tvl1_sqrt, "sqrt", sqrtf (x))
TVL1_APPROXIMATE (tvl1_rsqrt, "rsqrt", 1 / sqrtf (x))
TVL1_APPROXIMATE (tvl1_reciprocal, "rcp", 1 / x)
