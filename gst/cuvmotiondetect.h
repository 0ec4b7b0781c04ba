/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_MOTION_DETECT (cuv_motion_detect_get_type ())
G_DECLARE_FINAL_TYPE (CuvMotionDetect, cuv_motion_detect, CUV, MOTION_DETECT, CuvFilter)

G_END_DECLS
