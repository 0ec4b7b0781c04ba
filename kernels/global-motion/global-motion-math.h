/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fitting the camera's motion, on either back end.
 *
 * The flow is sampled on a grid, and each sample is weighted by how well the pictures bear it out.
 * Pairs of samples suggest motions, the one with the most support wins, and reweighted least
 * squares refines it.
 *
 * A change of exposure can spoil the flow of a whole plain background, and leave only that of the
 * moving objects. So if much is unexplained, a search for the one shift that explains it best
 * repairs those samples first. */
#pragma once

#include "kernels/global-motion/pair-math.h"

#define GLOBAL_GRID 48
#define GLOBAL_SAMPLES (GLOBAL_GRID * GLOBAL_GRID)
#define GLOBAL_PROBES (GLOBAL_SAMPLES / 9)
#define GLOBAL_SEARCH_RADIUS 12 /* in cells */
#define GLOBAL_SEARCH_SIDE (2 * GLOBAL_SEARCH_RADIUS + 1)
#define GLOBAL_SHIFTS (GLOBAL_SEARCH_SIDE * GLOBAL_SEARCH_SIDE)
#define GLOBAL_LONG_SHIFT 5.0f /* in cells */
#define GLOBAL_DESCENTS 6
#define GLOBAL_GUESSES 256
#define GLOBAL_REFINEMENTS 6

/* The threads in a block of each kernel. */
#define GLOBAL_SAMPLE_THREADS 32
#define GLOBAL_SEARCH_THREADS 128
#define GLOBAL_GUESS_THREADS 128
#define GLOBAL_REFINE_THREADS 256

#define GLOBAL_PATCH_RADIUS 3

/* In gray levels squared. A patch with less variance than this is flat. */
#define GLOBAL_FLAT 0.25f

/* What a sample weighs without any evidence, so that a blank picture still follows its flow. */
#define GLOBAL_LEAST_WEIGHT 1e-3f

/* Places that have lately moved on their own lose up to this much of their weight. It keeps the fit
 * on the background while a subject grows to fill most of the frame. */
#define GLOBAL_MOST_DOUBT 0.9f
#define GLOBAL_DOUBT_RATE 0.25f

/* Flow needs no repair if it explains this much: of the frame's detail, and of a sample's. */
#define GLOBAL_SOUND_DETAIL 0.8f
#define GLOBAL_SOUND_SAMPLE 0.9f

/* With parallax, or a subject that bends, no motion fits much of the frame, and a strict fit would
 * jump from one part to another. The tolerance widens until this share of the weight agrees. */
#define GLOBAL_QUORUM 0.25f

/* A cut is where the flow explains less of the detail than this, and the layouts differ too. */
#define GLOBAL_CUT_DETAIL 0.35f
#define GLOBAL_CUT_LAYOUT 0.6f

typedef struct {
  CuvSimilarity along_flow, forward; /* `forward` is from the previous frame to this one */
  int is_linked; /* if not, this frame begins a shot, and the rest is zero */
  float explained; /* the share of the detail that the samples match */
} CuvGlobalMotion;

typedef struct __attribute__ ((aligned (16))) {
  CuvVector position, flow;
  float weight;
  float detail, explained; /* from 0 to 1: whether there is any, and how much of it matches */
  float doubt; /* kept from frame to frame */
} GlobalSample;

typedef struct {
  GlobalSample samples[GLOBAL_SAMPLES];
  float gains[GLOBAL_SHIFTS];
  CuvSimilarity guesses[GLOBAL_GUESSES];
  float supports[GLOBAL_GUESSES];
} GlobalState;

typedef struct {
  CuvPair pair;
  float tolerance; /* in pixels: how far from the camera's motion the background's flow may be */
  const CuvSimilarity *guess; /* for a pair without flow: roughly the motion */
  GlobalState *state;
  CuvGlobalMotion *result;
} GlobalArgs;

typedef struct {
  CuvSimilarity motion;
  float slack; /* in pixels, added to every tolerance */
} GlobalEstimate;

/* What one pass over the samples adds up. */
#define GLOBAL_SUMS 9
typedef struct {
  float of[GLOBAL_SUMS];
} GlobalSums;

/* 1 for no residual, and a half at @tolerance. */
CUV_INLINE float
global_agreement (CuvVector residual, float tolerance)
{
  return tolerance * tolerance /
      (tolerance * tolerance + residual.x * residual.x + residual.y * residual.y);
}

/* The cell of a sample, along one axis. */
CUV_INLINE int
global_cell (int index, int cells)
{
  return (2 * index + 1) * cells / (2 * GLOBAL_GRID);
}

CUV_INLINE CuvMatch
global_match (const GlobalArgs *args, int index, int radius, CuvVector shift)
{
  return cuv_pair_match (&args->pair, global_cell (index % GLOBAL_GRID, args->pair.columns),
      global_cell (index / GLOBAL_GRID, args->pair.rows), radius, shift);
}

/* From 0 to 1: the square of the correlation. */
CUV_INLINE float
global_explained (CuvMatch match)
{
  float correlation = fmaxf (match.variances - match.mismatch, 0) / (match.variances + GLOBAL_FLAT);

  return correlation * correlation;
}

/* @s with another @flow, which is known, and the weight that this deserves. */
CUV_INLINE GlobalSample
global_weigh (const GlobalArgs *args, int index, GlobalSample s, CuvVector flow)
{
  const CuvMatch match = global_match (args, index, GLOBAL_PATCH_RADIUS, flow);
  const float inside = (float) cuv_pair_stays_inside (&args->pair, s.position, flow);

  s.flow = flow;
  s.detail = inside * match.variances / (match.variances + 16 * GLOBAL_FLAT);
  s.explained = inside * global_explained (match);
  s.weight = (s.explained + inside * GLOBAL_LEAST_WEIGHT) * (1 - GLOBAL_MOST_DOUBT * s.doubt);
  return s;
}

/* The search reads every third sample of every third row. */
CUV_INLINE int
global_probe (int index)
{
  return (3 * (index / (GLOBAL_GRID / 3)) + 1) * GLOBAL_GRID + 3 * (index % (GLOBAL_GRID / 3)) + 1;
}

/* Adds a probe to what global_needs_search() takes. */
CUV_INLINE void
global_add_to_need (const GlobalArgs *args, int probe, float sums[2])
{
  const GlobalSample *s = &args->state->samples[global_probe (probe)];

  sums[0] += s->detail;
  sums[1] += s->detail * s->explained;
}

CUV_INLINE int
global_needs_search (const float sums[2])
{
  return sums[1] < GLOBAL_SOUND_DETAIL * sums[0];
}

CUV_INLINE CuvVector
global_shift (const GlobalArgs *args, int index)
{
  const int x = index % GLOBAL_SEARCH_SIDE - GLOBAL_SEARCH_RADIUS;
  const int y = index / GLOBAL_SEARCH_SIDE - GLOBAL_SEARCH_RADIUS;
  const CuvVector shift = { (float) x * args->pair.cell.x, (float) y * args->pair.cell.y };

  return shift;
}

/* What it is worth that @shift explains this much. Long shifts count down to half: on a plain
 * surface, a codec's grid of blocks matches itself nearly as well one block on. */
CUV_INLINE float
global_merit (const GlobalArgs *args, float explained, CuvVector shift)
{
  return explained * (1 + global_agreement (shift, GLOBAL_LONG_SHIFT * args->pair.cell.x)) / 2;
}

/* How much better @shift is for a probe's patch than the flow is. */
CUV_INLINE float
global_gain (const GlobalArgs *args, int probe, CuvVector shift)
{
  const int index = global_probe (probe);
  const GlobalSample *s = &args->state->samples[index];

  if (s->explained > GLOBAL_SOUND_SAMPLE)
    return 0;

  const float by_shift = global_explained (global_match (args, index, GLOBAL_PATCH_RADIUS, shift));
  return fmaxf (
      global_merit (args, by_shift, shift) - global_merit (args, s->explained, s->flow), 0);
}

/* Moves @shift toward the least mismatch, by at most @step. Half a cell to either side is blurred
 * alike by the interpolation, so that noise favours neither. */
CUV_INLINE CuvVector
global_descend (const GlobalArgs *args, int index, CuvVector shift, CuvVector step)
{
  float mismatch[3];

  for (int i = 0; i < 3; i++) {
    CuvVector at = { shift.x + (float) (i - 1) * step.x, shift.y + (float) (i - 1) * step.y };

    mismatch[i] = global_match (args, index, GLOBAL_PATCH_RADIUS, at).mismatch;
  }

  const float slope = mismatch[0] - mismatch[2],
              curve = mismatch[0] + mismatch[2] - 2 * mismatch[1];
  const float t = slope / (fmaxf (2 * curve, fabsf (slope)) + 1e-6f);

  shift.x += t * step.x;
  shift.y += t * step.y;
  return shift;
}

/* The least mismatch near @shift. */
CUV_INLINE CuvVector
global_settle (const GlobalArgs *args, int index, CuvVector shift)
{
  for (int i = 0; i < GLOBAL_DESCENTS; i++) {
    CuvVector step = { i % 2 ? 0 : args->pair.cell.x / 2, i % 2 ? args->pair.cell.y / 2 : 0 };

    shift = global_descend (args, index, shift, step);
  }
  return shift;
}

CUV_INLINE void
global_sample (const GlobalArgs *args, int index)
{
  const int x = global_cell (index % GLOBAL_GRID, args->pair.columns);
  const int y = global_cell (index / GLOBAL_GRID, args->pair.rows);
  const GlobalSample s = { cuv_pair_position (&args->pair, x, y), { 0, 0 }, 0, 0, 0,
    args->state->samples[index].doubt };
  CuvVector flow = args->guess ? cuv_pair_shift (&args->pair, *args->guess, s.position)
                               : cuv_pair_flow (&args->pair, x, y);

  if (args->guess && cuv_vector_is_known (flow))
    flow = global_settle (args, index, flow);
  args->state->samples[index] =
      cuv_vector_is_known (flow) ? global_weigh (args, index, s, flow) : s;
}

/* Replaces a sample's flow with what lies near the search's @best shift, if that fits better. */
CUV_INLINE void
global_repair (const GlobalArgs *args, int index, int best)
{
  const GlobalSample s = args->state->samples[index];

  if (!(args->state->gains[best] > 0) || s.explained > GLOBAL_SOUND_SAMPLE)
    return;

  const CuvVector shift = global_settle (args, index, global_shift (args, best));
  const GlobalSample repaired = global_weigh (args, index, s, shift);
  if (global_merit (args, repaired.explained, shift) > global_merit (args, s.explained, s.flow))
    args->state->samples[index] = repaired;
}

/* The heaviest of a few samples that @seed picks. */
CUV_INLINE GlobalSample
global_pick (const GlobalSample *samples, uint32_t seed)
{
  int best = 0;

  for (uint32_t i = 0; i < 3; i++) {
    uint32_t hash = (3 * seed + i + 1) * 0x9e3779b1u;

    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;

    int index = (int) ((hash >> 8) % GLOBAL_SAMPLES);
    if (i == 0 || samples[index].weight > samples[best].weight)
      best = index;
  }
  return samples[best];
}

/* A camera that does more between two frames leaves no flow to measure it by. */
CUV_INLINE int
global_is_plausible (CuvSimilarity motion)
{
  return motion.a * motion.a + motion.b * motion.b < 0.25f * 0.25f;
}

/* The motion with this turn and zoom that moves @p by @shift. Without them if they are absurd. */
CUV_INLINE CuvSimilarity
global_through (float a, float b, CuvVector p, CuvVector shift)
{
  CuvSimilarity motion = { a, b, 0, 0 };

  if (!global_is_plausible (motion))
    motion.a = motion.b = 0;

  CuvVector turned = cuv_similarity_at (motion, p);
  motion.x = shift.x - turned.x;
  motion.y = shift.y - turned.y;
  return motion;
}

CUV_INLINE GlobalSample
global_squared (const GlobalArgs *args, GlobalSample s)
{
  s.position = cuv_pair_square (&args->pair, s.position);
  s.flow = cuv_pair_square (&args->pair, s.flow);
  return s;
}

CUV_INLINE CuvSimilarity
global_guess (const GlobalArgs *args, int index)
{
  GlobalSample s = global_squared (args, global_pick (args->state->samples, 2 * index));
  GlobalSample t = global_squared (args, global_pick (args->state->samples, 2 * index + 1));
  float x = t.position.x - s.position.x, y = t.position.y - s.position.y;
  float u = t.flow.x - s.flow.x, v = t.flow.y - s.flow.y, length2 = x * x + y * y + 1e-3f;

  return global_through ((x * u + y * v) / length2, (x * v - y * u) / length2, s.position, s.flow);
}

CUV_INLINE CuvVector
global_residual (const GlobalArgs *args, const GlobalSample *sample, CuvSimilarity motion)
{
  const GlobalSample s = global_squared (args, *sample);
  CuvVector expected = cuv_similarity_at (motion, s.position);
  CuvVector residual = { s.flow.x - expected.x, s.flow.y - expected.y };

  return residual;
}

/* A sample that matches poorly is inexact, and is forgiven for it. */
CUV_INLINE float
global_tolerance (const GlobalArgs *args, const GlobalSample *s)
{
  return args->tolerance + 2 * args->pair.cell.x * (1 - s->explained) * (1 - s->explained);
}

CUV_INLINE float
global_support (const GlobalArgs *args, int index, CuvSimilarity motion)
{
  const GlobalSample *s = &args->state->samples[index];

  return s->weight *
      global_agreement (global_residual (args, s, motion), global_tolerance (args, s));
}

/* Adds a sample to the normal equations, with Geman and McClure's weight. */
CUV_INLINE void
global_add_to_fit (const GlobalArgs *args, int index, GlobalEstimate estimate, GlobalSums *sums)
{
  const GlobalSample *s = &args->state->samples[index];
  const CuvVector p = cuv_pair_square (&args->pair, s->position);
  const CuvVector r = global_residual (args, s, estimate.motion);
  const float tolerance = global_tolerance (args, s) + estimate.slack;
  const float agreement = global_agreement (r, tolerance), share = s->weight / tolerance;
  const float terms[] = { 1, p.x, p.y, r.x, r.y, p.x * p.x + p.y * p.y, p.x * r.x + p.y * r.y,
    p.x * r.y - p.y * r.x };

  for (int i = 0; i < 8; i++)
    sums->of[i] += share * agreement * agreement * terms[i];
  sums->of[8] += share;
}

CUV_INLINE GlobalEstimate
global_refine (const GlobalArgs *args, const GlobalSums *sums, GlobalEstimate estimate)
{
  const float *sum = sums->of;

  if (!(sum[0] > 1e-12f))
    return estimate;

  CuvVector p = { sum[1] / sum[0], sum[2] / sum[0] }, r = { sum[3] / sum[0], sum[4] / sum[0] };
  float spread = fmaxf (sum[5] / sum[0] - (p.x * p.x + p.y * p.y), 0) + 1;
  CuvSimilarity refined = cuv_similarity_add (estimate.motion, 1,
      global_through ((sum[6] / sum[0] - (p.x * r.x + p.y * r.y)) / spread,
          (sum[7] / sum[0] - (p.x * r.y - p.y * r.x)) / spread, p, r));
  float widening = fminf (GLOBAL_QUORUM * sum[8] / sum[0], 3);

  estimate.motion = global_is_plausible (refined) ? refined : estimate.motion;
  estimate.slack = fmaxf ((args->tolerance + estimate.slack) * widening - args->tolerance, 0);
  return estimate;
}

/* Adds a sample to what global_is_linked() takes. */
CUV_INLINE void
global_add_to_verdict (const GlobalArgs *args, int index, CuvSimilarity motion, GlobalSums *sums)
{
  const CuvPair *pair = &args->pair;
  const GlobalSample *s = &args->state->samples[index];
  const CuvVector shift = cuv_pair_shift (pair, motion, s->position);

  if (!cuv_pair_stays_inside (pair, s->position, shift))
    return;

  CuvMatch match = global_match (args, index, 0, shift);
  float a = match.from_mean - 128, b = match.to_mean - 128;
  const float terms[GLOBAL_SUMS] = { 1, a, b, a * a, b * b, a * b, s->detail,
    s->detail * s->explained };

  for (int i = 0; i < GLOBAL_SUMS; i++)
    sums->of[i] += terms[i];
}

CUV_INLINE int
global_is_linked (const GlobalSums *sums)
{
  const float *sum = sums->of;

  if (sum[0] < GLOBAL_SAMPLES / 4.0f)
    return 0;

  /* The correlation, but that two blank frames are alike, and a blank one is like no other. */
  float a = sum[1] / sum[0], b = sum[2] / sum[0], noise = 16 * GLOBAL_FLAT;
  float layout = (sum[5] / sum[0] - a * b + noise) /
      sqrtf ((sum[3] / sum[0] - a * a + noise) * (sum[4] / sum[0] - b * b + noise));

  return layout > GLOBAL_CUT_LAYOUT || sum[7] > GLOBAL_CUT_DETAIL * sum[6];
}

CUV_INLINE void
global_update_doubt (const GlobalArgs *args, int index, GlobalEstimate estimate, int is_linked)
{
  GlobalSample *s = &args->state->samples[index];
  float dissent = s->explained *
      (1 -
          global_agreement (global_residual (args, s, estimate.motion),
              2 * (global_tolerance (args, s) + estimate.slack)));

  s->doubt = is_linked ? s->doubt + GLOBAL_DOUBT_RATE * (dissent - s->doubt) : 0;
}

CUV_INLINE void
global_report (const GlobalArgs *args, CuvSimilarity motion, const GlobalSums *verdict)
{
  const int is_linked = global_is_linked (verdict);
  const CuvSimilarity none = { 0, 0, 0, 0 };

  motion = is_linked ? motion : none;
  args->result->along_flow = motion;
  args->result->forward = args->pair.is_backward ? cuv_similarity_inverse (motion) : motion;
  args->result->is_linked = is_linked;
  args->result->explained = is_linked ? verdict->of[7] / (verdict->of[6] + 1) : 0;
}
