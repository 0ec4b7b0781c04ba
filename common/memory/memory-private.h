/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The private data of our memories: a block, and the events that say who is still using it.
 *
 * Device work is bracketed by begin() and end(), which never block. A CPU map does block, and
 * shows device memory through a pinned mirror. All functions are thread-safe. */
#pragma once

#include "common/device/block.h"

G_BEGIN_DECLS

typedef enum {
  CUV_ACCESS_READ,
  CUV_ACCESS_WRITE,
} CuvAccess;

typedef struct CuvMemoryPrivate CuvMemoryPrivate;

CuvMemoryPrivate *cuv_memory_private_new (
    CuvStream *stream, CuvBlockKind kind, gsize size, GError **error);

/* Someone else's memory, which is ready at @written. It holds @owner until its last use has ended.
 */
CuvMemoryPrivate *cuv_memory_private_new_wrapped (
    const CuvBlock *foreign, CuvEvent *written, GBytes *owner);

/* Frees the block once its last users have finished, without waiting for them. */
void cuv_memory_private_free (CuvMemoryPrivate *priv);

const CuvBlock *cuv_memory_private_block (const CuvMemoryPrivate *priv);

/* Whether a read has yet to finish. */
gboolean cuv_memory_private_is_being_read (CuvMemoryPrivate *priv);

/* Orders @stream after the last write and, for CUV_ACCESS_WRITE, after the reads as well. */
void cuv_memory_private_begin (CuvMemoryPrivate *priv, CuvAccess access, CuvStream *stream);

/* Notes that the access lasts until @event. */
void cuv_memory_private_end (CuvMemoryPrivate *priv, CuvAccess access, CuvEvent *event);

/* Waits until the host can see the current bytes, or change them. */
guint8 *cuv_memory_private_map (CuvMemoryPrivate *priv, CuvAccess access, GError **error);
void cuv_memory_private_unmap (CuvMemoryPrivate *priv, CuvAccess access);

G_END_DECLS
