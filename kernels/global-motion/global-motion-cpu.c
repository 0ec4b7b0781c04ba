/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/global-motion/global-motion-cpu.h"

#include "kernels/global-motion/rows-math.h"

void
global_cpu_samples (const void *args, int first, int end)
{
  for (int i = first; i < end; i++)
    global_sample (args, i);
}

void
global_cpu_search (const void *data, int first, int end)
{
  const GlobalArgs *args = data;
  float need[2] = { 0, 0 };

  for (int i = 0; i < GLOBAL_PROBES; i++)
    global_add_to_need (args, i, need);

  for (int shift = first; shift < end; shift++) {
    float gain = 0;

    for (int i = 0; global_needs_search (need) && i < GLOBAL_PROBES; i++)
      gain += global_gain (args, i, global_shift (args, shift));
    args->state->gains[shift] = gain;
  }
}

/* The first, if several are equal. */
static int
find_largest (const float *values, int count)
{
  int best = 0;

  for (int i = 1; i < count; i++)
    best = values[i] > values[best] ? i : best;
  return best;
}

void
global_cpu_repairs (const void *data, int first, int end)
{
  const GlobalArgs *args = data;
  const int best = find_largest (args->state->gains, GLOBAL_SHIFTS);

  for (int i = first; i < end; i++)
    global_repair (args, i, best);
}

void
global_cpu_guesses (const void *data, int first, int end)
{
  const GlobalArgs *args = data;

  for (int guess = first; guess < end; guess++) {
    const CuvSimilarity motion = global_guess (args, guess);
    float support = 0;

    for (int i = 0; i < GLOBAL_SAMPLES; i++)
      support += global_support (args, i, motion);
    args->state->guesses[guess] = motion;
    args->state->supports[guess] = support;
  }
}

void
global_cpu_fit (const void *data, int first, int end)
{
  const GlobalArgs *args = data;
  GlobalEstimate estimate = {
    args->state->guesses[find_largest (args->state->supports, GLOBAL_GUESSES)], 0
  };

  for (int pass = 0; pass < GLOBAL_REFINEMENTS; pass++) {
    GlobalSums sums = { { 0 } };

    for (int i = 0; i < GLOBAL_SAMPLES; i++)
      global_add_to_fit (args, i, estimate, &sums);
    estimate = global_refine (args, &sums, estimate);
  }

  GlobalSums sums = { { 0 } };
  for (int i = 0; i < GLOBAL_SAMPLES; i++)
    global_add_to_verdict (args, i, estimate.motion, &sums);

  const int is_linked = global_is_linked (&sums);
  for (int i = 0; i < GLOBAL_SAMPLES; i++)
    global_update_doubt (args, i, estimate, is_linked);
  global_report (args, estimate.motion, &sums);
}

void
global_cpu_rows (const void *data, int first, int end)
{
  const RowsArgs *args = data;
  RowsFit fit = { { { 0 } } };

  for (int pass = 0; pass < ROWS_PASSES; pass++) {
    RowsSums sums = { { 0 } };

    for (int i = 0; i < GLOBAL_SAMPLES; i++)
      rows_add (args, i, pass, &fit, &sums);
    fit = rows_solve (&sums);
  }
  rows_report (args, &fit);
}
