/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/interpolate/timeline.h"

static GstClockTime
length_of (const CuvTimeline *self, guint64 frames)
{
  return gst_util_uint64_scale (frames, self->fps_d * GST_SECOND, self->fps_n);
}

void
cuv_timeline_start (CuvTimeline *self, GstClockTime time)
{
  const GstSegment *segment = &self->segment;

  self->count = 0;
  if (segment->rate > 0)
    self->origin = MAX (time, segment->start);
  else
    self->origin =
        time < segment->stop ? time : segment->stop - MIN (length_of (self, 1), segment->stop);
}

void
cuv_timeline_stop (CuvTimeline *self)
{
  self->origin = GST_CLOCK_TIME_NONE;
}

void
cuv_timeline_set_rate (CuvTimeline *self, int fps_n, int fps_d)
{
  if (fps_n == self->fps_n && fps_d == self->fps_d)
    return;
  self->origin = cuv_timeline_peek (self);
  self->count = 0;
  self->fps_n = fps_n;
  self->fps_d = fps_d;
}

GstClockTimeDiff
cuv_timeline_between (const CuvTimeline *self, GstClockTime from, GstClockTime to)
{
  return self->segment.rate > 0 ? GST_CLOCK_DIFF (from, to) : GST_CLOCK_DIFF (to, from);
}

GstClockTime
cuv_timeline_peek (const CuvTimeline *self)
{
  if (!GST_CLOCK_TIME_IS_VALID (self->origin))
    return GST_CLOCK_TIME_NONE;

  const GstClockTime passed = length_of (self, self->count);

  if (self->segment.rate > 0)
    return self->origin + passed < self->segment.stop ? self->origin + passed : GST_CLOCK_TIME_NONE;
  return self->origin >= self->segment.start + passed ? self->origin - passed : GST_CLOCK_TIME_NONE;
}

void
cuv_timeline_stamp (CuvTimeline *self, GstBuffer *buffer)
{
  const GstClockTime time = cuv_timeline_peek (self);
  const guint64 number = self->segment.rate > 0 ? self->count + 1 : MAX (self->count, 1);

  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION (buffer) =
      MIN (length_of (self, number) - length_of (self, number - 1), self->segment.stop - time);
  self->count++;
}
