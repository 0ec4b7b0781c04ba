/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudamotiondetect
 *
 * Finds the regions that move, from the optical flow that frames carry. Each becomes a
 * GstVideoRegionOfInterestMeta of the type `motion`, and can be drawn as a box. Changes of light
 * and noise are not motion.
 *
 * It posts the element messages `motion-began`, `motion` (for every frame that has any) and
 * `motion-ended`. With `post-events` it also posts `event-began` and `event-ended` for each zone,
 * which are what a recorder wants.
 *
 * |[
 * gst-launch-1.0 -m videotestsrc pattern=ball ! cudaflowtvl1 ! \
 *     cudamotiondetect draw=true ! cudaglsink
 * ]|
 */
#include "common/device/counters.h"
#include "gst/elements.h"
#include "gst/flow/direction.h"
#include "gst/motion/reporter.h"
#include "gst/motion/zones.h"
#include "kernels/motion-detection/motion.h"

#define DEFAULT_MIN_DURATION 0.2
#define DEFAULT_QUIET_TIME 3.0
#define MAX_SECONDS (24 * 60 * 60)

typedef struct {
  CuvMotionParams params;
  gboolean draw;
  gboolean post_events;
  double min_duration, quiet_time;
} Settings;

struct _CuvMotionDetect {
  CuvFilter parent;

  /* Under the object lock. */
  Settings settings;
  char *watched, *ignored;
  gboolean zones_changed;

  CuvMotion *motion;
  CuvZones *zones; /* NULL until the first frame */
  CuvReporter *reporter;
};

CUV_DEFINE_ELEMENT (CuvMotionDetect, cuv_motion_detect, CUV_TYPE_FILTER, "cuvmotiondetect")
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_motion_detect_parent_class)

static Settings
get_settings (CuvMotionDetect *self)
{
  GST_OBJECT_LOCK (self);
  Settings settings = self->settings;
  GST_OBJECT_UNLOCK (self);
  return settings;
}

/* Returns @rules, or NULL if there are to be no events. */
static const CuvEventRules *
get_rules (const Settings *settings, CuvEventRules *rules)
{
  rules->min_duration = (GstClockTime) (settings->min_duration * GST_SECOND);
  rules->quiet_time = (GstClockTime) (settings->quiet_time * GST_SECOND);
  return settings->post_events ? rules : NULL;
}

/* Bad zones keep a pipeline from starting, but do not stop one that is running. */
static gboolean
update_zones (CuvMotionDetect *self)
{
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  const gboolean is_due = self->zones_changed || !self->zones;
  CuvZones *zones = is_due ? cuv_zones_parse (self->watched, self->ignored, &error) : NULL;
  self->zones_changed = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (error && !self->zones)
    return CUV_FILTER_ERROR (self, error);
  if (error)
    GST_ELEMENT_WARNING (
        self, RESOURCE, SETTINGS, ("%s. The zones stay as they were.", error->message), (NULL));
  if (!zones)
    return TRUE;

  g_clear_pointer (&self->zones, cuv_zones_free);
  self->zones = zones;
  cuv_motion_set_zones (self->motion, &zones->polygons);
  cuv_reporter_set_zones (self->reporter, zones->names);
  return TRUE;
}

static void
cuv_motion_detect_release (CuvFilter *filter)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);

  g_clear_pointer (&self->motion, cuv_motion_free);
  g_clear_pointer (&self->zones, cuv_zones_free);
  cuv_reporter_finish (self->reporter);
}

static gboolean
cuv_motion_detect_configure (CuvFilter *filter)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);
  g_autoptr (GError) error = NULL;

  cuv_motion_free (self->motion);
  self->motion =
      cuv_motion_new (cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter), &error);
  if (!self->motion)
    return CUV_FILTER_ERROR (self, error);
  if (self->zones)
    cuv_motion_set_zones (self->motion, &self->zones->polygons);
  return TRUE;
}

static void
cuv_motion_detect_restart (CuvFilter *filter)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);

  cuv_motion_restart (self->motion);
  cuv_reporter_finish (self->reporter);
}

static gboolean
cuv_motion_detect_process (CuvFilter *filter, GstBuffer *input)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (filter);
  CuvStream *stream = cuv_filter_get_stream (filter);
  g_autoptr (GError) error = NULL;
  const Settings settings = get_settings (self);
  GstBuffer *output = NULL;
  CuvEventRules rules;
  CuvFlowFrame frame;
  CuvImage flow, out;

  if (!update_zones (self) || !cuv_flow_frame_read_flow (&frame, filter, input, &flow))
    return FALSE;

  /* Boxes go on a copy: other branches may share the input's pixels. */
  if (!settings.draw)
    output = cuv_filter_reuse_input (filter, &frame.image);
  else if (cuv_filter_read (filter, input, &frame.image))
    output = cuv_filter_acquire_output (filter, input, &out);
  if (!output)
    return FALSE;

  const CuvMotionResult *result = cuv_motion_run (self->motion, &settings.params, &frame);
  g_autoptr (CuvEvent) found = cuv_stream_record (stream);

  if (settings.draw) {
    cuv_stream_copy_image (stream, &out, &frame.image);
    cuv_motion_draw (self->motion, &out);
  }

  /* A meta is plain data, so this is one element that has to wait for the GPU. */
  if (!cuv_stream_count_wait (stream, CUV_COUNTER_HOST_WAITS, found, &error) ||
      !cuv_stream_check (stream, &error))
    return CUV_FILTER_ERROR (self, error);

  GST_LOG_OBJECT (self, "%d regions move", result->n_regions);
  cuv_reporter_frame (self->reporter, output, result, get_rules (&settings, &rules));
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static gboolean
cuv_motion_detect_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    cuv_reporter_finish (self->reporter);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    const Settings settings = get_settings (self);
    CuvEventRules rules;

    cuv_reporter_gap (self->reporter, event, get_rules (&settings, &rules));
  }
  return PARENT_CLASS->sink_event (trans, event);
}

static void
cuv_motion_detect_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (object);

  GST_OBJECT_LOCK (self);
  if (cuv_property_store (G_STRUCT_MEMBER_P (self, id), value) && G_VALUE_HOLDS_STRING (value))
    self->zones_changed = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static void
cuv_motion_detect_finalize (GObject *object)
{
  CuvMotionDetect *self = CUV_MOTION_DETECT (object);

  g_free (self->watched);
  g_free (self->ignored);
  cuv_reporter_free (self->reporter);
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
install_properties (GObjectClass *object_class)
{
  const CuvMotionParams defaults = CUV_MOTION_DEFAULTS;

  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.params.threshold,
      g_param_spec_float ("threshold", "Threshold",
          "The speed, in pixels per frame, above which something moves", 0, G_MAXFLOAT,
          defaults.threshold, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.params.min_area,
      g_param_spec_int ("min-area", "Minimum area", "The fewest pixels that make a region", 0,
          G_MAXINT, defaults.min_area, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.params.subtract_camera,
      g_param_spec_boolean ("subtract-camera", "Subtract camera",
          "Measure motion against the background, for a camera that pans, zooms or shakes",
          defaults.subtract_camera, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.draw,
      g_param_spec_boolean ("draw", "Draw", "Draw a box round each region", FALSE, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, watched,
      g_param_spec_string ("zones", "Zones",
          "The polygons to watch, in shares of the frame: \"door: 0.1,0.2 0.4,0.2 0.4,0.9; gate: "
          "...\". Without any, the whole frame is watched",
          NULL, CUV_PARAM_LIVE & ~GST_PARAM_CONTROLLABLE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, ignored,
      g_param_spec_string ("ignore-zones", "Ignore zones",
          "The polygons in which motion does not count, written like zones", NULL,
          CUV_PARAM_LIVE & ~GST_PARAM_CONTROLLABLE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.post_events,
      g_param_spec_boolean ("post-events", "Post events",
          "Post the messages event-began and event-ended for each zone", FALSE, CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.min_duration,
      g_param_spec_double ("min-duration", "Minimum duration",
          "The seconds of motion that begin an event", 0, MAX_SECONDS, DEFAULT_MIN_DURATION,
          CUV_PARAM_LIVE));
  CUV_INSTALL_PROPERTY (object_class, CuvMotionDetect, settings.quiet_time,
      g_param_spec_double ("quiet-time", "Quiet time",
          "The seconds without motion that end an event", 0, MAX_SECONDS, DEFAULT_QUIET_TIME,
          CUV_PARAM_LIVE));
}

static void
cuv_motion_detect_class_init (CuvMotionDetectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_motion_detect_set_property;
  object_class->finalize = cuv_motion_detect_finalize;
  install_properties (object_class);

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
  self->settings = (Settings){ CUV_MOTION_DEFAULTS, .min_duration = DEFAULT_MIN_DURATION,
    .quiet_time = DEFAULT_QUIET_TIME };
  self->reporter = cuv_reporter_new (GST_BASE_TRANSFORM (self));
}
