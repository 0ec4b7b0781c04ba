/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How each back end runs the steps of a plan. */
#pragma once

#include "common/device/graph.h"
#include "common/device/image.h"
#include "kernels/tvl1/tvl1-match-steps.h"

typedef enum {
  TVL1_STEP_GRAY,
  TVL1_STEP_SHRINK_TENT,
  TVL1_STEP_SHRINK_BELL,
  TVL1_STEP_TEXTURE,
  TVL1_STEP_DESCRIBE,
  TVL1_STEP_SEARCH,
  TVL1_STEP_PROPAGATE,
  TVL1_STEP_CHECK,
  TVL1_STEP_SUPPORT,
  TVL1_STEP_FILL,
  TVL1_STEP_FIT,
  TVL1_STEP_CONFIDENCE,
  TVL1_STEP_WARP,
  TVL1_STEP_SOLVE,
} Tvl1StepKind;

typedef struct {
  Tvl1StepKind kind;
  int width, height;
  gboolean is_one_way; /* a step of the matching leaves out the second */
  union {
    Tvl1GrayArgs gray;
    Tvl1ShrinkArgs shrink;
    Tvl1TextureArgs texture;
    Tvl1DescribeArgs describe;
    Tvl1SearchArgs search;
    Tvl1PropagateArgs propagate;
    Tvl1CheckArgs check;
    Tvl1FillArgs fill;
    Tvl1FitArgs fit;
    Tvl1ConfidenceArgs confidence;
    Tvl1WarpArgs warp;
    Tvl1SolveArgs solve;
  } args;
} Tvl1Step;

void tvl1_cpu_enqueue (CuvStream *stream, const Tvl1Step *step);

typedef struct Tvl1Kernels Tvl1Kernels;

/* Free the result with g_free(). */
Tvl1Kernels *tvl1_cuda_load (CuvDevice *device, GError **error);

void tvl1_cuda_enqueue (const Tvl1Kernels *kernels, CuvStream *stream, const Tvl1Step *step);
CuvGraph *tvl1_cuda_graph (const Tvl1Kernels *kernels, const GArray *steps, GError **error);

/* Into how many passes @iterations are best divided, for a level of this size. */
int tvl1_cuda_passes (
    const CuvDeviceInfo *device, gboolean half, int width, int height, int iterations);

/* The most iterations that every GPU can run in one pass, at any size. */
#define TVL1_SHORT_PASS 6
