/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The times of frames at a constant rate. Each is computed from the first, so none drifts. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  GstSegment segment; /* in time. If its rate is negative, the frames run backwards */
  int fps_n, fps_d;
  GstClockTime origin; /* none until it has started */
  guint64 count; /* of the frames since the origin */
} CuvTimeline;

/* The next frame is at @time, or at the nearest time within the segment. */
void cuv_timeline_start (CuvTimeline *timeline, GstClockTime time);
void cuv_timeline_stop (CuvTimeline *timeline);

/* The next frame keeps its time. */
void cuv_timeline_set_rate (CuvTimeline *timeline, int fps_n, int fps_d);

/* How long after @from the segment plays @to. */
GstClockTimeDiff cuv_timeline_between (
    const CuvTimeline *timeline, GstClockTime from, GstClockTime to);

/* The next frame's time, or none if that is beyond the segment. */
GstClockTime cuv_timeline_peek (const CuvTimeline *timeline);

/* Gives @buffer the next frame's time and duration, and moves on. */
void cuv_timeline_stamp (CuvTimeline *timeline, GstBuffer *buffer);

G_END_DECLS
