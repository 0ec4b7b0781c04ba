/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A back end's means of running passes with one footprint on planes of one size. */
#pragma once

#include "common/device/image.h"
#include "common/device/kernel.h"
#include "kernels/morph/footprint.h"
#include "kernels/morph/morph-math.h"

G_BEGIN_DECLS

typedef struct CuvMorphFilter CuvMorphFilter;

struct CuvMorphFilter {
  void (*run) (const CuvMorphFilter *filter, CuvStream *stream, const CuvMorphPass *pass);
  CuvBlock *block; /* all the device memory that it has, if any */
};

/* To free one, free its block and g_free() it. */
CuvMorphFilter *cuv_morph_filter_new_cpu (
    CuvStream *stream, const CuvFootprint *footprint, const CuvMorphPlane *plane, GError **error);
CuvMorphFilter *cuv_morph_filter_new_cuda (
    CuvStream *stream, const CuvFootprint *footprint, const CuvMorphPlane *plane, GError **error);

G_END_DECLS
