/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvdownload
 *
 * Copies video from the GPU into pinned system memory with GStreamer's default strides. The copy is
 * asynchronous: the first map of a buffer waits for it. Every filter downloads when it must, so
 * this only says where. Also named cudadownload, where nvcodec does not take that name.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudadilate ! cuvdownload ! videoconvert ! autovideosink
 * ]|
 */
#include "gst/elements.h"

struct _CuvDownload {
  CuvFilter parent;
};

CUV_DEFINE_ELEMENT (CuvDownload, cuv_download, CUV_TYPE_FILTER, "cuvdownload")

static void
cuv_download_class_init (CuvDownloadClass *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA downloader",
      "Filter/Video/Hardware", "Copies video from the GPU, asynchronously", CUV_AUTHOR);

  filter_class->flags = CUV_FILTER_CONVERTS;
  filter_class->output_memory = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_OR_FIELDS_CAPS, CUV_PICTURE_OR_FIELDS_CAPS);
}

static void
cuv_download_init (CuvDownload *self)
{
}
