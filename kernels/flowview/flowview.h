/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws optical flow as a picture. */
#pragma once

#include "common/device/image.h"
#include "kernels/flowview/flowview-mode.h"

G_BEGIN_DECLS

/* Speeds are in pixels per frame. */
typedef struct {
  CuvFlowViewMode mode;
  float max_flow; /* the speed that is drawn at full strength; 0 follows the scene */
  float threshold; /* the mask marks speeds above it */
  float bound; /* FLOW_X and FLOW_Y span -bound to bound */
} CuvFlowViewParams;

#define CUV_FLOW_VIEW_DEFAULTS ((CuvFlowViewParams){ CUV_FLOW_VIEW_COLOR, 0, 1, 32 })

typedef struct CuvFlowView CuvFlowView;

/* What @mode draws: RGBA or GRAY8, in full range. */
CuvFormatId cuv_flow_view_format (CuvFlowViewMode mode);

/* Whether @mode draws on top of the frame. */
gboolean cuv_flow_view_shows_frame (CuvFlowViewMode mode);

CuvFlowView *cuv_flow_view_new (CuvStream *stream, const CuvImageDesc *frame, GError **error);

/* All the images have one size, and @params may differ at every call. @frame is read only by the
 * modes that show it. A NULL @flow is drawn as no motion. For
 * CUV_FLOW_VIEW_CONFIDENCE, @flow is the confidence, and NULL is drawn as none. */
void cuv_flow_view_run (CuvFlowView *view, const CuvFlowViewParams *params, const CuvImage *frame,
    const CuvImage *flow, const CuvImage *out);

/* Forgets the speeds seen so far. */
void cuv_flow_view_restart (CuvFlowView *view);

void cuv_flow_view_free (CuvFlowView *view);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFlowView, cuv_flow_view_free)

G_END_DECLS
