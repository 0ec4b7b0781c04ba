/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the camera's motions round a frame to that frame's correction, on either back end.
 *
 * The path is followed outward from the frame itself and is never summed from the start, so it
 * loses no precision however long the stream runs. */
#pragma once

#include "kernels/stabilize/stabilize-shutter.h"

/* Slow motion may use this much of max_shift. The rest is kept for the shake on top of it. */
#define STABILIZE_SLOW_SHARE 0.75f

/* What counts as shake even then: that which a window this many times shorter smooths out. */
#define STABILIZE_SHORTER 4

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

/* Adds @count frames on one side. */
CUV_INLINE void
stabilize_walk (
    const StabilizeArgs *args, float rolling, int step, int count, StabilizeLine lines[2])
{
  CuvSimilarity pose = { 0, 0, 0, 0 };

  for (int i = 1; i <= count; i++) {
    CuvSimilarity forward = stabilize_forward (stabilize_link (args, step * i), rolling);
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
    CuvVector corner = { (i & 1 ? args->centre.x : -args->centre.x) * args->aspect,
      i & 2 ? args->centre.y : -args->centre.y };
    CuvVector shift = cuv_similarity_at (s, corner);

    shift.x /= args->aspect;
    most = fmaxf (most, shift.x * shift.x + shift.y * shift.y);
  }
  return sqrtf (most);
}

/* A correction that is simply cut off at the limit lets all the shake through, just when a pan
 * starts or stops. So it is the slow part that gives way: what the long window adds to the short.
 */
CUV_INLINE CuvSimilarity
stabilize_smooth (const StabilizeArgs *args, int before, int after, float rolling)
{
  const CuvSimilarity none = { 0, 0, 0, 0 };
  StabilizeLine lines[2];

  for (int i = 0; i < 2; i++) {
    lines[i] = stabilize_line (ceilf ((float) args->smoothing / (i ? STABILIZE_SHORTER : 1)),
        (float) args->lookahead, (float) before, (float) after);
    stabilize_line_add (&lines[i], 0, none);
  }
  stabilize_walk (args, rolling, -1, (int) fminf ((float) before, -lines[0].first - 1), lines);
  stabilize_walk (args, rolling, 1, (int) fminf ((float) after, lines[0].last - 1), lines);

  CuvSimilarity quick = stabilize_line_now (&lines[1]);
  CuvSimilarity slow = cuv_similarity_add (stabilize_line_now (&lines[0]), -1, quick);
  float load = stabilize_reach (args, slow) / (STABILIZE_SLOW_SHARE * args->max_shift);

  load *= load;
  return stabilize_from_polar (
      cuv_similarity_add (quick, 1 / sqrtf (sqrtf (1 + load * load)), slow));
}

/* Two of the terms of @link's bend, from number @first on, in the place of a pose. */
CUV_INLINE CuvSimilarity
stabilize_two_terms (const StabilizeLink *link, int first)
{
  const CuvVector *terms = &link->rows.bend.of[first];
  const CuvSimilarity both = { terms[0].x, terms[0].y, terms[1].x, terms[1].y };

  return both;
}

/* The rows' bends add up to a path too, and the wobble is how far this frame is from that path's
 * line. That needs no readout time. The line itself leans with the camera's slow motion, which the
 * readout time then takes out. */
CUV_INLINE CuvBend
stabilize_unbend (const StabilizeArgs *args, int before, int after, StabilizeShutter shutter)
{
  const CuvSimilarity none = { 0, 0, 0, 0 };
  CuvBend bend = { { { 0, 0 } } };

  for (int i = 0; shutter.rolling > 0 && i < CUV_BEND_TERMS; i += 2) {
    StabilizeLine line = stabilize_line (
        (float) args->smoothing, (float) args->lookahead, (float) before, (float) after);
    const float lean = i == 0 ? shutter.lean : 0;

    for (int step = -1; step <= 1; step += 2) {
      CuvSimilarity sum = none;

      /* This frame is counted once, with the motion that has led to it. */
      for (int n = step > 0; n <= (step < 0 ? before : after); n++) {
        const StabilizeLink *link = stabilize_link (args, n ? step * n : before ? -1 : 1);
        const CuvSimilarity speed = { link->rows.mean.x, link->rows.mean.y, 0, 0 };

        sum = cuv_similarity_add (sum, (float) (n ? step : 0), stabilize_two_terms (link, i));
        stabilize_line_add (&line, step * n, cuv_similarity_add (sum, -lean, speed));
      }
    }

    const CuvSimilarity now =
        cuv_similarity_add (none, shutter.rolling, stabilize_line_now (&line));
    const CuvVector terms[2] = { { now.a, now.b }, { now.x, now.y } };
    bend.of[i] = terms[0];
    bend.of[i + 1] = terms[1];
  }
  return bend;
}

/* Keeps the last frame's view. Where the limit stops that, the view is dragged along. */
CUV_INLINE CuvSimilarity
stabilize_hold (const StabilizeArgs *args, float rolling)
{
  const StabilizeLink *link = stabilize_link (args, -1);
  const CuvSimilarity forward = stabilize_forward (link, rolling);
  StabilizeAnchor *anchor = &args->state->anchor;

  anchor->is_set &= link->rigid.is_linked;
  anchor->to_frame = cuv_similarity_then (anchor->to_frame, forward);
  if (!link->rigid.is_linked)
    return forward;
  return cuv_similarity_then (cuv_similarity_inverse (forward), args->state->correction);
}

CUV_INLINE void
stabilize_write_matrix (const StabilizeArgs *args, CuvSimilarity correction, float *matrix)
{
  const CuvSimilarity zoom = { args->zoom - 1, 0, 0, 0 };
  const CuvSimilarity back = cuv_similarity_inverse (cuv_similarity_then (correction, zoom));
  const float aspect = args->aspect;
  const CuvVector top_left = { -args->centre.x * aspect, -args->centre.y };
  const CuvVector origin = cuv_similarity_at (back, top_left);
  const float terms[6] = { 1 + back.a, -back.b / aspect, origin.x / aspect, back.b * aspect,
    1 + back.a, origin.y };

  for (int i = 0; i < 6; i++)
    matrix[i] = terms[i];
}

CUV_INLINE void
stabilize_correct (const StabilizeArgs *args)
{
  const CuvSimilarity none = { 0, 0, 0, 0 };
  const int before = stabilize_count (args, -1, 2 * args->smoothing);
  const int after = stabilize_count (args, 1, args->known);
  const StabilizeShutter global = { 0, 0 };
  const StabilizeShutter shutter =
      args->rolling_shutter ? stabilize_shutter (args, before, after) : global;
  const float rolling = shutter.rolling;
  const CuvBend bend = stabilize_unbend (args, before, after, shutter);
  const CuvSimilarity wanted = args->tripod ? stabilize_hold (args, rolling)
                                            : stabilize_smooth (args, before, after, rolling);
  const float reach = stabilize_reach (args, wanted) + stabilize_bend_reach (args, &bend);

  /* Nonsense for flow can overflow the path. */
  const int is_sane = reach < 1e9f;
  const float share = reach > args->max_shift ? args->max_shift / reach : 1;
  const CuvBend straight = { { { 0, 0 } } };
  StabilizeState *state = args->state;

  state->anchor.is_set &= args->tripod && is_sane;
  state->correction = is_sane ? cuv_similarity_add (none, share, wanted) : none;
  stabilize_write_matrix (args, state->correction, state->map.matrix);
  stabilize_write_bend (args, is_sane ? &bend : &straight, is_sane ? share : 0, &state->map);
}
