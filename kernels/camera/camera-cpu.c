/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/camera/camera-cpu.h"

#include "kernels/camera/camera-math.h"

void
camera_cpu_samples (const void *args, int first, int end)
{
  for (int i = first; i < end; i++)
    camera_sample (args, i);
}

void
camera_cpu_search (const void *data, int first, int end)
{
  const CameraArgs *args = data;
  float need[2] = { 0, 0 };

  for (int i = 0; i < CAMERA_PROBES; i++)
    camera_add_to_need (args, i, need);

  for (int shift = first; shift < end; shift++) {
    float gain = 0;

    for (int i = 0; camera_needs_search (need) && i < CAMERA_PROBES; i++)
      gain += camera_gain (args, i, camera_shift (args, shift));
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
camera_cpu_repairs (const void *data, int first, int end)
{
  const CameraArgs *args = data;
  const int best = find_largest (args->state->gains, CAMERA_SHIFTS);

  for (int i = first; i < end; i++)
    camera_repair (args, i, best);
}

void
camera_cpu_guesses (const void *data, int first, int end)
{
  const CameraArgs *args = data;

  for (int guess = first; guess < end; guess++) {
    const CuvSimilarity motion = camera_guess (args, guess);
    float support = 0;

    for (int i = 0; i < CAMERA_SAMPLES; i++)
      support += camera_support (args, i, motion);
    args->state->guesses[guess] = motion;
    args->state->supports[guess] = support;
  }
}

void
camera_cpu_fit (const void *data, int first, int end)
{
  const CameraArgs *args = data;
  CameraEstimate estimate = {
    args->state->guesses[find_largest (args->state->supports, CAMERA_GUESSES)], 0
  };

  for (int pass = 0; pass < CAMERA_REFINEMENTS; pass++) {
    CameraSums sums = { { 0 } };

    for (int i = 0; i < CAMERA_SAMPLES; i++)
      camera_add_to_fit (args, i, estimate, &sums);
    estimate = camera_refine (args, &sums, estimate);
  }

  CameraSums sums = { { 0 } };
  for (int i = 0; i < CAMERA_SAMPLES; i++)
    camera_add_to_verdict (args, i, estimate.motion, &sums);

  const int is_linked = camera_is_linked (&sums);
  for (int i = 0; i < CAMERA_SAMPLES; i++)
    camera_update_doubt (args, i, estimate, is_linked);
  camera_report (args, estimate.motion, is_linked);
}
