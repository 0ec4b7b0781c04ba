/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's twins of the kernels in motion.cu. All but the first take a single row. */
#pragma once

#include "kernels/motion-detection/motion-math.h"

void motion_cpu_mark (const void *args, int first, int end);

#define MOTION_DECLARE(name) void motion_cpu_##name (const void *args, int first, int end);
MOTION_SEGMENT_STEPS (MOTION_DECLARE)

void motion_cpu_report (const void *args, int first, int end);
void motion_cpu_draw (const void *args, int first, int end);
