/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cuvmorphbase.h"

enum {
  PROP_SHAPE = 1,
  PROP_KERNEL_WIDTH,
  PROP_KERNEL_HEIGHT,
  PROP_ANCHOR_X,
  PROP_ANCHOR_Y,
  PROP_ITERATIONS,
  PROP_MASK,
};

G_DEFINE_ABSTRACT_TYPE (CuvMorphBase, cuv_morph_base, CUV_TYPE_FILTER)

static void
cuv_morph_base_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_MORPH_BASE (filter)->morph, cuv_morph_free);
}

static gboolean
cuv_morph_base_configure (CuvFilter *filter, GError **error)
{
  CuvMorphBase *self = CUV_MORPH_BASE (filter);

  GST_OBJECT_LOCK (self);
  CuvMorphParams params = self->params;
  g_autofree char *mask = g_strdup (self->mask);
  GST_OBJECT_UNLOCK (self);

  params.mask = mask;
  cuv_morph_base_release (filter);
  self->morph = cuv_morph_new (filter->stream, &params, &filter->in_info.desc, error);
  return self->morph != NULL;
}

static GstFlowReturn
cuv_morph_base_process (CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  CuvImage in, out;

  if (!cuv_filter_access (filter, inbuf, &in, outbuf, &out, error))
    return GST_FLOW_ERROR;
  cuv_morph_run (CUV_MORPH_BASE (filter)->morph, &in, &out);
  return GST_FLOW_OK;
}

void
cuv_morph_base_update (CuvMorphBase *self, int *field, int value)
{
  GST_OBJECT_LOCK (self);
  if (*field != value)
    cuv_filter_request_configure (CUV_FILTER (self));
  *field = value;
  GST_OBJECT_UNLOCK (self);
}

static int *
find_field (CuvMorphBase *self, guint id)
{
  int *const fields[] = {
    [PROP_SHAPE] = (int *) &self->params.shape,
    [PROP_KERNEL_WIDTH] = &self->params.width,
    [PROP_KERNEL_HEIGHT] = &self->params.height,
    [PROP_ANCHOR_X] = &self->params.anchor_x,
    [PROP_ANCHOR_Y] = &self->params.anchor_y,
    [PROP_ITERATIONS] = &self->params.iterations,
  };

  return fields[id];
}

static void
cuv_morph_base_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvMorphBase *self = CUV_MORPH_BASE (object);

  if (id != PROP_MASK) {
    cuv_morph_base_update (self, find_field (self, id),
        id == PROP_SHAPE ? g_value_get_enum (value) : g_value_get_int (value));
    return;
  }

  GST_OBJECT_LOCK (self);
  g_free (self->mask);
  self->mask = g_value_dup_string (value);
  cuv_filter_request_configure (CUV_FILTER (self));
  GST_OBJECT_UNLOCK (self);
}

static void
cuv_morph_base_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CuvMorphBase *self = CUV_MORPH_BASE (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MASK)
    g_value_set_string (value, self->mask);
  else if (id == PROP_SHAPE)
    g_value_set_enum (value, self->params.shape);
  else
    g_value_set_int (value, *find_field (self, id));
  GST_OBJECT_UNLOCK (self);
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

  g_object_class_install_property (klass, PROP_SHAPE,
      g_param_spec_enum ("shape", "Shape", "Shape of the kernel",
          g_enum_register_static ("CuvMorphShape", shapes), defaults.shape, CUV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_KERNEL_WIDTH,
      g_param_spec_int ("kernel-width", "Kernel width", "Width of the kernel, in pixels", 1,
          CUV_MORPH_MAX_SIZE, defaults.width, CUV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_KERNEL_HEIGHT,
      g_param_spec_int ("kernel-height", "Kernel height", "Height of the kernel, in pixels", 1,
          CUV_MORPH_MAX_SIZE, defaults.height, CUV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_ANCHOR_X,
      g_param_spec_int ("anchor-x", "Anchor X",
          "Column of the kernel that lies on the output pixel, from 0 (-1 = the middle)",
          CUV_MORPH_CENTER, CUV_MORPH_MAX_SIZE - 1, defaults.anchor_x, CUV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_ANCHOR_Y,
      g_param_spec_int ("anchor-y", "Anchor Y",
          "Row of the kernel that lies on the output pixel, from 0 (-1 = the middle)",
          CUV_MORPH_CENTER, CUV_MORPH_MAX_SIZE - 1, defaults.anchor_y, CUV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_ITERATIONS,
      g_param_spec_int ("iterations", "Iterations",
          "Number of times that each dilation and erosion is applied", 0, CUV_MORPH_MAX_ITERATIONS,
          defaults.iterations, CUV_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_MASK,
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

  object_class->set_property = cuv_morph_base_set_property;
  object_class->get_property = cuv_morph_base_get_property;
  object_class->finalize = cuv_morph_base_finalize;
  install_properties (object_class);

  cuv_element_class_add_pads (klass, CUV_DEVICE_CAPS, CUV_DEVICE_CAPS);
  filter_class->configure = cuv_morph_base_configure;
  filter_class->release = cuv_morph_base_release;
  filter_class->process = cuv_morph_base_process;
}

static void
cuv_morph_base_init (CuvMorphBase *self)
{
  self->params = CUV_MORPH_PARAMS_DEFAULT;
}
