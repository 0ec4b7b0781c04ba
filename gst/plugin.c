/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "config.h"

#include "gst/cuvconvert.h"
#include "gst/cuvdilate.h"
#include "gst/cuvdownload.h"
#include "gst/cuverode.h"
#include "gst/cuvflowenc.h"
#include "gst/cuvflowtvl1.h"
#include "gst/cuvflowview.h"
#include "gst/cuvglsink.h"
#include "gst/cuvmorphology.h"
#include "gst/cuvmotiondetect.h"
#include "gst/cuvstabilize.h"
#include "gst/cuvupload.h"
#include "gst/cuvwarp.h"
#include "gst/names.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  const struct {
    const char *name;
    GType type;
  } elements[] = {
    { "cudadilate", CUV_TYPE_DILATE },
    { "cudaerode", CUV_TYPE_ERODE },
    { "cudaflowenc", CUV_TYPE_FLOW_ENC },
    { "cudaflowtvl1", CUV_TYPE_FLOW_TVL1 },
    { "cudaflowview", CUV_TYPE_FLOW_VIEW_FILTER },
    { "cudaglsink", CUV_TYPE_GL_SINK },
    { "cudamorphology", CUV_TYPE_MORPHOLOGY },
    { "cudamotiondetect", CUV_TYPE_MOTION_DETECT },
    { "cudastabilize", CUV_TYPE_STABILIZE_FILTER },
    { "cudawarp", CUV_TYPE_WARP_FILTER },
    { "cuvconvert", CUV_TYPE_CONVERT_FILTER },
    { "cuvdownload", CUV_TYPE_DOWNLOAD },
    { "cuvupload", CUV_TYPE_UPLOAD },
  };

  if (!cuv_nvcodec_takes_names (plugin) &&
      !(gst_element_register (plugin, "cudaupload", GST_RANK_NONE, CUV_TYPE_UPLOAD) &&
          gst_element_register (plugin, "cudadownload", GST_RANK_NONE, CUV_TYPE_DOWNLOAD)))
    return FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (elements); i++) {
    if (!gst_element_register (plugin, elements[i].name, GST_RANK_NONE, elements[i].type))
      return FALSE;
  }
  return TRUE;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
    "Optical flow, morphology, warping and display that keep video on the GPU", plugin_init,
    VERSION, "LGPL", PACKAGE, "Unknown package origin")
