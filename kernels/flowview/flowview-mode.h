/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Apart from flowview.h, because device code cannot include GLib. */
#pragma once

typedef enum {
  CUV_FLOW_VIEW_COLOR,
  CUV_FLOW_VIEW_OVERLAY,
  CUV_FLOW_VIEW_ARROWS,
  CUV_FLOW_VIEW_MAGNITUDE,
  CUV_FLOW_VIEW_MASK,
  CUV_FLOW_VIEW_FLOW_X,
  CUV_FLOW_VIEW_FLOW_Y,
  CUV_FLOW_VIEW_CONFIDENCE,
} CuvFlowViewMode;
