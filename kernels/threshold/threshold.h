/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Thresholds, as OpenCV's threshold() and adaptiveThreshold().
 *
 * A fixed threshold takes every picture format: each channel of RGB, and the luma of YUV, whose
 * chroma becomes gray. The other methods take 8-bit gray and YUV. */
#pragma once

#include "common/device/image.h"
#include "kernels/threshold/threshold-type.h"

G_BEGIN_DECLS

typedef enum {
  CUV_THRESHOLD_FIXED,
  CUV_THRESHOLD_OTSU,
  CUV_THRESHOLD_ADAPTIVE_MEAN,
  CUV_THRESHOLD_ADAPTIVE_GAUSSIAN,
} CuvThresholdMethod;

/* What may change from frame to frame. Levels are samples, as they are stored. */
typedef struct {
  CuvThresholdType type;
  double threshold, max_value;
  double offset; /* an adaptive threshold lies this far below the mean */
} CuvThresholdLevels;

#define CUV_THRESHOLD_LEVELS_DEFAULT ((CuvThresholdLevels){ CUV_THRESHOLD_BINARY, 127, 255, 2 })

typedef struct CuvThreshold CuvThreshold;

/* @block_size is the side of an adaptive method's neighbourhood. */
CuvThreshold *cuv_threshold_new (CuvStream *stream, CuvThresholdMethod method, int block_size,
    const CuvImageDesc *desc, GError **error);
void cuv_threshold_run (CuvThreshold *threshold, const CuvThresholdLevels *levels,
    const CuvImage *in, const CuvImage *out);
void cuv_threshold_free (CuvThreshold *threshold);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvThreshold, cuv_threshold_free)

G_END_DECLS
