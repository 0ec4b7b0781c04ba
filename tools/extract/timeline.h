/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells frames that are lost from a frame rate that varies. */
#pragma once

#include <glib.h>

/* From one frame to the next. */
typedef struct {
  double seconds;
  int frame; /* the number of the earlier one */
  gboolean ends_at_key_frame;
} Interval;

/* What else is wrong with a video. */
typedef enum {
  SUSPICION_NONE,
  SUSPICION_DECODER, /* it has missed a reference frame, or concealed something */
  SUSPICION_PACKETS, /* the container says that some are incomplete */
} Suspicion;

/* The first of a whole video's @intervals in which frames have been lost, or NULL. */
const Interval *timeline_find_gap (const GArray *intervals, Suspicion suspicion);
