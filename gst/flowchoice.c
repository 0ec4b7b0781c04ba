/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/flowchoice.h"

#include "gst/cuvfilter.h"

static const GEnumValue choices[] = {
  { CUV_FLOW_CHOICE_AUTO, "Forward if the frames carry it, or else backward", "auto" },
  { CUV_FLOW_CHOICE_FORWARD, "From the frame before to this one", "forward" },
  { CUV_FLOW_CHOICE_BACKWARD, "From this frame to the one before", "backward" },
  { 0 },
};

static gpointer
register_type (gpointer unused)
{
  return GSIZE_TO_POINTER (g_enum_register_static ("CuvFlowChoice", choices));
}

GParamSpec *
cuv_flow_choice_param_spec (void)
{
  static GOnce type = G_ONCE_INIT;

  return g_param_spec_enum ("direction", "Direction", "Which of the frames' flow fields to use",
      GPOINTER_TO_SIZE (g_once (&type, register_type, NULL)), CUV_FLOW_CHOICE_AUTO, CUV_PARAM_LIVE);
}

GstBuffer *
cuv_flow_choose (const CuvFlowMeta *meta, CuvFlowChoice choice, GError **error)
{
  if (meta->forward && choice != CUV_FLOW_CHOICE_BACKWARD)
    return meta->forward;
  if (meta->backward && choice != CUV_FLOW_CHOICE_FORWARD)
    return meta->backward;

  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The frames carry no %s flow. Set direction=%s or direction=both on cudaflowtvl1",
      choices[choice].value_nick, choices[choice].value_nick);
  return NULL;
}
