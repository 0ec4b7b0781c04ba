/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/motion/events.h"

/* Timestamps are rounded, by Matroska to a millisecond. That must not cost a frame. */
#define SLACK GST_MSECOND

CuvEventChange
cuv_zone_stop (CuvZoneState *zone)
{
  const gboolean had_event = zone->phase == CUV_ZONE_IN_EVENT;

  zone->phase = CUV_ZONE_QUIET;
  return had_event ? CUV_EVENT_ENDED : CUV_EVENT_UNCHANGED;
}

/* Until an event begins, time without motion counts against that with it. So a missed frame only
 * delays the event, while blips that keep coming never add up to one. */
static CuvEventChange
advance_with_motion (CuvZoneState *zone, const CuvEventRules *rules, GstClockTime elapsed)
{
  if (zone->phase == CUV_ZONE_IN_EVENT) {
    zone->lasted = 0;
    return CUV_EVENT_UNCHANGED;
  }

  if (zone->phase == CUV_ZONE_QUIET)
    *zone = (CuvZoneState){ CUV_ZONE_STIRRING, 0, zone->last, zone->last };
  else
    zone->lasted += elapsed;
  if (zone->lasted + SLACK < rules->min_duration)
    return CUV_EVENT_UNCHANGED;

  zone->phase = CUV_ZONE_IN_EVENT;
  zone->lasted = 0;
  return CUV_EVENT_BEGAN;
}

CuvEventChange
cuv_zone_advance (
    CuvZoneState *zone, const CuvEventRules *rules, GstClockTime elapsed, const CuvMoment *motion)
{
  if (motion) {
    zone->last = *motion;
    return advance_with_motion (zone, rules, elapsed);
  }

  if (zone->phase == CUV_ZONE_IN_EVENT) {
    zone->lasted += elapsed;
    if (zone->lasted + SLACK < rules->quiet_time)
      return CUV_EVENT_UNCHANGED;
  } else if (zone->phase == CUV_ZONE_STIRRING && zone->lasted >= elapsed) {
    zone->lasted -= elapsed;
    return CUV_EVENT_UNCHANGED;
  }
  return cuv_zone_stop (zone);
}
