/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudastabilize
 *
 * Takes the shake out of video, by the optical flow that its frames carry. Moving objects do not
 * count, a deliberate pan stays, and each shot is steadied by itself.
 *
 * Frames come out `lookahead` frames late, with their own timestamps.
 *
 * |[
 * gst-launch-1.0 v4l2src ! cudaflowtvl1 quality=fast ! \
 *     cudastabilize lookahead=0 ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "gst/flow/direction.h"
#include "gst/stabilize/lookahead.h"
#include "kernels/stabilize/stabilize.h"

#define AUTO_LOOKAHEAD (-1)
#define BEST_LOOKAHEAD 60 /* twice the default smoothing */

struct _CuvStabilizeFilter {
  CuvFilter parent;

  /* Under the object lock. */
  CuvStabilizeParams params;
  int lookahead;

  gboolean is_auto;
  int delay; /* the lookahead in force */
  CuvStabilize *stabilize; /* it has the pixels of the frames that are held */
};

CUV_DEFINE_ELEMENT (CuvStabilizeFilter, cuv_stabilize_filter, CUV_TYPE_FILTER, "cuvstabilize")

static gboolean
cuv_stabilize_filter_start (GstBaseTransform *trans)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (trans);

  GST_OBJECT_LOCK (self);
  self->is_auto = self->lookahead == AUTO_LOOKAHEAD;
  self->delay = MAX (self->lookahead, 0);
  GST_OBJECT_UNLOCK (self);

  cuv_filter_set_latency (CUV_FILTER (self), self->delay);
  return GST_BASE_TRANSFORM_CLASS (cuv_stabilize_filter_parent_class)->start (trans);
}

static void
cuv_stabilize_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_STABILIZE_FILTER (filter)->stabilize, cuv_stabilize_free);
}

/* Only new caps lead here, and the frames before those have been drained. */
static gboolean
cuv_stabilize_filter_configure (CuvFilter *filter)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (filter);
  g_autoptr (GError) error = NULL;

  if (self->is_auto) {
    self->delay = cuv_safe_lookahead (filter, BEST_LOOKAHEAD);
    cuv_filter_set_latency (filter, self->delay);
  }

  GST_INFO_OBJECT (self, "looking %d frames ahead", self->delay);
  cuv_stabilize_filter_release (filter);
  self->stabilize = cuv_stabilize_new (
      cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter), self->delay, &error);
  return self->stabilize || CUV_FILTER_ERROR (self, error);
}

static void
cuv_stabilize_filter_restart (CuvFilter *filter)
{
  cuv_stabilize_restart (CUV_STABILIZE_FILTER (filter)->stabilize);
}

/* Finishes the oldest frame, if any is held. */
static gboolean
cuv_stabilize_filter_drain (CuvFilter *filter)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (filter);
  GstBuffer *oldest = cuv_filter_pop_held (filter);
  GstBuffer *output;
  CuvImage out;

  if (!oldest)
    return TRUE;
  if (!(output = cuv_filter_acquire_output (filter, oldest, &out)))
    return FALSE;

  GST_OBJECT_LOCK (self);
  CuvStabilizeParams params = self->params;
  GST_OBJECT_UNLOCK (self);

  cuv_stabilize_pop (self->stabilize, &params, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static gboolean
cuv_stabilize_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (filter);
  CuvFlowFrame frame;
  CuvImage flow;

  if (!cuv_flow_frame_read_flow (&frame, filter, input, &flow) ||
      !cuv_filter_read (filter, input, &frame.image) || !cuv_filter_hold_input (filter, FALSE))
    return FALSE;

  cuv_stabilize_push (self->stabilize, &frame);
  return cuv_filter_get_n_held (filter) <= (guint) self->delay ||
      cuv_stabilize_filter_drain (filter);
}

static void
install_properties (GObjectClass *object_class)
{
  const CuvStabilizeParams defaults = CUV_STABILIZE_DEFAULTS;

  CUV_INSTALL_PROPERTY (object_class, CuvStabilizeFilter, params.smoothing,
      g_param_spec_int ("smoothing", "Smoothing",
          "Smooth the camera's path over this many frames on either side (0 = not at all)", 0,
          CUV_STABILIZE_MAX_FRAMES, defaults.smoothing, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvStabilizeFilter, lookahead,
      g_param_spec_int ("lookahead", "Lookahead",
          "The number of later frames to wait for (0 = live; -1 = 60, or behind a tee or beside "
          "sound "
          "as many as a default queue allows)",
          AUTO_LOOKAHEAD, CUV_STABILIZE_MAX_FRAMES, AUTO_LOOKAHEAD,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  CUV_INSTALL_PROPERTY (object_class, CuvStabilizeFilter, params.zoom,
      g_param_spec_double ("zoom", "Zoom",
          "Enlarge the picture by this factor, to hide its moving edges", 1, 4, defaults.zoom,
          CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvStabilizeFilter, params.max_shift,
      g_param_spec_int ("max-shift", "Maximum shift",
          "The farthest that any pixel is moved, in pixels before the zoom (-1 = a tenth of the "
          "shorter side)",
          CUV_STABILIZE_AUTO_SHIFT, G_MAXINT, defaults.max_shift, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvStabilizeFilter, params.tripod,
      g_param_spec_boolean ("tripod", "Tripod",
          "Hold the view still, as far as max-shift allows, instead of smoothing its path",
          defaults.tripod, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvStabilizeFilter, params.rolling_shutter,
      g_param_spec_boolean ("rolling-shutter", "Rolling shutter",
          "Remove the wobble of a rolling shutter, where the motion shows that there is one",
          defaults.rolling_shutter, CUV_PARAM_LIVE));
}

static void
cuv_stabilize_filter_class_init (CuvStabilizeFilterClass *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  install_properties (G_OBJECT_CLASS (klass));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA video stabiliser",
      "Filter/Effect/Video/Hardware", "Removes camera shake, by optical flow", CUV_AUTHOR);

  GST_BASE_TRANSFORM_CLASS (klass)->start = cuv_stabilize_filter_start;
  /* The host never learns the correction, so metas that describe places cannot be moved with it. */
  filter_class->flags = CUV_FILTER_MOVES_PIXELS | CUV_FILTER_BRIDGES_GAPS;
  filter_class->configure = cuv_stabilize_filter_configure;
  filter_class->release = cuv_stabilize_filter_release;
  filter_class->restart = cuv_stabilize_filter_restart;
  filter_class->process = cuv_stabilize_filter_process;
  filter_class->drain = cuv_stabilize_filter_drain;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_stabilize_filter_init (CuvStabilizeFilter *self)
{
  self->params = CUV_STABILIZE_DEFAULTS;
  self->lookahead = AUTO_LOOKAHEAD;
}
