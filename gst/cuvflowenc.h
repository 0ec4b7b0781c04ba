/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_FLOW_ENC (cuv_flow_enc_get_type ())
G_DECLARE_FINAL_TYPE (CuvFlowEnc, cuv_flow_enc, CUV, FLOW_ENC, CuvFilter)

G_END_DECLS
