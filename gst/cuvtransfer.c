/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cuvtransfer.h"

GstCaps *
cuv_transfer_caps (GstPadDirection direction, GstCaps *caps, GstCaps *filter, const char *feature)
{
  if (direction == GST_PAD_SINK)
    return cuv_caps_filter (cuv_caps_with_feature (caps, feature), filter);

  /* Device memory first, so that a hardware decoder keeps its frames there. */
  return cuv_caps_filter (gst_caps_merge (cuv_caps_with_feature (caps, CUV_CAPS_FEATURE),
                              cuv_caps_with_feature (caps, NULL)),
      filter);
}

GstFlowReturn
cuv_transfer_process (CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  CuvImage out;

  if (!cuv_lane_write (filter->lane, outbuf, &filter->out_info, &out, error) ||
      !cuv_lane_copy_from (filter->lane, inbuf, &filter->in_info, &out, error))
    return GST_FLOW_ERROR;
  return GST_FLOW_OK;
}
