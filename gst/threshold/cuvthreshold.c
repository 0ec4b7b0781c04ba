/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudathreshold
 *
 * Compares each pixel with a level, as OpenCV's threshold() and adaptiveThreshold() do. The level
 * is fixed, found by Otsu's method, or follows the pixel's neighbourhood.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cudathreshold method=otsu ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "kernels/blur/blur.h"
#include "kernels/threshold/threshold.h"

#define DEFAULT_BLOCK_SIZE 11

struct _CuvThresholdFilter {
  CuvFilter parent;

  /* Under the object lock. */
  CuvThresholdMethod method;
  int block_size;
  CuvThresholdLevels levels;

  CuvThreshold *threshold;
};

CUV_DEFINE_ELEMENT (CuvThresholdFilter, cuv_threshold_filter, CUV_TYPE_FILTER, "cuvthreshold")

/* A source that can give any format is steered to one that the method takes. The others stay in the
 * caps, so that they get an error in words. */
static GstCaps *
cuv_threshold_filter_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  static GstStaticCaps with_luma =
      GST_STATIC_CAPS ("video/x-raw, format = { GRAY8, NV12, I420, Y42B, YUY2, UYVY }");

  GST_OBJECT_LOCK (filter);
  const gboolean takes_all = CUV_THRESHOLD_FILTER (filter)->method == CUV_THRESHOLD_FIXED;
  GST_OBJECT_UNLOCK (filter);

  if (takes_all)
    return gst_caps_ref (caps);

  g_autoptr (GstCaps) taken = gst_static_caps_get (&with_luma);
  return gst_caps_merge (
      gst_caps_intersect_full (caps, taken, GST_CAPS_INTERSECT_FIRST), gst_caps_ref (caps));
}

static void
cuv_threshold_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_THRESHOLD_FILTER (filter)->threshold, cuv_threshold_free);
}

static gboolean
cuv_threshold_filter_configure (CuvFilter *filter)
{
  CuvThresholdFilter *self = CUV_THRESHOLD_FILTER (filter);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  CuvThresholdMethod method = self->method;
  int block_size = self->block_size;
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "method %d, block size %d", method, block_size);
  cuv_threshold_filter_release (filter);
  self->threshold = cuv_threshold_new (cuv_filter_get_stream (filter), method, block_size,
      cuv_filter_get_input_desc (filter), &error);
  return self->threshold || CUV_FILTER_ERROR (self, error);
}

static gboolean
cuv_threshold_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvThresholdFilter *self = CUV_THRESHOLD_FILTER (filter);
  GstBuffer *output;
  CuvImage in, out;

  GST_OBJECT_LOCK (self);
  CuvThresholdLevels levels = self->levels;
  GST_OBJECT_UNLOCK (self);

  if (!cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;
  cuv_threshold_run (self->threshold, &levels, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

/* The levels go with each frame, so changing them allocates nothing. */
static void
cuv_threshold_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (cuv_property_store (G_STRUCT_MEMBER_P (object, id), value) &&
      id < offsetof (CuvThresholdFilter, levels))
    cuv_filter_request_configure (CUV_FILTER (object));
  GST_OBJECT_UNLOCK (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue methods[] = {
    { CUV_THRESHOLD_FIXED, "The threshold property", "fixed" },
    { CUV_THRESHOLD_OTSU, "The level that best splits each frame in two", "otsu" },
    { CUV_THRESHOLD_ADAPTIVE_MEAN, "The mean of the block round each pixel", "adaptive-mean" },
    { CUV_THRESHOLD_ADAPTIVE_GAUSSIAN, "Its Gaussian mean", "adaptive-gaussian" },
    { 0 },
  };
  static const GEnumValue types[] = {
    { CUV_THRESHOLD_BINARY, "max-value above the level, and otherwise 0", "binary" },
    { CUV_THRESHOLD_BINARY_INV, "0 above the level, and otherwise max-value", "binary-inv" },
    { CUV_THRESHOLD_TRUNC, "The level above it, and otherwise unchanged", "trunc" },
    { CUV_THRESHOLD_TOZERO, "Unchanged above the level, and otherwise 0", "tozero" },
    { CUV_THRESHOLD_TOZERO_INV, "0 above the level, and otherwise unchanged", "tozero-inv" },
    { 0 },
  };
  const CuvThresholdLevels defaults = CUV_THRESHOLD_LEVELS_DEFAULT;

  CUV_INSTALL_PROPERTY (klass, CuvThresholdFilter, method,
      g_param_spec_enum ("method", "Method", "Where the level comes from",
          g_enum_register_static ("CuvThresholdMethod", methods), CUV_THRESHOLD_FIXED,
          CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvThresholdFilter, block_size,
      g_param_spec_int ("block-size", "Block size",
          "The side of an adaptive method's block, in pixels. It is odd", 3, CUV_BLUR_MAX_SIZE,
          DEFAULT_BLOCK_SIZE, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvThresholdFilter, levels.type,
      g_param_spec_enum ("type", "Type", "What each pixel becomes",
          g_enum_register_static ("CuvThresholdType", types), defaults.type, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvThresholdFilter, levels.threshold,
      g_param_spec_double ("threshold", "Threshold", "The fixed level, in the format's own samples",
          -G_MAXFLOAT, G_MAXFLOAT, defaults.threshold, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvThresholdFilter, levels.max_value,
      g_param_spec_double ("max-value", "Maximum value", "The sample that the binary types write",
          -G_MAXFLOAT, G_MAXFLOAT, defaults.max_value, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (klass, CuvThresholdFilter, levels.offset,
      g_param_spec_double ("offset", "Offset",
          "How far an adaptive level lies below the mean (OpenCV's C)", -255, 255, defaults.offset,
          CUV_PARAM_LIVE));
}

static void
cuv_threshold_filter_class_init (CuvThresholdFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_threshold_filter_set_property;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA threshold",
      "Filter/Effect/Video/Hardware", "Fixed, Otsu and adaptive thresholds", CUV_AUTHOR);

  filter_class->transform_caps = cuv_threshold_filter_transform_caps;
  filter_class->configure = cuv_threshold_filter_configure;
  filter_class->release = cuv_threshold_filter_release;
  filter_class->process = cuv_threshold_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_COMMON_CAPS, CUV_COMMON_CAPS);
}

static void
cuv_threshold_filter_init (CuvThresholdFilter *self)
{
  self->block_size = DEFAULT_BLOCK_SIZE;
  self->levels = CUV_THRESHOLD_LEVELS_DEFAULT;
}
