/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Integer intrinsics, and those that treat a word as several small numbers. */
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <type_traits>

/* As in CUDA, mixed arguments are promoted, and a NaN loses. */
template <class A, class B, class T = decltype (A () + B ())>
std::enable_if_t<std::is_arithmetic<T>::value, T>
min (A a, B b)
{
  return T (b) < T (a) || std::isnan (a) ? T (b) : T (a);
}

template <class A, class B, class T = decltype (A () + B ())>
std::enable_if_t<std::is_arithmetic<T>::value, T>
max (A a, B b)
{
  return T (b) > T (a) || std::isnan (a) ? T (b) : T (a);
}

inline unsigned
umin (unsigned a, unsigned b)
{
  return min (a, b);
}
inline unsigned
umax (unsigned a, unsigned b)
{
  return max (a, b);
}
inline int
__popc (unsigned x)
{
  return __builtin_popcount (x);
}
inline int
__ffs (unsigned x)
{
  return __builtin_ffs (int (x));
}
inline int
__clz (unsigned x)
{
  return x ? __builtin_clz (x) : 32;
}
inline int
__mulhi (int a, int b)
{
  return int (int64_t (a) * b >> 32);
}
inline unsigned
__umulhi (unsigned a, unsigned b)
{
  return uint64_t (a) * b >> 32;
}

inline unsigned
__funnelshift_rc (unsigned low, unsigned high, unsigned shift)
{
  return (uint64_t (high) << 32 | low) >> min (shift, 32);
}
inline unsigned
__funnelshift_lc (unsigned low, unsigned high, unsigned shift)
{
  return __funnelshift_rc (low, high, 32 - min (shift, 32));
}
inline unsigned
__funnelshift_r (unsigned low, unsigned high, unsigned shift)
{
  return __funnelshift_rc (low, high, shift % 32);
}
inline unsigned
__funnelshift_l (unsigned low, unsigned high, unsigned shift)
{
  return __funnelshift_lc (low, high, shift % 32);
}

inline unsigned
__byte_perm (unsigned low, unsigned high, unsigned selector)
{
  uint64_t bytes = uint64_t (high) << 32 | low;
  unsigned result = 0;

  for (int i = 0; i < 4; i++)
    result |= unsigned (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

namespace standin
{

template <class Part>
int
part (unsigned word, unsigned i)
{
  return Part (word >> 8 * sizeof (Part) * i);
}

template <class Part>
int
saturate (int x)
{
  return min (max (x, std::numeric_limits<Part>::min ()), std::numeric_limits<Part>::max ());
}

template <class Part, class Op>
unsigned
each_part (unsigned a, unsigned b, Op op)
{
  unsigned result = 0;

  for (unsigned i = 0; i < 4 / sizeof (Part); i++) {
    std::make_unsigned_t<Part> value = op (part<Part> (a, i), part<Part> (b, i));

    result |= unsigned (value) << 8 * sizeof (Part) * i;
  }
  return result;
}

template <class A, class B>
unsigned
dot (unsigned a, unsigned b, unsigned sum)
{
  for (unsigned i = 0; i < 4 / sizeof (A); i++)
    sum += part<A> (a, i) * part<B> (b, i);
  return sum;
}

} // namespace standin

#define STANDIN_SIMD(name, Type, result) \
  inline unsigned name (unsigned x, unsigned y) \
  { \
    using Part = Type; \
    return standin::each_part<Part> (x, y, [] (int a, int b) { return result; }); \
  }
#define STANDIN_SIMD_UNSIGNED(name, result) \
  STANDIN_SIMD (name##2, uint16_t, result) \
  STANDIN_SIMD (name##4, uint8_t, result)
#define STANDIN_SIMD_BOTH(name, result) \
  STANDIN_SIMD_UNSIGNED (name##u, result) \
  STANDIN_SIMD (name##s2, int16_t, result) \
  STANDIN_SIMD (name##s4, int8_t, result)

STANDIN_SIMD_BOTH (__vmax, max (a, b))
STANDIN_SIMD_BOTH (__vmin, min (a, b))
STANDIN_SIMD_BOTH (__vabsdiff, abs (a - b))
STANDIN_SIMD_BOTH (__vcmpgt, -(a > b))
STANDIN_SIMD_BOTH (__vcmpge, -(a >= b))
STANDIN_SIMD_BOTH (__vcmplt, -(a < b))
STANDIN_SIMD_BOTH (__vcmple, -(a <= b))
STANDIN_SIMD_UNSIGNED (__vcmpeq, -(a == b))
STANDIN_SIMD_UNSIGNED (__vcmpne, -(a != b))
STANDIN_SIMD_UNSIGNED (__vadd, a + b)
STANDIN_SIMD_UNSIGNED (__vsub, a - b)
STANDIN_SIMD_UNSIGNED (__vaddus, standin::saturate<Part> (a + b))
STANDIN_SIMD_UNSIGNED (__vsubus, standin::saturate<Part> (a - b))
STANDIN_SIMD_UNSIGNED (__vavgu, (a + b + 1) / 2)
STANDIN_SIMD_UNSIGNED (__vhaddu, (a + b) / 2)

#define STANDIN_THREE_WAY(name, T, op) \
  inline T name (T a, T b, T c) \
  { \
    return op (op (a, b), c); \
  }
STANDIN_THREE_WAY (__vimax3_u16x2, unsigned, __vmaxu2)
STANDIN_THREE_WAY (__vimin3_u16x2, unsigned, __vminu2)
STANDIN_THREE_WAY (__vimax3_s16x2, unsigned, __vmaxs2)
STANDIN_THREE_WAY (__vimin3_s16x2, unsigned, __vmins2)
STANDIN_THREE_WAY (__vimax3_u32, unsigned, max)
STANDIN_THREE_WAY (__vimin3_u32, unsigned, min)
STANDIN_THREE_WAY (__vimax3_s32, int, max)
STANDIN_THREE_WAY (__vimin3_s32, int, min)

#define STANDIN_DOTS(T, Short, Byte) \
  inline T __dp4a (T a, T b, T sum) \
  { \
    return standin::dot<Byte, Byte> (a, b, sum); \
  } \
  inline T __dp2a_lo (T a, T b, T sum) \
  { \
    return standin::dot<Short, Byte> (a, b, sum); \
  } \
  inline T __dp2a_hi (T a, T b, T sum) \
  { \
    return __dp2a_lo (a, b >> 16, sum); \
  }
STANDIN_DOTS (unsigned, uint16_t, uint8_t)
STANDIN_DOTS (int, int16_t, int8_t)
