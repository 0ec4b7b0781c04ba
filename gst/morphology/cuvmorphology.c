/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudamorphology
 *
 * Opening, closing, the morphological gradient, top hat and black hat, exactly as OpenCV's
 * morphologyEx() does them. On YUV it works on luma and keeps chroma.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudamorphology operation=gradient ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "gst/morphology/cuvmorphbase.h"

#define DEFAULT_OPERATION CUV_MORPH_OPEN

typedef struct {
  CuvMorphBase parent;
} CuvMorphology;
typedef CuvMorphBaseClass CuvMorphologyClass;

CUV_DEFINE_ELEMENT (CuvMorphology, cuv_morphology, CUV_TYPE_MORPH_BASE, "cuvmorphology")

static void
cuv_morphology_class_init (CuvMorphologyClass *klass)
{
  static const GEnumValue operations[] = {
    { CUV_MORPH_OPEN, "Erode, then dilate: removes small bright things", "open" },
    { CUV_MORPH_CLOSE, "Dilate, then erode: fills small dark holes", "close" },
    { CUV_MORPH_GRADIENT, "The dilation minus the erosion: outlines", "gradient" },
    { CUV_MORPH_TOPHAT, "The picture minus its opening: small bright things", "tophat" },
    { CUV_MORPH_BLACKHAT, "The closing minus the picture: small dark things", "blackhat" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = cuv_set_property_and_configure;
  CUV_INSTALL_PROPERTY (object_class, CuvMorphBase, params.operation,
      g_param_spec_enum ("operation", "Operation", "How dilation and erosion are combined",
          g_enum_register_static ("CuvMorphOperation", operations), DEFAULT_OPERATION,
          CUV_PARAM_LIVE));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA morphology",
      "Filter/Effect/Video/Hardware", "Opening, closing, gradient, top hat and black hat",
      CUV_AUTHOR);
  klass->debug = element_debug;
}

static void
cuv_morphology_init (CuvMorphology *self)
{
  self->parent.params.operation = DEFAULT_OPERATION;
}
