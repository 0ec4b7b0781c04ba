/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the TV-L1 groups share. */
#pragma once

#include "benchmarks/bench.h"
#include "tests/support/flow.h"

G_BEGIN_DECLS

static const char *const tvl1_quality_names[] = { "fast", "balanced", "accurate", "opencv" };

/* Milliseconds for the whole call on bench_picture()'s pair, on the device in this format. */
double tvl1_time (const CuvTvl1Params *params, const CuvImageDesc *desc);

/* Milliseconds for the iterations alone of @params, with two plain kernels for each. */
double tvl1_time_plain (const CuvTvl1Params *params, int width, int height);

/* Milliseconds for OpenCV's flow between two GRAY8 pictures: on a GPU with @params, and on the CPU
 * at its defaults. NaN where it is not installed. */
double tvl1_time_opencv (const CuvTvl1Params *params, const Picture *first, const Picture *second);

G_END_DECLS
