/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/blur/blur.h"
#include "kernels/blur/median-math.h"

/* Fills in the Gaussian or box weights for @size samples, and returns their sum. A Gaussian's add
 * up to @total, and are whole numbers unless that is 1. */
float blur_make_taps (BlurTaps *taps, CuvBlurMethod method, int size, double sigma, int total);

/* CuvRowsFuncs. The median's rows are runs of MEDIAN_RUN. */
void blur_cpu_columns (const void *args, int first, int end);
void blur_cpu_rows (const void *args, int first, int end);
void median_cpu_samples (const void *args, int first, int end);
