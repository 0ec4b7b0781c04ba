/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memories that one stretch of work on a stream touches, ordered against their other users. */
#pragma once

#include "common/device/foreign.h"
#include "common/memory/allocator.h"
#include "common/memory/frame-info.h"

G_BEGIN_DECLS

typedef struct CuvUses CuvUses;

CuvUses *cuv_uses_new (CuvStream *stream);

/* Any uses that are still open last until the work enqueued so far has run. */
void cuv_uses_free (CuvUses *uses);

/* cuv_memory_begin(), for one of our memories on the stream's device. */
guint8 *cuv_uses_add (CuvUses *uses, GstMemory *memory, CuvAccess access);

/* Sets @image to @buffer's planes where they are, unless the stream cannot reach them there. */
CuvReach cuv_uses_locate (CuvUses *uses, GstBuffer *buffer, const CuvImageDesc *desc,
    const CuvLayout *layout, CuvAccess access, CuvImage *image);

/* Notes that every use so far lasts until @end. */
void cuv_uses_end (CuvUses *uses, CuvEvent *end);

/* Waits until the buffers that ended uses borrowed, those that are not ours, have been let go. */
void cuv_uses_give_back (CuvUses *uses);

/* The device that holds @memory, ours or nvcodec's; NULL for any other memory. */
CuvDevice *cuv_memory_device (GstMemory *memory);

G_END_DECLS
