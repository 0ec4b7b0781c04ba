/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaflowview
 *
 * Draws the optical flow that frames carry: in colour, over the frame, as arrows, as speed, as a
 * mask of what moves, or one component quantised as denseflow does. It can draw the flow's
 * confidence instead. Every frame gives a picture, and keeps its flow.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cudaflowtvl1 ! cudaflowview ! cudaglsink
 * ]|
 */
#include "common/memory/queue.h"
#include "gst/elements.h"
#include "gst/flow/direction.h"
#include "kernels/flowview/flowview.h"

#define COLOR_CAPS CUV_VIDEO_CAPS ("RGBA")
#define GRAY_CAPS CUV_VIDEO_CAPS ("GRAY8")

struct _CuvFlowViewFilter {
  CuvFilter parent;

  CuvFlowView *view;

  /* Under the object lock. */
  CuvFlowViewParams params;
  CuvFlowChoice direction;
  CuvFlowViewMode other_mode; /* the last of the other format, for frames that have its caps */
};

CUV_DEFINE_ELEMENT (CuvFlowViewFilter, cuv_flow_view_filter, CUV_TYPE_FILTER, "cuvflowview")

static GstCaps *
cuv_flow_view_filter_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  GST_OBJECT_LOCK (filter);
  CuvFormatId format = cuv_flow_view_format (CUV_FLOW_VIEW_FILTER (filter)->params.mode);
  GST_OBJECT_UNLOCK (filter);

  const char *drawn = format == CUV_FORMAT_RGBA ? COLOR_CAPS ", colorimetry = sRGB" : GRAY_CAPS;
  return cuv_caps_in_formats (caps, direction == GST_PAD_SINK ? drawn : CUV_PICTURE_CAPS);
}

static void
cuv_flow_view_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_FLOW_VIEW_FILTER (filter)->view, cuv_flow_view_free);
}

static gboolean
cuv_flow_view_filter_configure (CuvFilter *filter)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (filter);
  g_autoptr (GError) error = NULL;

  cuv_flow_view_filter_release (filter);
  self->view = cuv_flow_view_new (
      cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter), &error);
  return self->view || CUV_FILTER_ERROR (self, error);
}

static void
cuv_flow_view_filter_restart (CuvFilter *filter)
{
  cuv_flow_view_restart (CUV_FLOW_VIEW_FILTER (filter)->view);
}

static gboolean
cuv_flow_view_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (filter);
  CuvImage frame, flow, out;
  GstBuffer *output;

  GST_OBJECT_LOCK (self);
  CuvFlowViewParams params = self->params;
  CuvFlowChoice choice = self->direction;
  if (cuv_flow_view_format (params.mode) != cuv_filter_get_output_desc (filter)->format->id)
    params.mode = self->other_mode;
  GST_OBJECT_UNLOCK (self);

  const CuvFlowDirection direction = cuv_flow_choose (input, choice);
  const gboolean has_read = params.mode == CUV_FLOW_VIEW_CONFIDENCE
      ? cuv_filter_read_confidence (filter, input, direction, &flow)
      : cuv_filter_read_flow (filter, input, direction, &flow);

  if (!has_read ||
      (cuv_flow_view_shows_frame (params.mode) && !cuv_filter_read (filter, input, &frame)) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;

  cuv_flow_view_run (self->view, &params, &frame, flow.planes[0].data ? &flow : NULL, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_flow_view_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvFlowViewFilter *self = CUV_FLOW_VIEW_FILTER (object);

  GST_OBJECT_LOCK (self);
  CuvFlowViewMode before = self->params.mode;
  cuv_property_store (G_STRUCT_MEMBER_P (self, id), value);

  gboolean new_format = cuv_flow_view_format (self->params.mode) != cuv_flow_view_format (before);
  if (new_format)
    self->other_mode = before;
  GST_OBJECT_UNLOCK (self);

  if (new_format) {
    GST_DEBUG_OBJECT (self, "the new mode draws in another format");
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  }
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
    { CUV_FLOW_VIEW_CONFIDENCE, "White where the flow can be trusted, as GRAY8", "confidence" },
    { 0 },
  };
  const CuvFlowViewParams defaults = CUV_FLOW_VIEW_DEFAULTS;

  CUV_INSTALL_PROPERTY (object_class, CuvFlowViewFilter, params.mode,
      g_param_spec_enum ("mode", "Mode", "How to draw the flow",
          g_enum_register_static ("CuvFlowViewMode", modes), defaults.mode, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvFlowViewFilter, params.max_flow,
      g_param_spec_float ("max-flow", "Maximum flow",
          "The speed, in pixels per frame, that gives full colour, white or the longest arrow. "
          "0 follows the scene",
          0, G_MAXFLOAT, defaults.max_flow, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvFlowViewFilter, params.threshold,
      g_param_spec_float ("threshold", "Threshold",
          "The speed, in pixels per frame, above which mode=mask marks a pixel", 0, G_MAXFLOAT,
          defaults.threshold, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvFlowViewFilter, params.bound,
      g_param_spec_float ("bound", "Bound",
          "The flow, in pixels per frame, that mode=flow-x and flow-y make 255. Its negative is 0",
          1.0f / 1024, CUV_MAX_SIZE, defaults.bound, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvFlowViewFilter, direction, cuv_flow_choice_param_spec ());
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

  filter_class->flags = CUV_FILTER_BRIDGES_GAPS;
  filter_class->transform_caps = cuv_flow_view_filter_transform_caps;
  filter_class->pool_buffers = CUV_POOL_FEWEST_BUFFERS; /* the flow before it is the slow part */
  filter_class->configure = cuv_flow_view_filter_configure;
  filter_class->release = cuv_flow_view_filter_release;
  filter_class->restart = cuv_flow_view_filter_restart;
  filter_class->process = cuv_flow_view_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, COLOR_CAPS "; " GRAY_CAPS);
}

static void
cuv_flow_view_filter_init (CuvFlowViewFilter *self)
{
  self->params = CUV_FLOW_VIEW_DEFAULTS;
}
