/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steadies video: fits the camera's motion to the flow, smooths its path, and warps each frame
 * once.
 *
 * Frames go in and come out in order. It keeps copies of those in between, because their producer
 * may have few buffers. The host sees none of the numbers, and never waits. */
#pragma once

#include "kernels/global-motion/pair.h"

G_BEGIN_DECLS

/* For smoothing and for lookahead. */
#define CUV_STABILIZE_MAX_FRAMES 250

#define CUV_STABILIZE_AUTO_SHIFT (-1)

typedef struct {
  int smoothing; /* frames on either side */
  double zoom;
  int max_shift; /* pixels of the input; by default a tenth of its shorter side */
  gboolean tripod;
  gboolean rolling_shutter; /* whether to correct one, where the motion shows it */
} CuvStabilizeParams;

#define CUV_STABILIZE_DEFAULTS \
  ((CuvStabilizeParams){ 30, 1.1, CUV_STABILIZE_AUTO_SHIFT, FALSE, TRUE })

typedef struct CuvStabilize CuvStabilize;

CuvStabilize *cuv_stabilize_new (
    CuvStream *stream, const CuvImageDesc *desc, int lookahead, GError **error);

/* Takes in a frame. There is room for lookahead + 1. */
void cuv_stabilize_push (CuvStabilize *stabilize, const CuvFlowFrame *frame);

/* Writes the oldest frame to @out. Unless the stream has ended, wait until there is no room. */
void cuv_stabilize_pop (
    CuvStabilize *stabilize, const CuvStabilizeParams *params, const CuvImage *out);

/* Drops the frames that it holds, and begins a new shot. */
void cuv_stabilize_restart (CuvStabilize *stabilize);

void cuv_stabilize_free (CuvStabilize *stabilize);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvStabilize, cuv_stabilize_free)

G_END_DECLS
