/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dense optical flow between each frame and the one before: matching, refined by TV-L1 (Zach, Pock
 * and Bischof). */
#pragma once

#include "common/device/image.h"
#include "kernels/tvl1/tvl1-params.h"

G_BEGIN_DECLS

typedef struct CuvTvl1 CuvTvl1;

/* Images of the frame's size. */
typedef struct {
  CuvImage flow; /* CUV_FORMAT_FLOW */
  CuvImage confidence; /* CUV_FORMAT_GRAY32F, if the parameters ask for it */
} CuvTvl1Output;

CuvTvl1 *cuv_tvl1_new (
    CuvStream *stream, const CuvTvl1Params *params, const CuvImageDesc *desc, GError **error);
void cuv_tvl1_free (CuvTvl1 *tvl1);

/* Whether there is a previous frame, so that the next run gives flow. */
gboolean cuv_tvl1_is_primed (const CuvTvl1 *tvl1);

/* Takes in @frame and, if primed, writes the flows that the direction asks for. An output
 * that is not written may be NULL.
 *
 *     frame (x + forward) = previous (x)        previous (x + backward) = frame (x) */
void cuv_tvl1_run (CuvTvl1 *tvl1, const CuvImage *frame, const CuvTvl1Output *forward,
    const CuvTvl1Output *backward);

/* Forgets the previous frame and flow. */
void cuv_tvl1_restart (CuvTvl1 *tvl1);

/* Takes over the previous frame of @old, on the same stream, if it has one of the same size. */
void cuv_tvl1_continue (CuvTvl1 *tvl1, const CuvTvl1 *old);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvTvl1, cuv_tvl1_free)

G_END_DECLS
