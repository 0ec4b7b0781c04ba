/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/global-motion/rows-math.h"

/* Replaces each of @values with its sum over the block, in every thread. */
template <int THREADS, int COUNT>
CUV_DEVICE void
sum_over_block (float (&values)[COUNT])
{
  __shared__ float partial[THREADS / 32][COUNT];

#pragma unroll
  for (int i = 0; i < COUNT; i++) {
    for (int distance = 16; distance > 0; distance /= 2)
      values[i] += __shfl_down_sync (CUV_FULL_WARP, values[i], distance);
    if (threadIdx.x % 32 == 0)
      partial[threadIdx.x / 32][i] = values[i];
  }
  __syncthreads ();

#pragma unroll
  for (int i = 0; i < COUNT; i++) {
    values[i] = 0;
    for (int warp = 0; warp < THREADS / 32; warp++)
      values[i] += partial[warp][i];
  }
  __syncthreads ();
}

/* For a whole warp. The first, if several are equal. */
template <int COUNT>
CUV_DEVICE int
find_largest (const float (&values)[COUNT])
{
  int best = 0;
  float most = values[0];

  for (int i = threadIdx.x % 32; i < COUNT; i += 32) {
    best = values[i] > most ? i : best;
    most = fmaxf (values[i], most);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    int rival = __shfl_xor_sync (CUV_FULL_WARP, best, distance);
    float value = __shfl_xor_sync (CUV_FULL_WARP, most, distance);

    best = value > most || (value == most && rival < best) ? rival : best;
    most = fmaxf (value, most);
  }
  return best;
}

#define FOR_EACH_SAMPLE(index, threads) \
  _Pragma ("unroll") for (int n = 0, index = threadIdx.x; n < GLOBAL_SAMPLES / threads; \
                          n++, index += threads)

CUV_KERNEL (global_samples, GlobalArgs, GLOBAL_SAMPLE_THREADS)
{
  global_sample (&args, blockIdx.x * blockDim.x + threadIdx.x);
}

/* One block for each shift. */
CUV_KERNEL (global_search, GlobalArgs, GLOBAL_SEARCH_THREADS)
{
  float need[2] = { 0, 0 }, gain[1] = { 0 };

  for (int i = threadIdx.x; i < GLOBAL_PROBES; i += GLOBAL_SEARCH_THREADS)
    global_add_to_need (&args, i, need);
  sum_over_block<GLOBAL_SEARCH_THREADS> (need);

  if (global_needs_search (need)) {
    for (int i = threadIdx.x; i < GLOBAL_PROBES; i += GLOBAL_SEARCH_THREADS)
      gain[0] += global_gain (&args, i, global_shift (&args, blockIdx.x));
    sum_over_block<GLOBAL_SEARCH_THREADS> (gain);
  }
  if (threadIdx.x == 0)
    args.state->gains[blockIdx.x] = gain[0];
}

CUV_KERNEL (global_repairs, GlobalArgs, GLOBAL_SAMPLE_THREADS)
{
  global_repair (&args, blockIdx.x * blockDim.x + threadIdx.x, find_largest (args.state->gains));
}

/* One block for each guess. */
CUV_KERNEL (global_guesses, GlobalArgs, GLOBAL_GUESS_THREADS)
{
  const CuvSimilarity motion = global_guess (&args, blockIdx.x);
  float support[1] = { 0 };

  FOR_EACH_SAMPLE (i, GLOBAL_GUESS_THREADS)
    support[0] += global_support (&args, i, motion);
  sum_over_block<GLOBAL_GUESS_THREADS> (support);
  if (threadIdx.x == 0) {
    args.state->guesses[blockIdx.x] = motion;
    args.state->supports[blockIdx.x] = support[0];
  }
}

/* One block. */
CUV_KERNEL (global_fit, GlobalArgs, GLOBAL_REFINE_THREADS)
{
  GlobalEstimate estimate = { args.state->guesses[find_largest (args.state->supports)], 0 };

  for (int pass = 0; pass < GLOBAL_REFINEMENTS; pass++) {
    GlobalSums sums = {};

    FOR_EACH_SAMPLE (i, GLOBAL_REFINE_THREADS)
      global_add_to_fit (&args, i, estimate, &sums);
    sum_over_block<GLOBAL_REFINE_THREADS> (sums.of);
    estimate = global_refine (&args, &sums, estimate);
  }

  GlobalSums sums = {};
  FOR_EACH_SAMPLE (i, GLOBAL_REFINE_THREADS)
    global_add_to_verdict (&args, i, estimate.motion, &sums);
  sum_over_block<GLOBAL_REFINE_THREADS> (sums.of);

  const int is_linked = global_is_linked (&sums);
  FOR_EACH_SAMPLE (i, GLOBAL_REFINE_THREADS)
    global_update_doubt (&args, i, estimate, is_linked);
  if (threadIdx.x == 0)
    global_report (&args, estimate.motion, &sums);
}

/* One block. */
CUV_KERNEL (global_rows, RowsArgs, ROWS_THREADS)
{
  RowsFit fit = {};

  for (int pass = 0; pass < ROWS_PASSES; pass++) {
    RowsSums sums = {};

    for (int i = threadIdx.x; i < GLOBAL_SAMPLES; i += ROWS_THREADS)
      rows_add (&args, i, pass, &fit, &sums);
    sum_over_block<ROWS_THREADS> (sums.of);
    fit = rows_solve (&sums);
  }
  if (threadIdx.x == 0)
    rows_report (&args, &fit);
}
