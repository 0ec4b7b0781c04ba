/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames between two others, from the flow in both directions. It takes every picture format.
 *
 * Across a scene cut the result is the nearer frame. Motion of more than 4096 pixels is shortened.
 */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct CuvInterpolate CuvInterpolate;

/* The earlier frame comes first, and each flow starts in the frame with its index. */
typedef struct {
  CuvImage frames[2], flows[2];
  CuvImage confidences[2]; /* or no data */
} CuvInterpolatePair;

CuvInterpolate *cuv_interpolate_new (CuvStream *stream, const CuvImageDesc *desc, GError **error);

/* The work that all frames between these two share. */
void cuv_interpolate_prepare (CuvInterpolate *interpolate, const CuvInterpolatePair *pair);

/* @pair has the pixels that were prepared last, though perhaps elsewhere. @phase is between 0 for
 * the earlier frame and 1 for the later. */
void cuv_interpolate_run (
    CuvInterpolate *interpolate, const CuvInterpolatePair *pair, float phase, const CuvImage *out);

void cuv_interpolate_free (CuvInterpolate *interpolate);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvInterpolate, cuv_interpolate_free)

G_END_DECLS
