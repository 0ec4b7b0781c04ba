/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memories that one stretch of work on a stream touches, ordered against their other users. */
#pragma once

#include "common/memory/allocator.h"

G_BEGIN_DECLS

typedef struct CuvAccesses CuvAccesses;

/* @owner, which may be NULL, is the element to name in logs and warnings. It must outlive this. */
CuvAccesses *cuv_accesses_new (CuvStream *stream, GstElement *owner);

/* Any accesses that are still open last until the work enqueued so far has run. */
void cuv_accesses_free (CuvAccesses *accesses);

CuvStream *cuv_accesses_stream (const CuvAccesses *accesses);
GstElement *cuv_accesses_owner (const CuvAccesses *accesses);

/* cuv_memory_begin(), for one of our memories on the stream's device. */
guint8 *cuv_accesses_add (CuvAccesses *accesses, GstMemory *memory, CuvAccess access);

/* For a buffer that has no events to protect it: keeps it from its producer until the work has run.
 * The caller keeps it alive until cuv_accesses_end(), so that it stays writable until then. */
void cuv_accesses_borrow (CuvAccesses *accesses, GstBuffer *buffer);

/* Notes that every access so far lasts until @end. */
void cuv_accesses_end (CuvAccesses *accesses, CuvEvent *end);

/* Waits until the buffers that ended accesses borrowed have been let go. */
void cuv_accesses_return_borrowed (CuvAccesses *accesses);

G_END_DECLS
