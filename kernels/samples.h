/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Single samples of any size, for maths that a kernel and its CPU twin share. */
#pragma once

#include <math.h>

#include "kernels/quantize.h"

#ifdef __CUDA_ARCH__
#define CUV_UNROLL _Pragma ("unroll")
#else
#define CUV_UNROLL
#endif

/* For a short loop whose body folds to constants, which is as important on the CPU. */
#if defined(__CUDACC__) || (__GNUC__ < 8 && !defined(__clang__))
#define CUV_ALWAYS_UNROLL CUV_UNROLL
#else
#define CUV_ALWAYS_UNROLL _Pragma ("GCC unroll 8")
#endif

/* @size is 1 or 2 for an integer, and 4 for a float. */
CUV_INLINE float
cuv_sample_load (const uint8_t *at, int size)
{
  return size == 4 ? *(const float *) at : cuv_to_float (size == 2 ? *(const uint16_t *) at : *at);
}

/* An integer is rounded, and must fit. */
CUV_INLINE void
cuv_sample_store (uint8_t *at, int size, float value)
{
  const float raised = value + 0.5f; /* it is not negative, so this rounds */

  if (size == 4)
    *(float *) at = value;
  else if (size == 2)
    *(uint16_t *) at = (uint16_t) (int) fminf (raised, 65535);
  else
    *at = (uint8_t) (int) raised;
}

/* aaa|abcd */
CUV_INLINE int
cuv_replicate (int index, int count)
{
  return index < 0 ? 0 : index < count ? index : count - 1;
}

/* dcb|abcd, as often as it takes. */
CUV_INLINE int
cuv_reflect_101 (int index, int count)
{
  if ((unsigned) index < (unsigned) count)
    return index;
  if (count == 1)
    return 0;

  const int period = 2 * (count - 1), phase = (index < 0 ? -index : index) % period;
  return phase < count ? phase : period - phase;
}
