/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Meeting other users of CUDA in the same process. */
#pragma once

#include "common/device/block.h"

G_BEGIN_DECLS

typedef enum {
  CUV_INACCESSIBLE, /* on another device, or not device memory at all */
  CUV_ACCESSIBLE_TO_COPIES, /* on this GPU, in another context: only copies may read it */
  CUV_ACCESSIBLE_TO_KERNELS,
} CuvAccessible;

/* Asks the driver what work on @device can do with @pointer. */
CuvAccessible cuv_device_accessible (CuvDevice *device, const void *pointer);

/* The same for @size bytes that may be anywhere. Copies reach other GPUs and the host too, so this
 * is CUV_INACCESSIBLE only for memory that does not exist. */
CuvAccessible cuv_device_range_accessible (CuvDevice *device, const void *pointer, gsize size);

/* Whether the CPU can read the first and the last of those bytes. */
gboolean cuv_host_can_read (const void *pointer, gsize size);

/* Checks that work on @device can use @size bytes at @pointer, and finds their @kind. */
gboolean cuv_device_check_range (
    CuvDevice *device, const void *pointer, gsize size, CuvBlockKind *kind, GError **error);

/* Lets the streams of every device of this back end copy from someone else's host memory as they
 * do from pinned memory. Some devices cannot, and some kinds of memory cannot be pinned. */
gboolean cuv_device_register (CuvDevice *device, void *pointer, gsize size, GError **error);

/* After the last copy, and before the memory goes. This may stall the whole device. */
void cuv_device_unregister (CuvDevice *device, void *pointer);

/* Someone else's CUstream, for waits and events only. It must outlive the result. On the CPU,
 * @cuda_stream is ignored and the result stands for the calling thread, so that its waits block. */
CuvStream *cuv_stream_borrow (CuvDevice *device, void *cuda_stream, GError **error);

/* The CUcontext of a CUDA device, and the CUstream of one of its streams. NULL on the CPU. */
void *cuv_device_cuda_context (CuvDevice *device);
void *cuv_stream_cuda_stream (CuvStream *stream);

/* The number of GPUs that the driver shows, whatever CUV_BACKEND says. It creates no context. */
int cuv_cuda_device_count (void);

G_END_DECLS
