/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts what happens, and prints it. Any thread may call these. */
#pragma once

#include "tools/extract/video.h"

typedef struct Progress Progress;

/* On a terminal, keeps a bar with the time left on standard error. */
Progress *progress_new (const Options *options, int videos);

/* One more frame or flow has been written, which is @share of its video. */
void progress_advance (Progress *progress, double share);

/* Takes back the shares of a video that is over, however it went. */
void progress_retract (Progress *progress, double shares);

void progress_extracted (Progress *progress, const Video *video, int count, const char *where);
void progress_warn (Progress *progress, const Video *video, const GError *error);
void progress_skipped (Progress *progress, const Video *video);
void progress_failed (Progress *progress, const Video *video, const GError *error);

/* Prints the totals, frees @progress, and returns how many videos failed. */
int progress_finish (Progress *progress);
