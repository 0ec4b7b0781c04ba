/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffer pools, each tied to one device and one stream. */
#pragma once

#include "common/memory/allocator.h"
#include "common/memory/frame-info.h"

G_BEGIN_DECLS

#define CUV_TYPE_POOL (cuv_pool_get_type ())
G_DECLARE_FINAL_TYPE (CuvPool, cuv_pool, CUV, POOL, GstBufferPool)

/* An active pool of @info's frames: in device memory with aligned rows and a GstVideoMeta if they
 * are on the device, and otherwise in pinned memory with @info's layout.
 *
 * It allocates @count buffers now, and more only if all of them are in use. */
CuvPool *cuv_pool_new (CuvStream *stream, const CuvFrameInfo *info, guint count, GError **error);

GstBuffer *cuv_pool_acquire (CuvPool *pool, GError **error);

/* Deactivates and unrefs *@pool, if there is one. Buffers that are in use stay valid. */
void cuv_pool_clear (CuvPool **pool);

/* An acquire_buffer() over that of @parent_class, which passes over buffers that a device is still
 * reading if it can. Behind a slow consumer that drops frames, the oldest is not the first free. */
GstFlowReturn cuv_pool_acquire_idle (GstBufferPoolClass *parent_class, GstBufferPool *pool,
    GstBuffer **buffer, GstBufferPoolAcquireParams *params);

G_END_DECLS
