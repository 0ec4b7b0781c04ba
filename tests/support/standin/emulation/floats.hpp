/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float intrinsics and conversions. The fast ones are exact here. */
#pragma once

#include <math.h>

#include <limits>

#include "tests/support/standin/emulation/bits.hpp"

/* glibc declares these names for itself. */
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
#define rsqrtf __frsqrt_rn

inline float
__fadd_rn (float a, float b)
{
  return a + b;
}
inline float
__fsub_rn (float a, float b)
{
  return a - b;
}
inline float
__fmul_rn (float a, float b)
{
  return a * b;
}
inline float
__fdiv_rn (float a, float b)
{
  return a / b;
}
inline float
__fdividef (float a, float b)
{
  return a / b;
}
inline float
__fmaf_rn (float a, float b, float c)
{
  return fmaf (a, b, c);
}
inline float
__frcp_rn (float x)
{
  return 1 / x;
}
inline float
__fsqrt_rn (float x)
{
  return sqrtf (x);
}
inline float
__frsqrt_rn (float x)
{
  return 1 / sqrtf (x);
}
inline float
__saturatef (float x)
{
  return fminf (fmaxf (x, 0), 1);
}

inline float
__fadd_rd (float a, float b)
{
  float sum = a + b, b_part = sum - a;
  float error = (a - (sum - b_part)) + (b - b_part);

  return error < 0 ? nextafterf (sum, -INFINITY) : sum;
}

inline int
__float_as_int (float x)
{
  return standin::bits<int> (x);
}
inline unsigned
__float_as_uint (float x)
{
  return standin::bits<unsigned> (x);
}
inline float
__int_as_float (int x)
{
  return standin::bits<float> (x);
}
inline float
__uint_as_float (unsigned x)
{
  return standin::bits<float> (x);
}
inline float
__int2float_rn (int x)
{
  return float (x);
}
inline float
__uint2float_rn (unsigned x)
{
  return float (x);
}

namespace standin
{

/* A GPU's conversions saturate, and make NaN zero. */
template <class T>
T
to_integer (double x)
{
  using Limits = std::numeric_limits<T>;

  return isnan (x)          ? 0
      : x <= Limits::min () ? Limits::min ()
      : x >= Limits::max () ? Limits::max ()
                            : T (x);
}

} // namespace standin

#define STANDIN_ROUNDINGS(name, From, To) \
  inline To name##_rn (From x) \
  { \
    return standin::to_integer<To> (rint (x)); \
  } \
  inline To name##_rz (From x) \
  { \
    return standin::to_integer<To> (trunc (x)); \
  } \
  inline To name##_rd (From x) \
  { \
    return standin::to_integer<To> (floor (x)); \
  } \
  inline To name##_ru (From x) \
  { \
    return standin::to_integer<To> (ceil (x)); \
  }
STANDIN_ROUNDINGS (__float2int, float, int)
STANDIN_ROUNDINGS (__float2uint, float, unsigned)
STANDIN_ROUNDINGS (__double2int, double, int)
