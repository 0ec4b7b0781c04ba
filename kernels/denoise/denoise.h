/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Causal denoising along the flow. It takes every picture format, and treats each component by
 * itself. Alpha is copied. The noise is taken to be independent from sample to sample and from
 * frame to frame. */
#pragma once

#include "kernels/global-motion/pair.h"

G_BEGIN_DECLS

/* Any negative strength has the noise measured. */
#define CUV_DENOISE_AUTO (-1)

typedef struct CuvDenoise CuvDenoise;

CuvDenoise *cuv_denoise_new (CuvStream *stream, const CuvImageDesc *desc, GError **error);

/* @strength is the standard deviation of the noise, on a scale of 0 to 255. A frame without flow
 * starts a new history. */
void cuv_denoise_run (
    CuvDenoise *denoise, double strength, const CuvFlowFrame *frame, const CuvImage *out);

/* Forgets the earlier frames, and their noise. */
void cuv_denoise_restart (CuvDenoise *denoise);

void cuv_denoise_free (CuvDenoise *denoise);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvDenoise, cuv_denoise_free)

G_END_DECLS
