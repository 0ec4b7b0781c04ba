/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes the place of the toolkit's header, whose arithmetic is for devices only. */
#pragma once

#include "tests/support/standin/emulation/floats.hpp"
#include "tests/support/standin/emulation/vectors.hpp"

struct __half {
  unsigned short bits;

  __half () = default;

  __half (float x) : bits (__float_as_uint (x) >> 16 & 0x8000)
  {
    float size = fabsf (x);
    unsigned word = __float_as_uint (size);

    if (!(size < 65520))
      bits |= isnan (x) ? 0x7fff : 0x7c00;
    else if (size < 1.0F / 16384) /* subnormal: the addition rounds to a multiple of 2^-24 */
      bits |= __float_as_uint (size + 0.5F) & 0x7ff;
    else
      bits |= (word - (112U << 23) + 0xfff + (word >> 13 & 1)) >> 13;
  }

  operator float () const
  {
    unsigned size = bits & 0x7fff;
    float x = size < 0x400 ? float (size) / 16777216
                           : __uint_as_float ((size << 13) + ((size < 0x7c00 ? 112U : 224U) << 23));

    return bits & 0x8000 ? -x : x;
  }
};

struct alignas (4) __half2 {
  __half x, y;

  __half2 () = default;
  __half2 (__half low, __half high) : x (low), y (high)
  {
  }
};

using half = __half;
using half2 = __half2;

inline half
__float2half (float x)
{
  return x;
}
inline half
__float2half_rn (float x)
{
  return x;
}
inline float
__half2float (half x)
{
  return x;
}
inline half
__ushort_as_half (unsigned short x)
{
  return standin::bits<half> (x);
}
inline unsigned short
__half_as_ushort (half x)
{
  return x.bits;
}

inline half2
__halves2half2 (half x, half y)
{
  return { x, y };
}
inline half2
__half2half2 (half x)
{
  return { x, x };
}
inline half2
__floats2half2_rn (float x, float y)
{
  return { x, y };
}
inline half2
__float2half2_rn (float x)
{
  return { x, x };
}
inline half2
__float22half2_rn (float2 v)
{
  return { v.x, v.y };
}
inline float2
__half22float2 (half2 v)
{
  return { v.x, v.y };
}
inline half
__low2half (half2 v)
{
  return v.x;
}
inline half
__high2half (half2 v)
{
  return v.y;
}
inline float
__low2float (half2 v)
{
  return v.x;
}
inline float
__high2float (half2 v)
{
  return v.y;
}
inline half2
__low2half2 (half2 v)
{
  return { v.x, v.x };
}
inline half2
__high2half2 (half2 v)
{
  return { v.y, v.y };
}
inline half2
__lowhigh2highlow (half2 v)
{
  return { v.y, v.x };
}
inline half2
__lows2half2 (half2 a, half2 b)
{
  return { a.x, b.x };
}
inline half2
__highs2half2 (half2 a, half2 b)
{
  return { a.y, b.y };
}

#define STANDIN_HALF_1(name, name2, result) \
  inline half name (half h) \
  { \
    float a = h; \
    return result; \
  } \
  inline half2 name2 (half2 a) \
  { \
    return { name (a.x), name (a.y) }; \
  }
#define STANDIN_HALF_2(name, name2, result) \
  inline half name (half g, half h) \
  { \
    float a = g, b = h; \
    return result; \
  } \
  inline half2 name2 (half2 a, half2 b) \
  { \
    return { name (a.x, b.x), name (a.y, b.y) }; \
  }
#define STANDIN_HALF_3(name, name2, result) \
  inline half name (half f, half g, half h) \
  { \
    float a = f, b = g, c = h; \
    return result; \
  } \
  inline half2 name2 (half2 a, half2 b, half2 c) \
  { \
    return { name (a.x, b.x, c.x), name (a.y, b.y, c.y) }; \
  }
#define STANDIN_HALF_OPERATOR(op, name, name2) \
  STANDIN_HALF_2 (name, name2, a op b) \
  inline half operator op (half a, half b) \
  { \
    return name (a, b); \
  } \
  inline half2 operator op (half2 a, half2 b) \
  { \
    return name2 (a, b); \
  } \
  inline half2 &operator op##= (half2 &a, half2 b) \
  { \
    return a = a op b; \
  }

STANDIN_HALF_OPERATOR (+, __hadd, __hadd2)
STANDIN_HALF_OPERATOR (-, __hsub, __hsub2)
STANDIN_HALF_OPERATOR (*, __hmul, __hmul2)
STANDIN_HALF_OPERATOR (/, __hdiv, __h2div)
STANDIN_HALF_1 (__hneg, __hneg2, -a)
STANDIN_HALF_1 (__habs, __habs2, fabsf (a))
STANDIN_HALF_1 (hrcp, h2rcp, 1 / a)
STANDIN_HALF_1 (hsqrt, h2sqrt, sqrtf (a))
STANDIN_HALF_1 (hrsqrt, h2rsqrt, rsqrtf (a))
STANDIN_HALF_2 (__hmax, __hmax2, fmaxf (a, b))
STANDIN_HALF_2 (__hmin, __hmin2, fminf (a, b))
STANDIN_HALF_2 (__hadd_sat, __hadd2_sat, __saturatef (a + b))
STANDIN_HALF_2 (__hmul_sat, __hmul2_sat, __saturatef ((a * b)))
STANDIN_HALF_3 (__hfma, __hfma2, fmaf (a, b, c))
STANDIN_HALF_3 (__hfma_sat, __hfma2_sat, __saturatef (fmaf (a, b, c)))

inline half2
operator- (half2 a)
{
  return __hneg2 (a);
}
