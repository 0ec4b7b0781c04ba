/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushing pictures through elements with GstHarness. */
#pragma once

#include <gst/check/gstharness.h>

#include "common/memory/frame-info.h"
#include "tests/support/picture.h"
#include "tests/support/test.h"

G_BEGIN_DECLS

/* test_init() and gst_init(). */
void harness_init (int *argc, char ***argv);

/* Whether cudaglsink has anywhere to draw. */
gboolean harness_has_display (void);

/* A harness round a launch line, with a bus for the functions below. */
GstHarness *harness_new (const char *format, ...) G_GNUC_PRINTF (1, 2);
void harness_free (GstHarness *harness);

/* System-memory caps at 30 frames a second that say all that @desc does. */
GstCaps *harness_caps (const CuvImageDesc *desc);

/* Pageable memory with the default strides. */
GstBuffer *harness_buffer (const Picture *picture);

/* The pixels of any CPU-mappable buffer. */
Picture *harness_picture (GstBuffer *buffer, const CuvFrameInfo *info);

/* Pushes @picture, after new caps if they differ from the last. */
GstFlowReturn harness_push (GstHarness *harness, const Picture *picture);

/* The same for a @buffer of @desc, which it takes. */
GstFlowReturn harness_push_buffer (
    GstHarness *harness, const CuvImageDesc *desc, GstBuffer *buffer);

/* What the harness's last output caps say. */
CuvFrameInfo harness_output_info (GstHarness *harness);

Picture *harness_pull (GstHarness *harness);

/* A push that must succeed, and a pull. */
Picture *harness_process (GstHarness *harness, const Picture *picture);

/* The text of the next error or warning on the bus; NULL if there is none. */
char *harness_pop_message (GstHarness *harness, GstMessageType type);

/* Asserts that an error has been posted whose text matches the glob @pattern. */
void harness_assert_error (GstHarness *harness, const char *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, harness_free)

G_END_DECLS
