/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/motion-detection/motion-draw.h"
#include "kernels/motion-detection/motion-faint.h"
#include "kernels/motion-detection/motion-label.h"
#include "kernels/motion-detection/motion-zones.h"

CUV_DEVICE int
thread_x ()
{
  return blockIdx.x * blockDim.x + threadIdx.x;
}

CUV_DEVICE int
thread_y ()
{
  return blockIdx.y * blockDim.y + threadIdx.y;
}

CUV_KERNEL (motion_zone_cells, MotionZoneArgs, MOTION_THREADS)
{
  if (thread_x () < args.columns && thread_y () < args.rows)
    motion_zone (&args, thread_x (), thread_y ());
}

CUV_KERNEL (motion_remember_cells, MotionFaintArgs, MOTION_THREADS)
{
  if (thread_x () < args.last.columns && thread_y () < args.last.rows)
    motion_remember (&args, thread_x (), thread_y ());
}

/* Kernels that take MotionPasses have a layer of blocks for each pass. */
CUV_KERNEL (motion_survey_samples, MotionPasses, MOTION_THREADS)
{
  if (thread_x () < motion_survey_size (&args.of[blockIdx.z]))
    motion_survey (&args.of[blockIdx.z], thread_x ());
}

CUV_KERNEL (motion_estimate_bands, MotionPasses, MOTION_BANDS)
{
  motion_estimate (&args.of[blockIdx.z], threadIdx.x);
}

CUV_KERNEL (motion_mark_cells, MotionPasses, MOTION_THREADS)
{
  const MotionArgs *pass = &args.of[blockIdx.z];

  if (thread_x () < pass->pair.columns && thread_y () < pass->pair.rows)
    motion_mark (pass, thread_x (), thread_y ());
}

#define SEGMENT_KERNEL(name) \
  CUV_KERNEL (motion_##name##_segments, MotionPasses, MOTION_THREADS) \
  { \
    const MotionArgs *pass = &args.of[blockIdx.z]; \
    const int i = thread_x (); \
\
    if (i < pass->segments * pass->pair.rows) \
      motion_##name (pass, i % pass->segments, i / pass->segments); \
  }
MOTION_SEGMENT_STEPS (SEGMENT_KERNEL)

CUV_KERNEL (motion_report_regions, MotionPasses, MOTION_THREADS)
{
  motion_report (&args.of[blockIdx.z], thread_x (), gridDim.x * blockDim.x);
}

/* This and the next have a row of blocks for each candidate. */
CUV_KERNEL (motion_search_shifts, MotionFaintArgs, MOTION_THREADS)
{
  if (thread_x () < MOTION_SHIFTS && motion_is_candidate (&args, blockIdx.y))
    motion_search (&args, blockIdx.y, thread_x ());
}

CUV_KERNEL (motion_weigh_samples, MotionFaintArgs, MOTION_THREADS)
{
  if (thread_x () < MOTION_SAMPLES && motion_is_candidate (&args, blockIdx.y))
    motion_weigh (&args, blockIdx.y, thread_x ());
}

CUV_KERNEL (motion_accept_candidates, MotionFaintArgs, 1)
{
  motion_accept (&args);
}

/* A row of blocks for each region. */
CUV_KERNEL (motion_draw_regions, MotionDrawArgs, MOTION_THREADS)
{
  motion_draw (&args, blockIdx.y, thread_x (), gridDim.x * blockDim.x);
}
