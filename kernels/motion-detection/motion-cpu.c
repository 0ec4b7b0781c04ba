/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion-detection/motion-cpu.h"

void
motion_cpu_zone (const void *data, int first, int end)
{
  const MotionZoneArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args->columns; x++)
      motion_zone (args, x, y);
  }
}

void
motion_cpu_remember (const void *data, int first, int end)
{
  const MotionFaintArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args->last.columns; x++)
      motion_remember (args, x, y);
  }
}

void
motion_cpu_mark (const void *data, int first, int end)
{
  const MotionPasses *passes = data;

  for (int pass = 0; pass < passes->count; pass++) {
    const MotionArgs args = passes->of[pass];

    for (int y = first; y < end; y++) {
      for (int x = 0; x < args.pair.columns; x++)
        motion_mark (&args, x, y);
    }
  }
}

#define FOR_EACH_PASS(args) \
  for (const MotionArgs *all = ((const MotionPasses *) data)->of, *args = all + first; \
       args < all + end; args++)

void
motion_cpu_survey (const void *data, int first, int end)
{
  FOR_EACH_PASS (args) {
    for (int i = 0; i < motion_survey_size (args); i++)
      motion_survey (args, i);
  }
}

void
motion_cpu_estimate (const void *data, int first, int end)
{
  FOR_EACH_PASS (args) {
    for (int band = 0; band < MOTION_BANDS; band++)
      motion_estimate (args, band);
  }
}

#define SEGMENT_STEP(name) \
  void motion_cpu_##name (const void *data, int first, int end) \
  { \
    FOR_EACH_PASS (args) { \
      for (int y = 0; y < args->pair.rows; y++) { \
        for (int segment = 0; segment < args->segments; segment++) \
          motion_##name (args, segment, y); \
      } \
    } \
  }
MOTION_SEGMENT_STEPS (SEGMENT_STEP)

void
motion_cpu_report (const void *data, int first, int end)
{
  FOR_EACH_PASS (args)
    motion_report (args, 0, 1);
}

void
motion_cpu_search (const void *args, int first, int end)
{
  for (int index = first; index < end; index++) {
    const int shifts = motion_is_candidate (args, index) ? MOTION_SHIFTS : 0;

    for (int shift = 0; shift < shifts; shift++)
      motion_search (args, index, shift);
  }
}

void
motion_cpu_weigh (const void *args, int first, int end)
{
  for (int index = first; index < end; index++) {
    const int samples = motion_is_candidate (args, index) ? MOTION_SAMPLES : 0;

    for (int sample = 0; sample < samples; sample++)
      motion_weigh (args, index, sample);
  }
}

void
motion_cpu_accept (const void *args, int first, int end)
{
  motion_accept (args);
}

void
motion_cpu_draw (const void *args, int first, int end)
{
  for (int i = 0; i < CUV_MOTION_MAX_REGIONS; i++)
    motion_draw (args, i, 0, 1);
}
