/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the thumbnails that make a CuvPair of each frame and the one before. */
#pragma once

#include "common/device/image.h"
#include "kernels/global-motion/pair-math.h"

G_BEGIN_DECLS

typedef struct CuvPairing CuvPairing;

/* A frame, and the flow that ends in it: NULL, or an image of the same size. */
typedef struct {
  CuvImage image;
  const CuvImage *flow;
  gboolean is_backward;
  float aspect; /* of a pixel: its width over its height, or 0 for square */
} CuvFlowFrame;

CuvPairing *cuv_pairing_new (CuvStream *stream, const CuvImageDesc *desc, GError **error);

/* An image in @format with one pixel for each cell. */
CuvImageDesc cuv_pairing_cells (const CuvPairing *pairing, CuvFormatId format);

/* The result serves the work that is enqueued before the next call. */
CuvPair cuv_pairing_next (CuvPairing *pairing, const CuvFlowFrame *frame);

/* Pairs @frame with a @reference of the cells' size, in GRAY16_LE, rather than with the one before.
 */
CuvPair cuv_pairing_against (
    CuvPairing *pairing, const CuvImage *reference, const CuvFlowFrame *frame);

/* Forgets the previous frame. */
void cuv_pairing_restart (CuvPairing *pairing);

void cuv_pairing_free (CuvPairing *pairing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvPairing, cuv_pairing_free)

G_END_DECLS
