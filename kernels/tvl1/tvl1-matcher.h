/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The schedule of the matching, which finds the motion that a pyramid loses.
 *
 * It has two levels of its own, whose size does not grow with the frame's. On the smaller, sparse
 * seeds try every shift. PatchMatch spreads the results, and carries them to the larger (after CPM,
 * by Hu et al.). Matches that agree both ways and with their neighbours are kept, and a dense flow
 * is filled in from them. */
#pragma once

#include "kernels/tvl1/tvl1-params.h"
#include "kernels/tvl1/tvl1-planes.h"

#define TVL1_MATCH_LEVELS 2

typedef struct {
  Tvl1Effort effort;
  CuvTvl1Direction wanted;
  int pixels; /* of the larger level */

  /* By the frame's slot, and then from the larger. */
  Tvl1Image pictures[2][TVL1_MATCH_LEVELS];
  Tvl1Features features[2][TVL1_MATCH_LEVELS];

  /* The last index is the way, and the first way is a wanted one. Rounds take turns in two sets of
   * shifts. */
  Tvl1Shift *shifts[2][2];
  Tvl1Seeds mutual[2], seeds[2];
  Tvl1Field flows[2], evidence[2];
} Tvl1Matcher;

/* Chooses the sizes, for a flow whose finest level is like @finest. Only the @wanted directions
 * have a result, and the reverse in a result needs both. */
void tvl1_matcher_init (
    Tvl1Matcher *matcher, Tvl1Effort effort, CuvTvl1Direction wanted, Tvl1Image finest);
void tvl1_matcher_lay_out (Tvl1Matcher *matcher, Tvl1Arena *arena);

/* These append steps. The first describes the frame in @slot, from the flow's own pyramid. */
void tvl1_matcher_describe (
    const Tvl1Matcher *matcher, int slot, const Tvl1Image *levels, int n_levels, GArray *steps);

/* Matches both ways, when the newer frame is in @slot. */
void tvl1_matcher_match (const Tvl1Matcher *matcher, int slot, GArray *steps);

Tvl1Matches tvl1_matcher_result (
    const Tvl1Matcher *matcher, CuvTvl1Direction direction, Tvl1Image level);
