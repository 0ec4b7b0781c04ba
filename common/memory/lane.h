/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One element's stream, and the frames that it has in flight.
 *
 * For each frame: read and write buffers, enqueue work on the stream, then submit. The lane orders
 * that work against every other user of those buffers. It serves one thread at a time. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* How far the host may run ahead of a lane's device. */
#define CUV_FRAMES_IN_FLIGHT 3

/* The buffers that a pool needs so that a producer never waits for the one it gets. */
#define CUV_POOL_BUFFERS (CUV_FRAMES_IN_FLIGHT + 1)

/* The fewest with which it still writes one frame while the last is being read. */
#define CUV_POOL_FEWEST_BUFFERS 2

typedef struct CuvLane CuvLane;

CuvLane *cuv_lane_new (CuvDevice *device, GError **error);

/* Waits for the lane's own work. */
void cuv_lane_free (CuvLane *lane);

CuvStream *cuv_lane_stream (const CuvLane *lane);

/* Whether the next frames add to the stream's CUV_COUNTER_DEVICE_TIME. */
void cuv_lane_set_timed (CuvLane *lane, gboolean is_timed);

/* Gives kernels @buffer's pixels, until the submit.
 *
 * Aligned memory of this device (ours, mapped or not, or nvcodec's) is used where it is. Anything
 * else is copied.
 * The lane may take a reference, so make changes that need a writable @buffer first. */
gboolean cuv_lane_read (
    CuvLane *lane, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error);

/* Enqueues a copy of @buffer's pixels, wherever they are, to @dst. */
gboolean cuv_lane_copy_from (CuvLane *lane, GstBuffer *buffer, const CuvFrameInfo *info,
    const CuvImage *dst, GError **error);

/* Gives work on the stream @buffer to overwrite. It must come from a CuvPool of this device. */
gboolean cuv_lane_write (
    CuvLane *lane, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error);

/* Ends a frame, even one that failed, and reports any failure of the stream so far. Blocks only
 * while more than CUV_FRAMES_IN_FLIGHT frames are unfinished. */
gboolean cuv_lane_submit (CuvLane *lane, GError **error);

/* Between frames: for how long the last but one has been left unfinished. Zero if it has finished.
 */
GstClockTime cuv_lane_lag (const CuvLane *lane);

/* Between frames: waits until the lane holds no producer's buffer. */
void cuv_lane_give_back (CuvLane *lane);

/* Between frames: waits for all of them, and reports any failure. */
gboolean cuv_lane_finish (CuvLane *lane, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvLane, cuv_lane_free)

G_END_DECLS
