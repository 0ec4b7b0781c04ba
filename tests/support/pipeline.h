/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whole pipelines, and the frames that they deliver. */
#pragma once

#include "tests/support/harness.h"

G_BEGIN_DECLS

/* A source in which every frame differs. Caps may follow, after a comma. */
#define MOVING_SOURCE "videotestsrc name=source pattern=zone-plate kx2=20 ky2=30 horizontal-speed=1"

/* Every filter, each set to change the picture, as pieces of a launch line. NULL ends it. */
extern const char *const pipeline_filters[];

/* harness_init() and g_test_run(), under GStreamer's leaks tracer. A leak fails the program. */
void pipeline_tests_init (int *argc, char ***argv);
int pipeline_tests_run (void);

GstElement *pipeline_new (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Borrowed. */
GstElement *pipeline_child (GstElement *pipeline, const char *name);

/* Keeps the buffers that reach the element @name from now on, as GstSample, and maps none of them.
 * A flush empties the list. Read it while nothing streams; it lasts as long as the element. */
GPtrArray *pipeline_keep (GstElement *pipeline, const char *name);

/* Plays until the end or an error, and stops. Returns the error's text, if there was one. */
char *pipeline_try (GstElement *pipeline);

/* The same, where there must be none. */
void pipeline_play (GstElement *pipeline);

/* Plays @line, which must end in an error that matches the glob @pattern. */
void pipeline_assert_fails (const char *line, const char *pattern);

/* A line for each sample, with its timestamp and a checksum of its pixels. */
char *samples_describe (GPtrArray *samples);

/* Plays a line that ends in an element named `sink`, and describes what reached that. */
char *pipeline_output (const char *format, ...) G_GNUC_PRINTF (1, 2);

G_END_DECLS
