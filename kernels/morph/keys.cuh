/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maxima of keys in registers. `Size` is the bytes in a lane throughout. */
#pragma once

#include "kernels/kernel.cuh"

/* The keys of one word. */
template <int Size> struct Keys {
  uint32_t word;
};

/* No instruction compares four bytes, but comparing two halves settles their upper bytes, whatever
 * the lower ones hold. So the even bytes are kept a second time, moved up. */
template <> struct Keys<1> {
  uint32_t odd, even;
};

template <int Size>
CUV_DEVICE Keys<Size>
unpack (uint32_t word)
{
  return { word };
}

template <>
__device__ __forceinline__ Keys<1>
unpack<1> (uint32_t word)
{
  return { word, word << 8 };
}

template <int Size>
CUV_DEVICE uint32_t
pack (Keys<Size> keys)
{
  return keys.word;
}

CUV_DEVICE uint32_t
pack (Keys<1> keys)
{
  return __byte_perm (keys.even, keys.odd, 0x7351);
}

CUV_DEVICE Keys<1>
operator| (Keys<1> a, Keys<1> b)
{
  return { __vmaxu2 (a.odd, b.odd), __vmaxu2 (a.even, b.even) };
}

/* `|` is the maximum: on a binary picture, that is what it is. */
template <int Size>
CUV_DEVICE Keys<Size>
operator| (Keys<Size> a, Keys<Size> b)
{
  return { Size == 2 ? __vmaxu2 (a.word, b.word) : max (a.word, b.word) };
}

/* Windows @First to @First + @Count - 1 of slide(). They all hold the elements from the start of
 * the last to the end of the first, so each is that core, a suffix of what comes before it and a
 * prefix of what comes after. Only the core's size depends on @length, so the rest stays in
 * registers. It needs Count - 1 <= length <= MaxLength, where 0 is no limit. */
template <int Size, int First, int Count, int MaxLength, typename Load, typename Emit>
CUV_DEVICE void
slide_group (int length, Load load, Emit emit)
{
  uint32_t head[Count], tail[Count];
  Keys<Size> suffix[Count], prefix = unpack<Size> (0);

  if (MaxLength) {
#pragma unroll
    for (int i = Count - 1; i < MaxLength; i++)
      prefix = prefix | unpack<Size> (i < length ? load (First + i) : 0);
  } else {
#pragma unroll 8
    for (int i = Count - 1; i < length; i++)
      prefix = prefix | unpack<Size> (load (First + i));
  }

#pragma unroll
  for (int i = 0; i < Count - 1; i++)
    head[i] = load (First + i);
#pragma unroll
  for (int i = 0; i < Count - 1; i++)
    tail[i] = load (length + First + i);

  suffix[Count - 1] = unpack<Size> (0);
#pragma unroll
  for (int i = Count - 2; i >= 0; i--)
    suffix[i] = suffix[i + 1] | unpack<Size> (head[i]);
#pragma unroll
  for (int i = 0; i < Count; i++) {
    emit (First + i, suffix[i] | prefix);
    if (i < Count - 1)
      prefix = prefix | unpack<Size> (tail[i]);
  }
}

template <int Size, int First, int End, int Group, int MaxLength> struct Groups {
  template <typename Load, typename Emit> CUV_DEVICE void slide (int length, Load load, Emit emit)
  {
    constexpr int count = First + Group < End ? Group : End - First;

    slide_group<Size, First, count, MaxLength> (length, load, emit);
    Groups<Size, First + count, End, Group, MaxLength>::slide (length, load, emit);
  }
};

template <int Size, int End, int Group, int MaxLength>
struct Groups<Size, End, End, Group, MaxLength> {
  template <typename Load, typename Emit> CUV_DEVICE void slide (int, Load, Emit)
  {
  }
};

/* Calls @emit (i, the maximum of @load (i) to @load (i + @length - 1)) for each i below @Count.
 * After inlining every i is a constant, so @emit can index registers with it. */
template <int Size, int Count, typename Load, typename Emit>
CUV_DEVICE void
slide (int length, Load load, Emit emit)
{
  if (length >= Count - 1)
    Groups<Size, 0, Count, Count, 0>::slide (length, load, emit);
  else if (length >= 7)
    Groups<Size, 0, Count, 8, Count - 2>::slide (length, load, emit);
  else if (length >= 3)
    Groups<Size, 0, Count, 4, 6>::slide (length, load, emit);
  else
    Groups<Size, 0, Count, 2, 2>::slide (length, load, emit);
}
