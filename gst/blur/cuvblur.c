/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudablur
 *
 * Gaussian, box and median filters, as OpenCV's GaussianBlur(), blur() and medianBlur().
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudablur kernel-size=31 ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "kernels/blur/blur.h"

struct _CuvBlurFilter {
  CuvFilter parent;

  CuvBlurParams params; /* under the object lock */
  CuvBlur *blur;
};

CUV_DEFINE_ELEMENT (CuvBlurFilter, cuv_blur_filter, CUV_TYPE_FILTER, "cuvblur")

static void
cuv_blur_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_BLUR_FILTER (filter)->blur, cuv_blur_free);
}

static gboolean
cuv_blur_filter_configure (CuvFilter *filter)
{
  CuvBlurFilter *self = CUV_BLUR_FILTER (filter);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  CuvBlurParams params = self->params;
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "method %d, size %d, sigma %g", params.method, params.size, params.sigma);
  cuv_blur_filter_release (filter);
  self->blur = cuv_blur_new (
      cuv_filter_get_stream (filter), &params, cuv_filter_get_input_desc (filter), &error);
  return self->blur || CUV_FILTER_ERROR (self, error);
}

static gboolean
cuv_blur_filter_process (CuvFilter *filter, GstBuffer *input)
{
  GstBuffer *output;
  CuvImage in, out;

  if (!cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;
  cuv_blur_run (CUV_BLUR_FILTER (filter)->blur, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_blur_filter_class_init (CuvBlurFilterClass *klass)
{
  static const GEnumValue methods[] = {
    { CUV_BLUR_GAUSSIAN, "A mean that favours near pixels", "gaussian" },
    { CUV_BLUR_BOX, "The plain mean of a square", "box" },
    { CUV_BLUR_MEDIAN, "The median of a square, which keeps edges", "median" },
    { 0 },
  };
  const CuvBlurParams defaults = CUV_BLUR_DEFAULTS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_set_property_and_configure;
  CUV_INSTALL_PROPERTY (object_class, CuvBlurFilter, params.method,
      g_param_spec_enum ("method", "Method", "How the pixels under the kernel are combined",
          g_enum_register_static ("CuvBlurMethod", methods), defaults.method, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvBlurFilter, params.size,
      g_param_spec_int ("kernel-size", "Kernel size",
          "The side of the kernel, in pixels: odd, except for a box (0 = as sigma needs)", 0,
          CUV_BLUR_MAX_SIZE, defaults.size, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvBlurFilter, params.sigma,
      g_param_spec_double ("sigma", "Sigma",
          "The Gaussian's standard deviation, in pixels (0 = as suits kernel-size)", 0, G_MAXDOUBLE,
          defaults.sigma, CUV_PARAM_LIVE));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA blur",
      "Filter/Effect/Video/Hardware", "Gaussian, box and median filters", CUV_AUTHOR);

  filter_class->configure = cuv_blur_filter_configure;
  filter_class->release = cuv_blur_filter_release;
  filter_class->process = cuv_blur_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_blur_filter_init (CuvBlurFilter *self)
{
  self->params = CUV_BLUR_DEFAULTS;
}
