/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One element's stream, and the frames that it has in flight.
 *
 * For each frame: read and write buffers, enqueue work on the stream, then submit. The queue orders
 * that work against every other user of those buffers, and copies pixels that kernels cannot use
 * where they are. The buffers must live until the submit. It serves one thread at a time. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* How far the host may run ahead of a queue's device. */
#define CUV_FRAMES_IN_FLIGHT 3

/* The buffers that a pool needs so that a producer never waits for the one it gets. */
#define CUV_POOL_BUFFERS (CUV_FRAMES_IN_FLIGHT + 1)

/* The fewest with which it still writes one frame while the last is being read. */
#define CUV_POOL_FEWEST_BUFFERS 2

typedef struct CuvQueue CuvQueue;

/* @owner is as for cuv_accesses_new(). */
CuvQueue *cuv_queue_new (CuvDevice *device, GstElement *owner, GError **error);

/* Waits for the queue's own work. */
void cuv_queue_free (CuvQueue *queue);

CuvStream *cuv_queue_stream (const CuvQueue *queue);

/* Whether the next frames add to the stream's CUV_COUNTER_DEVICE_TIME. */
void cuv_queue_set_timed (CuvQueue *queue, gboolean is_timed);

/* Gives kernels @buffer's pixels, until the submit. */
gboolean cuv_queue_read (
    CuvQueue *queue, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error);

/* Gives kernels an image to overwrite, which is @buffer's pixels or is copied there at the submit.
 */
gboolean cuv_queue_write (
    CuvQueue *queue, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error);

/* Gives kernels an image in device memory, until the submit. */
gboolean cuv_queue_new_scratch (
    CuvQueue *queue, const CuvImageDesc *desc, CuvImage *image, GError **error);

/* Gives copies @memory to overwrite. It must be ours, and of this device. */
guint8 *cuv_queue_write_memory (CuvQueue *queue, GstMemory *memory);

/* Enqueues a copy between two buffers of the same frames, in any kinds of memory. Unless @image is
 * NULL, it also gives kernels those pixels to read. */
gboolean cuv_queue_copy (CuvQueue *queue, GstBuffer *dst, const CuvFrameInfo *dst_info,
    GstBuffer *src, const CuvFrameInfo *src_info, CuvImage *image, GError **error);

/* Ends a frame, even one that failed, and reports any failure of the stream so far. Blocks while
 * more than CUV_FRAMES_IN_FLIGHT frames are unfinished, or for a kind that needs_host_wait. */
gboolean cuv_queue_submit (CuvQueue *queue, GError **error);

/* Between frames: for how long the last but one has been unfinished, or zero if it has finished. */
GstClockTime cuv_queue_lag (const CuvQueue *queue);

/* Between frames: lets go of the temporary memory that was kept for frames of earlier sizes. */
void cuv_queue_trim (CuvQueue *queue);

/* Between frames: waits until the queue holds no producer's buffer. */
void cuv_queue_return_borrowed (CuvQueue *queue);

/* Between frames: waits for all of them, and reports any failure. */
gboolean cuv_queue_finish (CuvQueue *queue, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvQueue, cuv_queue_free)

G_END_DECLS
