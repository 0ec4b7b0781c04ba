/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The quality levels. */
#include "kernels/tvl1/tvl1-params.h"

static const struct {
  CuvTvl1Params params;
  Tvl1Recipe recipe;
} qualities[] = {
  [CUV_TVL1_QUALITY_FAST] = {
    { .lambda = 0.2, .theta = 0.2, .scale_step = 0.5, .warps = 2, .iterations = 10 },
    { .matching = { .pixels = 65000, .rounds = 2, .repeats = 1, .ray_matches = 2 },
      .depth = 1, .fused_up_to = 2.5, .coarse_lambda = 5, .coarse_theta = 0.5, .spared_warps = 1,
      .guided_from = 1, .guided_medians = 1 },
  },
  [CUV_TVL1_QUALITY_BALANCED] = {
    { .lambda = 0.35, .theta = 0.3, .scale_step = 0.6, .warps = 3, .iterations = 16 },
    { .matching = { .pixels = 130000, .rounds = 2, .repeats = 1, .ray_matches = 4 },
      .depth = 2, .fused_up_to = 4, .coarse_lambda = 4, .coarse_theta = 0.2, .spared_warps = 1,
      .guided_medians = 1 },
  },
  [CUV_TVL1_QUALITY_ACCURATE] = {
    { .lambda = 0.5, .theta = 0.08, .scale_step = 0.7, .warps = 3, .iterations = 16 },
    { .matching = { .pixels = 230000, .rounds = 3, .repeats = 12, .ray_matches = 4 },
      .depth = 20, .fused_up_to = 16, .coarse_lambda = 2, .coarse_theta = 0.25,
      .guided_medians = 2 },
  },
  [CUV_TVL1_QUALITY_OPENCV] = {
    { .lambda = 0.15, .theta = 0.3, .scale_step = 0.8, .warps = 5, .iterations = 300, .scales = 5,
      .epsilon = 0.01 },
    { .like_opencv = TRUE,
      .matching = { .pixels = 130000, .rounds = 2, .repeats = 1, .ray_matches = 4 } },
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
