/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudamotiondetect
 *
 * Finds the regions that move, from the optical flow that frames carry. Each becomes a
 * GstVideoRegionOfInterestMeta of the type `motion`, and can be drawn as a box.
 *
 * It posts the element messages `motion-began`, `motion` (for every frame that has any) and
 * `motion-ended`.
 *
 * |[
 * gst-launch-1.0 -m videotestsrc pattern=ball ! cudaflowtvl1 ! \
 *     cudamotiondetect draw=true ! cudaglsink
 * ]|
 */
#include "common/device/counters.h"
#include "gst/elements.h"
#include "gst/flow/direction.h"
#include "kernels/motion-detection/motion.h"

/* Motion has ended after this many frames without any, so that a pause is not two events. */
#define QUIET_FRAMES 10

typedef struct {
  GstClockTime timestamp, stream_time, running_time;
} Moment;

struct _CuvMotionDetect {
  CuvFilter parent;

  /* Under the object lock. */
  CuvMotionParams params;
  gboolean draw;

  CuvMotion *motion;
  int frames_to_end; /* 0 while nothing moves */
  Moment last_motion;
};

CUV_DEFINE_ELEMENT (CuvMotionDetect, cuv_motion_detect, CUV_TYPE_FILTER, "cuvmotiondetect")
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_motion_detect_parent_class)

static Moment
moment_of (CuvMotionDetect *self, GstBuffer *buffer)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  GstClockTime pts = GST_BUFFER_PTS (buffer);

  if (segment->format != GST_FORMAT_TIME)
    return (Moment){ pts, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };
  return (Moment){ pts, gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts),
    gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts) };
}

/* Takes @fields, and adds the times of the last frame with motion. */
static void
post (CuvMotionDetect *self, GstStructure *fields)
{
  const Moment *at = &self->last_motion;

  gst_structure_set (fields, "timestamp", G_TYPE_UINT64, at->timestamp, "stream-time",
      G_TYPE_UINT64, at->stream_time, "running-time", G_TYPE_UINT64, at->running_time, NULL);
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), fields));
}

static void
end_motion (CuvMotionDetect *self)
{
  if (self->frames_to_end > 0)
    post (self, gst_structure_new_empty ("motion-ended"));
  self->frames_to_end = 0;
}

static GstStructure *
describe (const CuvMotionRegion *r)
{
  return gst_structure_new ("motion", "area", G_TYPE_INT, r->area, "velocity-x", G_TYPE_DOUBLE,
      (double) r->velocity_x, "velocity-y", G_TYPE_DOUBLE, (double) r->velocity_y, NULL);
}

static void
attach_regions (GstBuffer *buffer, const CuvMotionResult *result)
{
  for (int i = 0; i < result->n_regions; i++) {
    const CuvMotionRegion *r = &result->regions[i];
    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta (
        buffer, "motion", r->x, r->y, r->width, r->height);

    meta->id = i;
    gst_video_region_of_interest_meta_add_param (meta, describe (r));
  }
}

static void
post_regions (CuvMotionDetect *self, const CuvMotionResult *result)
{
  GstStructure *fields =
      gst_structure_new ("motion", "fraction", G_TYPE_DOUBLE, (double) result->fraction, NULL);
  GValue regions = G_VALUE_INIT;

  g_value_init (&regions, GST_TYPE_ARRAY);
  for (int i = 0; i < result->n_regions; i++) {
    const CuvMotionRegion *r = &result->regions[i];
    GstStructure *region = describe (r);
    GValue value = G_VALUE_INIT;

    gst_structure_set (region, "x", G_TYPE_INT, r->x, "y", G_TYPE_INT, r->y, "width", G_TYPE_INT,
        r->width, "height", G_TYPE_INT, r->height, NULL);
    g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), region);
    gst_value_array_append_and_take_value (&regions, &value);
  }
  gst_structure_take_value (fields, "regions", &regions);
  post (self, fields);
}

static void
announce (CuvMotionDetect *self, GstBuffer *buffer, const CuvMotionResult *result)
{
  if (result->n_regions > 0) {
    self->last_motion = moment_of (self, buffer);
    if (self->frames_to_end == 0)
      post (self, gst_structure_new_empty ("motion-began"));
    self->frames_to_end = QUIET_FRAMES;
    post_regions (self, result);
  } else if (self->frames_to_end > 1) {
    self->frames_to_end--;
  } else {
    end_motion (self);
  }
}

static void
cuv_motion_detect_release (CuvFilter *filter)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);

  g_clear_pointer (&self->motion, cuv_motion_free);
  end_motion (self);
}

static gboolean
cuv_motion_detect_configure (CuvFilter *filter)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);
  g_autoptr (GError) error = NULL;

  cuv_motion_free (self->motion);
  self->motion =
      cuv_motion_new (cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter), &error);
  return self->motion || CUV_FILTER_ERROR (self, error);
}

static void
cuv_motion_detect_restart (CuvFilter *filter)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);

  cuv_motion_restart (self->motion);
  end_motion (self);
}

static gboolean
cuv_motion_detect_process (CuvFilter *filter, GstBuffer *input)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);
  CuvStream *stream = cuv_filter_get_stream (filter);
  g_autoptr (GError) error = NULL;
  GstBuffer *output = NULL;
  CuvFlowFrame frame;
  CuvImage flow, out;

  GST_OBJECT_LOCK (self);
  CuvMotionParams params = self->params;
  gboolean draws = self->draw;
  GST_OBJECT_UNLOCK (self);

  if (!cuv_flow_frame_read_flow (&frame, filter, input, &flow))
    return FALSE;

  /* Boxes go on a copy: other branches may share the input's pixels. */
  if (!draws)
    output = cuv_filter_reuse_input (filter, &frame.image);
  else if (cuv_filter_read (filter, input, &frame.image))
    output = cuv_filter_acquire_output (filter, input, &out);
  if (!output)
    return FALSE;

  const CuvMotionResult *result = cuv_motion_run (self->motion, &params, &frame);
  g_autoptr (CuvEvent) found = cuv_stream_record (stream);

  if (draws) {
    cuv_stream_copy_image (stream, &out, &frame.image);
    cuv_motion_draw (self->motion, &out);
  }

  /* A meta is plain data, so this is one element that has to wait for the GPU. */
  if (!cuv_stream_count_wait (stream, CUV_COUNTER_HOST_WAITS, found, &error) ||
      !cuv_stream_check (stream, &error))
    return CUV_FILTER_ERROR (self, error);

  GST_LOG_OBJECT (self, "%d regions move", result->n_regions);
  attach_regions (output, result);
  announce (self, output, result);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static gboolean
cuv_motion_detect_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    end_motion (CUV_MOTION_DETECT (trans));
  return PARENT_CLASS->sink_event (trans, event);
}

static void
install_properties (GObjectClass *object_class)
{
  const CuvMotionParams defaults = CUV_MOTION_DEFAULTS;

  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, params.threshold,
      g_param_spec_float ("threshold", "Threshold",
          "The speed, in pixels per frame, above which something moves", 0, G_MAXFLOAT,
          defaults.threshold, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, params.min_area,
      g_param_spec_int ("min-area", "Minimum area", "The fewest pixels that make a region", 0,
          G_MAXINT, defaults.min_area, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, params.subtract_camera,
      g_param_spec_boolean ("subtract-camera", "Subtract camera",
          "Measure motion against the background, for a camera that pans, zooms or shakes",
          defaults.subtract_camera, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, draw,
      g_param_spec_boolean ("draw", "Draw", "Draw a box round each region", FALSE, CUV_PARAM_LIVE));
}

static void
cuv_motion_detect_class_init (CuvMotionDetectClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  install_properties (G_OBJECT_CLASS (klass));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA motion detector",
      "Filter/Analyzer/Video/Hardware", "Finds moving regions in optical flow", CUV_AUTHOR);

  trans_class->sink_event = cuv_motion_detect_sink_event;
  filter_class->flags = CUV_FILTER_REUSES_INPUT | CUV_FILTER_BRIDGES_GAPS;
  filter_class->configure = cuv_motion_detect_configure;
  filter_class->release = cuv_motion_detect_release;
  filter_class->restart = cuv_motion_detect_restart;
  filter_class->process = cuv_motion_detect_process;
  cuv_filter_class_add_pads (filter_class, CUV_COMMON_CAPS, CUV_COMMON_CAPS);
}

static void
cuv_motion_detect_init (CuvMotionDetect *self)
{
  self->params = CUV_MOTION_DEFAULTS;
}
