/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operations that are one instruction on a GPU, and that vectorise on a CPU. */
#pragma once

#include <math.h>

#include "common/device/view.h"

/* Both give @b if @a is NaN. */
CUV_INLINE float
cuv_min (float a, float b)
{
#ifdef __CUDA_ARCH__
  return fminf (a, b);
#else
  return a < b ? a : b;
#endif
}

CUV_INLINE float
cuv_max (float a, float b)
{
#ifdef __CUDA_ARCH__
  return fmaxf (a, b);
#else
  return a > b ? a : b;
#endif
}

/* NaN becomes @low. */
CUV_INLINE float
cuv_clamp (float value, float low, float high)
{
  return cuv_min (cuv_max (value, low), high);
}

/* Good to the last bit or two. Correct rounding takes a GPU about ten instructions and a branch. */
#if __CUDA_ARCH__ >= 530
#define CUV_APPROXIMATE(name, instruction, exact) \
  CUV_INLINE float name (float x) \
  { \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x; \
  }
#else
#define CUV_APPROXIMATE(name, instruction, exact) \
  CUV_INLINE float name (float x) \
  { \
    return exact; \
  }
#endif

CUV_APPROXIMATE (cuv_sqrt, "sqrt", sqrtf (x))
CUV_APPROXIMATE (cuv_rsqrt, "rsqrt", 1 / sqrtf (x))
CUV_APPROXIMATE (cuv_reciprocal, "rcp", 1 / x)
CUV_APPROXIMATE (cuv_exp2, "ex2", exp2f (x))
CUV_APPROXIMATE (cuv_log2, "lg2", log2f (x))
