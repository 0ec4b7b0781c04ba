/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion-detection/motion-cpu.h"

void
motion_cpu_mark (const void *data, int first, int end)
{
  const MotionArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args->pair.columns; x++)
      motion_mark (args, x, y);
  }
}

#define SEGMENT_STEP(name) \
  void motion_cpu_##name (const void *data, int first, int end) \
  { \
    const MotionArgs *args = data; \
\
    for (int y = 0; y < args->pair.rows; y++) { \
      for (int segment = 0; segment < args->segments; segment++) \
        motion_##name (args, segment, y); \
    } \
  }
MOTION_SEGMENT_STEPS (SEGMENT_STEP)

void
motion_cpu_report (const void *args, int first, int end)
{
  motion_report (args, 0, 1);
}

void
motion_cpu_draw (const void *args, int first, int end)
{
  for (int i = 0; i < CUV_MOTION_MAX_REGIONS; i++)
    motion_draw (args, i, 0, 1);
}
