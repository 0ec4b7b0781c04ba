/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/blur/median-math.h"

/* The neighbours at @dx of the four 8-bit samples from @index. At the ends of a row those repeat,
 * but they always lie within two words, from which one permutation picks them. */
struct Four {
  int first, second;
  uint32_t selector;

  __device__ __forceinline__ void aim (const BlurLayer &layer, int index, int dx)
  {
    const int lanes = layer.lanes, start = index + dx * lanes;
    int offsets[4];

    first = start & ~3;
    second = (start + 3) & ~3;
    selector = 0x3210 + 0x1111 * (start & 3);
    if (start >= 0 && start + 4 <= layer.in.width * lanes)
      return;

#pragma unroll
    for (int i = 0; i < 4; i++)
      offsets[i] =
          cuv_replicate ((index + i) / lanes + dx, layer.in.width) * lanes + (index + i) % lanes;
    first = min (min (offsets[0], offsets[1]), min (offsets[2], offsets[3])) & ~3;
    second = max (max (offsets[0], offsets[1]), max (offsets[2], offsets[3])) & ~3;
    selector = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
      selector |= (offsets[i] - first) << 4 * i;
  }

  __device__ __forceinline__ uint32_t load (const uint8_t *row) const
  {
    return __byte_perm (__ldg ((const uint32_t *) (row + first)),
        __ldg ((const uint32_t *) (row + second)), selector);
  }
};

/* Each thread has four samples, as two pairs of keys. A key's high byte is the sample, and its low
 * byte can only decide between equal ones. Each row is sorted once, for all the windows on it. */
template <int Side>
CUV_DEVICE void
median_words (const BlurLayer &layer)
{
  constexpr int RADIUS = Side / 2;
  const int index = 4 * (blockIdx.x * blockDim.x + threadIdx.x);

  /* The last run overlaps the one before. With no test in the loop, its loads can go early. */
  const int top = min ((int) blockIdx.y * MEDIAN_RUN, layer.in.height - MEDIAN_RUN);
  MedianRow odd[Side], even[Side];
  Four fours[Side];

  if (index >= layer.in.width * layer.lanes)
    return;

#pragma unroll
  for (int i = 0; i < Side; i++)
    fours[i].aim (layer, index, i - RADIUS);

#pragma unroll
  for (int j = 0; j < MEDIAN_RUN + Side - 1; j++) {
    const uint8_t *row =
        cuv_channel_at (layer.in, 0, cuv_replicate (top + j - RADIUS, layer.in.height));
    const int y = top + j - (Side - 1);

#pragma unroll
    for (int i = 0; i < Side; i++) {
      odd[j % Side].keys[i] =
          i == RADIUS ? __ldg ((const uint32_t *) (row + index)) : fours[i].load (row);
      even[j % Side].keys[i] = odd[j % Side].keys[i] << 8;
    }
    median_sort (odd[j % Side].keys, Side, true);
    median_sort (even[j % Side].keys, Side, true);

    if (j >= Side - 1)
      *(uint32_t *) (cuv_channel_at (layer.out, 0, y) + index) =
          __byte_perm (median_of_rows (even, Side, true), median_of_rows (odd, Side, true), 0x7351);
  }
}

CUV_KERNEL (median_words_3, MedianArgs, 128)
{
  median_words<3> (args.layer);
}

CUV_KERNEL (median_words_5, MedianArgs, 128)
{
  median_words<5> (args.layer);
}

CUV_KERNEL (median_samples, MedianArgs, 128)
{
  const int index = blockIdx.x * blockDim.x + threadIdx.x;

  if (index < args.layer.in.width * args.layer.lanes)
    median_run (&args, index, blockIdx.y * MEDIAN_RUN);
}
