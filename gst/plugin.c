/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "config.h"

#include "gst/elements.h"
#include "gst/names.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  const struct {
    const char *name;
    GType type;
  } elements[] = {
    { "cudablur", cuv_blur_filter_get_type () },
    { "cudadenoise", cuv_denoise_filter_get_type () },
    { "cudadilate", cuv_dilate_get_type () },
    { "cudaerode", cuv_erode_get_type () },
    { "cudaflowenc", cuv_flow_enc_get_type () },
    { "cudaflowtvl1", cuv_flow_tvl1_get_type () },
    { "cudaflowview", cuv_flow_view_filter_get_type () },
    { "cudaglsink", cuv_gl_sink_get_type () },
    { "cudainterpolate", cuv_interpolate_filter_get_type () },
    { "cudakernel", cuv_kernel_filter_get_type () },
    { "cudamorphology", cuv_morphology_get_type () },
    { "cudamotiondetect", cuv_motion_detect_get_type () },
    { "cudastabilize", cuv_stabilize_filter_get_type () },
    { "cudatensor", cuv_tensor_filter_get_type () },
    { "cudathreshold", cuv_threshold_filter_get_type () },
    { "cudawarp", cuv_warp_filter_get_type () },
    { "cuvconvert", cuv_convert_filter_get_type () },
    { "cuvdownload", cuv_download_get_type () },
    { "cuvupload", cuv_upload_get_type () },
  };

  if (!cuv_nvcodec_takes_names (plugin) &&
      !(gst_element_register (plugin, "cudaupload", GST_RANK_NONE, cuv_upload_get_type ()) &&
          gst_element_register (plugin, "cudadownload", GST_RANK_NONE, cuv_download_get_type ())))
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
