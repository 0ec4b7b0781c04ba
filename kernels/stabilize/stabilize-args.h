/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the stabiliser keeps on the device, and the arguments of its steps. */
#pragma once

#include "kernels/global-motion/rows-math.h"
#include "kernels/warp/warp-math.h"

/* The motions that are kept, in a ring. */
#define STABILIZE_HISTORY 1024u

/* From the frame before. */
typedef struct {
  CuvGlobalMotion rigid;
  CuvRowMotion rows;
} StabilizeLink;

/* What ties a tripod's view to a reference frame. */
typedef struct {
  int is_set; /* whether the reference is of this shot */
  int takes_reference; /* whether the frame that has just been checked is to be the next */
  int misses; /* the checks in a row that have not found it */
  CuvSimilarity to_frame; /* from the reference to the last frame */
  CuvGlobalMotion found; /* the same, by the last check */
} StabilizeAnchor;

typedef struct {
  StabilizeLink links[STABILIZE_HISTORY];
  CuvSimilarity correction; /* of the last frame */
  CuvWarpMap map;
  StabilizeAnchor anchor;
} StabilizeState;

typedef struct {
  StabilizeState *state;
  unsigned frame; /* its number, which may wrap */
  int known; /* how many later frames have their motions */
  int smoothing, lookahead, tripod, rolling_shutter;
  float max_shift, zoom;
  CuvVector centre;
  float aspect; /* of a pixel */
} StabilizeArgs;

/* The motion that is crossed to reach the frame @offset from this one, which is not 0. */
CUV_INLINE const StabilizeLink *
stabilize_link (const StabilizeArgs *args, int offset)
{
  return &args->state
              ->links[(args->frame + (unsigned) (offset + (offset < 0))) % STABILIZE_HISTORY];
}

/* The frames of this shot on one side, up to @most. @step is 1 or -1. */
CUV_INLINE int
stabilize_count (const StabilizeArgs *args, int step, int most)
{
  int count = 0;

  while (count < most && stabilize_link (args, step * (count + 1))->rigid.is_linked)
    count++;
  return count;
}
