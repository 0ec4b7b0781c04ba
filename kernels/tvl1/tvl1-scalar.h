/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operations that are one instruction on a GPU, and that vectorise on a CPU. */
#pragma once

#include <math.h>

#include "common/device/view.h"

/* A GPU unrolls to keep arrays in registers. A CPU leaves the loop that it is to vectorise. */
#ifdef __CUDA_ARCH__
#define TVL1_UNROLL _Pragma ("unroll")
#define TVL1_UNROLL_ON_GPU TVL1_UNROLL
#define TVL1_UNROLL_A_LITTLE _Pragma ("unroll 4")
#elif defined(__CUDACC__)
#define TVL1_UNROLL
#define TVL1_UNROLL_ON_GPU
#define TVL1_UNROLL_A_LITTLE
#else
#define TVL1_UNROLL _Pragma ("GCC unroll 25")
#define TVL1_UNROLL_ON_GPU
#define TVL1_UNROLL_A_LITTLE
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

/* @value, but no further from zero than @limit. */
CUV_INLINE float
tvl1_saturate (float value, float limit)
{
#if __CUDA_ARCH__ >= 860
  asm("min.xorsign.abs.f32 %0, %0, %1;" : "+f"(value) : "f"(limit));
  return value;
#else
  return tvl1_min (tvl1_max (value, -limit), limit);
#endif
}

/* To the nearest integer, without the call that rintf() is on many CPUs. */
CUV_INLINE int
tvl1_round (float value)
{
  return (int) (value + copysignf (0.5f, value));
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
