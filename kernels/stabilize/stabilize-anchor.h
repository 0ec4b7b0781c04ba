/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a tripod's view from drifting, on either back end.
 *
 * The motions from frame to frame add up their errors. So every few frames the picture is aligned
 * with a reference frame, and a part of the difference is taken out. */
#pragma once

#include "kernels/stabilize/stabilize-math.h"

#define ANCHOR_INTERVAL 4 /* frames */

/* Small enough that the alignment's own noise does not show. */
#define ANCHOR_GAIN 0.5f

/* The reference is found if it matches this well, as a share of how the previous frame does. */
#define ANCHOR_LEAST_MATCH 0.5f

/* A reference that is not found for so many checks is out of date, and not merely hidden. */
#define ANCHOR_PATIENCE 64

/* A view that has been dragged this share of the way across has too little in common with it. */
#define ANCHOR_FARTHEST 0.25f

typedef struct {
  const StabilizeAnchor *anchor;
  CuvPair pair; /* of the reference and the frame */
} AnchorCopyArgs;

CUV_INLINE void
anchor_settle (const StabilizeArgs *args)
{
  const CuvSimilarity none = { 0, 0, 0, 0 };
  StabilizeState *state = args->state;
  StabilizeAnchor *anchor = &state->anchor;
  const float least = ANCHOR_LEAST_MATCH * stabilize_link (args, -1)->rigid.explained;
  const int is_found =
      anchor->is_set && anchor->found.is_linked && anchor->found.explained >= least;

  if (is_found) {
    const CuvSimilarity error = cuv_similarity_add (anchor->found.forward, -1, anchor->to_frame);
    const CuvSimilarity better = cuv_similarity_add (anchor->to_frame, ANCHOR_GAIN, error);

    state->correction = cuv_similarity_then (
        cuv_similarity_then (cuv_similarity_inverse (better), anchor->to_frame), state->correction);
    anchor->to_frame = better;
  }

  anchor->misses = is_found ? 0 : anchor->misses + 1;
  anchor->takes_reference = !anchor->is_set || anchor->misses > ANCHOR_PATIENCE ||
      stabilize_reach (args, anchor->to_frame) > ANCHOR_FARTHEST * 2 * args->centre.x;
  if (anchor->takes_reference) {
    anchor->is_set = 1;
    anchor->misses = 0;
    anchor->to_frame = none;
  }
}

CUV_INLINE void
anchor_copy (const AnchorCopyArgs *args, int x, int y)
{
  if (args->anchor->takes_reference && x < args->pair.columns && y < args->pair.rows)
    ((uint16_t *) cuv_plane_row (args->pair.from, y))[x] =
        ((const uint16_t *) cuv_plane_row (args->pair.to, y))[x];
}
