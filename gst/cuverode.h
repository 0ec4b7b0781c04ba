/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvmorphbase.h"

G_BEGIN_DECLS

#define CUV_TYPE_ERODE (cuv_erode_get_type ())
G_DECLARE_FINAL_TYPE (CuvErode, cuv_erode, CUV, ERODE, CuvMorphBase)

G_END_DECLS
