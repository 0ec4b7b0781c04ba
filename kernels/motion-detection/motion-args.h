/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the steps of motion detection share, on either back end.
 *
 * There are two passes, which take the same steps in the same launches. The first compares a frame
 * with the one before, along the flow. The second compares averages of frames that are further
 * apart, and finds what is too faint for the first. */
#pragma once

#include "kernels/global-motion/global-motion-math.h"
#include "kernels/motion-detection/motion-result.h"

#define MOTION_THREADS 128

/* The noise is measured in this many bands of brightness, each with a histogram. */
#define MOTION_BANDS 16
#define MOTION_BINS 48

/* The box, the velocity and the zones are those of the `seen` cells; the area also has the gaps
 * between them. */
typedef struct {
  unsigned long long sum_x, sum_y; /* signed, but CUDA adds only unsigned ones atomically */
  int left, top, right, bottom; /* inclusive */
  int n_seen, n_sure, n_cells;
  unsigned zones;
} MotionBlob;

/* All zero when a frame begins. */
typedef struct {
  int histograms[MOTION_BANDS][MOTION_BINS];
  int count, n_cells; /* of the regions */
} MotionTotals;

/* Of one pass. */
typedef struct {
  CuvPair pair; /* without flow in the second pass, whose pixels are cells */
  const CuvGlobalMotion *camera; /* NULL unless it is to be subtracted */
  float threshold, min_area;
  const unsigned *zones; /* by cell: a bit for each zone that watches it */
  float *noise; /* by band */

  /* Masks of cells: as found, those of them that are beyond doubt, the first without specks, and
   * that with the gaps closed. */
  CuvPlane marked, sure, seen, closed;

  int segments; /* in a row */
  int *parents; /* by node; never a later node */
  MotionBlob *blobs; /* by node */
  int *roots; /* of the regions that count, in no order */
  MotionTotals *totals;
  CuvMotionResult *result;
} MotionArgs;

enum {
  MOTION_PASS_FLOW,
  MOTION_PASS_FAINT,
  MOTION_N_PASSES
};

typedef struct {
  MotionArgs of[MOTION_N_PASSES];
  int count;
} MotionPasses;

/* The CPU runs the steps that need these on one thread. */
#ifdef __CUDA_ARCH__
#define MOTION_ADD(place, value) atomicAdd (&(place), value)
#define MOTION_MIN(place, value) atomicMin (&(place), value)
#define MOTION_MAX(place, value) atomicMax (&(place), value)
#define MOTION_OR(place, value) atomicOr (&(place), value)
#else
#define MOTION_ADD(place, value) ((place) += (value))
#define MOTION_MIN(place, value) ((place) = (value) < (place) ? (value) : (place))
#define MOTION_MAX(place, value) ((place) = (value) > (place) ? (value) : (place))
#define MOTION_OR(place, value) ((place) |= (value))
#endif

/* How far the background moves at @p. */
CUV_INLINE CuvVector
motion_background (const MotionArgs *args, CuvVector p)
{
  const CuvVector still = { 0, 0 };

  return args->camera ? cuv_pair_shift (&args->pair, args->camera->along_flow, p) : still;
}
