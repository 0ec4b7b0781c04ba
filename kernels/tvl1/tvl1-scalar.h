/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flow's loops and scalars, for either back end. */
#pragma once

#include "kernels/scalar.h"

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

/* @value, but no further from zero than @limit. */
CUV_INLINE float
tvl1_saturate (float value, float limit)
{
#if __CUDA_ARCH__ >= 860
  asm("min.xorsign.abs.f32 %0, %0, %1;" : "+f"(value) : "f"(limit));
  return value;
#else
  return cuv_min (cuv_max (value, -limit), limit);
#endif
}

/* To the nearest integer, without the call that rintf() is on many CPUs. */
CUV_INLINE int
tvl1_round (float value)
{
  return (int) (value + copysignf (0.5f, value));
}
