/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_UPLOAD (cuv_upload_get_type ())
G_DECLARE_FINAL_TYPE (CuvUpload, cuv_upload, CUV, UPLOAD, CuvFilter)

G_END_DECLS
