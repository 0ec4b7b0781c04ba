/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/blur/blur-math.h"
#include "kernels/blur/blur-small.cuh"
#include "kernels/quantize.h"

/* The pixels of a row that one thread sums at a time. Odd, to spread a warp over the memory banks.
 */
constexpr int RUN = 9;
constexpr int MAX_LANES = 4;

/* The four samples from @index of row @y. */
CUV_DEVICE uint32_t
load_four (const CuvChannel &in, int index, int y)
{
  return __ldg ((const uint32_t *) (in.data + (ptrdiff_t) y * in.pitch + index));
}

/* Each input goes into all the sums that it belongs to, so it is loaded and converted once. */
template <int Radius>
CUV_DEVICE void
sum_down (const BlurArgs &args, int index, int top, float (&sums)[BLUR_TILE_HEIGHT][4])
{
  const CuvChannel &in = args.layer.in;
  const int last = in.height - 1;

#pragma unroll
  for (int j = -Radius; j < BLUR_TILE_HEIGHT + Radius; j++) {
    const int y = args.replicates ? top + j : last - abs (last - abs (top + j));
    const uint32_t word = load_four (in, index, min (max (y, 0), last));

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

/* For a picture so low that the kernel is mirrored more than once. */
template <int Radius>
CUV_DEVICE float4
sum_down_row (const BlurArgs &args, int index, int y)
{
  const CuvChannel &in = args.layer.in;
  float4 sum = { 0, 0, 0, 0 };

#pragma unroll 4
  for (int d = -Radius; d <= Radius; d++) {
    const uint32_t word = load_four (in, index, blur_border (&args, y + d, in.height));
    const float weight = args.down.weights[BLUR_MAX_RADIUS + d];

    sum = { sum.x + weight * cuv_byte (word, 0), sum.y + weight * cuv_byte (word, 1),
      sum.z + weight * cuv_byte (word, 2), sum.w + weight * cuv_byte (word, 3) };
  }
  return sum;
}

/* Repeats or mirrors the sums of a row into the margins that lie outside the picture. @first is the
 * sum of sample @left. A sum whose source is not in the tile is one that no output needs. */
CUV_DEVICE void
fill_border (const BlurArgs &args, float *first, int left, int width, int margin, int threads)
{
  const int lanes = args.layer.lanes, pixels = args.layer.in.width;

  for (int i = threadIdx.x / BLUR_TILE_HEIGHT; i < 2 * margin; i += threads) {
    const int place = i < margin ? i - margin : width + i - margin;

    /* Division must round down. */
    const int shifted = left + place + margin * lanes, x = shifted / lanes - margin;
    if (x < 0 || x >= pixels)
      first[place] =
          first[max (blur_border (&args, x, pixels) * lanes + shifted % lanes - left, -margin)];
  }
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

  const int samples = out.width * lanes, index = left - margin + 4 * thread;

  if (index >= 0 && index < min (left + width + margin, samples)) {
    if (out.height > Radius) {
      float down[BLUR_TILE_HEIGHT][4] = {};

      sum_down<Radius> (args, index, top, down);
#pragma unroll
      for (int r = 0; r < BLUR_TILE_HEIGHT; r++)
        ((float4 *) sums[r])[thread] = { down[r][0], down[r][1], down[r][2], down[r][3] };
    } else {
#pragma unroll 1
      for (int r = 0; r < BLUR_TILE_HEIGHT; r++)
        ((float4 *) sums[r])[thread] = sum_down_row<Radius> (args, index, top + r);
    }
  }
  __syncthreads ();

  const int row = thread % BLUR_TILE_HEIGHT;
  if (left == 0 || left + width + margin > samples) {
    fill_border (args, sums[row] + margin, left, width, margin, Threads / BLUR_TILE_HEIGHT);
    __syncthreads ();
  }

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
