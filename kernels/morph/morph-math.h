/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One dilation or erosion of one plane, as both back ends see it.
 *
 * A row is a string of 32-bit words, whatever the format. Each word is turned into keys: unsigned
 * lanes of 8, 16 or 32 bits, ordered so that the winner is the largest. So there is one
 * algorithm, a maximum, and no floating-point comparison for the back ends to disagree on. */
#pragma once

#include "common/device/view.h"

typedef enum {
  CUV_MORPH_PLAIN,
  CUV_MORPH_MINUS_OTHER,
  CUV_MORPH_FROM_OTHER,
} CuvMorphSubtract;

typedef struct {
  int lane_bytes;
  int step; /* bytes from pixel to pixel */
  int row_bytes, rows;
  uint32_t filtered; /* the bits of a word that take part; the rest is packed chroma */
} CuvMorphPlane;

typedef struct {
  CuvPlane src, dst;
} CuvMorphCopy;

typedef struct {
  CuvMorphPlane plane;
  CuvPlane src, dst;
  uint32_t flip; /* the bits that reverse the order of samples for an erosion, else 0 */

  CuvMorphSubtract subtract;
  CuvPlane other;

  /* Planes to copy on the side, which saves a launch for each. */
  int n_chroma;
  CuvMorphCopy chroma[2];
  int chroma_bytes, chroma_rows;
} CuvMorphPass;

/* Taken from a float's rank, this puts -infinity at 0. Negative NaNs wrap round to the top, where
 * the positive ones are. */
#define CUV_MORPH_FLOAT_BIAS 0x007fffffu
#define CUV_MORPH_FLOAT_SIGN 0x80000000u

/* The key of a pixel outside the frame. For floats OpenCV takes -FLT_MAX, not -infinity. */
CUV_INLINE uint32_t
cuv_morph_outside (int lane_bytes)
{
  return lane_bytes == 4;
}

/* The bits that take part of the word that starts at byte @x of a row. */
CUV_INLINE uint32_t
cuv_morph_inside (const CuvMorphPlane *plane, int x)
{
  int bytes = plane->row_bytes - x;

  if (x < 0 || bytes <= 0)
    return 0;
  return bytes < 4 ? plane->filtered & ((1u << 8 * bytes) - 1) : plane->filtered;
}

/* @inside is from cuv_morph_inside(). */
CUV_INLINE uint32_t
cuv_morph_encode (int lane_bytes, uint32_t word, uint32_t flip, uint32_t inside)
{
  word ^= flip;
  if (lane_bytes == 4)
    word =
        (word ^ ((uint32_t) ((int32_t) word >> 31) | CUV_MORPH_FLOAT_SIGN)) - CUV_MORPH_FLOAT_BIAS;
  return (word & inside) | (cuv_morph_outside (lane_bytes) & ~inside);
}

CUV_INLINE uint32_t
cuv_morph_decode (int lane_bytes, uint32_t keys, uint32_t flip)
{
  if (lane_bytes == 4) {
    keys += CUV_MORPH_FLOAT_BIAS;
    keys ^= (uint32_t) ((int32_t) ~keys >> 31) | CUV_MORPH_FLOAT_SIGN;
  }
  return keys ^ flip;
}

/* @a - @b in each lane. Integers stop at 0. */
CUV_INLINE uint32_t
cuv_morph_difference (int lane_bytes, uint32_t a, uint32_t b)
{
  if (lane_bytes == 4) {
    union {
      uint32_t bits;
      float value;
    } p = { a }, q = { b };

    p.value -= q.value;
    return p.bits;
  }

#ifdef __CUDA_ARCH__
  return lane_bytes == 1 ? __vsubus4 (a, b) : __vsubus2 (a, b);
#else
  uint32_t result = 0;

  for (uint32_t lane = (1u << 8 * lane_bytes) - 1; lane; lane <<= 8 * lane_bytes)
    result |= (a & lane) > (b & lane) ? (a & lane) - (b & lane) : 0;
  return result;
#endif
}

/* For a pass that subtracts. */
CUV_INLINE uint32_t
cuv_morph_subtract (int lane_bytes, const CuvMorphPass *pass, uint32_t word, uint32_t other)
{
  int reversed = pass->subtract == CUV_MORPH_FROM_OTHER;

  word &= pass->plane.filtered;
  other &= pass->plane.filtered;
  return cuv_morph_difference (lane_bytes, reversed ? other : word, reversed ? word : other);
}

/* Puts the packed chroma of @source back into @word. */
CUV_INLINE uint32_t
cuv_morph_keep_chroma (const CuvMorphPlane *plane, uint32_t word, uint32_t source)
{
  return (word & plane->filtered) | (source & ~plane->filtered);
}
