/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All of cudadilate, cudaerode and cudamorphology but the choice of operation. */
#pragma once

#include "common/cuv/cuv-filter.h"
#include "kernels/morph/morph.h"

G_BEGIN_DECLS

#define CUV_TYPE_MORPH_BASE (cuv_morph_base_get_type ())
#define CUV_MORPH_BASE(object) \
  (G_TYPE_CHECK_INSTANCE_CAST ((object), CUV_TYPE_MORPH_BASE, CuvMorphBase))

typedef struct {
  CuvFilter parent;

  /* Under the object lock. Subclasses set the operation. */
  CuvMorphParams params;

  /*< private >*/
  char *mask; /* under the object lock */
  CuvMorph *morph;
} CuvMorphBase;

typedef struct {
  CuvFilterClass parent_class;

  GstDebugCategory *debug; /* the subclass's */
} CuvMorphBaseClass;

GType cuv_morph_base_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvMorphBase, gst_object_unref)

G_END_DECLS
