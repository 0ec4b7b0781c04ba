/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/blur/blur-math.h"
#include "kernels/quantize.h"

/* The pixels of a row that one thread sums at a time. Odd, to spread a warp over the memory banks.
 */
constexpr int RUN = 9;
constexpr int MAX_LANES = 4;

/* The four samples from @index, which is a multiple of four and may be outside the row. */
struct Four {
  int offsets[4];
  bool is_word;

  __device__ __forceinline__ Four (const BlurArgs &args, int index)
  {
    const int lanes = args.layer.lanes, width = args.layer.in.width;

    offsets[0] = index;
    is_word = index >= 0 && index + 4 <= width * lanes;
    if (is_word)
      return;

#pragma unroll
    for (int i = 0; i < 4; i++) {
      /* Division must round down. */
      const int shifted = index + i + BLUR_MAX_RADIUS * lanes;

      offsets[i] =
          blur_border (&args, shifted / lanes - BLUR_MAX_RADIUS, width) * lanes + shifted % lanes;
    }
  }

  __device__ __forceinline__ uint32_t load (const uint8_t *row) const
  {
    if (is_word)
      return *(const uint32_t *) (row + offsets[0]);
    return cuv_pack_bytes (row[offsets[0]], row[offsets[1]], row[offsets[2]], row[offsets[3]]);
  }
};

/* Each input goes into all the sums that it belongs to, so it is loaded and converted once. */
template <int Radius>
CUV_DEVICE void
sum_down (const BlurArgs &args, const Four &four, int top, float (&sums)[BLUR_TILE_HEIGHT][4])
{
  const CuvChannel &in = args.layer.in;

#pragma unroll
  for (int j = -Radius; j < BLUR_TILE_HEIGHT + Radius; j++) {
    const uint32_t word = four.load (in.data + (ptrdiff_t) (top + j) * in.pitch);

#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float sample = cuv_byte (word, i);

#pragma unroll
      for (int r = 0; r < BLUR_TILE_HEIGHT; r++) {
        if (j - r >= -Radius && j - r <= Radius)
          sums[r][i] += args.down.weights[BLUR_MAX_RADIUS + j - r] * sample;
      }
    }
  }
}

/* Near the top and the bottom, one row at a time: it is rare, and this way takes little code. */
template <int Radius>
CUV_DEVICE float4
sum_down_row (const BlurArgs &args, const Four &four, int y)
{
  const CuvChannel &in = args.layer.in;
  float4 sum = { 0, 0, 0, 0 };

#pragma unroll 4
  for (int d = -Radius; d <= Radius; d++) {
    const uint32_t word =
        four.load (in.data + (ptrdiff_t) blur_border (&args, y + d, in.height) * in.pitch);
    const float weight = args.down.weights[BLUR_MAX_RADIUS + d];

    sum = { sum.x + weight * cuv_byte (word, 0), sum.y + weight * cuv_byte (word, 1),
      sum.z + weight * cuv_byte (word, 2), sum.w + weight * cuv_byte (word, 3) };
  }
  return sum;
}

template <int Radius>
CUV_DEVICE void
sum_across (const BlurArgs &args, const float *first, uint8_t *out)
{
  const int lanes = args.layer.lanes;
  float sums[RUN] = {};

#pragma unroll
  for (int j = -Radius; j < RUN + Radius; j++) {
    const float sample = first[j * lanes];

#pragma unroll
    for (int r = 0; r < RUN; r++) {
      if (j - r >= -Radius && j - r <= Radius)
        sums[r] += args.across.weights[BLUR_MAX_RADIUS + j - r] * sample;
    }
  }

#pragma unroll
  for (int r = 0; r < RUN; r++)
    cuv_sample_store (out + r * lanes, 1, sums[r] * args.scale);
}

template <int Radius, int Threads>
CUV_DEVICE void
blur_tile (const BlurArgs &args)
{
  /* The last run of a row may reach past its end. Rows start four banks apart. */
  constexpr int SUMS_PITCH = 4 * Threads + RUN * MAX_LANES, BYTES_PITCH = 4 * Threads + 48;
  __shared__ __align__ (16) float sums[BLUR_TILE_HEIGHT][SUMS_PITCH];
  __shared__ __align__ (16) uint8_t bytes[BLUR_TILE_HEIGHT][BYTES_PITCH];

  const CuvChannel &out = args.layer.out;
  const int thread = threadIdx.x, lanes = args.layer.lanes;
  const int margin = blur_tile_margin (Radius, lanes),
            stride = blur_tile_width (Radius, lanes, Threads);
  const int left = blockIdx.x * stride, top = blockIdx.y * BLUR_TILE_HEIGHT;
  const int width = min (stride, out.width * lanes - left);

  if (4 * thread < width + 2 * margin) {
    const Four four (args, left - margin + 4 * thread);

    if (top >= Radius && top + BLUR_TILE_HEIGHT + Radius <= out.height) {
      float down[BLUR_TILE_HEIGHT][4] = {};

      sum_down<Radius> (args, four, top, down);
#pragma unroll
      for (int r = 0; r < BLUR_TILE_HEIGHT; r++)
        ((float4 *) sums[r])[thread] = { down[r][0], down[r][1], down[r][2], down[r][3] };
    } else {
#pragma unroll 1
      for (int r = 0; r < BLUR_TILE_HEIGHT; r++)
        ((float4 *) sums[r])[thread] = sum_down_row<Radius> (args, four, top + r);
    }
  }
  __syncthreads ();

  const int row = thread % BLUR_TILE_HEIGHT;
#pragma unroll 1
  for (int run = thread / BLUR_TILE_HEIGHT;; run += Threads / BLUR_TILE_HEIGHT) {
    const int first = run / lanes * RUN * lanes + run % lanes;

    if (first >= width)
      break;
    sum_across<Radius> (args, &sums[row][margin + first], &bytes[row][first]);
  }
  __syncthreads ();

  constexpr int PER_ROW = Threads / 4;
  for (int r = thread / PER_ROW; r < BLUR_TILE_HEIGHT && top + r < out.height; r += 4) {
    const int x = 16 * (thread % PER_ROW);

    if (x < width)
      *(uint4 *) (out.data + (ptrdiff_t) (top + r) * out.pitch + left + x) =
          *(uint4 *) &bytes[r][x];
  }
}

#define TILE_KERNEL(radius, threads) \
  CUV_KERNEL (blur_tile_##radius, BlurArgs, threads) \
  { \
    blur_tile<radius, threads> (args); \
  }
BLUR_TILE_KERNELS (TILE_KERNEL)

#define SAMPLE_KERNEL(name, function) \
  CUV_KERNEL (name, BlurArgs, 256) \
  { \
    const int index = blockIdx.x * blockDim.x + threadIdx.x; \
    const int y = blockIdx.y * blockDim.y + threadIdx.y; \
\
    if (index < args.layer.in.width * args.layer.lanes && y < args.layer.in.height) \
      function (&args, index, y); \
  }
SAMPLE_KERNEL (blur_columns, blur_down)
SAMPLE_KERNEL (blur_rows, blur_across)
