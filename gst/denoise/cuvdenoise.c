/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudadenoise
 *
 * Removes noise by averaging each frame with the earlier ones along the optical flow, and by a
 * spatial filter where they do not match. It measures the noise itself, and adds no delay.
 *
 * |[
 * gst-launch-1.0 v4l2src ! cudaflowtvl1 ! cudadenoise ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "gst/flow/direction.h"
#include "kernels/denoise/denoise.h"

struct _CuvDenoiseFilter {
  CuvFilter parent;

  /* Under the object lock. */
  double strength;

  CuvDenoise *denoise;
};

CUV_DEFINE_ELEMENT (CuvDenoiseFilter, cuv_denoise_filter, CUV_TYPE_FILTER, "cuvdenoise")

static void
cuv_denoise_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_DENOISE_FILTER (filter)->denoise, cuv_denoise_free);
}

static gboolean
cuv_denoise_filter_configure (CuvFilter *filter)
{
  CuvDenoiseFilter *self = CUV_DENOISE_FILTER (filter);
  g_autoptr (GError) error = NULL;

  GST_DEBUG_OBJECT (self, "starting with no history");
  cuv_denoise_filter_release (filter);
  self->denoise =
      cuv_denoise_new (cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter), &error);
  return self->denoise || CUV_FILTER_ERROR (self, error);
}

static void
cuv_denoise_filter_restart (CuvFilter *filter)
{
  cuv_denoise_restart (CUV_DENOISE_FILTER (filter)->denoise);
}

static gboolean
cuv_denoise_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvDenoiseFilter *self = CUV_DENOISE_FILTER (filter);
  CuvFlowFrame frame;
  CuvImage flow, out;
  GstBuffer *output;

  if (!cuv_flow_frame_read_flow (&frame, filter, input, &flow) ||
      !cuv_filter_read (filter, input, &frame.image) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;

  GST_OBJECT_LOCK (self);
  double strength = self->strength;
  GST_OBJECT_UNLOCK (self);

  cuv_denoise_run (self->denoise, strength, &frame, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_denoise_filter_class_init (CuvDenoiseFilterClass *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  CUV_INSTALL_PROPERTY (G_OBJECT_CLASS (klass), CuvDenoiseFilter, strength,
      g_param_spec_double ("strength", "Strength",
          "The standard deviation of the noise, on a scale of 0 to 255 in every format "
          "(-1 = measure it, 0 = change nothing)",
          CUV_DENOISE_AUTO, 255, CUV_DENOISE_AUTO, CUV_PARAM_LIVE));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA temporal denoiser",
      "Filter/Effect/Video/Hardware", "Removes noise by averaging along the optical flow",
      CUV_AUTHOR);

  filter_class->configure = cuv_denoise_filter_configure;
  filter_class->release = cuv_denoise_filter_release;
  filter_class->restart = cuv_denoise_filter_restart;
  filter_class->process = cuv_denoise_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_denoise_filter_init (CuvDenoiseFilter *self)
{
  self->strength = CUV_DENOISE_AUTO;
}
