/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvmorphbase.h"

G_BEGIN_DECLS

#define CUV_TYPE_DILATE (cuv_dilate_get_type ())
G_DECLARE_FINAL_TYPE (CuvDilate, cuv_dilate, CUV, DILATE, CuvMorphBase)

G_END_DECLS
