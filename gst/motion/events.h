/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events of one zone: motion that has lasted, until a quiet that has lasted. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The times of a frame, any of which may be none. */
typedef struct {
  GstClockTime timestamp, stream_time, running_time;
} CuvMoment;

typedef struct {
  GstClockTime min_duration, quiet_time;
} CuvEventRules;

/* All zeros is a zone that is quiet. It holds only spans of time, so it does not matter how long
 * the stream has run. */
typedef struct {
  enum {
    CUV_ZONE_QUIET,
    CUV_ZONE_STIRRING,
    CUV_ZONE_IN_EVENT
  } phase;
  GstClockTime lasted; /* the motion while it stirs, and then the quiet */
  CuvMoment first, last; /* of the frames with motion */
} CuvZoneState;

typedef enum {
  CUV_EVENT_UNCHANGED,
  CUV_EVENT_BEGAN,
  CUV_EVENT_ENDED,
} CuvEventChange;

/* Lets @elapsed pass, up to a frame with @motion, or without if that is NULL. */
CuvEventChange cuv_zone_advance (
    CuvZoneState *zone, const CuvEventRules *rules, GstClockTime elapsed, const CuvMoment *motion);

/* Makes @zone quiet at once. */
CuvEventChange cuv_zone_stop (CuvZoneState *zone);

G_END_DECLS
