/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bridge to upstream's nvcodec plugin and its libgstcuda, which is opened at run time.
 *
 * Upstream calls that library unstable, and has changed it under one soname. With a version that
 * we do not know, its memory is only ever mapped on the CPU, as any other element's would be. */
#pragma once

#include "common/device/foreign.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

#define CUV_NVCODEC_CONTEXT_TYPE "gst.cuda.context"

gboolean cuv_nvcodec_owns (GstMemory *memory);

/* NULL unless @memory is nvcodec's, of a version that we know, on a device that we can open. */
CuvDevice *cuv_nvcodec_memory_device (GstMemory *memory);

/* Posts a warning, once for each @element, if @buffer is from an nvcodec that we do not know. */
void cuv_nvcodec_warn_if_unknown (GstElement *element, GstBuffer *buffer);

/* If @memory is nvcodec's and on @stream's device, sets @data to its address there, and orders
 * @stream after its producer. The pixels stay as they are while its buffer lives. */
CuvReach cuv_nvcodec_import (GstMemory *memory, CuvStream *stream, guint8 **data);

/* Maps a buffer from one of nvcodec's pools so that a copy on a stream of @device can fill it.
 * The copy must have finished before the unmap. */
gboolean cuv_nvcodec_map_target (GstBuffer *buffer, CuvDevice *device, GstMapInfo *map);

gboolean cuv_nvcodec_is_pool (GstBufferPool *pool);

/* One of nvcodec's pools, in the CUDA context that @context holds. NULL if there can be none. */
GstBufferPool *cuv_nvcodec_pool_new (GstContext *context);

/* A context that makes nvcodec's elements allocate where our kernels can read; left alone, they
 * create a CUDA context of their own. NULL if nvcodec has no elements, or cannot take one. */
GstContext *cuv_nvcodec_context_new (CuvDevice *device);

G_END_DECLS
