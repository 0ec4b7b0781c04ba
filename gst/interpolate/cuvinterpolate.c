/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudainterpolate
 *
 * Changes the frame rate to the one in downstream's caps, and makes the frames in between from the
 * optical flow in both directions. `rate` also changes the speed, for slow motion.
 *
 * |[
 * gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! cudaflowtvl1 direction=both ! \
 *     cudainterpolate ! 'video/x-raw(memory:CUDAMemory),framerate=60/1' ! cudaglsink
 * ]|
 */
#include "common/memory/flow-meta.h"
#include "gst/elements.h"
#include "gst/interpolate/retime.h"
#include "gst/interpolate/timeline.h"
#include "kernels/interpolate/interpolate.h"

/* The output's rate, where neither neighbour names one. */
#define DEFAULT_FPS 30

/* Matroska and FLV round timestamps to this. An output that is so near an input falls on it. */
#define TIMESTAMP_PRECISION GST_MSECOND

/* When an input is shown, in the output's time. */
typedef struct {
  GstClockTime start, duration;
} Showing;

struct _CuvInterpolateFilter {
  CuvFilter parent;

  /* Under the object lock. */
  double rate;
  CuvSpeed speed; /* the rate in force, which only start() changes */

  CuvInterpolate *interpolate;
  gboolean is_prepared; /* for the two frames that are held */

  CuvTimeline timeline;
  Showing held[2];
  Showing latest; /* its start is none at the start of a segment */
  guint64 n_outputs;
};

CUV_DEFINE_ELEMENT (CuvInterpolateFilter, cuv_interpolate_filter, CUV_TYPE_FILTER, "cuvinterpolate")
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_interpolate_filter_parent_class)

static CuvSpeed
get_speed (CuvInterpolateFilter *self)
{
  GST_OBJECT_LOCK (self);
  CuvSpeed speed = self->speed;
  GST_OBJECT_UNLOCK (self);
  return speed;
}

static void
cuv_interpolate_filter_restart (CuvFilter *filter)
{
  CuvInterpolateFilter *self = CUV_INTERPOLATE_FILTER (filter);

  cuv_timeline_stop (&self->timeline);
  self->latest.start = GST_CLOCK_TIME_NONE;
}

static gboolean
cuv_interpolate_filter_start (GstBaseTransform *trans)
{
  CuvInterpolateFilter *self = CUV_INTERPOLATE_FILTER (trans);

  GST_OBJECT_LOCK (self);
  self->speed = cuv_speed_from_rate (self->rate);
  GST_OBJECT_UNLOCK (self);

  self->n_outputs = 0;
  gst_segment_init (&self->timeline.segment, GST_FORMAT_TIME);
  cuv_interpolate_filter_restart (CUV_FILTER (self));
  return PARENT_CLASS->start (trans);
}

static gboolean
cuv_interpolate_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  CuvInterpolateFilter *self = CUV_INTERPOLATE_FILTER (trans);
  GstSegment input, output;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return PARENT_CLASS->sink_event (trans, cuv_retime_downstream_event (self->speed, event));

  gst_event_copy_segment (event, &input);
  event = cuv_retime_downstream_event (self->speed, event);
  gst_event_copy_segment (event, &output);

  /* This drains the old segment. The base classes then judge inputs by theirs, for QoS. */
  gboolean ok = PARENT_CLASS->sink_event (trans, event);
  trans->segment = input;
  self->timeline.segment = output;
  cuv_interpolate_filter_restart (CUV_FILTER (self));
  return ok;
}

static gboolean
cuv_interpolate_filter_src_event (GstBaseTransform *trans, GstEvent *event)
{
  return PARENT_CLASS->src_event (
      trans, cuv_retime_upstream_event (get_speed (CUV_INTERPOLATE_FILTER (trans)), event));
}

static gboolean
cuv_interpolate_filter_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (direction != GST_PAD_SRC)
    return PARENT_CLASS->query (trans, direction, query);

  /* GstBaseTransform would look for an output's time in the input's segment. */
  if (!(GST_QUERY_TYPE (query) == GST_QUERY_POSITION
              ? gst_pad_peer_query (trans->sinkpad, query)
              : PARENT_CLASS->query (trans, direction, query)))
    return FALSE;
  cuv_retime_answer (get_speed (CUV_INTERPOLATE_FILTER (trans)), query);
  return TRUE;
}

static GstCaps *
cuv_interpolate_filter_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  GstCaps *other = gst_caps_copy (caps);

  /* The input may have a variable rate, but the output never has. */
  for (guint i = 0; i < gst_caps_get_size (other); i++) {
    GstStructure *s = gst_caps_get_structure (other, i);

    gst_structure_remove_field (s, "max-framerate");
    gst_structure_set (s, "framerate", GST_TYPE_FRACTION_RANGE, direction == GST_PAD_SINK ? 1 : 0,
        G_MAXINT, G_MAXINT, 1, NULL);
  }
  return other;
}

static gboolean
get_framerate (const GstCaps *caps, int *n, int *d)
{
  return caps && gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", n, d) &&
      *n > 0;
}

static GstCaps *
cuv_interpolate_filter_fixate_caps (CuvFilter *filter, GstCaps *input, GstCaps *allowed)
{
  GstCaps *caps = gst_caps_copy_nth (allowed, 0);
  int n, d;

  if (!get_framerate (input, &n, &d)) {
    n = DEFAULT_FPS;
    d = 1;
  }
  gst_structure_fixate_field_nearest_fraction (gst_caps_get_structure (caps, 0), "framerate", n, d);
  return gst_caps_fixate (caps);
}

static void
cuv_interpolate_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_INTERPOLATE_FILTER (filter)->interpolate, cuv_interpolate_free);
}

static gboolean
cuv_interpolate_filter_configure (CuvFilter *filter)
{
  CuvInterpolateFilter *self = CUV_INTERPOLATE_FILTER (filter);
  g_autoptr (GError) error = NULL;

  cuv_interpolate_filter_release (filter);
  self->interpolate = cuv_interpolate_new (
      cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter), &error);
  return self->interpolate || CUV_FILTER_ERROR (self, error);
}

static gboolean
has_both_flows (GstBuffer *frame)
{
  return cuv_buffer_has_flow (frame, CUV_FLOW_FORWARD) &&
      cuv_buffer_has_flow (frame, CUV_FLOW_BACKWARD);
}

/* The base class would ask for one direction at a time. */
static gboolean
check_flow (CuvInterpolateFilter *self, GstBuffer *input)
{
  const gboolean may_lack_flow = cuv_filter_get_n_held (CUV_FILTER (self)) == 0 ||
      cuv_buffer_awaits_flow (input) || GST_BUFFER_FLAG_IS_SET (input, GST_BUFFER_FLAG_GAP);

  if (cuv_buffer_get_flow (input) ? has_both_flows (input) : may_lack_flow)
    return TRUE;
  GST_ELEMENT_ERROR (self, STREAM, FORMAT,
      ("The frames do not carry flow in both directions. Write \"cudaflowtvl1 direction=both ! "
       "cudainterpolate\", after any element that scales, crops or warps the picture."),
      ("The frame at %" GST_TIME_FORMAT " has %s", GST_TIME_ARGS (GST_BUFFER_PTS (input)),
          cuv_buffer_get_flow (input) ? "one direction" : "no flow"));
  return FALSE;
}

/* Not if a frame was dropped or repeated after the flow had been computed. */
static gboolean
flow_joins (GstBuffer *earlier, GstBuffer *later)
{
  GstClockTime end, start;

  return cuv_buffer_get_flow_span (later, &start, NULL) &&
      (!cuv_buffer_get_flow_span (earlier, NULL, &end) || end == start);
}

/* What a frame does not say follows from the caps, or else from the frame before. */
static Showing
get_showing (CuvInterpolateFilter *self, GstBuffer *input)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (self));
  const Showing *latest = &self->latest;
  const gboolean follows = GST_CLOCK_TIME_IS_VALID (latest->start);
  Showing showing = { cuv_retime (self->speed, GST_BUFFER_PTS (input)),
    cuv_retime (self->speed, GST_BUFFER_DURATION (input)) };
  int n, d;

  if (!GST_CLOCK_TIME_IS_VALID (showing.start))
    showing.start = follows ? latest->start + latest->duration : self->timeline.segment.start;
  if (GST_CLOCK_TIME_IS_VALID (showing.duration) && showing.duration > 0)
    return showing;

  if (get_framerate (caps, &n, &d))
    showing.duration = cuv_retime (self->speed, gst_util_uint64_scale_int_round (GST_SECOND, d, n));
  else if (follows && showing.start > latest->start)
    showing.duration = showing.start - latest->start;
  else
    showing.duration = cuv_retime (self->speed, GST_SECOND / DEFAULT_FPS);
  return showing;
}

static void
pop_held (CuvInterpolateFilter *self)
{
  cuv_filter_pop_held (CUV_FILTER (self));
  self->held[0] = self->held[1];
}

/* Only holds the frame: generate() makes the outputs, one at a time. */
static gboolean
cuv_interpolate_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvInterpolateFilter *self = CUV_INTERPOLATE_FILTER (filter);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));
  int n, d;

  /* A flush can keep the caps from the pad, and then no output would be taken. */
  if (!get_framerate (caps, &n, &d))
    return TRUE;
  cuv_timeline_set_rate (&self->timeline, n, d);

  /* Downstream has refused an output, and those after it are not owed. */
  if (cuv_filter_get_n_held (filter) == 2) {
    pop_held (self);
    cuv_timeline_stop (&self->timeline);
  }
  if (!check_flow (self, input) || !cuv_filter_hold_input (filter, TRUE))
    return FALSE;

  self->latest = self->held[cuv_filter_get_n_held (filter) - 1] = get_showing (self, input);
  self->is_prepared = FALSE;
  return TRUE;
}

static gboolean
read_pair (CuvFilter *filter, CuvInterpolatePair *pair)
{
  GstBuffer *later = cuv_filter_peek_held (filter, 1);

  for (CuvFlowDirection d = CUV_FLOW_FORWARD; d <= CUV_FLOW_BACKWARD; d++) {
    const int from = d == CUV_FLOW_FORWARD ? 0 : 1;

    if (!cuv_filter_read (filter, cuv_filter_peek_held (filter, from), &pair->frames[from]) ||
        !cuv_filter_read_flow (filter, later, d, &pair->flows[from]) ||
        (cuv_buffer_has_confidence (later, d) &&
            !cuv_filter_read_confidence (filter, later, d, &pair->confidences[from])))
      return FALSE;
  }
  return TRUE;
}

/* @phase runs from 0 at the oldest held frame to 1 at the next. */
static gboolean
render (CuvInterpolateFilter *self, double phase, const CuvImage *out)
{
  CuvFilter *filter = CUV_FILTER (self);
  CuvInterpolatePair pair = { 0 };
  CuvImage nearest;

  if (phase == 0 ||
      !flow_joins (cuv_filter_peek_held (filter, 0), cuv_filter_peek_held (filter, 1))) {
    if (!cuv_filter_read (filter, cuv_filter_peek_held (filter, phase > 0.5), &nearest))
      return FALSE;
    cuv_stream_copy_image (cuv_filter_get_stream (filter), out, &nearest);
    return TRUE;
  }

  if (!read_pair (filter, &pair))
    return FALSE;
  if (!self->is_prepared)
    cuv_interpolate_prepare (self->interpolate, &pair);
  self->is_prepared = TRUE;
  cuv_interpolate_run (self->interpolate, &pair, (float) phase, out);
  return TRUE;
}

static gboolean
finish_output (CuvInterpolateFilter *self, double phase)
{
  CuvFilter *filter = CUV_FILTER (self);
  CuvImage out;
  GstBuffer *output = cuv_filter_acquire_output (filter, cuv_filter_peek_held (filter, 0), &out);

  if (!output || !render (self, phase, &out))
    return FALSE;

  /* GstBaseTransform marks the first output after a discontinuity. */
  GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_DISCONT | (phase > 0 ? GST_BUFFER_FLAG_GAP : 0));
  GST_BUFFER_OFFSET (output) = self->n_outputs++;
  GST_BUFFER_OFFSET_END (output) = self->n_outputs;
  cuv_timeline_stamp (&self->timeline, output);
  GST_LOG_OBJECT (
      self, "%" GST_TIME_FORMAT " has phase %.3f", GST_TIME_ARGS (GST_BUFFER_PTS (output)), phase);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

/* Finishes the next output that the held frames allow, and lets go of those that it has passed. */
static gboolean
advance (CuvInterpolateFilter *self, gboolean is_draining)
{
  CuvTimeline *timeline = &self->timeline;

  for (guint n_held; (n_held = cuv_filter_get_n_held (CUV_FILTER (self))) > 0; pop_held (self)) {
    const Showing *oldest = &self->held[0];

    if (!GST_CLOCK_TIME_IS_VALID (timeline->origin))
      cuv_timeline_start (timeline, oldest->start);

    const GstClockTime time = cuv_timeline_peek (timeline);
    const GstClockTimeDiff since = GST_CLOCK_TIME_IS_VALID (time)
        ? cuv_timeline_between (timeline, oldest->start, time)
        : G_MAXINT64;
    const GstClockTimeDiff span =
        n_held > 1 ? cuv_timeline_between (timeline, oldest->start, self->held[1].start) : -1;
    const GstClockTimeDiff slack =
        (GstClockTimeDiff) MIN (cuv_retime (self->speed, TIMESTAMP_PRECISION),
            gst_util_uint64_scale_int (GST_SECOND / 4, timeline->fps_d, timeline->fps_n));

    if (since <= slack)
      return finish_output (self, 0);
    if (since < span - slack)
      return finish_output (self, (double) since / (double) span);
    if (n_held == 1 && !is_draining)
      break;

    /* The last frame stays for its duration. So does one after which time jumps back. */
    if (span < 0 && timeline->segment.rate > 0 &&
        since < (GstClockTimeDiff) oldest->duration - slack)
      return finish_output (self, 0);
    if (span < 0 && n_held > 1)
      cuv_timeline_stop (timeline);
  }
  return TRUE;
}

static gboolean
cuv_interpolate_filter_generate (CuvFilter *filter)
{
  return advance (CUV_INTERPOLATE_FILTER (filter), FALSE);
}

static gboolean
cuv_interpolate_filter_drain (CuvFilter *filter)
{
  return advance (CUV_INTERPOLATE_FILTER (filter), TRUE);
}

static void
cuv_interpolate_filter_class_init (CuvInterpolateFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  CUV_INSTALL_PROPERTY (G_OBJECT_CLASS (klass), CuvInterpolateFilter, rate,
      g_param_spec_double ("rate", "Rate", "The speed of the output (0.25 = four times as long)",
          0.001, 1000, 1, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA frame interpolator",
      "Filter/Effect/Video/Hardware", "Changes the frame rate or the speed, by optical flow",
      CUV_AUTHOR);

  trans_class->start = cuv_interpolate_filter_start;
  trans_class->sink_event = cuv_interpolate_filter_sink_event;
  trans_class->src_event = cuv_interpolate_filter_src_event;
  trans_class->query = cuv_interpolate_filter_query;

  filter_class->flags = CUV_FILTER_MOVES_PIXELS;
  filter_class->transform_caps = cuv_interpolate_filter_transform_caps;
  filter_class->fixate_caps = cuv_interpolate_filter_fixate_caps;
  filter_class->configure = cuv_interpolate_filter_configure;
  filter_class->release = cuv_interpolate_filter_release;
  filter_class->restart = cuv_interpolate_filter_restart;
  filter_class->process = cuv_interpolate_filter_process;
  filter_class->generate = cuv_interpolate_filter_generate;
  filter_class->drain = cuv_interpolate_filter_drain;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_interpolate_filter_init (CuvInterpolateFilter *self)
{
  self->rate = 1;
  self->speed = cuv_speed_from_rate (self->rate);
  cuv_filter_set_latency (CUV_FILTER (self), 1);
}
