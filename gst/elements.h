/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin's elements. Each is one file, in the folder of its family. */
#pragma once

#include "common/cuv/cuv-filter.h"
#include "common/element/caps.h"
#include "common/element/properties.h"

G_BEGIN_DECLS

#define CUV_AUTHOR "The gst-cudavision authors"

/* G_DEFINE_TYPE(), with a debug category that is the file's GST_CAT_DEFAULT. */
#define CUV_DEFINE_ELEMENT(Type, prefix, PARENT, category) \
  GST_DEBUG_CATEGORY_STATIC (element_debug); \
  G_DEFINE_TYPE_WITH_CODE (Type, prefix, PARENT, \
      GST_DEBUG_CATEGORY_INIT (element_debug, category, 0, #Type " element"))
#define GST_CAT_DEFAULT element_debug

/* A set_property() for CUV_INSTALL_PROPERTY(), where any change needs a new operator. */
static inline void
cuv_set_property_and_configure (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (cuv_property_store (G_STRUCT_MEMBER_P (object, id), value))
    cuv_filter_request_configure (CUV_FILTER (object));
  GST_OBJECT_UNLOCK (object);
}

G_DECLARE_FINAL_TYPE (CuvBlurFilter, cuv_blur_filter, CUV, BLUR_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvConvertFilter, cuv_convert_filter, CUV, CONVERT_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvDenoiseFilter, cuv_denoise_filter, CUV, DENOISE_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvDownload, cuv_download, CUV, DOWNLOAD, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvFlowEnc, cuv_flow_enc, CUV, FLOW_ENC, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvFlowTvl1, cuv_flow_tvl1, CUV, FLOW_TVL1, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvFlowViewFilter, cuv_flow_view_filter, CUV, FLOW_VIEW_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvGLSink, cuv_gl_sink, CUV, GL_SINK, GstBin)
G_DECLARE_FINAL_TYPE (CuvGLUpload, cuv_gl_upload, CUV, GL_UPLOAD, CuvFilter)
G_DECLARE_FINAL_TYPE (
    CuvInterpolateFilter, cuv_interpolate_filter, CUV, INTERPOLATE_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvKernelFilter, cuv_kernel_filter, CUV, KERNEL_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvMotionDetect, cuv_motion_detect, CUV, MOTION_DETECT, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvStabilizeFilter, cuv_stabilize_filter, CUV, STABILIZE_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvTensorFilter, cuv_tensor_filter, CUV, TENSOR_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvThresholdFilter, cuv_threshold_filter, CUV, THRESHOLD_FILTER, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvUpload, cuv_upload, CUV, UPLOAD, CuvFilter)
G_DECLARE_FINAL_TYPE (CuvWarpFilter, cuv_warp_filter, CUV, WARP_FILTER, CuvFilter)

GType cuv_dilate_get_type (void);
GType cuv_erode_get_type (void);
GType cuv_morphology_get_type (void);

G_END_DECLS
