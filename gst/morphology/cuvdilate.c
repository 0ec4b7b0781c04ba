/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudadilate
 *
 * Replaces each pixel with the largest under a kernel, exactly as OpenCV's dilate() does. On YUV it
 * works on luma and keeps chroma.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudadilate kernel-width=15 ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "gst/morphology/cuvmorphbase.h"

typedef struct {
  CuvMorphBase parent;
} CuvDilate;
typedef CuvMorphBaseClass CuvDilateClass;

CUV_DEFINE_ELEMENT (CuvDilate, cuv_dilate, CUV_TYPE_MORPH_BASE, "cuvdilate")

static void
cuv_dilate_class_init (CuvDilateClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA dilation",
      "Filter/Effect/Video/Hardware", "Grows bright areas: takes the largest pixel under a kernel",
      CUV_AUTHOR);
  klass->debug = element_debug;
}

static void
cuv_dilate_init (CuvDilate *self)
{
  self->parent.params.operation = CUV_MORPH_DILATE;
}
