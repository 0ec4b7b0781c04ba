/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our GstAllocator, and the GstMemory that it makes. */
#pragma once

#include "common/memory/compat.h"
#include "common/memory/memory-private.h"

G_BEGIN_DECLS

#define CUV_MEMORY_TYPE "CuvMemory"

#define CUV_TYPE_ALLOCATOR (cuv_allocator_get_type ())
G_DECLARE_FINAL_TYPE (CuvAllocator, cuv_allocator, CUV, ALLOCATOR, GstAllocator)

/* An allocator of one kind of memory on one stream.
 *
 * It recycles freed memory of the size last asked for. A buffer pool alone is not enough: it drops
 * every buffer that comes back while a copy of it (after a tee, say) still shares the memory. */
GstAllocator *cuv_allocator_new (CuvStream *stream, CuvBlockKind kind);

/* Pinned memory for a producer to fill. It starts on a page, as capture drivers need. If
 * @is_mapped, kernels are to read it where it is, rather than from a copy on the device. */
GstAllocator *cuv_allocator_new_for_producer (CuvStream *stream, gboolean is_mapped);

/* gst_allocator_alloc(), with the reason for a failure. */
GstMemory *cuv_allocator_alloc (GstAllocator *allocator, gsize size, GError **error);

/* Read-only memory round someone else's, as in cuv_memory_private_new_wrapped(). Its copies are
 * @allocator's own. */
GstMemory *cuv_allocator_wrap (GstAllocator *allocator, CuvBlockKind kind, const void *data,
    gsize size, CuvEvent *written, GBytes *owner);

/* Frees the recycled memory, and keeps no more until the next allocation. */
void cuv_allocator_trim (GstAllocator *allocator);

/* The block behind @memory; NULL if that is not one of ours. */
const CuvBlock *cuv_memory_block (GstMemory *memory);

/* Whether @memory is ours, and from an allocator that is mapped. */
gboolean cuv_memory_is_mapped (GstMemory *memory);

/* Whether work on a device has yet to finish reading @memory. FALSE if that is not one of ours. */
gboolean cuv_memory_is_being_read (GstMemory *memory);

/* cuv_memory_private_begin() and cuv_memory_private_end() for one of our memories on @stream's
 * device. Returns the address of its first byte, for work on @stream. */
guint8 *cuv_memory_begin (GstMemory *memory, CuvAccess access, CuvStream *stream);
void cuv_memory_end (GstMemory *memory, CuvAccess access, CuvEvent *event);

G_END_DECLS
