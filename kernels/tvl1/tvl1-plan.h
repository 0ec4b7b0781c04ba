/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The schedule of a flow: its levels, its memory and its steps. Both back ends follow it. */
#pragma once

#include "kernels/tvl1/tvl1-matcher.h"
#include "kernels/tvl1/tvl1-params.h"

/* The last two frames take turns in two slots. */
typedef struct {
  Tvl1Image frame; /* brightness, at full size */
  Tvl1Image levels[CUV_TVL1_MAX_SCALES]; /* the finest first, which may be the frame itself */
  Tvl1Image matched[CUV_TVL1_MAX_SCALES]; /* the levels, or their textures */
} Tvl1Slot;

/* What the iterations work on, besides the flow. */
typedef struct {
  gboolean half;
  Tvl1Dual duals[2];
  Tvl1Linear linear;
} Tvl1Workspace;

typedef struct {
  CuvTvl1Params params;
  Tvl1Recipe recipe;
  const CuvDeviceInfo *device;
  int n_levels;

  Tvl1Slot slots[2];
  Tvl1Matcher matcher;
  gboolean follows_matches; /* if not, the matcher is only for the confidence */
  Tvl1Field last_flows[2]; /* for a warm start, by direction */

  /* Every level and direction uses these in turn. A pass reads one flow and dual variable, and
   * writes the others, because its tiles overlap. */
  Tvl1Vec *flows[2];
  Tvl1Workspace work;
  unsigned long long *changes;
} Tvl1Plan;

/* Returns the block that holds all of the plan's memory. */
CuvBlock *tvl1_plan_init (Tvl1Plan *plan, CuvStream *stream, const CuvTvl1Params *params, int width,
    int height, GError **error);

Tvl1Step tvl1_plan_gray (const Tvl1Plan *plan, int slot, const CuvImage *frame);

/* Appends the steps that fill the levels of @slot from its frame. */
void tvl1_plan_pyramid (const Tvl1Plan *plan, int slot, GArray *steps);

/* Appends the steps that solve for the flow, when the newer frame is in @slot. Returns one more,
 * which delivers it once args.warp.out has the data and pitch of the destination. */
Tvl1Step tvl1_plan_flow (const Tvl1Plan *plan, int slot, CuvTvl1Direction direction, GArray *steps);

/* The step that rates the delivered @flow. */
Tvl1Step tvl1_plan_confidence (
    const Tvl1Plan *plan, int slot, CuvTvl1Direction direction, Tvl1Field flow, CuvPlane out);
