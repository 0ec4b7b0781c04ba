/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_STABILIZE_FILTER (cuv_stabilize_filter_get_type ())
G_DECLARE_FINAL_TYPE (CuvStabilizeFilter, cuv_stabilize_filter, CUV, STABILIZE_FILTER, CuvFilter)

G_END_DECLS
