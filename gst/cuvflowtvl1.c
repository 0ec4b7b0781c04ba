/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaflowtvl1
 *
 * Computes dense TV-L1 optical flow between each frame and the one before, and attaches it to the
 * frame as a CuvFlowMeta. The picture is left alone, and the first frame carries no flow.
 *
 * `quality` sets every numeric parameter that has not been set itself.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cuvupload ! cudaflowtvl1 ! cudaflowview ! cudaglsink
 * ]|
 */
#include "gst/cuvflowtvl1.h"

#include <string.h>

#include "common/memory/flow-meta.h"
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
};

struct _CuvFlowTvl1 {
  CuvFilter parent;

  /* Under the object lock. */
  CuvTvl1Params params;
  gboolean is_set[N_PROPS];

  CuvTvl1 *tvl1;
  CuvTvl1Direction direction; /* tvl1's */
  CuvFrameInfo flow_info;
  CuvPool *flows;
  GstClockTime previous_pts;
};

G_DEFINE_TYPE (CuvFlowTvl1, cuv_flow_tvl1, CUV_TYPE_FILTER)

static void
cuv_flow_tvl1_release (CuvFilter *filter)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (filter);

  g_clear_pointer (&self->tvl1, cuv_tvl1_free);
  cuv_pool_clear (&self->flows);
}

static gboolean
cuv_flow_tvl1_configure (CuvFilter *filter, GError **error)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (filter);
  const CuvImageDesc *desc = &filter->in_info.desc;
  CuvFrameInfo info = cuv_frame_info_flow (desc->width, desc->height);

  if (info.layout.size > G_MAXUINT) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The flow of %dx%d frames would take 4 GB or more. Scale them down with cuvconvert",
        desc->width, desc->height);
    return FALSE;
  }

  GST_OBJECT_LOCK (self);
  CuvTvl1Params params = self->params;
  GST_OBJECT_UNLOCK (self);

  if (!cuv_frame_info_equal (&info, &self->flow_info))
    cuv_flow_tvl1_release (filter);
  if (params.direction != self->direction)
    cuv_pool_clear (&self->flows);
  self->flow_info = info;
  self->direction = params.direction;

  g_autoptr (CuvTvl1) old = self->tvl1;
  if (!(self->tvl1 = cuv_tvl1_new (filter->stream, &params, desc, error)))
    return FALSE;
  if (old)
    cuv_tvl1_continue (self->tvl1, old);

  if (!self->flows)
    self->flows = cuv_pool_new (filter->stream, &info,
        CUV_POOL_FEWEST_BUFFERS * (params.direction == CUV_TVL1_BOTH ? 2 : 1), error);
  return self->flows != NULL;
}

static void
cuv_flow_tvl1_restart (CuvFilter *filter)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (filter);

  if (self->tvl1)
    cuv_tvl1_restart (self->tvl1);
}

/* Gets a buffer for the flow in @direction, if this frame has one. */
static gboolean
acquire_flow (CuvFlowTvl1 *self, CuvTvl1Direction direction, GstBuffer **buffer, CuvImage *image,
    GError **error)
{
  if (!cuv_tvl1_is_primed (self->tvl1) || !cuv_tvl1_direction_has (self->direction, direction))
    return TRUE;
  *buffer = cuv_pool_acquire (self->flows, error);
  return *buffer && cuv_lane_write (self->parent.lane, *buffer, &self->flow_info, image, error);
}

static GstFlowReturn
cuv_flow_tvl1_process (CuvFilter *filter, GstBuffer *buffer, GstBuffer *same, GError **error)
{
  CuvFlowTvl1 *self = CUV_FLOW_TVL1 (filter);
  g_autoptr (GstBuffer) forward = NULL;
  g_autoptr (GstBuffer) backward = NULL;
  CuvImage frame, forward_image, backward_image;

  if (!acquire_flow (self, CUV_TVL1_FORWARD, &forward, &forward_image, error) ||
      !acquire_flow (self, CUV_TVL1_BACKWARD, &backward, &backward_image, error))
    return GST_FLOW_ERROR;

  if (forward || backward) {
    CuvFlowMeta *meta = cuv_buffer_set_flow (buffer, forward, backward);

    meta->previous_pts = self->previous_pts;
    meta->pts = GST_BUFFER_PTS (buffer);
  } else {
    cuv_buffer_remove_flow (buffer);
  }
  self->previous_pts = GST_BUFFER_PTS (buffer);

  if (!cuv_lane_read (filter->lane, buffer, &filter->in_info, &frame, error))
    return GST_FLOW_ERROR;
  cuv_tvl1_run (self->tvl1, &frame, &forward_image, &backward_image);
  return GST_FLOW_OK;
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

  cuv_field_store (member (&self->params, id), value);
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
  cuv_field_load (member (&self->params, id), value);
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
    { CUV_TVL1_BOTH, "Both, in twice the time", "both" },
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
  cuv_element_class_add_pads (klass, CUV_DEVICE_CAPS, CUV_DEVICE_CAPS);

  filter_class->configure = cuv_flow_tvl1_configure;
  filter_class->release = cuv_flow_tvl1_release;
  filter_class->restart = cuv_flow_tvl1_restart;
  filter_class->process = cuv_flow_tvl1_process;
}

static void
cuv_flow_tvl1_init (CuvFlowTvl1 *self)
{
  self->params = cuv_tvl1_params (DEFAULT_QUALITY);
  gst_base_transform_set_in_place (GST_BASE_TRANSFORM (self), TRUE);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}
