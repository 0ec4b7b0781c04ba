/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudatensor
 *
 * Makes a model's input of each frame, as OpenCV's blobFromImage() does, and attaches it to the
 * untouched frame. cuv_frame_new_tensor() and cudavision.tensor() take it from there.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudatensor width=640 height=640 add-borders=true ! fakesink
 * ]|
 */
#include <math.h>

#include "gst/elements.h"
#include "gst/numbers.h"
#include "kernels/tensor/tensor.h"

typedef struct {
  CuvTensorParams params; /* but for the mean and the scale */
  CuvNumbers mean, scale;
} Settings;

struct _CuvTensorFilter {
  CuvFilter parent;

  Settings settings; /* under the object lock */

  CuvTensorMaker *maker;
  CuvTensorInfo info;
};

CUV_DEFINE_ELEMENT (CuvTensorFilter, cuv_tensor_filter, CUV_TYPE_FILTER, "cuvtensor")

static void
cuv_tensor_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_TENSOR_FILTER (filter)->maker, cuv_tensor_maker_free);
}

static gboolean
spread_over_channels (const CuvNumbers *numbers, const char *name, double values[3], GError **error)
{
  for (int c = 0; c < 3; c++) {
    values[c] = numbers->values[numbers->count == 1 ? 0 : c];
    if ((numbers->count != 1 && numbers->count != 3) || !isfinite (values[c])) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
          "The %s property needs one finite number, or one for each channel, such as "
          "\"<0.5>\", \"<1/255>\" or \"<124,116,103.5>\"",
          name);
      return FALSE;
    }
  }
  return TRUE;
}

static CuvTensorInfo
describe (const CuvTensorParams *params, const CuvImageDesc *picture)
{
  const CuvTensorWindow window = cuv_tensor_window (params, picture);
  const double scale_x = (double) picture->width / window.width;
  const double scale_y = (double) picture->height / window.height;

  return (CuvTensorInfo){ params->channels_last ? CUV_TENSOR_NHWC : CUV_TENSOR_NCHW,
    params->is_half ? CUV_TENSOR_FLOAT16 : CUV_TENSOR_FLOAT32, params->width, params->height,
    scale_x, scale_y, -window.x * scale_x, -window.y * scale_y };
}

static gboolean
cuv_tensor_filter_configure (CuvFilter *filter)
{
  CuvTensorFilter *self = CUV_TENSOR_FILTER (filter);
  const CuvImageDesc *picture = cuv_filter_get_input_desc (filter);
  CuvStream *stream = cuv_filter_get_stream (filter);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  Settings settings = self->settings;
  GST_OBJECT_UNLOCK (self);

  CuvTensorParams *params = &settings.params;
  params->width = params->width ? params->width : picture->width;
  params->height = params->height ? params->height : picture->height;
  GST_DEBUG_OBJECT (self, "tensors of %dx%d", params->width, params->height);

  cuv_tensor_filter_release (filter);
  if (!spread_over_channels (&settings.mean, "mean", params->mean, &error) ||
      !spread_over_channels (&settings.scale, "scale", params->scale, &error) ||
      !(self->maker = cuv_tensor_maker_new (stream, params, picture, &error)))
    return CUV_FILTER_ERROR (self, error);

  self->info = describe (params, picture);
  return TRUE;
}

static gboolean
cuv_tensor_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvTensorFilter *self = CUV_TENSOR_FILTER (filter);
  CuvImage picture;
  gpointer values;
  GstBuffer *output = cuv_filter_reuse_input (filter, &picture);

  if (!output || !cuv_filter_attach_tensor (filter, output, &self->info, &values))
    return FALSE;
  cuv_tensor_maker_run (self->maker, &picture, values);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_tensor_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!GST_VALUE_HOLDS_ARRAY (value)) {
    cuv_set_property_and_configure (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  G_STRUCT_MEMBER (CuvNumbers, object, id) = cuv_numbers_from_value (value);
  GST_OBJECT_UNLOCK (object);
  cuv_filter_request_configure (CUV_FILTER (object));
}

static void
cuv_tensor_filter_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (GST_VALUE_HOLDS_ARRAY (value))
    cuv_numbers_to_value (G_STRUCT_MEMBER_P (object, id), value);
  else
    cuv_property_load (G_STRUCT_MEMBER_P (object, id), value);
  GST_OBJECT_UNLOCK (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue layouts[] = {
    { FALSE, "Channels first", "nchw" },
    { TRUE, "Channels last", "nhwc" },
    { 0 },
  };
  static const GEnumValue types[] = {
    { FALSE, "Single precision", "float32" },
    { TRUE, "Half precision", "float16" },
    { 0 },
  };
  static const GEnumValue orders[] = {
    { FALSE, "Red, green, blue", "rgb" },
    { TRUE, "Blue, green, red", "bgr" },
    { 0 },
  };
  const GParamFlags settable = CUV_PARAM_LIVE & ~GST_PARAM_CONTROLLABLE;

#define INSTALL(member, spec) CUV_INSTALL_PROPERTY (klass, CuvTensorFilter, settings.member, spec)
  INSTALL (params.width,
      g_param_spec_int ("width", "Width", "The tensor's columns (0 = the frame's)", 0,
          CUV_TENSOR_MAX_SIZE, 0, settable));
  INSTALL (params.height,
      g_param_spec_int ("height", "Height", "The tensor's rows (0 = the frame's)", 0,
          CUV_TENSOR_MAX_SIZE, 0, settable));
  INSTALL (params.adds_borders,
      g_param_spec_boolean ("add-borders", "Add borders",
          "Keep the picture's shape, and centre it between borders", FALSE, settable));
  INSTALL (params.border_value,
      g_param_spec_double ("border-value", "Border value",
          "The borders' gray, before the mean and the scale apply", 0, 255, 0, settable));
  INSTALL (mean,
      gst_param_spec_array ("mean", "Mean",
          "What to subtract from samples of 0 to 255: \"<a>\", or \"<a,b,c>\" for each channel",
          NULL, settable));
  INSTALL (scale,
      gst_param_spec_array (
          "scale", "Scale", "What to multiply them by then, in the same form", NULL, settable));
  INSTALL (params.is_bgr,
      g_param_spec_enum ("channel-order", "Channel order", "The order of the tensor's channels",
          g_enum_register_static ("CuvTensorChannelOrder", orders), FALSE, settable));
  INSTALL (params.channels_last,
      g_param_spec_enum ("layout", "Layout", "The order of the tensor's dimensions",
          g_enum_register_static ("CuvTensorFilterLayout", layouts), FALSE, settable));
  INSTALL (params.is_half,
      g_param_spec_enum ("type", "Type", "The type of the tensor's values",
          g_enum_register_static ("CuvTensorFilterType", types), FALSE, settable));
}

static void
cuv_tensor_filter_class_init (CuvTensorFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_tensor_filter_set_property;
  object_class->get_property = cuv_tensor_filter_get_property;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA tensor",
      "Filter/Analyzer/Video/Hardware", "Attaches a model's input to each frame", CUV_AUTHOR);

  filter_class->flags = CUV_FILTER_REUSES_INPUT;
  filter_class->configure = cuv_tensor_filter_configure;
  filter_class->release = cuv_tensor_filter_release;
  filter_class->process = cuv_tensor_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_COMMON_CAPS, CUV_COMMON_CAPS);
}

static void
cuv_tensor_filter_init (CuvTensorFilter *self)
{
  self->settings.mean = (CuvNumbers){ .count = 1 };
  self->settings.scale = (CuvNumbers){ .count = 1, .values = { 1 } };
}
