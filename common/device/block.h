/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Allocations. A block belongs to one stream: it is usable by work enqueued there after
 * cuv_block_new() and before cuv_block_free(). Other streams order themselves with events. */
#pragma once

#include "common/device/stream.h"

G_BEGIN_DECLS

typedef struct {
  guint8 *data; /* aligned to CUV_BLOCK_ALIGN; the content is undefined at first */
  gsize size;
  CuvBlockKind kind;
  CuvStream *stream;
} CuvBlock;

CuvBlock *cuv_block_new (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error);

/* A device block that holds a copy of @data, for tables made at set-up. Waits for @stream. */
CuvBlock *cuv_block_new_from (CuvStream *stream, const void *data, gsize size, GError **error);

/* Frees @block after the work enqueued on its stream, without stalling any other stream. */
void cuv_block_free (CuvBlock *block);

/* The bytes in live blocks of @kind. */
gsize cuv_device_allocated (CuvDevice *device, CuvBlockKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvBlock, cuv_block_free)

G_END_DECLS
