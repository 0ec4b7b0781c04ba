/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measuring the noise, and marking the cells that rise above it, on either back end.
 *
 * Each pass measures the noise anew for every frame, with the very comparison that it marks by. So
 * noise that is blotchy, that a codec holds for a while or that jumps at a key frame needs no
 * model, and nothing has to be learnt or can drift. */
#pragma once

#include "kernels/motion-detection/motion-args.h"
#include "kernels/motion-detection/motion-fit.h"
#include "kernels/samples.h"

/* The noise is sampled at every so many cells, both ways. */
#define MOTION_SURVEY_STEP 4

/* The histograms have four bins to an octave, from this variance up. The last is at a deviation of
 * about 20 gray levels, and what is above that is not noise. */
#define MOTION_LEAST_NOISE 0.125f
#define MOTION_BINS_PER_OCTAVE 4

/* The noise of a band is the residue that this share of its cells stay within. */
#define MOTION_NOISE_QUANTILE 0.75f

/* A band borrows from its neighbours until it has this share of the frame. Otherwise a white car
 * would set the noise of all that is white. */
#define MOTION_BAND_SHARE 0.2f

/* No change counts that is within one margin in gray levels and one by contrast. */
#define MOTION_FLOOR (3.0f * 3.0f)
#define MOTION_CONTRAST_SHARE 0.005f

/* As multiples of the noise: what marks a cell, and what makes it sure. */
#define MOTION_FLOW_MARK 3.0f
#define MOTION_FLOW_SURE 4.0f
#define MOTION_FAINT_MARK 2.0f
#define MOTION_FAINT_SURE 3.0f

enum {
  MOTION_UNMARKED,
  MOTION_MARKED,
  MOTION_SURE
};

CUV_INLINE int
motion_band (float level)
{
  return (int) fminf (fmaxf (level * (MOTION_BANDS / 256.0f), 0), MOTION_BANDS - 1);
}

CUV_INLINE int
motion_survey_side (int cells)
{
  return (cells + MOTION_SURVEY_STEP - 1) / MOTION_SURVEY_STEP;
}

CUV_INLINE int
motion_survey_size (const MotionArgs *args)
{
  return motion_survey_side (args->pair.columns) * motion_survey_side (args->pair.rows);
}

/* How the cell (@x, @y) fits if it is part of the background. */
CUV_INLINE MotionFit
motion_fit_still (const MotionArgs *args, int x, int y)
{
  const CuvPair *pair = &args->pair;

  if (!args->camera)
    return motion_fit_cells (pair, x, y, MOTION_FLOW_RADIUS, 0, 0);
  return motion_fit_pixels (
      pair, x, y, MOTION_FLOW_RADIUS, motion_background (args, cuv_pair_position (pair, x, y)));
}

/* Counts one sample of the noise. What the flow explains is not noise. */
CUV_INLINE void
motion_survey (const MotionArgs *args, int index)
{
  const CuvPair *pair = &args->pair;
  const int side = motion_survey_side (pair->columns);
  const int x = index % side * MOTION_SURVEY_STEP, y = index / side * MOTION_SURVEY_STEP;
  MotionFit fit;

  if (pair->flow.data) {
    const CuvVector flow = cuv_pair_flow (pair, x, y);

    fit = motion_fit_still (args, x, y);
    if (cuv_vector_is_known (flow))
      fit.residue =
          fminf (fit.residue, 2 * motion_fit_pixels (pair, x, y, MOTION_FLOW_RADIUS, flow).residue);
  } else {
    fit = motion_fit_wide (pair, x, y, 0, 0);
  }

  const int bin =
      (int) (MOTION_BINS_PER_OCTAVE * log2f (fmaxf (fit.residue / MOTION_LEAST_NOISE, 1)));
  MOTION_ADD (
      args->totals->histograms[motion_band (fit.level)][bin < MOTION_BINS ? bin : MOTION_BINS - 1],
      1);
}

/* Sets the noise of @band. */
CUV_INLINE void
motion_estimate (const MotionArgs *args, int band)
{
  const float enough = MOTION_BAND_SHARE * (float) motion_survey_size (args);
  int counts[MOTION_BINS] = { 0 }, total = 0, below = 0, bin = 0;

  /* The band itself, and then one to each side in turn. */
  for (int step = 0; step < 2 * MOTION_BANDS && (float) total < enough; step++) {
    const int other = step % 2 ? band - (step + 1) / 2 : band + step / 2;

    if (other < 0 || other >= MOTION_BANDS)
      continue;
    CUV_UNROLL
    for (int i = 0; i < MOTION_BINS; i++) {
      counts[i] += args->totals->histograms[other][i];
      total += args->totals->histograms[other][i];
    }
  }

  CUV_UNROLL
  for (int i = 0; i < MOTION_BINS; i++) {
    bin += (float) below < MOTION_NOISE_QUANTILE * (float) total;
    below += counts[i];
  }
  args->noise[band] = MOTION_LEAST_NOISE * exp2f ((float) bin / MOTION_BINS_PER_OCTAVE);
}

/* A cell is marked if its flow is fast enough, and fits twice as well as standing still does. It is
 * sure if that is so of detail which both frames have. The edge of a lamp's light, which is in only
 * one of them, has no such cells, even where the flow finds a way round it. */
CUV_INLINE int
motion_judge_flow (const MotionArgs *args, int x, int y)
{
  const CuvPair *pair = &args->pair;
  const CuvVector p = cuv_pair_position (pair, x, y), flow = cuv_pair_flow (pair, x, y);
  const CuvVector background = motion_background (args, p);
  const float u = flow.x - background.x, v = flow.y - background.y;

  if (!cuv_vector_is_known (flow) || !(u * u + v * v > args->threshold * args->threshold) ||
      !cuv_pair_stays_inside (pair, p, background) || (args->camera && !args->camera->is_linked))
    return MOTION_UNMARKED;

  const MotionFit still = motion_fit_still (args, x, y);
  const float noise = args->noise[motion_band (still.level)];
  const float margin = MOTION_CONTRAST_SHARE * still.contrast;
  if (!(still.mismatch - margin > fmaxf (MOTION_FLOOR, MOTION_FLOW_MARK * noise)))
    return MOTION_UNMARKED;

  const MotionFit moved = motion_fit_pixels (pair, x, y, MOTION_FLOW_RADIUS, flow);
  if (!(2 * moved.mismatch < still.mismatch - margin - MOTION_FLOOR))
    return MOTION_UNMARKED;

  const int is_sure = still.residue - margin > fmaxf (MOTION_FLOOR, MOTION_FLOW_SURE * noise) &&
      3 * moved.residue < still.residue && 2 * moved.residue < moved.shared &&
      4 * moved.shared > still.residue;
  return is_sure ? MOTION_SURE : MOTION_MARKED;
}

/* Without flow, this says only that the cell has changed. */
CUV_INLINE int
motion_judge_change (const MotionArgs *args, int x, int y)
{
  const MotionFit still = motion_fit_wide (&args->pair, x, y, 0, 0);
  const float noise = args->noise[motion_band (still.level)];
  const float change = still.residue - MOTION_CONTRAST_SHARE * still.contrast;

  if (!(change > fmaxf (MOTION_FLOOR / 2, MOTION_FAINT_MARK * noise)))
    return MOTION_UNMARKED;
  return change > fmaxf (MOTION_FLOOR, MOTION_FAINT_SURE * noise) ? MOTION_SURE : MOTION_MARKED;
}

CUV_INLINE void
motion_mark (const MotionArgs *args, int x, int y)
{
  int verdict = MOTION_UNMARKED;

  if (args->zones[y * args->pair.columns + x])
    verdict =
        args->pair.flow.data ? motion_judge_flow (args, x, y) : motion_judge_change (args, x, y);
  cuv_plane_row (args->marked, y)[x] = verdict != MOTION_UNMARKED ? 255 : 0;
  cuv_plane_row (args->sure, y)[x] = verdict == MOTION_SURE;
}
