/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame between two others.
 *
 * Every cell of both frames moves along its flow to the new frame's time, and claims the cell that
 * it lands on. Each new pixel then mixes the motions that have won near it. */
#pragma once

#include "kernels/interpolate/interpolate-pair.h"

/* A pixel hears its own cell's motion, and those at four near and four far places round it. */
#define INTERPOLATE_REACH 3.f
#define INTERPOLATE_FAR_REACH 8.f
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
  CuvVector scale; /* the pixels from one sample to the next */
} InterpolateArgs;

typedef struct {
  float sums[4], weight;
  float offered; /* what the weight would be if nothing were hidden */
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
interpolate_winner (const InterpolateArgs *args, CuvVector place)
{
  const InterpolatePair *pair = &args->pair;

  return args->winners[cuv_nearest (place.y, pair->height) / 2 * pair->columns +
      cuv_nearest (place.x, pair->width) / 2];
}

/* Adds what both frames show of the thing that passes @place with @motion. A frame shows it if its
 * flow there has that motion too; otherwise something hides it. */
CUV_INLINE void
interpolate_add (const InterpolateArgs *args, CuvVector place, CuvVector motion, float weight,
    int size, InterpolateMix *mix)
{
  const InterpolatePair *pair = &args->pair;
  CuvVector ends[2], refined = cuv_vector (0, 0);
  float shares[2], n_refined = 0;

  CUV_UNROLL
  for (int frame = 0; frame < 2; frame++) {
    const CuvVector end = cuv_vector_step (place, (float) frame - args->phase, motion);
    const CuvVector flow = interpolate_flow (pair, frame, end);
    const float sign = frame ? -1.f : 1.f;
    const float gap = interpolate_length (cuv_vector_step (motion, -sign, flow));
    const float seen = INTERPOLATE_SEEN_LEAST +
        1 / (1 + gap * gap / (INTERPOLATE_SEEN_GAP * INTERPOLATE_SEEN_GAP));
    const int is_hidden = !interpolate_is_inside (pair, end) || interpolate_is_overlay (pair, end);

    shares[frame] =
        (frame ? args->phase : 1 - args->phase) * (is_hidden ? INTERPOLATE_HIDDEN : seen);
    ends[frame] = end;
    if (gap < INTERPOLATE_SEEN_GAP) {
      refined = cuv_vector_step (refined, sign, flow);
      n_refined++;
    }
  }
  if (n_refined > 0)
    motion = cuv_vector (refined.x / n_refined, refined.y / n_refined);

  const float difference = (float) interpolate_difference (
      interpolate_color_near (pair, 0, ends[0]), interpolate_color_near (pair, 1, ends[1]));
  weight /= 1 + difference / INTERPOLATE_MATCH;
  mix->offered += weight;

  for (int frame = 0; frame < 2; frame++) {
    const CuvVector end = cuv_vector_step (place, (float) frame - args->phase, motion);
    const CuvCubic cubic = cuv_cubic_at (cuv_vector (end.x / args->scale.x, end.y / args->scale.y),
        args->out[0].width, args->out[0].height);
    const float share = weight * (frame ? shares[1] : shares[0]);

    CUV_UNROLL
    for (int c = 0; c < 4; c++) {
      if (c < args->n_channels)
        mix->sums[c] += share * cuv_cubic_sample (&cubic, args->in[frame][c], size);
    }
    mix->weight += share;
  }
}

CUV_INLINE void
interpolate_mix (const InterpolateArgs *args, CuvVector place, int size, InterpolateMix *mix)
{
  const InterpolateClaim own = interpolate_winner (args, place);
  const CuvVector motion = own != INTERPOLATE_NO_CLAIM ? interpolate_claim_motion (own)
                                                       : interpolate_flow (&args->pair, 0, place);
  float weight = own != INTERPOLATE_NO_CLAIM
      ? INTERPOLATE_CENTRE * exp2f (-INTERPOLATE_TRUST * interpolate_claim_cost (own))
      : 1e-6f;

  for (int i = 0; i < 8; i++) {
    const float a = i & 1 ? 1.f : -1.f, b = i & 2 ? 1.f : -1.f;
    const InterpolateClaim other = interpolate_winner (args,
        i < 4 ? cuv_vector_step (place, INTERPOLATE_REACH, cuv_vector (a, b))
              : cuv_vector_step (place, INTERPOLATE_FAR_REACH / 2, cuv_vector (a + b, a - b)));

    if (other == INTERPOLATE_NO_CLAIM)
      continue;

    const float trust =
        (i < 4 ? 1 : INTERPOLATE_FAR) * exp2f (-INTERPOLATE_TRUST * interpolate_claim_cost (other));
    if (interpolate_distance (interpolate_claim_motion (other), motion) < INTERPOLATE_ONE_MOTION)
      weight += trust;
    else
      interpolate_add (args, place, interpolate_claim_motion (other), trust, size, mix);
  }
  interpolate_add (args, place, motion, weight, size, mix);
}

CUV_INLINE int
interpolate_is_still (const InterpolateArgs *args, CuvVector place)
{
  const InterpolatePair *pair = &args->pair;

  return interpolate_is_overlay (pair, place) ||
      (interpolate_length (interpolate_claim_motion (interpolate_winner (args, place))) < 0.3f &&
          interpolate_is_unchanged (
              pair, cuv_nearest (place.x, pair->width), cuv_nearest (place.y, pair->height)));
}

/* @size is that of the levels, as a constant. */
CUV_INLINE void
interpolate_samples (const InterpolateArgs *args, int x, int y, int size)
{
  const CuvVector place = cuv_vector (args->scale.x * (float) x, args->scale.y * (float) y);
  const int is_cut = interpolate_is_cut (args->pair.survey);
  InterpolateMix mix = { { 0, 0, 0, 0 }, 0, 0 };

  if (!is_cut && !interpolate_is_still (args, place))
    interpolate_mix (args, place, size, &mix);

  /* Also where neither frame shows what passes here. */
  if (mix.weight <= 2 * INTERPOLATE_HIDDEN * mix.offered) {
    const float later = is_cut ? (float) (args->phase > 0.5f) : args->phase;

    CUV_UNROLL
    for (int c = 0; c < 4; c++) {
      if (c < args->n_channels)
        mix.sums[c] = (1 - later) * cuv_sample_load (cuv_channel_at (args->in[0][c], x, y), size) +
            later * cuv_sample_load (cuv_channel_at (args->in[1][c], x, y), size);
    }
    mix.weight = 1;
  }

  CUV_UNROLL
  for (int c = 0; c < 4; c++) {
    if (c < args->n_channels)
      cuv_levels_store (
          args->levels, cuv_channel_at (args->out[c], x, y), mix.sums[c] / mix.weight);
  }
}

CUV_INLINE void
interpolate_render (const InterpolateArgs *args, int x, int y)
{
  if (args->levels.size == 1)
    interpolate_samples (args, x, y, 1);
  else if (args->levels.size == 2)
    interpolate_samples (args, x, y, 2);
  else
    interpolate_samples (args, x, y, 4);
}
