/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaerode
 *
 * Replaces each pixel with the smallest under a kernel, exactly as OpenCV's erode() does. On YUV it
 * works on luma and keeps chroma.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudaerode shape=cross iterations=4 ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "gst/morphology/cuvmorphbase.h"

typedef struct {
  CuvMorphBase parent;
} CuvErode;
typedef CuvMorphBaseClass CuvErodeClass;

CUV_DEFINE_ELEMENT (CuvErode, cuv_erode, CUV_TYPE_MORPH_BASE, "cuverode")

static void
cuv_erode_class_init (CuvErodeClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA erosion",
      "Filter/Effect/Video/Hardware",
      "Shrinks bright areas: takes the smallest pixel under a kernel", CUV_AUTHOR);
  klass->debug = element_debug;
}

static void
cuv_erode_init (CuvErode *self)
{
  self->parent.params.operation = CUV_MORPH_ERODE;
}
