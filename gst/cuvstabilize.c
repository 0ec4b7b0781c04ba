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
 * gst-launch-1.0 v4l2src ! cuvupload ! cudaflowtvl1 quality=fast ! \
 *     cudastabilize lookahead=0 ! cudaglsink
 * ]|
 */
#include "gst/cuvstabilize.h"

#include "gst/admission.h"
#include "gst/flowframe.h"
#include "kernels/stabilize/stabilize.h"

#define DEFAULT_LOOKAHEAD 60

/* For the latency, where the caps give no rate. */
#define ASSUMED_FPS 25

struct _CuvStabilizeFilter {
  CuvFilter parent;

  /* Under the object lock. */
  CuvStabilizeParams params;
  int lookahead;
  int delay; /* the lookahead in force */
  GstClockTime frame_time;

  CuvStabilize *stabilize;
  GQueue held; /* of GstBuffer, without memory: all but the pixels of the frames in `stabilize` */
  GstBuffer *incoming; /* for process() to take in */
};

G_DEFINE_TYPE (CuvStabilizeFilter, cuv_stabilize_filter, CUV_TYPE_FILTER)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_stabilize_filter_parent_class)

static void
cuv_stabilize_filter_restart (CuvFilter *filter)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (filter);

  while (self->held.length > 0)
    gst_buffer_unref (g_queue_pop_head (&self->held));
  if (self->stabilize)
    cuv_stabilize_restart (self->stabilize);
}

static void
cuv_stabilize_filter_release (CuvFilter *filter)
{
  cuv_stabilize_filter_restart (filter);
  g_clear_pointer (&CUV_STABILIZE_FILTER (filter)->stabilize, cuv_stabilize_free);
}

/* Only new caps lead here, and the frames before those have been drained. */
static gboolean
cuv_stabilize_filter_configure (CuvFilter *filter, GError **error)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (filter);

  cuv_stabilize_free (self->stabilize);
  self->stabilize = cuv_stabilize_new (filter->stream, &filter->in_info.desc, self->delay, error);
  return self->stabilize != NULL;
}

/* Takes in the incoming frame, if any. Unless that is all, @held is the frame to write out. */
static GstFlowReturn
cuv_stabilize_filter_process (CuvFilter *filter, GstBuffer *held, GstBuffer *outbuf, GError **error)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (filter);
  CuvFlowFrame frame;
  CuvImage flow, out;

  if (self->incoming) {
    if (!cuv_filter_read_flow_frame (filter, self->incoming, &frame, &flow, error))
      return GST_FLOW_ERROR;
    cuv_stabilize_push (self->stabilize, &frame);
  }
  if (outbuf == self->incoming)
    return CUV_FLOW_KEPT;

  GST_OBJECT_LOCK (self);
  CuvStabilizeParams params = self->params;
  GST_OBJECT_UNLOCK (self);

  if (!cuv_lane_write (filter->lane, outbuf, &filter->out_info, &out, error))
    return GST_FLOW_ERROR;
  cuv_stabilize_pop (self->stabilize, &params, &out);
  return GST_FLOW_OK;
}

/* The host never learns the correction, so metas that describe places cannot be moved with it. */
static gboolean
cuv_stabilize_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  return !cuv_meta_api_is_geometric (meta->info->api) &&
      PARENT_CLASS->transform_meta (trans, outbuf, meta, inbuf);
}

/* The base class makes an output of whatever is queued, so that becomes the oldest frame. */
static GstFlowReturn
generate_oldest (CuvStabilizeFilter *self, GstBuffer **outbuf)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  trans->queued_buf = g_queue_pop_head (&self->held);
  PARENT_CLASS->before_transform (trans, trans->queued_buf);
  return PARENT_CLASS->generate_output (trans, outbuf);
}

/* Sends out every frame that is held. If that fails, the rest are dropped. */
static void
drain (CuvStabilizeFilter *self)
{
  GstFlowReturn ret = GST_FLOW_OK;

  while (ret == GST_FLOW_OK && self->held.length > 0) {
    g_autoptr (GstBuffer) outbuf = NULL;

    ret = generate_oldest (self, &outbuf);
    if (ret == GST_FLOW_OK)
      ret = gst_pad_push (GST_BASE_TRANSFORM_SRC_PAD (self), g_steal_pointer (&outbuf));
  }
  if (ret != GST_FLOW_OK)
    cuv_stabilize_filter_restart (CUV_FILTER (self));

  /* No chain function returns this, and a short clip may never have reached downstream before. */
  if (ret == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, ret);
}

static GstFlowReturn
cuv_stabilize_filter_generate_output (GstBaseTransform *trans, GstBuffer **outbuf)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (trans);
  g_autoptr (GstBuffer) inbuf = g_steal_pointer (&trans->queued_buf);

  if (!inbuf)
    return GST_FLOW_OK;
  if (cuv_buffer_is_gap (inbuf)) {
    drain (self);
    return PARENT_CLASS->transform_ip (trans, inbuf);
  }

  GstBuffer *held = gst_buffer_new ();
  PARENT_CLASS->copy_metadata (trans, inbuf, held);
  g_queue_push_tail (&self->held, held);

  self->incoming = inbuf;
  GstFlowReturn ret = self->held.length > (guint) self->delay
      ? generate_oldest (self, outbuf)
      : PARENT_CLASS->transform_ip (trans, inbuf);
  self->incoming = NULL;

  if (ret != GST_FLOW_OK) {
    gst_clear_buffer (outbuf);
    cuv_stabilize_filter_restart (CUV_FILTER (self));
  }
  return ret;
}

/* Whether the frames before @event must not come out after it. */
static gboolean
is_barrier (GstBaseTransform *trans, GstEvent *event)
{
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS: {
      g_autoptr (GstCaps) current = gst_pad_get_current_caps (trans->sinkpad);

      gst_event_parse_caps (event, &caps);
      return !current || !gst_caps_is_equal (current, caps);
    }
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
    case GST_EVENT_GAP:
    case GST_EVENT_EOS:
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
cuv_stabilize_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (is_barrier (trans, event))
    drain (CUV_STABILIZE_FILTER (trans));
  return PARENT_CLASS->sink_event (trans, event);
}

static gboolean
cuv_stabilize_filter_start (GstBaseTransform *trans)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (trans);

  GST_OBJECT_LOCK (self);
  self->delay = self->lookahead;
  self->frame_time = GST_SECOND / ASSUMED_FPS;
  GST_OBJECT_UNLOCK (self);
  return PARENT_CLASS->start (trans);
}

static gboolean
cuv_stabilize_filter_set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (trans);
  GstClockTime frame_time = GST_SECOND / ASSUMED_FPS;
  int n, d;

  if (gst_structure_get_fraction (gst_caps_get_structure (incaps, 0), "framerate", &n, &d) && n > 0)
    frame_time = gst_util_uint64_scale_int_ceil (GST_SECOND, d, n);

  GST_OBJECT_LOCK (self);
  gboolean changed = self->delay > 0 && frame_time != self->frame_time;
  self->frame_time = frame_time;
  GST_OBJECT_UNLOCK (self);

  if (changed)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
  return PARENT_CLASS->set_caps (trans, incaps, outcaps);
}

static gboolean
cuv_stabilize_filter_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  CuvStabilizeFilter *self = CUV_STABILIZE_FILTER (trans);
  GstClockTime least, most;
  gboolean live;

  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (direction != GST_PAD_SRC || GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return TRUE;

  GST_OBJECT_LOCK (self);
  GstClockTime ours = self->delay * self->frame_time;
  GST_OBJECT_UNLOCK (self);

  gst_query_parse_latency (query, &live, &least, &most);
  gst_query_set_latency (
      query, live, least + ours, GST_CLOCK_TIME_IS_VALID (most) ? most + ours : most);
  return TRUE;
}

static void
install_properties (GObjectClass *object_class)
{
  const CuvStabilizeParams defaults = CUV_STABILIZE_DEFAULTS;

  CUV_INSTALL_FIELD (object_class, CuvStabilizeFilter, params.smoothing,
      g_param_spec_int ("smoothing", "Smoothing",
          "Smooth the camera's path over this many frames on either side (0 = not at all)", 0,
          CUV_STABILIZE_MAX_FRAMES, defaults.smoothing, CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvStabilizeFilter, lookahead,
      g_param_spec_int ("lookahead", "Lookahead",
          "The number of later frames to wait for (0 = live). Beyond smoothing, they steady the "
          "start of a shot",
          0, CUV_STABILIZE_MAX_FRAMES, DEFAULT_LOOKAHEAD,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  CUV_INSTALL_FIELD (object_class, CuvStabilizeFilter, params.zoom,
      g_param_spec_double ("zoom", "Zoom",
          "Enlarge the picture by this factor, to hide its moving edges", 1, 4, defaults.zoom,
          CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvStabilizeFilter, params.max_shift,
      g_param_spec_int ("max-shift", "Maximum shift",
          "The farthest that any pixel is moved, in pixels before the zoom (-1 = a tenth of the "
          "shorter side)",
          CUV_STABILIZE_AUTO_SHIFT, G_MAXINT, defaults.max_shift, CUV_PARAM_LIVE));
  CUV_INSTALL_FIELD (object_class, CuvStabilizeFilter, params.tripod,
      g_param_spec_boolean ("tripod", "Tripod",
          "Hold the view still, as far as max-shift allows, instead of smoothing its path",
          defaults.tripod, CUV_PARAM_LIVE));
}

static void
cuv_stabilize_filter_class_init (CuvStabilizeFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  install_properties (G_OBJECT_CLASS (klass));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA video stabiliser",
      "Filter/Effect/Video/Hardware", "Removes camera shake, by optical flow", CUV_AUTHOR);
  cuv_element_class_add_pads (klass, CUV_DEVICE_CAPS, CUV_DEVICE_CAPS);

  trans_class->start = cuv_stabilize_filter_start;
  trans_class->set_caps = cuv_stabilize_filter_set_caps;
  trans_class->query = cuv_stabilize_filter_query;
  trans_class->sink_event = cuv_stabilize_filter_sink_event;
  trans_class->transform_meta = cuv_stabilize_filter_transform_meta;
  trans_class->before_transform = NULL; /* controllers follow the frame that goes out */
  trans_class->generate_output = cuv_stabilize_filter_generate_output;
  filter_class->configure = cuv_stabilize_filter_configure;
  filter_class->release = cuv_stabilize_filter_release;
  filter_class->restart = cuv_stabilize_filter_restart;
  filter_class->process = cuv_stabilize_filter_process;
}

static void
cuv_stabilize_filter_init (CuvStabilizeFilter *self)
{
  self->params = CUV_STABILIZE_DEFAULTS;
  self->lookahead = DEFAULT_LOOKAHEAD;
}
