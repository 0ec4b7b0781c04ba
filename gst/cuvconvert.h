/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_CONVERT_FILTER (cuv_convert_filter_get_type ())
G_DECLARE_FINAL_TYPE (CuvConvertFilter, cuv_convert_filter, CUV, CONVERT_FILTER, CuvFilter)

G_END_DECLS
