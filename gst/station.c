/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "config.h"

#include "gst/station.h"

#include "common/memory/nvcodec.h"
#include "common/memory/stats.h"
#include "common/memory/uses.h"
#include "gst/admission.h"

#if CUV_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name)
#define nvtxRangePop()
#endif

GST_DEBUG_CATEGORY_STATIC (cuv_stats_debug);
#define GST_CAT_DEFAULT cuv_stats_debug

void
cuv_element_class_add_pads (gpointer klass, const char *sink_caps, const char *src_caps)
{
  g_autoptr (GstCaps) sink = gst_caps_from_string (sink_caps);
  g_autoptr (GstCaps) src = gst_caps_from_string (src_caps);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src));
}

void
cuv_element_post_error (gpointer element, const GError *error)
{
  GQuark domain = GST_RESOURCE_ERROR;
  int code = GST_RESOURCE_ERROR_FAILED;

  if (g_error_matches (error, CUV_ERROR, CUV_ERROR_NO_DEVICE)) {
    code = GST_RESOURCE_ERROR_NOT_FOUND;
  } else if (g_error_matches (error, CUV_ERROR, CUV_ERROR_NO_MEMORY)) {
    code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
  } else if (g_error_matches (error, CUV_ERROR, CUV_ERROR_SETTINGS)) {
    code = GST_RESOURCE_ERROR_SETTINGS;
  } else if (g_error_matches (error, CUV_ERROR, CUV_ERROR_BAD_FRAME)) {
    domain = GST_STREAM_ERROR;
    code = GST_STREAM_ERROR_FORMAT;
  }
  gst_element_message_full (element, GST_MESSAGE_ERROR, domain, code,
      g_strconcat (error->message, ".", NULL), NULL, __FILE__, GST_FUNCTION, __LINE__);
}

void
cuv_station_install_properties (GObjectClass *klass)
{
  const GParamFlags settable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  g_object_class_install_property (klass, CUV_PROP_DEVICE_ID,
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use. -1 follows the application's context or the neighbouring elements, "
          "or else takes GPU 0, or the CPU if there is no GPU",
          CUV_DEVICE_AUTO, G_MAXINT, CUV_DEVICE_AUTO, settable | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, CUV_PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Frames, allocations, host waits, bytes copied and nanoseconds on the device, "
          "since the element last started",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, CUV_PROP_MEASURE_TIME,
      g_param_spec_boolean ("measure-time", "Measure time",
          "Time each frame on the device, for the stats property", FALSE,
          settable | GST_PARAM_MUTABLE_PLAYING));

  GST_DEBUG_CATEGORY_INIT (cuv_stats_debug, "cuvstats", 0, "CUDA vision devices and statistics");
}

static GstStructure *
new_stats (CuvStation *self)
{
  GST_OBJECT_LOCK (self->element);
  CuvCounters counters =
      self->lane ? cuv_stream_counters (cuv_lane_stream (self->lane)) : self->last_run;
  GST_OBJECT_UNLOCK (self->element);
  return cuv_stats_new (&counters);
}

void
cuv_station_set_property (CuvStation *self, guint id, const GValue *value)
{
  if (id == CUV_PROP_DEVICE_ID)
    cuv_choice_set_property (G_OBJECT (self->element), &self->choice, value);
  else
    g_atomic_int_set (&self->measure_time, g_value_get_boolean (value));
}

void
cuv_station_get_property (CuvStation *self, guint id, GValue *value)
{
  if (id == CUV_PROP_DEVICE_ID)
    cuv_choice_get_property (G_OBJECT (self->element), &self->choice, value);
  else if (id == CUV_PROP_STATS)
    g_value_take_boxed (value, new_stats (self));
  else
    g_value_set_boolean (value, g_atomic_int_get (&self->measure_time));
}

void
cuv_station_init (CuvStation *self, GstElement *element)
{
  *self = (CuvStation){ element, { .requested = CUV_DEVICE_AUTO } };
}

/* Takes @error, and is TRUE if there is none. */
static gboolean
report (CuvStation *self, GError *error)
{
  if (!error)
    return TRUE;
  self->has_failed = TRUE;
  cuv_element_post_error (self->element, error);
  g_error_free (error);
  return FALSE;
}

gboolean
cuv_station_start (CuvStation *self)
{
  GError *error = NULL;

  GST_OBJECT_LOCK (self->element);
  self->last_run = (CuvCounters){ 0 };
  GST_OBJECT_UNLOCK (self->element);

  self->has_failed = self->has_had_input = FALSE;
  g_atomic_int_set (&self->has_explained, FALSE);
  cuv_choice_start (self->element, &self->choice, &error);
  return report (self, error);
}

gboolean
cuv_station_open (CuvStation *self, GError **error)
{
  if (self->lane)
    return TRUE;

  CuvDevice *device = cuv_choice_settle (self->element, &self->choice, error);
  CuvLane *lane = device ? cuv_lane_new (device, error) : NULL;
  if (!lane)
    return FALSE;

  GST_INFO_OBJECT (self->element, "on device %d, %s", cuv_device_info (device)->id,
      cuv_device_info (device)->name);
  GST_OBJECT_LOCK (self->element);
  self->lane = lane;
  GST_OBJECT_UNLOCK (self->element);
  return TRUE;
}

void
cuv_station_stop (CuvStation *self)
{
  cuv_choice_stop (self->element, &self->choice);
  if (!self->lane)
    return;

  g_autoptr (CuvStream) stream = cuv_stream_ref (cuv_lane_stream (self->lane));
  GError *error = NULL;

  GST_OBJECT_LOCK (self->element);
  CuvLane *lane = g_steal_pointer (&self->lane);
  self->last_run = cuv_stream_counters (stream);
  GST_OBJECT_UNLOCK (self->element);

  /* That waits for the last frames, which adds their time, and may bring a failure to light. */
  cuv_lane_free (lane);
  cuv_stream_check (stream, self->has_failed ? NULL : &error);
  report (self, error);

  GST_OBJECT_LOCK (self->element);
  self->last_run = cuv_stream_counters (stream);
  GST_OBJECT_UNLOCK (self->element);

  g_autoptr (GstStructure) stats = new_stats (self);
  GST_INFO_OBJECT (self->element, "%" GST_PTR_FORMAT, stats);
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

static void
explain_refusal (CuvStation *self, GstQuery *query)
{
  g_autoptr (GError) reason = NULL;

  if (!cuv_admit_answer (GST_BASE_TRANSFORM_SINK_PAD (self->element), query, &reason) &&
      g_atomic_int_compare_and_exchange (&self->has_explained, FALSE, TRUE))
    GST_ELEMENT_WARNING (self->element, STREAM, FORMAT, ("%s.", reason->message), (NULL));
}

gboolean
cuv_station_query (
    CuvStation *self, GstBaseTransformClass *parent, GstPadDirection direction, GstQuery *query)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self->element);
  GstQueryType type = GST_QUERY_TYPE (query);
  gboolean answered;

  /* Unlike buffers, queries still reach a pad that has been deactivated, while the lane is freed.
   */
  if (GST_QUERY_IS_SERIALIZED (query) && direction == GST_PAD_SINK && is_flushing (trans->sinkpad))
    return FALSE;

  /* This is how a camera asks for all its buffers, which it needs to change its format. */
  if ((type == GST_QUERY_DRAIN || type == GST_QUERY_ALLOCATION) && self->lane)
    cuv_lane_give_back (self->lane);
  if (cuv_choice_query (self->element, &self->choice, query, &answered))
    return answered;
  if (!parent->query (trans, direction, query))
    return FALSE;

  cuv_admit_in_query (
      trans->sinkpad, direction == GST_PAD_SINK ? trans->sinkpad : trans->srcpad, query);
  if (direction == GST_PAD_SINK && !is_flushing (trans->sinkpad))
    explain_refusal (self, query);
  return TRUE;
}

/* A refused event is sent again with each one that follows, but is reported once. */
static gboolean
admit_caps (CuvStation *self, GstEvent *event)
{
  GError *error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gboolean ok = cuv_admit_caps (
      GST_BASE_TRANSFORM_SINK_PAD (self->element), caps, self->has_failed ? NULL : &error);
  report (self, error);
  return ok;
}

gboolean
cuv_station_sink_event (CuvStation *self, GstBaseTransformClass *parent, GstEvent *event)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self->element);
  GstEventType type = GST_EVENT_TYPE (event);
  GError *error = NULL;

  /* A failure in the last frames must reach the application before the end does. */
  if (type == GST_EVENT_EOS && self->lane && !cuv_lane_finish (self->lane, &error))
    report (self, error);

  if (type == GST_EVENT_CAPS && !admit_caps (self, event)) {
    gst_event_unref (event);
    return FALSE;
  }

  /* A seek can come while the device is opening. That must not reach the source as not-negotiated:
   * a flushing pad does not keep the caps, and is sent them again. */
  return parent->sink_event (trans, event) ||
      (type == GST_EVENT_CAPS && is_flushing (trans->srcpad));
}

/* The device is chosen before the first frame comes, so an appsrc cannot be followed. */
static void
warn_if_elsewhere (CuvStation *self, GstBuffer *input)
{
  CuvDevice *ours = cuv_stream_device (cuv_lane_stream (self->lane));
  CuvDevice *theirs = gst_buffer_n_memory (input) > 0
      ? cuv_memory_device (gst_buffer_peek_memory (input, 0))
      : NULL;

  if (theirs && theirs != ours && !cuv_choice_is_explicit (self->element, &self->choice))
    GST_ELEMENT_WARNING (self->element, RESOURCE, SETTINGS,
        ("Frames from device %d are copied through system memory to device %d. "
         "Set cuda-device-id, or give the pipeline a context from cuv_context_new().",
            cuv_device_public_id (theirs), cuv_device_public_id (ours)),
        (NULL));
}

void
cuv_station_begin_frame (CuvStation *self, GstBuffer *input)
{
  nvtxRangePushA (GST_OBJECT_NAME (self->element));
  cuv_nvcodec_warn_if_unknown (self->element, input);
  if (!self->has_had_input)
    warn_if_elsewhere (self, input);
  self->has_had_input = TRUE;
  cuv_lane_set_timed (self->lane,
      g_atomic_int_get (&self->measure_time) ||
          gst_debug_category_get_threshold (cuv_stats_debug) >= GST_LEVEL_INFO);
}

gboolean
cuv_station_end_frame (CuvStation *self, gboolean counts, GError *error)
{
  cuv_lane_submit (self->lane, error ? NULL : &error);
  cuv_stream_count (cuv_lane_stream (self->lane), CUV_COUNTER_FRAMES, counts ? 1 : 0);
  nvtxRangePop ();
  return report (self, error);
}
