/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the camera's motions round a frame to that frame's correction, on either back end.
 *
 * The path is followed outward from the frame itself and is never summed from the start, so it
 * loses no precision however long the stream runs. */
#pragma once

#include "kernels/global-motion/global-motion-math.h"

/* The motions that are kept, in a ring. */
#define STABILIZE_HISTORY 1024u

/* Slow motion may use this much of max_shift. The rest is kept for the shake on top of it. */
#define STABILIZE_SLOW_SHARE 0.75f

/* What counts as shake even then: that which a window this many times shorter smooths out. */
#define STABILIZE_SHORTER 4

typedef struct {
  CuvGlobalMotion motions[STABILIZE_HISTORY]; /* each from the frame before */
  CuvSimilarity correction; /* of the last frame */
  float matrix[6]; /* for the warp */
} StabilizeState;

typedef struct {
  StabilizeState *state;
  unsigned frame; /* its number, which may wrap */
  int known; /* how many later frames have their motions */
  int smoothing, lookahead, tripod;
  float max_shift, zoom;
  CuvVector centre;
} StabilizeArgs;

/* A weighted least-squares line through the path. Unlike an average, it follows a steady pan
 * without lag even if the window is lopsided: with no lookahead, or at either end of a shot. */
typedef struct {
  float first, peak, last; /* where the weights are 0, 1 and 0 again, in frames from this one */
  float weight, time, time2;
  CuvSimilarity pose, pose_time;
} StabilizeLine;

/* The window has 2 @smoothing + 1 frames. Its weights fall smoothly to nothing at both ends, or a
 * frame would bring its shake with it as it came in. If the shot has fewer frames than that
 * @before or @after this one, the other side makes up for them, as far as @lookahead allows. */
CUV_INLINE StabilizeLine
stabilize_line (float smoothing, float lookahead, float before, float after)
{
  const float future = fminf (lookahead, smoothing), past = 2 * smoothing - future;
  const StabilizeLine line = { -past - fmaxf (future - after, 0) - 1,
    fminf (future - smoothing / 2, 0), fminf (future + fmaxf (past - before, 0), lookahead) + 1 };

  return line;
}

CUV_INLINE void
stabilize_line_add (StabilizeLine *line, int offset, CuvSimilarity pose)
{
  const float time = (float) offset;
  const float t =
      (time - line->peak) / ((time > line->peak ? line->last : line->first) - line->peak);
  const float weight = t < 1 ? (1 - t * t) * (1 - t * t) : 0;

  line->weight += weight;
  line->time += weight * time;
  line->time2 += weight * time * time;
  line->pose = cuv_similarity_add (line->pose, weight, pose);
  line->pose_time = cuv_similarity_add (line->pose_time, weight * time, pose);
}

/* The line's value at this frame. */
CUV_INLINE CuvSimilarity
stabilize_line_now (const StabilizeLine *line)
{
  const CuvSimilarity none = { 0, 0, 0, 0 };
  const float mean = line->time / line->weight, spread = line->time2 - line->time * mean;
  const float lever = spread > 0 ? mean / spread : 0;

  return cuv_similarity_add (cuv_similarity_add (none, 1 / line->weight + lever * mean, line->pose),
      -lever, line->pose_time);
}

/* Turns and zooms average as an angle and a logarithm, which these two convert to and from. */
CUV_INLINE CuvSimilarity
stabilize_to_polar (CuvSimilarity s)
{
  CuvSimilarity polar = { 0.5f * log1pf (s.a * (2 + s.a) + s.b * s.b), atan2f (s.b, 1 + s.a), s.x,
    s.y };

  return polar;
}

CUV_INLINE CuvSimilarity
stabilize_from_polar (CuvSimilarity polar)
{
  CuvSimilarity s = { expf (polar.a) * cosf (polar.b) - 1, expf (polar.a) * sinf (polar.b), polar.x,
    polar.y };

  return s;
}

/* The motion that is crossed to reach the frame @offset from this one, which is not 0. */
CUV_INLINE const CuvGlobalMotion *
stabilize_link (const StabilizeArgs *args, int offset)
{
  return &args->state
              ->motions[(args->frame + (unsigned) (offset + (offset < 0))) % STABILIZE_HISTORY];
}

/* The frames of this shot on one side, up to @most. @step is 1 or -1. */
CUV_INLINE int
stabilize_count (const StabilizeArgs *args, int step, int most)
{
  int count = 0;

  while (count < most && stabilize_link (args, step * (count + 1))->is_linked)
    count++;
  return count;
}

/* Adds @count frames on one side. */
CUV_INLINE void
stabilize_walk (const StabilizeArgs *args, int step, int count, StabilizeLine lines[2])
{
  CuvSimilarity pose = { 0, 0, 0, 0 };

  for (int i = 1; i <= count; i++) {
    CuvSimilarity forward = stabilize_link (args, step * i)->forward;
    CuvSimilarity motion = step > 0 ? forward : cuv_similarity_inverse (forward);
    CuvSimilarity polar = stabilize_to_polar (motion);
    CuvVector centre = { pose.x, pose.y }, shift = cuv_similarity_at (motion, centre);

    polar.x = shift.x;
    polar.y = shift.y;
    pose = cuv_similarity_add (pose, 1, polar);
    stabilize_line_add (&lines[0], step * i, pose);
    stabilize_line_add (&lines[1], step * i, pose);
  }
}

/* The farthest that @s moves any pixel, which is one of the corners. */
CUV_INLINE float
stabilize_reach (const StabilizeArgs *args, CuvSimilarity s)
{
  float most = 0;

  for (int i = 0; i < 4; i++) {
    CuvVector corner = { i & 1 ? args->centre.x : -args->centre.x,
      i & 2 ? args->centre.y : -args->centre.y };
    CuvVector shift = cuv_similarity_at (s, corner);

    most = fmaxf (most, shift.x * shift.x + shift.y * shift.y);
  }
  return sqrtf (most);
}

/* A correction that is simply cut off at the limit lets all the shake through, just when a pan
 * starts or stops. So it is the slow part that gives way: what the long window adds to the short.
 */
CUV_INLINE CuvSimilarity
stabilize_smooth (const StabilizeArgs *args)
{
  const CuvSimilarity none = { 0, 0, 0, 0 };
  const int before = stabilize_count (args, -1, 2 * args->smoothing);
  const int after = stabilize_count (args, 1, args->known);
  StabilizeLine lines[2];

  for (int i = 0; i < 2; i++) {
    lines[i] = stabilize_line (ceilf ((float) args->smoothing / (i ? STABILIZE_SHORTER : 1)),
        (float) args->lookahead, (float) before, (float) after);
    stabilize_line_add (&lines[i], 0, none);
  }
  stabilize_walk (args, -1, (int) fminf ((float) before, -lines[0].first - 1), lines);
  stabilize_walk (args, 1, (int) fminf ((float) after, lines[0].last - 1), lines);

  CuvSimilarity quick = stabilize_line_now (&lines[1]);
  CuvSimilarity slow = cuv_similarity_add (stabilize_line_now (&lines[0]), -1, quick);
  float load = stabilize_reach (args, slow) / (STABILIZE_SLOW_SHARE * args->max_shift);

  load *= load;
  return stabilize_from_polar (
      cuv_similarity_add (quick, 1 / sqrtf (sqrtf (1 + load * load)), slow));
}

/* Keeps the last frame's view. Where the limit stops that, the view is dragged along. */
CUV_INLINE CuvSimilarity
stabilize_hold (const StabilizeArgs *args)
{
  const CuvGlobalMotion *link = &args->state->motions[args->frame % STABILIZE_HISTORY];

  if (!link->is_linked)
    return link->forward;
  return cuv_similarity_then (cuv_similarity_inverse (link->forward), args->state->correction);
}

CUV_INLINE void
stabilize_correct (const StabilizeArgs *args)
{
  const CuvSimilarity none = { 0, 0, 0, 0 }, zoom = { args->zoom - 1, 0, 0, 0 };
  const CuvVector c = args->centre;
  CuvSimilarity correction = args->tripod ? stabilize_hold (args) : stabilize_smooth (args);
  const float reach = stabilize_reach (args, correction);

  /* Nonsense for flow can overflow the path. */
  if (!(reach < 1e9f))
    correction = none;
  else if (reach > args->max_shift)
    correction = cuv_similarity_add (none, args->max_shift / reach, correction);
  args->state->correction = correction;

  const CuvSimilarity back = cuv_similarity_inverse (cuv_similarity_then (correction, zoom));
  const CuvVector top_left = { -c.x, -c.y }, origin = cuv_similarity_at (back, top_left);
  const float matrix[6] = { 1 + back.a, -back.b, origin.x, back.b, 1 + back.a, origin.y };

  for (int i = 0; i < 6; i++)
    args->state->matrix[i] = matrix[i];
}
