/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvdownload
 *
 * Copies video from the GPU into pinned system memory with GStreamer's default strides. The copy is
 * asynchronous: the first map of a buffer waits for it. Also named cudadownload, where nvcodec does
 * not take that name.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cuvupload ! cudadilate ! cuvdownload ! videoconvert ! autovideosink
 * ]|
 */
#include "gst/cuvdownload.h"

#include "gst/cuvtransfer.h"

struct _CuvDownload {
  CuvFilter parent;
};

G_DEFINE_TYPE (CuvDownload, cuv_download, CUV_TYPE_FILTER)

static GstCaps *
cuv_download_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return cuv_transfer_caps (direction, caps, filter, NULL);
}

/* Frames that pass through keep their strides, so only downstream can say that any will do. */
static gboolean
cuv_download_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  if (!decide_query)
    return gst_pad_peer_query (trans->srcpad, query);
  return GST_BASE_TRANSFORM_CLASS (cuv_download_parent_class)
      ->propose_allocation (trans, decide_query, query);
}

static void
cuv_download_class_init (CuvDownloadClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA downloader",
      "Filter/Video/Hardware", "Copies video from the GPU, asynchronously", CUV_AUTHOR);
  cuv_element_class_add_pads (klass, CUV_DEVICE_CAPS "; " CUV_SYSTEM_CAPS, CUV_SYSTEM_CAPS);

  trans_class->passthrough_on_same_caps = TRUE;
  trans_class->transform_caps = cuv_download_transform_caps;
  trans_class->propose_allocation = cuv_download_propose_allocation;
  CUV_FILTER_CLASS (klass)->takes_interlaced = TRUE;
  CUV_FILTER_CLASS (klass)->process = cuv_transfer_process;
}

static void
cuv_download_init (CuvDownload *self)
{
}
