/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaflowtvl1
 *
 * Computes dense optical flow between each frame and the one before, by matching and TV-L1, and
 * attaches it to the frame as a CuvFlowMeta, with a confidence for each vector if that is asked
 * for. The picture is left alone, and the first frame carries no flow.
 *
 * `quality` sets every numeric parameter that has not been set itself.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cudaflowtvl1 ! cudaflowview ! cudaglsink
 * ]|
 */
#include <string.h>

#include "gst/elements.h"
#include "kernels/tvl1/tvl1.h"

#define DEFAULT_QUALITY CUV_TVL1_QUALITY_BALANCED

enum {
  PROP_QUALITY = 1,
  PROP_PRECISION,
  PROP_DIRECTION,
  PROP_TAU,
  PROP_LAMBDA,
  PROP_THETA,
  PROP_SCALES,
  PROP_SCALE_STEP,
  PROP_WARPS,
  PROP_ITERATIONS,
  PROP_EPSILON,
  PROP_DOWNSCALE,
  PROP_WARM_START,
  PROP_CONFIDENCE,
  N_PROPS,
};

/* Each property is a member of CuvTvl1Params. */
#define MEMBER(name) \
  { \
    offsetof (CuvTvl1Params, name), sizeof (((CuvTvl1Params *) NULL)->name) \
  }
static const struct {
  gsize offset, size;
} members[N_PROPS] = {
  [PROP_QUALITY] = MEMBER (quality),
  [PROP_PRECISION] = MEMBER (precision),
  [PROP_DIRECTION] = MEMBER (direction),
  [PROP_TAU] = MEMBER (tau),
  [PROP_LAMBDA] = MEMBER (lambda),
  [PROP_THETA] = MEMBER (theta),
  [PROP_SCALES] = MEMBER (scales),
  [PROP_SCALE_STEP] = MEMBER (scale_step),
  [PROP_WARPS] = MEMBER (warps),
  [PROP_ITERATIONS] = MEMBER (iterations),
  [PROP_EPSILON] = MEMBER (epsilon),
  [PROP_DOWNSCALE] = MEMBER (downscale),
  [PROP_WARM_START] = MEMBER (warm_start),
  [PROP_CONFIDENCE] = MEMBER (confidence),
};

struct _CuvFlowTvl1 {
  CuvFilter parent;

  /* Under the object lock. */
  CuvTvl1Params params;
  gboolean is_set[N_PROPS];

  CuvTvl1 *tvl1;
  CuvTvl1Direction direction; /* tvl1's, like the next three */
  gboolean has_confidence;
  int width, height;
  GstClockTime previous_pts;
};

CUV_DEFINE_ELEMENT (CuvFlowTvl1, cuv_flow_tvl1, CUV_TYPE_FILTER, "cuvflowtvl1")

static void
cuv_flow_tvl1_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_FLOW_TVL1 (filter)->tvl1, cuv_tvl1_free);
}

static gboolean
cuv_flow_tvl1_configure (CuvFilter *filter)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (filter);
  const CuvImageDesc *desc = cuv_filter_get_input_desc (filter);
  g_autoptr (GError) error = NULL;

  if (cuv_frame_info_flow (desc->width, desc->height).layout.size > G_MAXUINT) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("The flow of %dx%d frames would take 4 GB or more. Scale them down with cuvconvert.",
            desc->width, desc->height),
        ("A buffer pool's size is 32 bits"));
    return FALSE;
  }

  GST_OBJECT_LOCK (self);
  CuvTvl1Params params = self->params;
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "%d scales, %d warps of %d iterations, on frames %g times smaller",
      params.scales, params.warps, params.iterations, params.downscale);
  if (desc->width != self->width || desc->height != self->height)
    cuv_flow_tvl1_release (filter);
  self->width = desc->width;
  self->height = desc->height;
  self->direction = params.direction;
  self->has_confidence = params.confidence;

  g_autoptr (CuvTvl1) old = self->tvl1;
  if (!(self->tvl1 = cuv_tvl1_new (cuv_filter_get_stream (filter), &params, desc, &error)))
    return CUV_FILTER_ERROR (self, error);
  if (old)
    cuv_tvl1_continue (self->tvl1, old);
  return TRUE;
}

static void
cuv_flow_tvl1_restart (CuvFilter *filter)
{
  cuv_tvl1_restart (CUV_FLOW_TVL1 (filter)->tvl1);
}

/* Attaches the flow in @direction, if this frame has one. */
static gboolean
attach_flow (CuvFlowTvl1 *self, GstBuffer *output, CuvTvl1Direction direction, CuvTvl1Output *out)
{
  const CuvFlowDirection field =
      direction == CUV_TVL1_FORWARD ? CUV_FLOW_FORWARD : CUV_FLOW_BACKWARD;

  if (!cuv_tvl1_is_primed (self->tvl1) || !cuv_tvl1_direction_has (self->direction, direction))
    return TRUE;
  return cuv_filter_attach_flow (&self->parent, output, field, self->previous_pts, &out->flow) &&
      (!self->has_confidence ||
          cuv_filter_attach_confidence (&self->parent, output, field, &out->confidence));
}

static gboolean
cuv_flow_tvl1_process (CuvFilter *filter, GstBuffer *input)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (filter);
  CuvTvl1Output forward, backward;
  CuvImage frame;
  GstBuffer *output = cuv_filter_reuse_input (filter, &frame);

  if (!output)
    return FALSE;

  cuv_filter_clear_flow (filter, output);
  if (!attach_flow (self, output, CUV_TVL1_FORWARD, &forward) ||
      !attach_flow (self, output, CUV_TVL1_BACKWARD, &backward))
    return FALSE;

  cuv_tvl1_run (self->tvl1, &frame, &forward, &backward);
  self->previous_pts = GST_BUFFER_PTS (input);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void *
member (CuvTvl1Params *params, guint id)
{
  return G_STRUCT_MEMBER_P (params, members[id].offset);
}

static void
cuv_flow_tvl1_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (object);
  gboolean changed = FALSE;

  GST_OBJECT_LOCK (self);
  CuvTvl1Params before = self->params;

  cuv_property_store (member (&self->params, id), value);
  self->is_set[id] = TRUE;

  CuvTvl1Params defaults = cuv_tvl1_params (self->params.quality);
  for (guint i = 1; i < N_PROPS; i++) {
    if (!self->is_set[i])
      memcpy (member (&self->params, i), member (&defaults, i), members[i].size);
    changed |= memcmp (member (&self->params, i), member (&before, i), members[i].size) != 0;
  }
  GST_OBJECT_UNLOCK (self);

  if (changed)
    cuv_filter_request_configure (CUV_FILTER (self));
}

static void
cuv_flow_tvl1_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (object);

  GST_OBJECT_LOCK (self);
  cuv_property_load (member (&self->params, id), value);
  GST_OBJECT_UNLOCK (self);
}

static void
install_properties (GObjectClass *object_class)
{
  static const GEnumValue qualities[] = {
    { CUV_TVL1_QUALITY_FAST, "The least work that gives a usable flow", "fast" },
    { CUV_TVL1_QUALITY_BALANCED, "Good for most uses", "balanced" },
    { CUV_TVL1_QUALITY_ACCURATE, "The lowest error, and the sharpest edges", "accurate" },
    { CUV_TVL1_QUALITY_OPENCV, "What OpenCV's CUDA module computes by default", "opencv" },
    { 0 },
  };
  static const GEnumValue precisions[] = {
    { CUV_TVL1_PRECISION_AUTO, "By the quality level and the GPU", "auto" },
    { CUV_TVL1_PRECISION_SINGLE, "32-bit floats", "single" },
    { CUV_TVL1_PRECISION_HALF, "16-bit floats, on a GPU", "half" },
    { 0 },
  };
  static const GEnumValue directions[] = {
    { CUV_TVL1_FORWARD, "From the previous frame to this one", "forward" },
    { CUV_TVL1_BACKWARD, "From this frame to the previous one", "backward" },
    { CUV_TVL1_BOTH, "Both, in nearly twice the time", "both" },
    { 0 },
  };
  const CuvTvl1Params d = cuv_tvl1_params (DEFAULT_QUALITY);
  GParamSpec *specs[N_PROPS] = {
    [PROP_QUALITY] = g_param_spec_enum ("quality", "Quality",
        "Chooses the filters, and every numeric parameter that has not been set",
        g_enum_register_static ("CuvTvl1Quality", qualities), d.quality, CUV_PARAM_LIVE),
    [PROP_PRECISION] = g_param_spec_enum ("precision", "Precision",
        "The arithmetic of the iterations. The flow itself is always 32-bit",
        g_enum_register_static ("CuvTvl1Precision", precisions), d.precision, CUV_PARAM_LIVE),
    [PROP_DIRECTION] = g_param_spec_enum ("direction", "Direction", "Which flows to attach",
        g_enum_register_static ("CuvTvl1Direction", directions), d.direction, CUV_PARAM_LIVE),
    [PROP_TAU] = g_param_spec_double ("tau", "Tau",
        "The time step. The iterations are unstable above 0.25", 0.001, 1, d.tau, CUV_PARAM_LIVE),
    [PROP_LAMBDA] = g_param_spec_double ("lambda", "Lambda",
        "The weight of the pictures, whose brightness runs from 0 to 255. Less gives a smoother "
        "flow",
        0, 100, d.lambda, CUV_PARAM_LIVE),
    [PROP_THETA] = g_param_spec_double ("theta", "Theta",
        "The slack between fitting the pictures and being smooth. Less is tighter, but slower to "
        "converge",
        0.001, 100, d.theta, CUV_PARAM_LIVE),
    [PROP_SCALES] = g_param_spec_int ("scales", "Scales",
        "The most pyramid levels (0 = as many as the frame size allows)", 0, CUV_TVL1_MAX_SCALES,
        d.scales, CUV_PARAM_LIVE),
    [PROP_SCALE_STEP] = g_param_spec_double ("scale-step", "Scale step",
        "The width of a level over that of the next finer one", 0.1, 0.99, d.scale_step,
        CUV_PARAM_LIVE),
    [PROP_WARPS] = g_param_spec_int ("warps", "Warps",
        "How often each level is warped by the flow so far", 1, 1000, d.warps, CUV_PARAM_LIVE),
    [PROP_ITERATIONS] = g_param_spec_int ("iterations", "Iterations",
        "The most iterations after each warp", 1, 10000, d.iterations, CUV_PARAM_LIVE),
    [PROP_EPSILON] = g_param_spec_double ("epsilon", "Epsilon",
        "Stop iterating when the flow changes by this many pixels an iteration, RMS (0 = never)", 0,
        10, d.epsilon, CUV_PARAM_LIVE),
    [PROP_DOWNSCALE] = g_param_spec_double ("downscale", "Downscale",
        "Solve on frames this many times smaller. The flow keeps the frame's size and pixels", 1,
        16, d.downscale, CUV_PARAM_LIVE),
    [PROP_WARM_START] = g_param_spec_boolean ("warm-start", "Warm start",
        "Begin from the last flow, wherever it fits the new frame", d.warm_start, CUV_PARAM_LIVE),
    [PROP_CONFIDENCE] = g_param_spec_boolean ("confidence", "Confidence",
        "Add a plane from 0 to 1 to each flow, which is low where a pixel is occluded, leaves the "
        "frame or matches badly",
        d.confidence, CUV_PARAM_LIVE),
  };

  object_class->set_property = cuv_flow_tvl1_set_property;
  object_class->get_property = cuv_flow_tvl1_get_property;
  g_object_class_install_properties (object_class, N_PROPS, specs);
}

static void
cuv_flow_tvl1_class_init (CuvFlowTvl1Class *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  install_properties (G_OBJECT_CLASS (klass));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA TV-L1 optical flow",
      "Filter/Analyzer/Video/Hardware", "Attaches dense optical flow to each frame", CUV_AUTHOR);

  filter_class->flags = CUV_FILTER_REUSES_INPUT | CUV_FILTER_BRIDGES_GAPS;
  filter_class->configure = cuv_flow_tvl1_configure;
  filter_class->release = cuv_flow_tvl1_release;
  filter_class->restart = cuv_flow_tvl1_restart;
  filter_class->process = cuv_flow_tvl1_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_flow_tvl1_init (CuvFlowTvl1 *self)
{
  self->params = cuv_tvl1_params (DEFAULT_QUALITY);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}
