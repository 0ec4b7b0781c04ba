/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame between two others.
 *
 * Every cell of both frames moves along its flow to the new frame's time, and claims the cell that
 * it lands on. Each new cell then mixes the motions that have won near it. */
#pragma once

#include "kernels/interpolate/interpolate-pair.h"

/* A cell hears its own motion, and those at four near and four far places round it. */
#define INTERPOLATE_REACH 2 /* in cells */
#define INTERPOLATE_FAR_REACH 4
#define INTERPOLATE_CENTRE 2.f /* the weights of the first and the last, against 1 */
#define INTERPOLATE_FAR 0.5f

/* A weight is halved by a cost of 2, and by ends whose colours differ by this much. */
#define INTERPOLATE_TRUST 0.5f
#define INTERPOLATE_MATCH 30.f

/* In pixels: motions that are nearer than this are one. */
#define INTERPOLATE_ONE_MOTION 1.5f

/* A frame whose flow is this far from a motion half shows the thing that has it. Within that, its
 * flow refines the motion, which a cell knows only roughly. */
#define INTERPOLATE_SEEN_GAP 2.f
#define INTERPOLATE_SEEN_LEAST 0.2f

/* The weight of an end that lies outside its frame, or behind an overlay. */
#define INTERPOLATE_HIDDEN 1e-3f

typedef struct {
  InterpolatePair pair;
  float phase; /* from 0 at frame 0 to 1 at frame 1 */
  InterpolateClaim *winners; /* for each cell */

  /* The components that one launch makes, which have one size. */
  CuvChannel in[2][4], out[4];
  int n_channels;
  CuvLevels levels;
  int step_x, step_y; /* the pixels from one sample to the next */
  CuvVector scale; /* 1 over those */
} InterpolateArgs;

/* By sample of a square, whose side is 2 if a cell has four samples of the components, or else 1.
 */
typedef struct {
  float sums[4][4], weight[4]; /* the first by component too */
  float offered[4]; /* what the weight would be if nothing were hidden */
} InterpolateMix;

CUV_INLINE void
interpolate_move (const InterpolateArgs *args, int column, int row)
{
  const InterpolatePair *pair = &args->pair;

  CUV_UNROLL
  for (int frame = 0; frame < 2; frame++) {
    const InterpolateClaim claim = pair->claims[frame][row * pair->columns + column];
    const CuvVector to = cuv_vector_step (cuv_vector ((float) column, (float) row),
        (args->phase - (float) frame) / 2, interpolate_claim_motion (claim));
    const int x = (int) floorf (to.x + 0.5f), y = (int) floorf (to.y + 0.5f);

    if (x >= 0 && x < pair->columns && y >= 0 && y < pair->rows)
      cuv_atomic_min (&args->winners[y * pair->columns + x], claim);
  }
}

CUV_INLINE InterpolateClaim
interpolate_winner (const InterpolateArgs *args, int column, int row)
{
  const InterpolatePair *pair = &args->pair;

  return args->winners[cuv_replicate (row, pair->rows) * pair->columns +
      cuv_replicate (column, pair->columns)];
}

/* A launch makes one component, two, or else up to four: the constant @most. */
CUV_INLINE int
interpolate_has_channel (const InterpolateArgs *args, int most, int c)
{
  return c < most && (most <= 2 || c < args->n_channels);
}

/* What one frame shows of the pixels of a square. */
typedef struct {
  uint32_t colors[4];
  float shares[4];
} InterpolateEnd;

/* A frame shows the thing that has @motion if its flow at @place has that motion too; otherwise
 * something hides it. Returns that flow, from frame 0 to frame 1. */
CUV_INLINE CuvVector
interpolate_look (const InterpolateArgs *args, int frame, CuvVector place, CuvVector motion,
    int side, InterpolateEnd *end)
{
  const InterpolatePair *pair = &args->pair;
  const int x = cuv_nearest (place.x, pair->width), y = cuv_nearest (place.y, pair->height);
  const CuvVector centre = cuv_vector_step (place, 0.5f * (float) (side - 1), cuv_vector (1, 1));
  const CuvVector flow = cuv_vector_step (
      cuv_vector (0, 0), frame ? -1.f : 1.f, interpolate_flow (pair, frame, centre));
  const float gap = interpolate_distance (motion, flow);
  const float seen = INTERPOLATE_SEEN_LEAST +
      cuv_reciprocal (1 + gap * gap * (1 / (INTERPOLATE_SEEN_GAP * INTERPOLATE_SEEN_GAP)));
  const float nearness = frame ? args->phase : 1 - args->phase;
  const int has_overlay = interpolate_has_overlay (pair, x, y);

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < side * side; n++) {
    const CuvVector own = cuv_vector (place.x + (float) (n % 2), place.y + (float) (n >> 1));
    const int i = interpolate_index (pair, x, y, n);
    const int is_hidden =
        !interpolate_is_inside (pair, own) || (has_overlay && interpolate_is_unchanged (pair, i));

    end->colors[n] = pair->colors[frame][i];
    end->shares[n] = nearness * (is_hidden ? INTERPOLATE_HIDDEN : seen);
  }
  return flow;
}

/* Adds what both frames show of the thing that passes @place with @motion. */
CUV_INLINE void
interpolate_add (const InterpolateArgs *args, CuvVector place, CuvVector motion, float weight,
    int side, int most, int size, InterpolateMix *mix)
{
  InterpolateEnd ends[2];
  CuvVector refined = cuv_vector (0, 0);
  int n_refined = 0;

  CUV_ALWAYS_UNROLL
  for (int frame = 0; frame < 2; frame++) {
    const CuvVector flow = interpolate_look (args, frame,
        cuv_vector_step (place, (float) frame - args->phase, motion), motion, side, &ends[frame]);

    if (interpolate_distance (motion, flow) < INTERPOLATE_SEEN_GAP) {
      refined = cuv_vector_step (refined, 1, flow);
      n_refined++;
    }
  }
  if (n_refined > 0)
    motion = cuv_vector_step (cuv_vector (0, 0), n_refined == 2 ? 0.5f : 1, refined);

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < side * side; n++) {
    const float difference =
        cuv_to_float (interpolate_difference (ends[0].colors[n], ends[1].colors[n]));
    const float own = weight * cuv_reciprocal (1 + difference * (1 / INTERPOLATE_MATCH));

    mix->offered[n] += own;
    mix->weight[n] += (ends[0].shares[n] *= own) + (ends[1].shares[n] *= own);
  }

  for (int frame = 0; frame < 2; frame++) {
    const CuvVector end = cuv_vector_step (place, (float) frame - args->phase, motion);
    const CuvCubic cubic = cuv_cubic_at (cuv_vector (end.x * args->scale.x, end.y * args->scale.y),
        args->out[0].width, args->out[0].height);

    CUV_UNROLL
    for (int c = 0; interpolate_has_channel (args, most, c); c++) {
      float square[4];

      cuv_cubic_sample (&cubic, args->in[frame][c], side, size, square);
      CUV_ALWAYS_UNROLL
      for (int n = 0; n < side * side; n++)
        mix->sums[c][n] += (frame ? ends[1].shares[n] : ends[0].shares[n]) * square[n];
    }
  }
}

/* The winner at place @i of the eight round a cell, and its weight. */
CUV_INLINE InterpolateClaim
interpolate_neighbour (const InterpolateArgs *args, int column, int row, int i, float *trust)
{
  const int a = i & 1 ? 1 : -1, b = i & 2 ? 1 : -1;
  const InterpolateClaim claim = i < 4
      ? interpolate_winner (args, column + INTERPOLATE_REACH * a, row + INTERPOLATE_REACH * b)
      : interpolate_winner (args, column + INTERPOLATE_FAR_REACH / 2 * (a + b),
            row + INTERPOLATE_FAR_REACH / 2 * (a - b));

  *trust = (i < 4 ? 1 : INTERPOLATE_FAR) *
      cuv_exp2 (-INTERPOLATE_TRUST * interpolate_claim_cost (claim));
  return claim;
}

/* @own is the winner of the cell that has pixel (@x, @y). */
CUV_INLINE void
interpolate_mix (const InterpolateArgs *args, int x, int y, InterpolateClaim own, int side,
    int most, int size, InterpolateMix *mix)
{
  const CuvVector place = cuv_vector ((float) x, (float) y);
  CuvVector motion = own != INTERPOLATE_NO_CLAIM ? interpolate_claim_motion (own)
                                                 : interpolate_flow (&args->pair, 0, place);
  float trust,
      weight = own != INTERPOLATE_NO_CLAIM
      ? INTERPOLATE_CENTRE * cuv_exp2 (-INTERPOLATE_TRUST * interpolate_claim_cost (own))
      : 1e-6f;
  unsigned rivals = 0;

  CUV_ALWAYS_UNROLL
  for (int i = 0; i < 8; i++) {
    const InterpolateClaim other = interpolate_neighbour (args, x / 2, y / 2, i, &trust);

    if (other == INTERPOLATE_NO_CLAIM)
      continue;
    if (interpolate_distance (interpolate_claim_motion (other), motion) < INTERPOLATE_ONE_MOTION)
      weight += trust;
    else
      rivals |= 1u << i;
  }

  /* The threads of a warp take their rivals together, wherever each has them. */
  for (int i = 0;; rivals &= rivals - 1) {
    interpolate_add (args, place, motion, weight, side, most, size, mix);
    if (!rivals)
      break;
    while (!(rivals >> i & 1))
      i++;
    motion = interpolate_claim_motion (interpolate_neighbour (args, x / 2, y / 2, i, &weight));
  }
}

/* @size is that of the levels. It and @side are constants. */
CUV_INLINE void
interpolate_square (const InterpolateArgs *args, int column, int row, int side, int most, int size)
{
  const InterpolatePair *pair = &args->pair;
  const int x = side * column * args->step_x, y = side * row * args->step_y;
  const int is_cut = interpolate_is_cut (pair->survey);
  const InterpolateClaim own = interpolate_winner (args, x / 2, y / 2);
  const int may_be_still = interpolate_has_overlay (pair, x, y) ||
      interpolate_length (interpolate_claim_motion (own)) < 0.3f;
  const float later = is_cut ? (float) (args->phase > 0.5f) : args->phase;
  InterpolateMix mix = { { { 0 } }, { 0 }, { 0 } };
  int is_still[4], all_are_still = 1;

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < side * side; n++) {
    is_still[n] =
        may_be_still && interpolate_is_unchanged (pair, interpolate_index (pair, x, y, n));
    all_are_still &= is_still[n];
  }
  if (!is_cut && !all_are_still)
    interpolate_mix (args, x, y, own, side, most, size, &mix);

  CUV_ALWAYS_UNROLL
  for (int n = 0; n < side * side; n++) {
    const int i = side * column + n % 2, j = side * row + n / 2;
    /* Also where neither frame shows what passes here. */
    const int blends = is_still[n] || mix.weight[n] <= 2 * INTERPOLATE_HIDDEN * mix.offered[n];

    if (i >= args->out[0].width || j >= args->out[0].height)
      continue;

    CUV_UNROLL
    for (int c = 0; interpolate_has_channel (args, most, c); c++) {
      const float value = blends
          ? (1 - later) * cuv_sample_load (cuv_channel_at (args->in[0][c], i, j), size) +
              later * cuv_sample_load (cuv_channel_at (args->in[1][c], i, j), size)
          : mix.sums[c][n] * cuv_reciprocal (mix.weight[n]);

      cuv_levels_store (args->levels, size, cuv_channel_at (args->out[c], i, j), value);
    }
  }
}

CUV_INLINE void
interpolate_render_luma (const InterpolateArgs *args, int column, int row)
{
  CUV_WITH_SIZE (args->levels.size, interpolate_square, args, column, row, 2, 1);
}

/* Both components, where they are subsampled. */
CUV_INLINE void
interpolate_render_chroma (const InterpolateArgs *args, int x, int y)
{
  CUV_WITH_SIZE (args->levels.size, interpolate_square, args, x, y, 1, 2);
}

CUV_INLINE void
interpolate_render_colors (const InterpolateArgs *args, int column, int row)
{
  CUV_WITH_SIZE (args->levels.size, interpolate_square, args, column, row, 2, 4);
}
