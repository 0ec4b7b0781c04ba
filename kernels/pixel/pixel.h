/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's own step: the body of a function for one pixel, which is compiled at run time.
 *
 * It goes from any picture format to any other of the same size. docs/kernel.md has the language.
 */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

#define CUV_PIXEL_N_PARAMS 8

typedef struct CuvPixelStep CuvPixelStep;

/* @origin is the name that errors give to @body. */
CuvPixelStep *cuv_pixel_step_new (CuvStream *stream, const char *body, const char *origin,
    const CuvImageDesc *in, const CuvImageDesc *out, GError **error);

gboolean cuv_pixel_step_reads_flow (const CuvPixelStep *step);

/* @flow may have no data, and then reads as zero. */
void cuv_pixel_step_run (CuvPixelStep *step, const float params[CUV_PIXEL_N_PARAMS], float time,
    const CuvImage *in, const CuvImage *flow, const CuvImage *out);

/* The next frame will be its own previous one. */
void cuv_pixel_step_restart (CuvPixelStep *step);

void cuv_pixel_step_free (CuvPixelStep *step);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvPixelStep, cuv_pixel_step_free)

G_END_DECLS
