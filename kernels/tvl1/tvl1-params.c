/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The quality levels. */
#include "kernels/tvl1/tvl1-params.h"

#define NEVER CUV_TVL1_MAX_SCALES

static const struct {
  CuvTvl1Params params;
  Tvl1Recipe recipe;
} qualities[] = {
  [CUV_TVL1_QUALITY_FAST] = {
    { .lambda = 0.25, .theta = 0.3, .scale_step = 0.5, .warps = 2, .iterations = 10 },
    { .guided_from = NEVER },
  },
  [CUV_TVL1_QUALITY_BALANCED] = {
    { .lambda = 0.35, .theta = 0.3, .scale_step = 0.6, .warps = 3, .iterations = 16 },
    { .texture = TRUE, .guided_from = 1 },
  },
  [CUV_TVL1_QUALITY_ACCURATE] = {
    { .lambda = 0.5, .theta = 0.2, .scale_step = 0.625, .warps = 8, .iterations = 30 },
    { .texture = TRUE, .guided_from = 0 },
  },
  [CUV_TVL1_QUALITY_OPENCV] = {
    { .lambda = 0.15, .theta = 0.3, .scale_step = 0.8, .warps = 5, .iterations = 300, .scales = 5,
      .epsilon = 0.01 },
    { .like_opencv = TRUE, .guided_from = NEVER },
  },
};

CuvTvl1Params
cuv_tvl1_params (CuvTvl1Quality quality)
{
  CuvTvl1Params params = qualities[quality].params;

  params.quality = quality;
  params.tau = 0.25;
  params.downscale = 1;
  return params;
}

Tvl1Recipe
tvl1_recipe (CuvTvl1Quality quality)
{
  return qualities[quality].recipe;
}
