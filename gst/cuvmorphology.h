/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvmorphbase.h"

G_BEGIN_DECLS

#define CUV_TYPE_MORPHOLOGY (cuv_morphology_get_type ())
G_DECLARE_FINAL_TYPE (CuvMorphology, cuv_morphology, CUV, MORPHOLOGY, CuvMorphBase)

G_END_DECLS
