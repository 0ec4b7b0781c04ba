/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pool that we offer to whatever produces frames in system memory: a camera, a decoder. */
#pragma once

#include "common/device/stream.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* Answers an allocation query to @sinkpad with memory from cuv_allocator_new_for_producer(),
 * unless that would slow the producer down. */
gboolean cuv_pinned_pool_propose (
    GstPad *sinkpad, GstQuery *query, CuvStream *stream, gboolean is_mapped);

G_END_DECLS
