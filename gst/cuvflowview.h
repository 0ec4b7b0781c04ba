/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_FLOW_VIEW_FILTER (cuv_flow_view_filter_get_type ())
G_DECLARE_FINAL_TYPE (CuvFlowViewFilter, cuv_flow_view_filter, CUV, FLOW_VIEW_FILTER, CuvFilter)

G_END_DECLS
