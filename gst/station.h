/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each of our elements has, whatever its base class: a device, a lane on it, and the
 * properties that choose the one and watch the other. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/device/counters.h"
#include "common/memory/context.h"
#include "common/memory/lane.h"

G_BEGIN_DECLS

#define CUV_AUTHOR "The gst-cudavision authors"

enum {
  CUV_PROP_DEVICE_ID = 1,
  CUV_PROP_STATS,
  CUV_PROP_MEASURE_TIME,
  CUV_PROP_AFTER_STATION,
};

typedef struct {
  GstElement *element;
  CuvDeviceChoice choice;
  gint measure_time, has_explained; /* atomic */
  gboolean has_failed, has_had_input;

  /* Written under the element's object lock. */
  CuvLane *lane; /* from cuv_station_open() to the stop */
  CuvCounters last_run;
} CuvStation;

void cuv_station_install_properties (GObjectClass *klass);
void cuv_station_set_property (CuvStation *station, guint id, const GValue *value);
void cuv_station_get_property (CuvStation *station, guint id, GValue *value);

void cuv_station_init (CuvStation *station, GstElement *element);

/* On the way to PAUSED. Posts its own error. */
gboolean cuv_station_start (CuvStation *station);

/* When caps arrive. Chooses the device and makes the lane, if that is still to do. */
gboolean cuv_station_open (CuvStation *station, GError **error);

void cuv_station_stop (CuvStation *station);

/* The element's query() and sink_event(). They chain up to @parent. */
gboolean cuv_station_query (
    CuvStation *station, GstBaseTransformClass *parent, GstPadDirection direction, GstQuery *query);
gboolean cuv_station_sink_event (
    CuvStation *station, GstBaseTransformClass *parent, GstEvent *event);

/* Round the work on one frame. The end submits it, takes the @error (or NULL) that it met, and
 * posts any failure. If it @counts, the stats gain a frame. */
void cuv_station_begin_frame (CuvStation *station, GstBuffer *input);
gboolean cuv_station_end_frame (CuvStation *station, gboolean counts, GError *error);

void cuv_element_class_add_pads (gpointer klass, const char *sink_caps, const char *src_caps);

/* Posts @error on the bus, under the GStreamer error code nearest to it. */
void cuv_element_post_error (gpointer element, const GError *error);

G_END_DECLS
