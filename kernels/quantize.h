/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between stored samples and floats, for maths that a kernel and its CPU twin share.
 *
 * A GPU converts between integers and floats at a fraction of the rate at which it adds. From 2^23
 * on, a float's low bits are an integer, which turns either conversion into an addition. */
#pragma once

#include <math.h>

#include "common/device/view.h"

#define CUV_INTEGER_BIAS 8388608.0f
#define CUV_INTEGER_BIAS_BITS 0x4b000000u

/* Clamps to 0 to 1. NaN becomes 0. */
CUV_INLINE float
cuv_saturate (float value)
{
#ifdef __CUDA_ARCH__
  return __saturatef (value);
#else
  value = value > 0 ? value : 0;
  return value < 1 ? value : 1;
#endif
}

/* @sample is below 2^23. */
CUV_INLINE float
cuv_to_float (uint32_t sample)
{
#ifdef __CUDA_ARCH__
  return __uint_as_float (sample | CUV_INTEGER_BIAS_BITS) - CUV_INTEGER_BIAS;
#else
  return (float) (int) sample;
#endif
}

/* Byte number @index of @word. */
CUV_INLINE float
cuv_byte (uint32_t word, int index)
{
#ifdef __CUDA_ARCH__
  return __uint_as_float (__byte_perm (word, CUV_INTEGER_BIAS_BITS, 0x7440 + index)) -
      CUV_INTEGER_BIAS;
#else
  return (float) (int) (word >> 8 * index & 255);
#endif
}

/* The integer nearest to @value, which is from 0 to 65535. Only the low 16 bits are defined. */
CUV_INLINE uint32_t
cuv_round (float value)
{
#ifdef __CUDA_ARCH__
  return __float_as_uint (value + CUV_INTEGER_BIAS);
#else
  return (uint32_t) lrintf (value);
#endif
}

/* @value, from 0 to 1, as an integer from 0 to @white. Only the low 16 bits are defined. */
CUV_INLINE uint32_t
cuv_quantize (float value, float white)
{
#ifdef __CUDA_ARCH__
  return __float_as_uint (cuv_saturate (value) * white + CUV_INTEGER_BIAS);
#else
  return (uint32_t) (int) (cuv_saturate (value) * white + 0.5f);
#endif
}

/* The low bytes of four words, as one. */
CUV_INLINE uint32_t
cuv_pack_bytes (uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
#ifdef __CUDA_ARCH__
  return __byte_perm (__byte_perm (a, b, 0x40), __byte_perm (c, d, 0x40), 0x5410);
#else
  return (a & 255) | (b & 255) << 8 | (c & 255) << 16 | d << 24;
#endif
}
