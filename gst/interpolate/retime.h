/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Playing faster or slower: the times in events and queries, on the two sides of an element. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* What takes @input on the sink pad takes @output on the source pad. */
typedef struct {
  int input, output;
} CuvSpeed;

CuvSpeed cuv_speed_from_rate (double rate);

/* An input's time as the output has it. None stays none. */
GstClockTime cuv_retime (CuvSpeed speed, GstClockTime time);

/* Each takes @event, and returns it as the other pad should have it. A segment that is not in time
 * becomes one that is, from zero. */
GstEvent *cuv_retime_downstream_event (CuvSpeed speed, GstEvent *event);
GstEvent *cuv_retime_upstream_event (CuvSpeed speed, GstEvent *event);

/* Converts upstream's answer to a query about the position, the duration or seeking. */
void cuv_retime_answer (CuvSpeed speed, GstQuery *query);

G_END_DECLS
