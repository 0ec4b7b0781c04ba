/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's twins of the kernels in motion.cu. */
#pragma once

#include "kernels/motion-detection/motion-draw.h"
#include "kernels/motion-detection/motion-faint.h"
#include "kernels/motion-detection/motion-label.h"
#include "kernels/motion-detection/motion-zones.h"

#define MOTION_DECLARE(name) void motion_cpu_##name (const void *args, int first, int end);

/* These take rows of cells. */
MOTION_DECLARE (zone)
MOTION_DECLARE (remember)
MOTION_DECLARE (mark)

/* These take a row for each pass. */
MOTION_DECLARE (survey)
MOTION_DECLARE (estimate)
MOTION_SEGMENT_STEPS (MOTION_DECLARE)
MOTION_DECLARE (report)

/* These take a row for each candidate. */
MOTION_DECLARE (search)
MOTION_DECLARE (weigh)

/* These take a single row. */
MOTION_DECLARE (accept)
MOTION_DECLARE (draw)
