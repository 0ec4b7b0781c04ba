/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/morphology/cuvmorphbase.h"

#include "gst/elements.h"

G_DEFINE_ABSTRACT_TYPE (CuvMorphBase, cuv_morph_base, CUV_TYPE_FILTER)

static void
cuv_morph_base_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_MORPH_BASE (filter)->morph, cuv_morph_free);
}

static gboolean
cuv_morph_base_configure (CuvFilter *filter)
{
  CuvMorphBase *self = CUV_MORPH_BASE (filter);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  CuvMorphParams params = self->params;
  g_autofree char *mask = g_strdup (self->mask);
  GST_OBJECT_UNLOCK (self);

  GST_CAT_DEBUG_OBJECT (((CuvMorphBaseClass *) G_OBJECT_GET_CLASS (self))->debug, self,
      "kernel of %dx%d, mask %s, %d iterations", params.width, params.height, GST_STR_NULL (mask),
      params.iterations);
  params.mask = mask;
  cuv_morph_base_release (filter);
  self->morph = cuv_morph_new (
      cuv_filter_get_stream (filter), &params, cuv_filter_get_input_desc (filter), &error);
  return self->morph || CUV_FILTER_ERROR (self, error);
}

static gboolean
cuv_morph_base_process (CuvFilter *filter, GstBuffer *input)
{
  GstBuffer *output;
  CuvImage in, out;

  if (!cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;
  cuv_morph_run (CUV_MORPH_BASE (filter)->morph, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_morph_base_finalize (GObject *object)
{
  g_free (CUV_MORPH_BASE (object)->mask);
  G_OBJECT_CLASS (cuv_morph_base_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue shapes[] = {
    { CUV_MORPH_RECT, "Rectangle", "rect" },
    { CUV_MORPH_CROSS, "The row and the column of the anchor", "cross" },
    { CUV_MORPH_ELLIPSE, "The ellipse that fits in the rectangle", "ellipse" },
    { 0 },
  };
  const CuvMorphParams defaults = CUV_MORPH_PARAMS_DEFAULT;

  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, params.shape,
      g_param_spec_enum ("shape", "Shape", "Shape of the kernel",
          g_enum_register_static ("CuvMorphShape", shapes), defaults.shape, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, params.width,
      g_param_spec_int ("kernel-width", "Kernel width", "Width of the kernel, in pixels", 1,
          CUV_MORPH_MAX_SIZE, defaults.width, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, params.height,
      g_param_spec_int ("kernel-height", "Kernel height", "Height of the kernel, in pixels", 1,
          CUV_MORPH_MAX_SIZE, defaults.height, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, params.anchor_x,
      g_param_spec_int ("anchor-x", "Anchor X",
          "Column of the kernel that lies on the output pixel, from 0 (-1 = the middle)",
          CUV_MORPH_CENTER, CUV_MORPH_MAX_SIZE - 1, defaults.anchor_x, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, params.anchor_y,
      g_param_spec_int ("anchor-y", "Anchor Y",
          "Row of the kernel that lies on the output pixel, from 0 (-1 = the middle)",
          CUV_MORPH_CENTER, CUV_MORPH_MAX_SIZE - 1, defaults.anchor_y, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, params.iterations,
      g_param_spec_int ("iterations", "Iterations",
          "Number of times that each dilation and erosion is applied", 0, CUV_MORPH_MAX_ITERATIONS,
          defaults.iterations, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvMorphBase, mask,
      g_param_spec_string ("mask", "Mask",
          "A kernel of your own, in place of shape, kernel-width and kernel-height: "
          "rows of 0 and 1 with / between them, such as 010/111/010",
          defaults.mask, CUV_PARAM_LIVE & ~GST_PARAM_CONTROLLABLE));
}

static void
cuv_morph_base_class_init (CuvMorphBaseClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_set_property_and_configure;
  object_class->finalize = cuv_morph_base_finalize;
  install_properties (object_class);

  filter_class->configure = cuv_morph_base_configure;
  filter_class->release = cuv_morph_base_release;
  filter_class->process = cuv_morph_base_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_morph_base_init (CuvMorphBase *self)
{
  self->params = CUV_MORPH_PARAMS_DEFAULT;
}
