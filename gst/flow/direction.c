/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/flow/direction.h"

#include "common/element/properties.h"

static gpointer
register_type (gpointer unused)
{
  static const GEnumValue choices[] = {
    { CUV_FLOW_CHOICE_AUTO, "Forward if the frames carry it, or else backward", "auto" },
    { CUV_FLOW_CHOICE_FORWARD, "From the frame before to this one", "forward" },
    { CUV_FLOW_CHOICE_BACKWARD, "From this frame to the one before", "backward" },
    { 0 },
  };

  return GSIZE_TO_POINTER (g_enum_register_static ("CuvFlowChoice", choices));
}

GParamSpec *
cuv_flow_choice_param_spec (void)
{
  static GOnce type = G_ONCE_INIT;

  return g_param_spec_enum ("direction", "Direction", "Which of the frames' flow fields to use",
      GPOINTER_TO_SIZE (g_once (&type, register_type, NULL)), CUV_FLOW_CHOICE_AUTO, CUV_PARAM_LIVE);
}

CuvFlowDirection
cuv_flow_choose (GstBuffer *frame, CuvFlowChoice choice)
{
  gboolean is_forward = choice == CUV_FLOW_CHOICE_AUTO
      ? cuv_buffer_has_flow (frame, CUV_FLOW_FORWARD)
      : choice == CUV_FLOW_CHOICE_FORWARD;

  return is_forward ? CUV_FLOW_FORWARD : CUV_FLOW_BACKWARD;
}

/* 0 if the caps do not say. */
static float
pixel_aspect (CuvFilter *filter)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (filter));
  int n = 0, d = 1;

  if (caps)
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "pixel-aspect-ratio", &n, &d);
  return (float) n / (float) d;
}

gboolean
cuv_flow_frame_read_flow (CuvFlowFrame *frame, CuvFilter *filter, GstBuffer *input, CuvImage *flow)
{
  CuvFlowDirection direction = cuv_flow_choose (input, CUV_FLOW_CHOICE_AUTO);

  if (!cuv_filter_read_flow (filter, input, direction, flow))
    return FALSE;
  frame->flow = flow->planes[0].data ? flow : NULL;
  frame->is_backward = frame->flow && direction == CUV_FLOW_BACKWARD;
  frame->aspect = pixel_aspect (filter);
  return TRUE;
}
