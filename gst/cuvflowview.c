/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaflowview
 *
 * Draws the optical flow that frames carry: in colour, over the frame, as arrows, as speed, as a
 * mask of what moves, or one component quantised as denseflow does. Every frame gives a picture,
 * and keeps its flow.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cuvupload ! cudaflowtvl1 ! cudaflowview ! cudaglsink
 * ]|
 */
#include "gst/cuvflowview.h"

#include "gst/recaps.h"
#include "kernels/flowview/flowview.h"

#define DEVICE_VIDEO "video/x-raw(" CUV_CAPS_FEATURE ")"
#define COLOR_CAPS CUV_CAPS_MAKE (DEVICE_VIDEO, "RGBA")
#define GRAY_CAPS CUV_CAPS_MAKE (DEVICE_VIDEO, "GRAY8")

struct _CuvFlowViewFilter {
  CuvFilter parent;

  CuvFlowView *view;

  /* Under the object lock. */
  CuvFlowViewParams params;
  CuvFlowChoice direction;
  CuvFlowViewMode other_mode; /* the last of the other format, for frames that have its caps */
};

G_DEFINE_TYPE (CuvFlowViewFilter, cuv_flow_view_filter, CUV_TYPE_FILTER)

static GstCaps *
cuv_flow_view_filter_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GST_OBJECT_LOCK (trans);
  CuvFormatId format = cuv_flow_view_format (CUV_FLOW_VIEW_FILTER (trans)->params.mode);
  GST_OBJECT_UNLOCK (trans);

  const char *drawn = format == CUV_FORMAT_RGBA ? COLOR_CAPS ", colorimetry = sRGB" : GRAY_CAPS;
  return cuv_caps_filter (
      cuv_caps_in_formats (caps, direction == GST_PAD_SINK ? drawn : CUV_DEVICE_CAPS), filter);
}

static void
cuv_flow_view_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_FLOW_VIEW_FILTER (filter)->view, cuv_flow_view_free);
}

static gboolean
cuv_flow_view_filter_configure (CuvFilter *filter, GError **error)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (filter);

  cuv_flow_view_filter_release (filter);
  self->view = cuv_flow_view_new (filter->stream, &filter->in_info.desc, error);
  return self->view != NULL;
}

static void
cuv_flow_view_filter_restart (CuvFilter *filter)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (filter);

  if (self->view)
    cuv_flow_view_restart (self->view);
}

static GstFlowReturn
cuv_flow_view_filter_process (
    CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (filter);
  CuvImage frame, flow, out;

  GST_OBJECT_LOCK (self);
  CuvFlowViewParams params = self->params;
  CuvFlowChoice direction = self->direction;
  if (cuv_flow_view_format (params.mode) != filter->out_info.desc.format->id)
    params.mode = self->other_mode;
  GST_OBJECT_UNLOCK (self);

  CuvFlowRead read = cuv_filter_read_chosen_flow (filter, inbuf, direction, &flow, error);
  if (read == CUV_FLOW_READ_ERROR ||
      (cuv_flow_view_shows_frame (params.mode) &&
          !cuv_lane_read (filter->lane, inbuf, &filter->in_info, &frame, error)) ||
      !cuv_lane_write (filter->lane, outbuf, &filter->out_info, &out, error))
    return GST_FLOW_ERROR;

  cuv_flow_view_run (self->view, &params, &frame, read == CUV_FLOW_READ_NONE ? NULL : &flow, &out);
  return GST_FLOW_OK;
}

static void
cuv_flow_view_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (object);

  GST_OBJECT_LOCK (self);
  CuvFlowViewMode before = self->params.mode;
  cuv_field_store (G_STRUCT_MEMBER_P (self, id), value);

  gboolean new_format = cuv_flow_view_format (self->params.mode) != cuv_flow_view_format (before);
  if (new_format)
    self->other_mode = before;
  GST_OBJECT_UNLOCK (self);

  if (new_format)
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
}

static void
install_properties (GObjectClass *object_class)
{
  static const GEnumValue modes[] = {
    { CUV_FLOW_VIEW_COLOR, "Direction as hue and speed as saturation (Middlebury)", "color" },
    { CUV_FLOW_VIEW_OVERLAY, "The frame, tinted where it moves", "overlay" },
    { CUV_FLOW_VIEW_ARROWS, "The frame, with a grid of arrows", "arrows" },
    { CUV_FLOW_VIEW_MAGNITUDE, "Speed, as GRAY8", "magnitude" },
    { CUV_FLOW_VIEW_MASK, "255 where the speed is above the threshold, as GRAY8", "mask" },
    { CUV_FLOW_VIEW_FLOW_X, "Flow to the right, from -bound to bound, as GRAY8", "flow-x" },
    { CUV_FLOW_VIEW_FLOW_Y, "Flow downward, from -bound to bound, as GRAY8", "flow-y" },
    { 0 },
  };
  const CuvFlowViewParams defaults = CUV_FLOW_VIEW_DEFAULTS;

  CUV_INSTALL_FIELD (object_class, CuvFlowViewFilter, params.mode,
      g_param_spec_enum ("mode", "Mode", "How to draw the flow",
          g_enum_register_static ("CuvFlowViewMode", modes), defaults.mode, CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvFlowViewFilter, params.max_flow,
      g_param_spec_float ("max-flow", "Maximum flow",
          "The speed, in pixels per frame, that gives full colour, white or the longest arrow. "
          "0 follows the scene",
          0, G_MAXFLOAT, defaults.max_flow, CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvFlowViewFilter, params.threshold,
      g_param_spec_float ("threshold", "Threshold",
          "The speed, in pixels per frame, above which mode=mask marks a pixel", 0, G_MAXFLOAT,
          defaults.threshold, CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvFlowViewFilter, params.bound,
      g_param_spec_float ("bound", "Bound",
          "The flow, in pixels per frame, that mode=flow-x and flow-y make 255. Its negative is 0",
          1.0f / 1024, CUV_MAX_SIZE, defaults.bound, CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvFlowViewFilter, direction, cuv_flow_choice_param_spec ());
}

static void
cuv_flow_view_filter_class_init (CuvFlowViewFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_flow_view_filter_set_property;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA optical flow viewer",
      "Filter/Effect/Video/Hardware", "Draws optical flow as a picture", CUV_AUTHOR);
  cuv_element_class_add_pads (klass, CUV_DEVICE_CAPS, COLOR_CAPS "; " GRAY_CAPS);

  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps = cuv_flow_view_filter_transform_caps;
  filter_class->pool_buffers = CUV_POOL_FEWEST_BUFFERS; /* the flow before it is the slow part */
  filter_class->configure = cuv_flow_view_filter_configure;
  filter_class->release = cuv_flow_view_filter_release;
  filter_class->restart = cuv_flow_view_filter_restart;
  filter_class->process = cuv_flow_view_filter_process;
}

static void
cuv_flow_view_filter_init (CuvFlowViewFilter *self)
{
  self->params = CUV_FLOW_VIEW_DEFAULTS;
}
