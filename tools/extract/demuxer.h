/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures inside decodebin that it does not report. */
#pragma once

#include <gst/gst.h>

/* Has @decodebin post an error for an MP4's zeroed frames. Call it before that starts. */
void demuxer_watch (GstElement *decodebin);

/* Whether a demuxer anywhere in @bin has stopped without giving a stream. decodebin drops the
 * errors of an element that it is still plugging in, and then waits for ever. */
gboolean demuxer_has_quit (GstElement *bin);
