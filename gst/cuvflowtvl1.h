/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_FLOW_TVL1 (cuv_flow_tvl1_get_type ())
G_DECLARE_FINAL_TYPE (CuvFlowTvl1, cuv_flow_tvl1, CUV, FLOW_TVL1, CuvFilter)

G_END_DECLS
