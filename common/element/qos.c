/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/qos.h"

/* A burst is no reason to drop: the queue must be a frame's duration behind, or else this much. */
#define MAX_LAG (GST_SECOND / 30)

static gboolean
is_due (GstElement *element, GstClockTime running_time)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (element);

  return clock && GST_CLOCK_TIME_IS_VALID (running_time) &&
      gst_clock_get_time (clock) >= gst_element_get_base_time (element) + running_time;
}

static gboolean
is_live (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

gboolean
cuv_qos_drops (GstBaseTransform *trans, const CuvQueue *queue, GstBuffer *buffer)
{
  const GstSegment *segment = &trans->segment;
  GstClockTime pts = GST_BUFFER_PTS (buffer), duration = GST_BUFFER_DURATION (buffer);

  if (!gst_base_transform_is_qos_enabled (trans) || segment->format != GST_FORMAT_TIME ||
      cuv_queue_lag (queue) <= MIN (duration, MAX_LAG))
    return FALSE;

  GstClockTime running_time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);
  if (!is_due (GST_ELEMENT (trans), running_time) || !is_live (trans->sinkpad))
    return FALSE;

  gst_element_post_message (GST_ELEMENT (trans),
      gst_message_new_qos (GST_OBJECT (trans), TRUE, running_time,
          gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts), pts, duration));
  return TRUE;
}
