/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding what is too faint for the flow, on either back end.
 *
 * In the dark, a slow object changes less from one frame to the next than the noise does, and its
 * flow is the noise's. So the blurred mean of the last two frames is compared with that of two
 * earlier ones: there is less noise, and the object has gone three times as far. Each region of
 * change is a candidate. A search finds the one shift that fits it best, and it moves if that shift
 * explains the change both forwards and backwards in time. Light that comes or goes fails one of
 * the two. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "kernels/motion-detection/motion-mark.h"

/* The frames that are kept. A mean has MOTION_SPAN of them. */
#define MOTION_HISTORY 5
#define MOTION_SPAN 2

#define MOTION_CANDIDATES 16
#define MOTION_REACH 24 /* in cells */
#define MOTION_SEARCH_SIDE (2 * MOTION_REACH + 1)
#define MOTION_SHIFTS (MOTION_SEARCH_SIDE * MOTION_SEARCH_SIDE)
#define MOTION_SHIFT_MASK 0xfffu

/* A candidate is sampled on a grid of up to this many cells each way. */
#define MOTION_GRID 20
#define MOTION_SAMPLES (MOTION_GRID * MOTION_GRID)

/* Evidence is added as integers, whose sum does not depend on the order. */
#define MOTION_EVIDENCE_SCALE 16.0f

/* Of one candidate, and all zero when a frame begins. */
typedef struct {
  unsigned best; /* the inverse of its lowest cost's leading bits, and of that shift's index */

  /* Sums over the samples: of the noise, and of the residues if it stands still or moves. */
  int n_samples, noise;
  int still, forward, backward, shared;
  int still_now, moved_now; /* in the last two frames alone */
} MotionEvidence;

typedef struct {
  MotionArgs pass; /* whose result has the candidates */
  CuvPair last; /* the last two frames */
  float threshold, min_area;

  uint16_t *history; /* a ring of thumbnails */
  int newest, span, lag; /* the slot of this frame, the frames in a mean, and between the means */

  float *costs; /* by candidate and shift */
  MotionEvidence *evidence; /* by candidate */
  CuvMotionResult *result; /* of the flow's pass, to add to */
} MotionFaintArgs;

CUV_INLINE uint16_t *
motion_cell (CuvPlane thumbnail, int x, int y)
{
  return (uint16_t *) cuv_plane_row (thumbnail, y) + x;
}

/* Keeps a blurred cell of the newest frame, and writes its two means. */
CUV_INLINE void
motion_remember (const MotionFaintArgs *args, int x, int y)
{
  const CuvPair *last = &args->last;
  const int size = last->columns * last->rows, newest = args->newest + MOTION_HISTORY;
  uint16_t *cell = args->history + y * last->columns + x;
  int sum = 0, early = 0, late = 0;

  CUV_UNROLL
  for (int i = 0; i < MOTION_BLUR * MOTION_BLUR; i++)
    sum += *motion_cell (last->is_backward ? last->from : last->to,
        cuv_replicate (x + i % MOTION_BLUR - MOTION_BLUR / 2, last->columns),
        cuv_replicate (y + i / MOTION_BLUR - MOTION_BLUR / 2, last->rows));
  cell[args->newest * size] = (uint16_t) (sum / (MOTION_BLUR * MOTION_BLUR));
  if (args->span == 0)
    return;

  for (int age = 0; age < args->span; age++) {
    late += cell[(newest - age) % MOTION_HISTORY * size];
    early += cell[(newest - age - args->lag) % MOTION_HISTORY * size];
  }
  *motion_cell (args->pass.pair.from, x, y) = (uint16_t) (early / args->span);
  *motion_cell (args->pass.pair.to, x, y) = (uint16_t) (late / args->span);
}

/* Whether there is a candidate @index, and the flow has found nothing there. */
CUV_INLINE int
motion_is_candidate (const MotionFaintArgs *args, int index)
{
  if (index >= args->pass.result->n_regions)
    return 0;

  const CuvMotionRegion c = args->pass.result->regions[index];
  const CuvVector cell = args->last.cell;
  int is_alone = 1;

  for (int i = 0; i < args->result->n_regions; i++) {
    const CuvMotionRegion *r = &args->result->regions[i];

    is_alone &= (float) r->x >= (float) (c.x + c.width) * cell.x ||
        (float) r->y >= (float) (c.y + c.height) * cell.y ||
        (float) (r->x + r->width) <= (float) c.x * cell.x ||
        (float) (r->y + r->height) <= (float) c.y * cell.y;
  }
  return is_alone;
}

/* The cells from one sample to the next, along one axis. */
CUV_INLINE int
motion_grid_step (int length)
{
  return (length + MOTION_GRID - 1) / MOTION_GRID;
}

CUV_INLINE int
motion_shift_x (int shift)
{
  return shift % MOTION_SEARCH_SIDE - MOTION_REACH;
}

CUV_INLINE int
motion_shift_y (int shift)
{
  return shift / MOTION_SEARCH_SIDE - MOTION_REACH;
}

/* The cost of one @shift of the candidate @index: the variances of the differences, both ways. */
CUV_INLINE void
motion_search (const MotionFaintArgs *args, int index, int shift)
{
  const CuvPair *pair = &args->pass.pair;
  const CuvMotionRegion c = args->pass.result->regions[index];
  const int dx = motion_shift_x (shift), dy = motion_shift_y (shift);
  const int step_x = motion_grid_step (c.width), step_y = motion_grid_step (c.height);
  float count = 1e-6f, forward = 0, backward = 0, squares = 0;

  for (int y = c.y; y < c.y + c.height; y += step_y) {
    for (int x = c.x; x < c.x + c.width; x += step_x) {
      /* As a factor rather than a branch, so that a GPU's loads need not wait for each other. */
      const float counts = cuv_plane_row (args->pass.closed, y)[x] ? 1.0f : 0.0f;
      const float ahead = counts *
          (cuv_pair_level (pair, pair->to, x + dx, y + dy) -
              cuv_pair_level (pair, pair->from, x, y));
      const float behind = counts *
          (cuv_pair_level (pair, pair->to, x, y) -
              cuv_pair_level (pair, pair->from, x - dx, y - dy));

      count += counts;
      forward += ahead;
      backward += behind;
      squares += ahead * ahead + behind * behind;
    }
  }

  /* Positive floats are in the order of their bits. */
  const float cost = fmaxf (squares - (forward * forward + backward * backward) / count, 1e-6f);
  unsigned bits;

  memcpy (&bits, &cost, sizeof bits);
  args->costs[index * MOTION_SHIFTS + shift] = cost;
  MOTION_MAX (args->evidence[index].best, ~((bits & ~MOTION_SHIFT_MASK) | (unsigned) shift));
}

CUV_INLINE int
motion_best_shift (const MotionFaintArgs *args, int index)
{
  return (int) (~args->evidence[index].best & MOTION_SHIFT_MASK);
}

/* Where a parabola through three costs is lowest, from the middle one. */
CUV_INLINE float
motion_vertex (const float *cost, int stride)
{
  const float bend = cost[-stride] + cost[stride] - 2 * cost[0];

  return bend > 0 ? fminf (fmaxf ((cost[-stride] - cost[stride]) / (2 * bend), -0.5f), 0.5f) : 0;
}

/* Of the candidate @index, in pixels a frame. */
CUV_INLINE CuvVector
motion_faint_velocity (const MotionFaintArgs *args, int index)
{
  const int shift = motion_best_shift (args, index);
  const int dx = motion_shift_x (shift), dy = motion_shift_y (shift);
  const float *cost = &args->costs[index * MOTION_SHIFTS + shift];
  CuvVector v = { (float) dx, (float) dy };

  if (abs (dx) < MOTION_REACH)
    v.x += motion_vertex (cost, 1);
  if (abs (dy) < MOTION_REACH)
    v.y += motion_vertex (cost, MOTION_SEARCH_SIDE);
  v.x *= args->last.cell.x / (float) args->lag;
  v.y *= args->last.cell.y / (float) args->lag;
  return v;
}

CUV_INLINE int
motion_fixed (float variance)
{
  return (int) rintf (variance * MOTION_EVIDENCE_SCALE);
}

/* Adds the evidence of one @sample of the candidate @index. */
CUV_INLINE void
motion_weigh (const MotionFaintArgs *args, int index, int sample)
{
  const CuvPair *pair = &args->pass.pair;
  const CuvMotionRegion c = args->pass.result->regions[index];
  const int x = c.x + sample % MOTION_GRID * motion_grid_step (c.width);
  const int y = c.y + sample / MOTION_GRID * motion_grid_step (c.height);

  if (x >= c.x + c.width || y >= c.y + c.height || !cuv_plane_row (args->pass.seen, y)[x])
    return;

  const int shift = motion_best_shift (args, index), radius = MOTION_FAINT_RADIUS;
  const int dx = motion_shift_x (shift), dy = motion_shift_y (shift);
  const MotionFit still = motion_fit_wide (pair, x, y, 0, 0);
  const MotionFit forward = motion_fit_wide (pair, x, y, dx, dy);
  const MotionFit backward = motion_fit_wide (pair, x - dx, y - dy, dx, dy);
  CuvVector v = motion_faint_velocity (args, index);
  MotionEvidence *sums = &args->evidence[index];

  if (args->last.is_backward) {
    v.x = -v.x;
    v.y = -v.y;
  }
  MOTION_ADD (sums->n_samples, 1);
  MOTION_ADD (sums->noise, motion_fixed (args->pass.noise[motion_band (still.level)]));
  MOTION_ADD (sums->still, motion_fixed (still.residue));
  MOTION_ADD (sums->forward, motion_fixed (forward.residue));
  MOTION_ADD (sums->backward, motion_fixed (backward.residue));
  MOTION_ADD (sums->shared, motion_fixed (forward.shared + backward.shared));
  MOTION_ADD (
      sums->still_now, motion_fixed (motion_fit_cells (&args->last, x, y, radius, 0, 0).residue));
  MOTION_ADD (
      sums->moved_now, motion_fixed (motion_fit_pixels (&args->last, x, y, radius, v).residue));
}

CUV_INLINE int
motion_is_borne_out (const MotionFaintArgs *args, int index)
{
  const MotionEvidence e = args->evidence[index];
  const CuvMotionRegion c = args->pass.result->regions[index];
  const float still = (float) e.still, worse = fmaxf ((float) e.forward, (float) e.backward);
  const float cells =
      (float) (e.n_samples * motion_grid_step (c.width) * motion_grid_step (c.height));

  return worse < 0.55f * still && (float) e.shared > 0.9f * still &&
      (still - worse) * cells > 400 * (float) e.noise && e.still_now > e.moved_now / 3;
}

/* Along one axis: the pixels that an object has now, from the cells that it has changed while it
 * went @travel pixels. Of a large one, those may be only a strip along an edge. */
CUV_INLINE void
motion_trim (int *start, int *length, float cell, float rim, float travel, int size)
{
  float low = (float) *start * cell, high = (float) (*start + *length) * cell;

  low += low > 0 ? rim * cell : 0;
  high -= high + 0.5f < (float) size ? rim * cell : 0;

  const float strip = fmaxf (fminf (high - low, fabsf (travel)), 4 * cell);
  const float kept = fmaxf (high - low - fabsf (travel), strip);
  if (travel > 0)
    low = high - kept;
  *start = (int) fminf (fmaxf (rintf (low), 0), (float) (size - 1));
  *length = (int) fminf (rintf (kept), (float) (size - *start));
}

/* Puts @region into its place in @result. */
CUV_INLINE void
motion_insert (CuvMotionResult *result, CuvMotionRegion region)
{
  int at = result->n_regions;

  result->n_regions += at < CUV_MOTION_MAX_REGIONS;
  for (; at > 0 && result->regions[at - 1].area < region.area; at--) {
    if (at < CUV_MOTION_MAX_REGIONS)
      result->regions[at] = result->regions[at - 1];
  }
  if (at < CUV_MOTION_MAX_REGIONS)
    result->regions[at] = region;
}

/* Adds the candidates that move to the result. It takes one thread. */
CUV_INLINE void
motion_accept (const MotionFaintArgs *args)
{
  const CuvPair *last = &args->last;
  const int count = args->pass.result->n_regions;
  const float frames = (float) args->lag + 0.5f * (float) (args->span - 1);

  for (int i = 0; i < count && i < MOTION_CANDIDATES; i++) {
    if (args->evidence[i].n_samples == 0 || !motion_is_borne_out (args, i))
      continue;

    const CuvVector v = motion_faint_velocity (args, i);
    CuvMotionRegion r = args->pass.result->regions[i];
    const float filled = fminf (1.5f * (float) r.area / (float) (r.width * r.height), 1);

    /* The stronger a change is, the less of it a patch needs to be marked. */
    const float strength = (float) args->evidence[i].still / (float) args->evidence[i].noise;
    const float rim =
        fminf (3 + 1.9f * log2f (fmaxf (strength, 1)), MOTION_FAINT_RADIUS * MOTION_BLUR + 2);

    motion_trim (&r.x, &r.width, last->cell.x, rim, v.x * frames, last->width);
    motion_trim (&r.y, &r.height, last->cell.y, rim, v.y * frames, last->height);
    r.area = (int) (filled * (float) r.width * (float) r.height);
    r.velocity_x = v.x;
    r.velocity_y = v.y;

    /* The search is good to about half a pixel. */
    if (hypotf (v.x, v.y) + 0.5f / (float) args->lag > args->threshold &&
        (float) r.area >= args->min_area) {
      args->result->fraction += (float) r.area / ((float) last->width * (float) last->height);
      motion_insert (args->result, r);
    }
  }
}
