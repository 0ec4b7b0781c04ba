/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/interpolate/retime.h"

CuvSpeed
cuv_speed_from_rate (double rate)
{
  CuvSpeed speed;

  gst_util_double_to_fraction (rate, &speed.input, &speed.output);
  return speed;
}

GstClockTime
cuv_retime (CuvSpeed speed, GstClockTime time)
{
  return GST_CLOCK_TIME_IS_VALID (time)
      ? gst_util_uint64_scale_int_round (time, speed.output, speed.input)
      : time;
}

static gint64
retime_signed (CuvSpeed speed, gint64 time)
{
  return time < 0 ? -(gint64) cuv_retime (speed, -(guint64) time)
                  : (gint64) cuv_retime (speed, time);
}

/* In seeks and queries, -1 is none. Other negative times count from the end. */
static gint64
retime_position (CuvSpeed speed, gint64 time)
{
  return time == -1 ? time : retime_signed (speed, time);
}

static GstEvent *
replace (GstEvent *event, GstEvent *retimed)
{
  gst_event_set_seqnum (retimed, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return retimed;
}

static GstEvent *
new_segment (CuvSpeed speed, GstEvent *event)
{
  GstSegment segment;
  guint64 *const times[] = { &segment.base, &segment.offset, &segment.start, &segment.stop,
    &segment.time, &segment.position, &segment.duration };

  gst_event_copy_segment (event, &segment);
  if (segment.format != GST_FORMAT_TIME)
    gst_segment_init (&segment, GST_FORMAT_TIME);
  for (guint i = 0; i < G_N_ELEMENTS (times); i++)
    *times[i] = cuv_retime (speed, *times[i]);
  return gst_event_new_segment (&segment);
}

GstEvent *
cuv_retime_downstream_event (CuvSpeed speed, GstEvent *event)
{
  GstClockTime time, duration;
  GstFormat format;
  gint64 position;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      return replace (event, new_segment (speed, event));
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &time, &duration);
      return replace (
          event, gst_event_new_gap (cuv_retime (speed, time), cuv_retime (speed, duration)));
    case GST_EVENT_SEGMENT_DONE:
      gst_event_parse_segment_done (event, &format, &position);
      return format == GST_FORMAT_TIME
          ? replace (event, gst_event_new_segment_done (format, retime_position (speed, position)))
          : event;
    default:
      return event;
  }
}

static GstEvent *
retime_seek (CuvSpeed speed, GstEvent *event)
{
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (format != GST_FORMAT_TIME)
    return event;
  return replace (event,
      gst_event_new_seek (rate, format, flags, start_type, retime_position (speed, start),
          stop_type, retime_position (speed, stop)));
}

static GstEvent *
retime_qos (CuvSpeed speed, GstEvent *event)
{
  GstClockTimeDiff lateness;
  GstClockTime time;
  GstQOSType type;
  double proportion;

  gst_event_parse_qos (event, &type, &proportion, &lateness, &time);
  return replace (event,
      gst_event_new_qos (
          type, proportion, retime_signed (speed, lateness), cuv_retime (speed, time)));
}

GstEvent *
cuv_retime_upstream_event (CuvSpeed speed, GstEvent *event)
{
  const CuvSpeed back = { speed.output, speed.input };

  if (speed.input == speed.output)
    return event;
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return retime_seek (back, event);
  return GST_EVENT_TYPE (event) == GST_EVENT_QOS ? retime_qos (back, event) : event;
}

void
cuv_retime_answer (CuvSpeed speed, GstQuery *query)
{
  gboolean is_seekable;
  GstFormat format;
  gint64 time, end;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_POSITION:
      gst_query_parse_position (query, &format, &time);
      if (format == GST_FORMAT_TIME)
        gst_query_set_position (query, format, retime_position (speed, time));
      break;
    case GST_QUERY_DURATION:
      gst_query_parse_duration (query, &format, &time);
      if (format == GST_FORMAT_TIME)
        gst_query_set_duration (query, format, retime_position (speed, time));
      break;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, &is_seekable, &time, &end);
      if (format == GST_FORMAT_TIME)
        gst_query_set_seeking (query, format, is_seekable, retime_position (speed, time),
            retime_position (speed, end));
      break;
    default:
      break;
  }
}
