/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/motion/reporter.h"

#include <gst/video/video.h>
#include <string.h>

#include "kernels/motion-detection/motion-zones.h"

/* Motion has ended after this many frames without any, so that a pause is not its end. */
#define QUIET_FRAMES 10

/* For frames that have neither a timestamp nor a duration. */
#define USUAL_DURATION (GST_SECOND / 25)

/* What events call the whole frame. */
#define NO_ZONE "frame"

struct CuvReporter {
  GstBaseTransform *element;

  int frames_to_end; /* 0 while nothing moves */
  CuvMoment last_motion;

  char **names; /* never empty */
  gboolean has_zones;
  CuvZoneState zones[CUV_MOTION_MAX_ZONES];
  GstClockTime position; /* the running time that events have reached */
};

CuvReporter *
cuv_reporter_new (GstBaseTransform *element)
{
  CuvReporter *self = g_new0 (CuvReporter, 1);

  self->element = element;
  self->names = g_strdupv ((char *[]){ NO_ZONE, NULL });
  self->position = GST_CLOCK_TIME_NONE;
  return self;
}

static CuvMoment
moment_at (const CuvReporter *self, GstClockTime pts)
{
  const GstSegment *segment = &self->element->segment;

  if (segment->format != GST_FORMAT_TIME)
    return (CuvMoment){ pts, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };
  return (CuvMoment){ pts, gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts),
    gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts) };
}

/* Takes @fields. */
static void
post (CuvReporter *self, GstStructure *fields, const CuvMoment *at)
{
  gst_structure_set (fields, "timestamp", G_TYPE_UINT64, at->timestamp, "stream-time",
      G_TYPE_UINT64, at->stream_time, "running-time", G_TYPE_UINT64, at->running_time, NULL);
  gst_element_post_message (
      GST_ELEMENT (self->element), gst_message_new_element (GST_OBJECT (self->element), fields));
}

static GstStructure *
describe (const CuvReporter *self, const CuvMotionRegion *r)
{
  GstStructure *fields =
      gst_structure_new ("motion", "area", G_TYPE_INT, r->area, "velocity-x", G_TYPE_DOUBLE,
          (double) r->velocity_x, "velocity-y", G_TYPE_DOUBLE, (double) r->velocity_y, NULL);
  GValue zones = G_VALUE_INIT;

  if (!self->has_zones)
    return fields;

  g_value_init (&zones, GST_TYPE_ARRAY);
  for (int i = 0; self->names[i]; i++) {
    GValue name = G_VALUE_INIT;

    if (r->zones >> i & 1) {
      g_value_set_string (g_value_init (&name, G_TYPE_STRING), self->names[i]);
      gst_value_array_append_and_take_value (&zones, &name);
    }
  }
  gst_structure_take_value (fields, "zones", &zones);
  return fields;
}

static void
attach_regions (const CuvReporter *self, GstBuffer *buffer, const CuvMotionResult *result)
{
  for (int i = 0; i < result->n_regions; i++) {
    const CuvMotionRegion *r = &result->regions[i];
    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta (
        buffer, "motion", r->x, r->y, r->width, r->height);

    meta->id = i;
    gst_video_region_of_interest_meta_add_param (meta, describe (self, r));
  }
}

static void
post_regions (CuvReporter *self, const CuvMotionResult *result)
{
  GstStructure *fields =
      gst_structure_new ("motion", "fraction", G_TYPE_DOUBLE, (double) result->fraction, NULL);
  GValue regions = G_VALUE_INIT;

  g_value_init (&regions, GST_TYPE_ARRAY);
  for (int i = 0; i < result->n_regions; i++) {
    const CuvMotionRegion *r = &result->regions[i];
    GstStructure *region = describe (self, r);
    GValue value = G_VALUE_INIT;

    gst_structure_set (region, "x", G_TYPE_INT, r->x, "y", G_TYPE_INT, r->y, "width", G_TYPE_INT,
        r->width, "height", G_TYPE_INT, r->height, NULL);
    g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), region);
    gst_value_array_append_and_take_value (&regions, &value);
  }
  gst_structure_take_value (fields, "regions", &regions);
  post (self, fields, &self->last_motion);
}

static void
end_motion (CuvReporter *self)
{
  if (self->frames_to_end > 0)
    post (self, gst_structure_new_empty ("motion-ended"), &self->last_motion);
  self->frames_to_end = 0;
}

static void
post_motion (CuvReporter *self, const CuvMoment *now, const CuvMotionResult *result)
{
  if (result->n_regions > 0) {
    self->last_motion = *now;
    if (self->frames_to_end == 0)
      post (self, gst_structure_new_empty ("motion-began"), now);
    self->frames_to_end = QUIET_FRAMES;
    post_regions (self, result);
  } else if (self->frames_to_end > 1) {
    self->frames_to_end--;
  } else {
    end_motion (self);
  }
}

static void
post_change (CuvReporter *self, int zone, CuvEventChange change)
{
  const gboolean began = change == CUV_EVENT_BEGAN;

  if (change != CUV_EVENT_UNCHANGED)
    post (self,
        gst_structure_new (
            began ? "event-began" : "event-ended", "zone", G_TYPE_STRING, self->names[zone], NULL),
        began ? &self->zones[zone].first : &self->zones[zone].last);
}

static void
stop_events (CuvReporter *self)
{
  for (int i = 0; self->names[i]; i++)
    post_change (self, i, cuv_zone_stop (&self->zones[i]));
}

/* Brings the events up to @now, when there is motion in the zones whose bits are in @moving. Where
 * the running time is unknown or goes back, the time that has passed is taken to be @guess. */
static void
advance_events (CuvReporter *self, const CuvEventRules *rules, const CuvMoment *now,
    GstClockTime guess, unsigned moving)
{
  const gboolean is_known =
      GST_CLOCK_TIME_IS_VALID (now->running_time) && now->running_time > self->position;
  const GstClockTime elapsed = is_known ? now->running_time - self->position : guess;

  self->position = now->running_time;
  if (!rules)
    stop_events (self);
  for (int i = 0; rules && self->names[i]; i++)
    post_change (
        self, i, cuv_zone_advance (&self->zones[i], rules, elapsed, moving >> i & 1 ? now : NULL));
}

void
cuv_reporter_frame (
    CuvReporter *self, GstBuffer *frame, const CuvMotionResult *result, const CuvEventRules *rules)
{
  const CuvMoment now = moment_at (self, GST_BUFFER_PTS (frame));
  const GstClockTime duration = GST_BUFFER_DURATION (frame);
  unsigned moving = 0;

  for (int i = 0; i < result->n_regions; i++)
    moving |= result->regions[i].zones;
  attach_regions (self, frame, result);
  post_motion (self, &now, result);
  advance_events (self, rules, &now,
      duration > 0 && GST_CLOCK_TIME_IS_VALID (duration) ? duration : USUAL_DURATION, moving);
}

void
cuv_reporter_gap (CuvReporter *self, GstEvent *gap, const CuvEventRules *rules)
{
  GstClockTime start, duration;

  gst_event_parse_gap (gap, &start, &duration);
  if (!GST_CLOCK_TIME_IS_VALID (duration))
    duration = 0;

  const CuvMoment end = moment_at (self, start + duration);
  advance_events (self, rules, &end, duration, 0);
}

void
cuv_reporter_set_zones (CuvReporter *self, char **names)
{
  char **next = g_strdupv (*names ? names : (char *[]){ NO_ZONE, NULL });
  CuvZoneState kept[CUV_MOTION_MAX_ZONES] = { 0 };

  for (int i = 0; self->names[i]; i++) {
    int place = 0;

    while (next[place] && !g_str_equal (next[place], self->names[i]))
      place++;
    if (next[place])
      kept[place] = self->zones[i];
    else
      post_change (self, i, cuv_zone_stop (&self->zones[i]));
  }
  g_strfreev (self->names);
  self->names = next;
  self->has_zones = *names != NULL;
  memcpy (self->zones, kept, sizeof kept);
}

void
cuv_reporter_finish (CuvReporter *self)
{
  end_motion (self);
  stop_events (self);
  self->position = GST_CLOCK_TIME_NONE;
}

void
cuv_reporter_free (CuvReporter *self)
{
  g_strfreev (self->names);
  g_free (self);
}
