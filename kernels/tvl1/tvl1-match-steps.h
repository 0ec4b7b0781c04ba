/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of the matching, as the arguments that both back ends take. Arrays of two are for the
 * two ways: from one frame, and from the other. */
#pragma once

#include "kernels/tvl1/tvl1-steps.h"

/* The pixels that are matched are called seeds. These are the pixels from one seed to the next,
 * from one seed of the search to the next, and from one vector of the filled flow to the next. */
#define TVL1_SEED_STEP 2
#define TVL1_SEARCH_STEP 4
#define TVL1_FILL_STEP 4

/* Features go on this far beyond a picture, so that no patch needs a test for the border. */
#define TVL1_MARGIN 5

/* A feature is four bytes that describe a pixel. */
typedef struct {
  uint32_t *data; /* at the picture's first pixel */
  int width, height, pitch;
} Tvl1Features;

typedef struct {
  signed u : 15, v : 15;
  signed zoom : 2; /* 1 if the surface grows, and -1 if it shrinks */
} Tvl1Shift;

typedef struct {
  Tvl1Shift *data;
  int width, height;
} Tvl1Shifts;

#define TVL1_SUBPIXELS 16
#define TVL1_FULL_TRUST 256

/* A shift that has been checked. */
typedef struct __attribute__ ((aligned (8))) {
  int16_t u, v; /* in TVL1_SUBPIXELS */
  int16_t trust; /* 0 if it has failed */
  int16_t brightness; /* of its seed */
} Tvl1Match;

typedef struct {
  Tvl1Match *data;
  int width, height;
} Tvl1Seeds;

typedef struct {
  Tvl1Image in;
  Tvl1Features out;
} Tvl1DescribeArgs;

/* The search packs a shift into two bytes. */
#define TVL1_MAX_REACH 127

/* Tries every shift of at most @reach pixels each way. */
typedef struct {
  Tvl1Features features[2];
  Tvl1Shifts out[2];
  int reach;
} Tvl1SearchArgs;

/* Tries the shifts of other seeds, and some near the best of those. */
typedef struct {
  Tvl1Features features[2];
  Tvl1Shifts in[2], out[2];
  Tvl1Field filled[2]; /* optional: flows to try too */
  int is_sparser; /* whether @in has only every second seed */
  int gain; /* from in's pixels to out's */
  int reach; /* to the furthest seeds that are asked */
  int round; /* varies the shifts that are tried at random */
} Tvl1PropagateArgs;

/* One step trusts the shifts that agree with those the other way, and another keeps that trust
 * where their neighbours agree too. */
typedef struct {
  Tvl1Features features[2];
  Tvl1Image pictures[2];
  Tvl1Shifts shifts[2];
  Tvl1Seeds mutual[2], out[2];
} Tvl1CheckArgs;

#define TVL1_RAYS 16
#define TVL1_MAX_RAY_MATCHES 4

/* Makes a flow without holes. */
typedef struct {
  Tvl1Seeds seeds[2];
  Tvl1Field out[2], evidence[2];
  int ray_matches; /* how many each ray collects */
  Tvl1Vec headings[TVL1_RAYS];
} Tvl1FillArgs;

/* On a GPU, a block searches for one seed, and fills several vectors. */
#define TVL1_SEARCH_THREADS 96
#define TVL1_FILL_PLACES 8
