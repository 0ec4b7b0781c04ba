/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvupload
 *
 * Copies video to the GPU, asynchronously. It offers upstream a pool of pinned memory, from which
 * the copy needs no CPU time. Also named cudaupload, where nvcodec does not take that name.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cuvupload ! cudaglsink
 * ]|
 */
#include "gst/cuvupload.h"

#include "gst/cuvtransfer.h"

struct _CuvUpload {
  CuvFilter parent;
};

G_DEFINE_TYPE (CuvUpload, cuv_upload, CUV_TYPE_FILTER)

static GstCaps *
cuv_upload_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return cuv_transfer_caps (direction, caps, filter, CUV_CAPS_FEATURE);
}

static gboolean
cuv_upload_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  CuvFilter *filter = CUV_FILTER (trans);

  if (decide_query && !cuv_pool_propose_pinned (filter->stream, query, CUV_POOL_BUFFERS))
    return FALSE;
  return GST_BASE_TRANSFORM_CLASS (cuv_upload_parent_class)
      ->propose_allocation (trans, decide_query, query);
}

static void
cuv_upload_class_init (CuvUploadClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA uploader",
      "Filter/Video/Hardware", "Copies video to the GPU, asynchronously", CUV_AUTHOR);
  cuv_element_class_add_pads (
      klass, CUV_DEVICE_AND_BAYER_CAPS "; " CUV_SYSTEM_AND_BAYER_CAPS, CUV_DEVICE_AND_BAYER_CAPS);

  trans_class->passthrough_on_same_caps = TRUE;
  trans_class->transform_caps = cuv_upload_transform_caps;
  trans_class->propose_allocation = cuv_upload_propose_allocation;
  CUV_FILTER_CLASS (klass)->takes_interlaced = TRUE;
  CUV_FILTER_CLASS (klass)->process = cuv_transfer_process;
}

static void
cuv_upload_init (CuvUpload *self)
{
}
