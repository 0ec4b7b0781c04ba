/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of a flow, and the quality levels that choose them. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define CUV_TVL1_MAX_SCALES 64

typedef enum {
  CUV_TVL1_QUALITY_FAST,
  CUV_TVL1_QUALITY_BALANCED,
  CUV_TVL1_QUALITY_ACCURATE,
  CUV_TVL1_QUALITY_OPENCV,
} CuvTvl1Quality;

typedef enum {
  CUV_TVL1_PRECISION_AUTO,
  CUV_TVL1_PRECISION_SINGLE,
  CUV_TVL1_PRECISION_HALF, /* single on the CPU */
} CuvTvl1Precision;

typedef enum {
  CUV_TVL1_FORWARD,
  CUV_TVL1_BACKWARD,
  CUV_TVL1_BOTH,
} CuvTvl1Direction;

static inline gboolean
cuv_tvl1_direction_has (CuvTvl1Direction directions, CuvTvl1Direction one)
{
  return directions == one || directions == CUV_TVL1_BOTH;
}

/* The names and units are OpenCV's. Intensities run from 0 to 255 in every format. */
typedef struct {
  CuvTvl1Quality quality; /* chooses the filters and derivatives */
  CuvTvl1Precision precision;
  CuvTvl1Direction direction;
  double tau; /* the time step */
  double lambda; /* the weight of the pictures against smoothness */
  double theta; /* the coupling between the two */
  int scales; /* the most pyramid levels; 0 for as many as the size allows */
  double scale_step; /* the size of a level over that of the next finer one */
  int warps; /* for each level */
  int iterations; /* for each warp */
  double epsilon; /* a warp ends early at this RMS change, in pixels an iteration; 0 for never */
  double downscale; /* the frame's size over that of the finest level */
  gboolean warm_start; /* begin from the last flow, wherever that fits the pictures better */
  gboolean confidence; /* rate each vector of the flow */
} CuvTvl1Params;

CuvTvl1Params cuv_tvl1_params (CuvTvl1Quality quality);

/* How much work the matching does. */
typedef struct {
  int pixels; /* the most that its pictures have */
  int rounds; /* of propagation, on each of its levels */
  int repeats; /* how often it starts again from the flow that it has filled in */
  int ray_matches;
} Tvl1Effort;

/* What a quality level chooses beyond CuvTvl1Params. */
typedef struct {
  gboolean
      like_opencv; /* its pyramid, derivatives, borders and precision, and none of what follows */
  Tvl1Effort matching; /* which every level needs for its confidence */
  double
      depth; /* the pyramid ends at a level with this many times fewer pixels than the matching */
  double
      fused_up_to; /* levels with more than this many times the matching's pixels do without it */
  double coarse_lambda, coarse_theta; /* factors, for all levels but the finest */
  int spared_warps; /* how many fewer the finest level gets */
  int guided_from; /* the finest level that ends with guided medians */
  int guided_medians;
} Tvl1Recipe;

Tvl1Recipe tvl1_recipe (CuvTvl1Quality quality);

G_END_DECLS
