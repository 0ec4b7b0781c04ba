/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a frame together with its flow. */
#pragma once

#include "gst/cuvfilter.h"
#include "kernels/camera/pair.h"

G_BEGIN_DECLS

/* For process(). @frame points to @flow, if @inbuf has any. */
static inline gboolean
cuv_filter_read_flow_frame (
    CuvFilter *filter, GstBuffer *inbuf, CuvFlowFrame *frame, CuvImage *flow, GError **error)
{
  CuvFlowRead read = cuv_filter_read_flow (filter, inbuf, flow, error);

  frame->flow = read == CUV_FLOW_READ_NONE ? NULL : flow;
  frame->is_backward = read == CUV_FLOW_READ_BACKWARD;
  return read != CUV_FLOW_READ_ERROR &&
      cuv_lane_read (filter->lane, inbuf, &filter->in_info, &frame->image, error);
}

G_END_DECLS
