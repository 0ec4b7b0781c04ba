/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maxima of keys in registers. `Size` is the bytes in a lane throughout. */
#pragma once

#include "kernels/kernel.cuh"

/* @N words that move in one access. */
template <int N> struct alignas (4 * N) Words {
  uint32_t word[N];
};

/* Exchanges the lanes and the words of a square of keys. */
CUV_DEVICE Words<1>
transpose (Words<1> square)
{
  return square;
}

CUV_DEVICE Words<2>
transpose (Words<2> square)
{
  const uint32_t *w = square.word;

  return { { __byte_perm (w[0], w[1], 0x5410), __byte_perm (w[0], w[1], 0x7632) } };
}

CUV_DEVICE Words<4>
transpose (Words<4> square)
{
  const uint32_t *w = square.word;
  const uint32_t a = __byte_perm (w[0], w[1], 0x5140), b = __byte_perm (w[0], w[1], 0x7362);
  const uint32_t c = __byte_perm (w[2], w[3], 0x5140), d = __byte_perm (w[2], w[3], 0x7362);

  return { { __byte_perm (a, c, 0x5410), __byte_perm (a, c, 0x7632), __byte_perm (b, d, 0x5410),
      __byte_perm (b, d, 0x7632) } };
}

/* The keys of one word. `|` is their maximum, as it would be for a binary picture. */
template <int Size> struct Keys {
  uint32_t word;

  CUV_DEVICE Keys unpack (uint32_t word)
  {
    return { word };
  }

  __device__ __forceinline__ uint32_t pack () const
  {
    return word;
  }

  __device__ __forceinline__ Keys operator| (Keys other) const
  {
    return { Size == 2 ? __vmaxu2 (word, other.word) : max (word, other.word) };
  }
};

#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900

/* These GPUs have no maximum of 16-bit integers, but they have one of half floats. A byte on its
 * own is a subnormal half, and those are in the same order. */
template <> struct Keys<1> {
  uint32_t odd, even;

  CUV_DEVICE Keys unpack (uint32_t word)
  {
    return { __byte_perm (word, 0, 0x4341), word & 0x00ff00ff };
  }

  __device__ __forceinline__ uint32_t pack () const
  {
    return __byte_perm (even, odd, 0x6240);
  }

  __device__ __forceinline__ Keys operator| (Keys other) const
  {
    asm("max.f16x2 %0, %0, %1;" : "+r"(other.odd) : "r"(odd));
    asm("max.f16x2 %0, %0, %1;" : "+r"(other.even) : "r"(even));
    return other;
  }
};

#else

/* No instruction compares four bytes, but comparing two halves settles their upper bytes, whatever
 * the lower ones hold. So the even bytes are kept a second time, moved up. */
template <> struct Keys<1> {
  uint32_t odd, even;

  CUV_DEVICE Keys unpack (uint32_t word)
  {
    return { word, word << 8 };
  }

  __device__ __forceinline__ uint32_t pack () const
  {
    return __byte_perm (even, odd, 0x7351);
  }

  __device__ __forceinline__ Keys operator| (Keys other) const
  {
    return { __vmaxu2 (odd, other.odd), __vmaxu2 (even, other.even) };
  }
};

#endif

/* The maximum of @load (@first) and the @count - 1 after it, where inlining makes @count constant.
 */
template <int Size, typename Load>
CUV_DEVICE Keys<Size>
reduce (int first, int count, Load load)
{
  Keys<Size> result = {};

#pragma unroll
  for (int i = 0; i < count; i++)
    result = result | load (first + i);
  return result;
}

/* The same for a variable @count, which is less than twice @Part. */
template <int Size, int Part, typename Load>
CUV_DEVICE Keys<Size>
reduce_parts (int first, int count, Load load)
{
  Keys<Size> result = {};

  if (Part > 1)
    result = reduce_parts<Size, Part / 2> (first, count, load);
  if (count & Part)
    result = result | reduce<Size> (first + (count & (Part - 1)), Part, load);
  return result;
}

/* The same for any @count, in batches whose loads are in flight together. */
template <int Size, int Batch, typename Load>
CUV_DEVICE Keys<Size>
reduce_batches (int first, int count, Load load)
{
  Keys<Size> result = {};

#pragma unroll 1
  for (int i = count & (Batch - 1); i < count; i += Batch)
    result = result | reduce<Size> (first + i, Batch, load);
  return result | reduce_parts<Size, Batch / 2> (first, count, load);
}

/* slide(), taking the windows in groups of @Group, which is at most @length + 1. A @Batch of 0
 * says that @length is a constant.
 *
 * The windows of a group all hold the elements from the start of the last to the end of the first.
 * So each is that core, a suffix of what comes before it, and a prefix of what comes after. Only
 * the core's size depends on @length, so the rest stays in registers. */
template <int Size, int Count, int Group, int Batch, typename Load, typename Emit>
CUV_DEVICE void
slide_groups (int length, Load load, Emit emit)
{
#pragma unroll
  for (int first = 0; first < Count; first += Group) {
    const int last = first + Group < Count ? Group - 1 : Count - 1 - first;
    Keys<Size> suffix[Group] = {};
    Keys<Size> prefix;

    if (Batch == 0)
      prefix = reduce<Size> (first + last, length - last, load);
    else if (Group < Count)
      prefix = reduce_parts<Size, Batch / 2> (first + last, length - last, load);
    else
      prefix = reduce_batches<Size, Batch> (first + last, length - last, load);

#pragma unroll
    for (int i = Group - 2; i >= 0; i--) {
      if (i < last)
        suffix[i] = suffix[i + 1] | load (first + i);
    }
#pragma unroll
    for (int i = 0; i < Group; i++) {
      if (i <= last)
        emit (first + i, suffix[i] | prefix);
      if (i < last)
        prefix = prefix | load (first + length + i);
    }
  }
}

/* Calls @emit (i, the maximum of @load (i) to @load (i + @length - 1)) for each i below @Count.
 * After inlining every i is a constant, so @emit can index registers with it. A long window is read
 * @Batch elements at a time. */
template <int Size, int Count, int Batch = 8, typename Load, typename Emit>
CUV_DEVICE void
slide (int length, Load load, Emit emit)
{
  static_assert (Count == 15 || Count == 16, "the cores of groups of 8 must be shorter than 8");

  /* Short windows get code of their own, in which the groups share their loads. */
  if (length >= Count - 1)
    slide_groups<Size, Count, Count, Batch> (length, load, emit);
  else if (length >= 7)
    slide_groups<Size, Count, 8, 8> (length, load, emit);
  else if (length == 6)
    slide_groups<Size, Count, 4, 0> (6, load, emit);
  else if (length == 5)
    slide_groups<Size, Count, 4, 0> (5, load, emit);
  else if (length == 4)
    slide_groups<Size, Count, 4, 0> (4, load, emit);
  else if (length == 3)
    slide_groups<Size, Count, 1, 0> (3, load, emit);
  else if (length == 2)
    slide_groups<Size, Count, 1, 0> (2, load, emit);
  else
    slide_groups<Size, Count, 1, 0> (1, load, emit);
}
