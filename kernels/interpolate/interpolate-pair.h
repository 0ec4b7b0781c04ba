/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is learnt once about two frames and their flows, for all the frames between them. */
#pragma once

#include <stdlib.h>

#include "kernels/atomic.h"
#include "kernels/resample.h"

#define INTERPOLATE_THREADS 128

/* The survey looks at this many places along each side. */
#define INTERPOLATE_SURVEY 32

/* Signs of a still overlay are counted in windows of twice this side, at this spacing. */
#define INTERPOLATE_VOTE_STEP 8

/* A vector is packed into two 16-bit numbers, with this many steps to a pixel. */
#define INTERPOLATE_VECTOR_STEPS 8

/* Differences of colour are summed over its bytes. */
#define INTERPOLATE_SAME 12
#define INTERPOLATE_DIFFERENT 60
#define INTERPOLATE_CHANGED 18.f
#define INTERPOLATE_OVERLAY_VOTES 6

/* The weights in a cost, beside that of the colours' mismatch. */
#define INTERPOLATE_COST_GAP 1.f
#define INTERPOLATE_COST_DOUBT 1.f
#define INTERPOLATE_COST_FRONT 0.5f
#define INTERPOLATE_COST_NOISE 6.f

/* A cost in the high half and a vector in the low half, so that the least is the best. */
typedef unsigned long long InterpolateClaim;
#define INTERPOLATE_NO_CLAIM (~0ull)

typedef struct {
  int sum_x, sum_y, n_agreed; /* of the vectors that the other flow confirms, in pixels */
  int n_changed, n_lost; /* places that differ between the frames, and that no flow explains */
} InterpolateSurvey;

/* Each array of two is by the frame whose pixels it describes. */
typedef struct {
  int width, height;
  int columns, rows; /* of cells, which are 2x2 pixels */
  CuvPlane flows[2];
  CuvPlane confidences[2]; /* or no data */

  uint32_t *colors[2]; /* RGB, YYUV or gray three times, in a byte each */
  InterpolateClaim *claims[2]; /* for each cell, with its motion from frame 0 to frame 1 */
  InterpolateSurvey *survey;
  int *votes, vote_columns;
} InterpolatePair;

typedef struct {
  InterpolatePair pair;
  CuvChannel channels[2][3];
  int n_channels, shift_x[3], shift_y[3];
  uint32_t bytes[3]; /* a 1 in each byte of a colour that the channel fills */
  int size; /* of a sample */
  float gain; /* 1 over white */
} InterpolateColorArgs;

/* Of pixel @n of the 2x2 that start at (@x, @y), with the last column and row repeated. */
CUV_INLINE int
interpolate_index (const InterpolatePair *pair, int x, int y, int n)
{
  return y * pair->width + x + (n % 2 && x + 1 < pair->width) +
      (n / 2 && y + 1 < pair->height ? pair->width : 0);
}

CUV_INLINE void
interpolate_pack_cell (const InterpolateColorArgs *args, int column, int row, int size)
{
  const InterpolatePair *pair = &args->pair;
  const int x = 2 * column, y = 2 * row;
  uint32_t colors[2][4] = { { 0 } };

  CUV_ALWAYS_UNROLL
  for (int i = 0; i < 2 * 3; i++) {
    const int frame = i % 2, c = i / 2;

    if (c >= args->n_channels)
      break;

    const CuvChannel channel = args->channels[frame][c];
    const uint8_t *at = cuv_channel_at (channel, x >> args->shift_x[c], y >> args->shift_y[c]);
    const int across = !args->shift_x[c] && x + 1 < pair->width ? channel.step : 0;
    const int down = !args->shift_y[c] && y + 1 < pair->height ? channel.pitch : 0;

    CUV_ALWAYS_UNROLL
    for (int n = 0; n < 4; n++) {
      const uint8_t *sample = at + (n % 2 * across + n / 2 * down);

      colors[frame][n] += args->bytes[c] *
          (size == 1 ? *sample
                     : cuv_quantize (args->gain * cuv_sample_load (sample, size), 255) & 255);
    }
  }

  CUV_ALWAYS_UNROLL
  for (int i = 0; i < 2 * 4; i++)
    pair->colors[i / 4][interpolate_index (pair, x, y, i % 4)] = colors[i / 4][i % 4];
}

CUV_INLINE void
interpolate_pack_colors (const InterpolateColorArgs *args, int column, int row)
{
  CUV_WITH_SIZE (args->size, interpolate_pack_cell, args, column, row);
}

CUV_INLINE int
interpolate_difference (uint32_t a, uint32_t b)
{
#if __CUDA_ARCH__ >= 300
  return (int) __vsadu4 (a, b);
#else
  int sum = 0;

  for (int shift = 0; shift < 32; shift += 8)
    sum += abs ((int) (a >> shift & 255) - (int) (b >> shift & 255));
  return sum;
#endif
}

CUV_INLINE uint32_t
interpolate_color (const InterpolatePair *pair, int frame, int x, int y)
{
  return pair->colors[frame][cuv_replicate (y, pair->height) * pair->width +
      cuv_replicate (x, pair->width)];
}

CUV_INLINE uint32_t
interpolate_color_near (const InterpolatePair *pair, int frame, CuvVector place)
{
  return pair->colors[frame][cuv_nearest (place.y, pair->height) * pair->width +
      cuv_nearest (place.x, pair->width)];
}

CUV_INLINE CuvVector
interpolate_flow (const InterpolatePair *pair, int frame, CuvVector place)
{
  return cuv_flow_near (pair->flows[frame], pair->width, pair->height, place);
}

CUV_INLINE int
interpolate_is_inside (const InterpolatePair *pair, CuvVector place)
{
  return place.x >= -0.5f && place.x <= (float) pair->width - 0.5f && place.y >= -0.5f &&
      place.y <= (float) pair->height - 0.5f;
}

CUV_INLINE float
interpolate_length (CuvVector v)
{
  return fabsf (v.x) + fabsf (v.y);
}

CUV_INLINE float
interpolate_distance (CuvVector a, CuvVector b)
{
  return interpolate_length (cuv_vector_step (a, -1, b));
}

/* How far from @place the flow and then the other flow lead. */
CUV_INLINE float
interpolate_gap (const InterpolatePair *pair, int frame, CuvVector place, CuvVector flow)
{
  const CuvVector back = interpolate_flow (pair, !frame, cuv_vector_step (place, 1, flow));

  return interpolate_length (cuv_vector_step (flow, 1, back));
}

CUV_INLINE int
interpolate_has_room (const InterpolatePair *pair, int x, int y)
{
  return x >= 1 && y >= 1 && x + 2 < pair->width && y + 2 < pair->height;
}

/* The mean difference between the 4x4 pixels round (@x, @y) and those @flow on. */
CUV_INLINE float
interpolate_mismatch (const InterpolatePair *pair, int frame, int x, int y, CuvVector flow)
{
  const int p = cuv_nearest ((float) x + flow.x, pair->width);
  const int q = cuv_nearest ((float) y + flow.y, pair->height);
  int sum = 0;

  if (interpolate_has_room (pair, x, y) && interpolate_has_room (pair, p, q)) {
    CUV_UNROLL
    for (int j = -1; j < 3; j++) {
      const uint32_t *own = pair->colors[frame] + ((y + j) * pair->width + x);
      const uint32_t *other = pair->colors[!frame] + ((q + j) * pair->width + p);

      CUV_UNROLL
      for (int i = -1; i < 3; i++)
        sum += interpolate_difference (own[i], other[i]);
    }
  } else {
    for (int n = 0; n < 16; n++)
      sum += interpolate_difference (interpolate_color (pair, frame, x + n % 4 - 1, y + n / 4 - 1),
          interpolate_color (pair, !frame, p + n % 4 - 1, q + n / 4 - 1));
  }
  return cuv_to_float (sum) / 16;
}

/* Place (@i, @j) of the survey. */
CUV_INLINE void
interpolate_survey (const InterpolatePair *pair, int i, int j)
{
  const int x = (2 * i + 1) * pair->width / (2 * INTERPOLATE_SURVEY);
  const int y = (2 * j + 1) * pair->height / (2 * INTERPOLATE_SURVEY);
  const CuvVector here = cuv_vector ((float) x, (float) y), flow = interpolate_flow (pair, 0, here);
  const float slack = 1 + (float) (pair->width + pair->height) / 1000;
  const int agrees = interpolate_gap (pair, 0, here, flow) < slack + interpolate_length (flow) / 16;
  InterpolateSurvey *survey = pair->survey;

  if (agrees) {
    cuv_atomic_add (&survey->sum_x, (int) rintf (flow.x));
    cuv_atomic_add (&survey->sum_y, (int) rintf (flow.y));
    cuv_atomic_add (&survey->n_agreed, 1);
  }
  if (interpolate_mismatch (pair, 0, x, y, cuv_vector (0, 0)) > INTERPOLATE_CHANGED) {
    cuv_atomic_add (&survey->n_changed, 1);
    if (!agrees && interpolate_mismatch (pair, 0, x, y, flow) > INTERPOLATE_CHANGED)
      cuv_atomic_add (&survey->n_lost, 1);
  }
}

/* Most of what has changed is lost to the flow, and that is much of the picture. */
CUV_INLINE int
interpolate_is_cut (const InterpolateSurvey *survey)
{
  return 2 * survey->n_lost > survey->n_changed &&
      5 * survey->n_lost > INTERPOLATE_SURVEY * INTERPOLATE_SURVEY;
}

CUV_INLINE InterpolateClaim
interpolate_claim (float cost, CuvVector motion)
{
  const uint32_t x = cuv_nearest (INTERPOLATE_VECTOR_STEPS * motion.x + 32768, 65536);
  const uint32_t y = cuv_nearest (INTERPOLATE_VECTOR_STEPS * motion.y + 32768, 65536);

  return (InterpolateClaim) cuv_nearest (64 * cost + 4096, 65536) << 32 | x << 16 | y;
}

CUV_INLINE float
interpolate_claim_cost (InterpolateClaim claim)
{
  return cuv_to_float ((uint32_t) (claim >> 32) & 65535) / 64 - 64;
}

CUV_INLINE CuvVector
interpolate_claim_motion (InterpolateClaim claim)
{
  return cuv_vector ((cuv_to_float ((uint32_t) claim >> 16) - 32768) / INTERPOLATE_VECTOR_STEPS,
      (cuv_to_float ((uint32_t) claim & 65535) - 32768) / INTERPOLATE_VECTOR_STEPS);
}

/* Of two things that match equally well and cross, the one that moves less like the picture as a
 * whole is taken to be in front: a ball before a wall, or a caption before a pan. */
CUV_INLINE void
interpolate_rate_cell (const InterpolatePair *pair, int frame, int column, int row)
{
  const int x = 2 * column, y = 2 * row;
  const CuvVector here = cuv_vector ((float) x, (float) y);
  const CuvVector flow = interpolate_flow (pair, frame, here);
  const CuvVector motion = frame ? cuv_vector (-flow.x, -flow.y) : flow;
  const InterpolateSurvey *survey = pair->survey;
  const float share = cuv_reciprocal ((float) (survey->n_agreed + 1));
  const CuvVector usual = cuv_vector (share * (float) survey->sum_x, share * (float) survey->sum_y);

  float cost =
      cuv_log2 (1 + interpolate_mismatch (pair, frame, x, y, flow) * (1 / INTERPOLATE_COST_NOISE)) +
      INTERPOLATE_COST_GAP * cuv_log2 (1 + interpolate_gap (pair, frame, here, flow)) -
      INTERPOLATE_COST_FRONT * cuv_log2 (1 + interpolate_distance (motion, usual));
  if (pair->confidences[frame].data)
    cost += INTERPOLATE_COST_DOUBT *
        (1 - ((const float *) cuv_plane_row (pair->confidences[frame], y))[x]);

  pair->claims[frame][row * pair->columns + column] = interpolate_claim (cost, motion);
}

CUV_INLINE int
interpolate_is_unchanged (const InterpolatePair *pair, int index)
{
  return interpolate_difference (pair->colors[0][index], pair->colors[1][index]) <=
      INTERPOLATE_SAME;
}

/* The flow misses thin strokes. They show as pixels that are the same in both frames, although
 * each flow leads to something else. */
CUV_INLINE void
interpolate_vote (const InterpolatePair *pair, int x, int y)
{
  const CuvVector here = cuv_vector ((float) x, (float) y);

  if (x >= pair->width || y >= pair->height ||
      !interpolate_is_unchanged (pair, y * pair->width + x))
    return;

  CUV_UNROLL
  for (int frame = 0; frame < 2; frame++) {
    const CuvVector there = cuv_vector_step (here, 1, interpolate_flow (pair, frame, here));

    if (interpolate_difference (pair->colors[frame][y * pair->width + x],
            interpolate_color_near (pair, !frame, there)) < INTERPOLATE_DIFFERENT)
      return;
  }

  int *votes =
      pair->votes + y / INTERPOLATE_VOTE_STEP * pair->vote_columns + x / INTERPOLATE_VOTE_STEP;
  for (int i = 0; i < 4; i++)
    cuv_atomic_add (votes + i / 2 * pair->vote_columns + i % 2, 1);
}

/* Whether the pixels near (@x, @y) that are unchanged belong to an overlay. */
CUV_INLINE int
interpolate_has_overlay (const InterpolatePair *pair, unsigned x, unsigned y)
{
  const unsigned column = (x + INTERPOLATE_VOTE_STEP / 2) / INTERPOLATE_VOTE_STEP;
  const unsigned row = (y + INTERPOLATE_VOTE_STEP / 2) / INTERPOLATE_VOTE_STEP;

  return pair->votes[row * pair->vote_columns + column] >= INTERPOLATE_OVERLAY_VOTES;
}

CUV_INLINE void
interpolate_rate (const InterpolatePair *pair, int column, int row)
{
  interpolate_rate_cell (pair, 0, column, row);
  interpolate_rate_cell (pair, 1, column, row);
  for (int i = 0; i < 4; i++)
    interpolate_vote (pair, 2 * column + i % 2, 2 * row + i / 2);
}
