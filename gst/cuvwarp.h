/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_WARP_FILTER (cuv_warp_filter_get_type ())
G_DECLARE_FINAL_TYPE (CuvWarpFilter, cuv_warp_filter, CUV, WARP_FILTER, CuvFilter)

G_END_DECLS
