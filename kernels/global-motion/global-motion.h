/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The camera's own motion between two frames: a shift, a turn and a zoom, fitted to the flow so
 * that moving objects do not count. It also finds cuts. */
#pragma once

#include "kernels/global-motion/pair.h"
#include "kernels/global-motion/rows-math.h"

G_BEGIN_DECLS

typedef struct CuvGlobalMotionFit CuvGlobalMotionFit;

CuvGlobalMotionFit *cuv_global_motion_fit_new (CuvStream *stream, GError **error);

/* @result is in device memory. A @pair without flow begins a shot. */
void cuv_global_motion_fit_run (
    CuvGlobalMotionFit *fit, const CuvPair *pair, CuvGlobalMotion *result);

/* The same from the pictures alone, for a @pair without flow whose motion is near @guess, which is
 * in device memory. */
void cuv_global_motion_fit_align (CuvGlobalMotionFit *fit, const CuvPair *pair,
    const CuvSimilarity *guess, CuvGlobalMotion *result);

/* Refines the last run for a rolling shutter. @result is in device memory. */
void cuv_global_motion_fit_rows (CuvGlobalMotionFit *fit, CuvRowMotion *result);

void cuv_global_motion_fit_free (CuvGlobalMotionFit *fit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvGlobalMotionFit, cuv_global_motion_fit_free)

G_END_DECLS
