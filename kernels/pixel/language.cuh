/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The types and functions that a user's step is written in. docs/kernel.md describes them.
 *
 * This is compiled at run time, by NVRTC or, for the CPU back end, by the system's C++ compiler. */
#ifdef __CUDACC__
#define PIXEL_INLINE __device__ __forceinline__
#define PIXEL_UNROLL _Pragma ("unroll")
#else
#include <math.h>
#include <stdlib.h>
#define PIXEL_INLINE inline
#define PIXEL_UNROLL
#define PIXEL_EXTREME(name, comparison) \
  template <class A, class B> auto name (A a, B b)->decltype (a < b, a + b) \
  { \
    return a comparison b ? a : b; \
  }
PIXEL_EXTREME (min, <)
PIXEL_EXTREME (max, >)
#endif

struct Pixel {
  float r, g, b, a;

  PIXEL_INLINE Pixel (float gray = 0) : r (gray), g (gray), b (gray), a (1)
  {
  }

  PIXEL_INLINE Pixel (float r, float g, float b, float a = 1) : r (r), g (g), b (b), a (a)
  {
  }
};

struct Flow {
  float x, y;
};

/* Arithmetic is on the colour. The result is as transparent as the more transparent operand. */
#define PIXEL_OPERATOR(op) \
  PIXEL_INLINE Pixel operator op (Pixel p, Pixel q) \
  { \
    return { p.r op q.r, p.g op q.g, p.b op q.b, fminf (p.a, q.a) }; \
  } \
  PIXEL_INLINE Pixel &operator op##= (Pixel &p, Pixel q) \
  { \
    return p = p op q; \
  }
PIXEL_OPERATOR (+)
PIXEL_OPERATOR (-)
PIXEL_OPERATOR (*)
PIXEL_OPERATOR (/)

PIXEL_INLINE Pixel
abs (Pixel p)
{
  return { fabsf (p.r), fabsf (p.g), fabsf (p.b), p.a };
}

PIXEL_INLINE Pixel
min (Pixel p, Pixel q)
{
  return { fminf (p.r, q.r), fminf (p.g, q.g), fminf (p.b, q.b), fminf (p.a, q.a) };
}

PIXEL_INLINE Pixel
max (Pixel p, Pixel q)
{
  return { fmaxf (p.r, q.r), fmaxf (p.g, q.g), fmaxf (p.b, q.b), fminf (p.a, q.a) };
}

PIXEL_INLINE float
clamp (float value, float least, float most)
{
  return fminf (fmaxf (value, least), most);
}

PIXEL_INLINE Pixel
clamp (Pixel p, Pixel least, Pixel most)
{
  return min (max (p, least), most);
}

PIXEL_INLINE Pixel
pow (Pixel p, Pixel q)
{
  return { powf (p.r, q.r), powf (p.g, q.g), powf (p.b, q.b), fminf (p.a, q.a) };
}

PIXEL_INLINE float
mix (float from, float to, float share)
{
  return from + (to - from) * share;
}

PIXEL_INLINE Pixel
mix (Pixel p, Pixel q, float share)
{
  return { mix (p.r, q.r, share), mix (p.g, q.g, share), mix (p.b, q.b, share),
    mix (p.a, q.a, share) };
}

PIXEL_INLINE float
length (Pixel p)
{
  return sqrtf (p.r * p.r + p.g * p.g + p.b * p.b);
}

PIXEL_INLINE float
length (Flow flow)
{
  return sqrtf (flow.x * flow.x + flow.y * flow.y);
}
