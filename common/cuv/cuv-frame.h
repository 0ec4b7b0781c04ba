/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * CuvFlowDirection:
 * @CUV_FLOW_FORWARD: this (x + u, y + v) = previous (x, y)
 * @CUV_FLOW_BACKWARD: previous (x + u, y + v) = this (x, y)
 *
 * One of the flow fields that cudaflowtvl1 can attach to a frame.
 */
typedef enum {
  CUV_FLOW_FORWARD,
  CUV_FLOW_BACKWARD,
} CuvFlowDirection;

/**
 * CuvFrame:
 *
 * A buffer's picture or flow, where it lies on its device. Work on it is enqueued between a begin
 * and an end, which order it against the pipeline without blocking the host. It keeps its memory
 * alive, and serves one thread at a time; several frames may read one buffer at once.
 */
#define CUV_TYPE_FRAME (cuv_frame_get_type ())
G_DECLARE_FINAL_TYPE (CuvFrame, cuv_frame, CUV, FRAME, GObject)

/**
 * cuv_frame_new:
 * @buffer: a buffer from an element of ours or of nvcodec's, or from a #CuvSource
 * @caps: its caps, which have the feature memory:CUDAMemory
 * @error: for the reason of a failure
 *
 * Returns: (transfer full): @buffer's picture, or %NULL
 */
CuvFrame *cuv_frame_new (GstBuffer *buffer, const GstCaps *caps, GError **error);

/**
 * cuv_frame_new_flow:
 * @buffer: a buffer that has passed cudaflowtvl1
 * @direction: the field to take
 * @error: for the reason of a failure
 *
 * Flow has one plane, with two floats (u, v) for each pixel, in pixels. It is read-only.
 *
 * Returns: (transfer full): @buffer's flow, or %NULL
 */
CuvFrame *cuv_frame_new_flow (GstBuffer *buffer, CuvFlowDirection direction, GError **error);

/**
 * cuv_buffer_has_flow:
 * @buffer: any buffer
 * @direction: the field to look for
 *
 * Returns: whether @buffer carries that flow. The first frame of a stream carries none.
 */
gboolean cuv_buffer_has_flow (GstBuffer *buffer, CuvFlowDirection direction);

/**
 * cuv_frame_new_confidence:
 * @buffer: a buffer that has passed cudaflowtvl1 with confidence=true
 * @direction: the flow whose confidence to take
 * @error: for the reason of a failure
 *
 * Confidence is a read-only GRAY32F picture, with a value from 0 to 1 for each vector of the flow.
 * It is low where a pixel is occluded, leaves the frame or matches badly.
 *
 * Returns: (transfer full): the confidence of @buffer's flow, or %NULL
 *
 * Since: 0.2
 */
CuvFrame *cuv_frame_new_confidence (GstBuffer *buffer, CuvFlowDirection direction, GError **error);

/**
 * cuv_buffer_has_confidence:
 * @buffer: any buffer
 * @direction: the flow to look at
 *
 * Returns: whether @buffer carries that flow, and a confidence for it
 *
 * Since: 0.2
 */
gboolean cuv_buffer_has_confidence (GstBuffer *buffer, CuvFlowDirection direction);

/**
 * cuv_buffer_get_flow_span:
 * @buffer: any buffer
 * @previous_pts: (out) (optional): the timestamp of the earlier of the flow's two frames
 * @pts: (out) (optional): that of the later, which is @buffer's own unless it has been retimed
 *
 * Flow spans more than one frame's duration where frames were dropped before cudaflowtvl1: divide
 * it by the difference to get a speed. A frame that had no timestamp gives GST_CLOCK_TIME_NONE.
 *
 * Returns: whether @buffer carries flow. If not, both are GST_CLOCK_TIME_NONE.
 */
gboolean cuv_buffer_get_flow_span (
    GstBuffer *buffer, GstClockTime *previous_pts, GstClockTime *pts);

/**
 * cuv_frame_copy:
 * @frame: a frame
 * @error: for the reason of a failure
 *
 * Copies the pixels into new memory on the same device. It allocates, but does not wait for the
 * pixels.
 *
 * Returns: (transfer full): a writable frame that shares nothing with @frame, or %NULL
 *
 * Since: 0.2
 */
CuvFrame *cuv_frame_copy (CuvFrame *frame, GError **error);

/**
 * cuv_frame_download:
 * @frame: a frame that is not between a begin and an end
 * @plane: a plane's number, from 0
 * @destination: (type guintptr): host memory for the plane's rows, with no gaps between them
 * @error: for the reason of a failure
 *
 * Copies a plane to the host, and waits for that.
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_frame_download (CuvFrame *frame, guint plane, gpointer destination, GError **error);

/**
 * cuv_frame_begin_read:
 * @frame: a frame that is not between a begin and an end
 * @stream: (nullable): a cudaStream_t or CUstream of the frame's device, which must exist until the
 *   end. %NULL is the default stream.
 * @error: for the reason of a failure
 *
 * Orders the work that @stream is given from now on after the work that produces the pixels.
 * On CUV_DEVICE_CPU it ignores @stream, and waits.
 *
 * Returns: whether it succeeded
 */
gboolean cuv_frame_begin_read (CuvFrame *frame, gpointer stream, GError **error);

/**
 * cuv_frame_begin_write:
 * @frame: a frame of a buffer that was writable, such as one from cuv_source_acquire()
 * @stream: (nullable): as for cuv_frame_begin_read()
 * @error: for the reason of a failure
 *
 * Like cuv_frame_begin_read(), and also orders @stream after every earlier reader.
 *
 * Returns: whether it succeeded
 */
gboolean cuv_frame_begin_write (CuvFrame *frame, gpointer stream, GError **error);

/**
 * cuv_frame_end:
 * @frame: a frame
 * @error: for the reason of a failure
 *
 * Says that all work on the pixels has been enqueued. Whatever reads what it wrote, or reuses the
 * memory, runs after it. Call it before pushing a buffer that was written; otherwise the frame's
 * last unref is enough. Without a begin, it does nothing.
 *
 * Returns: whether it succeeded
 */
gboolean cuv_frame_end (CuvFrame *frame, GError **error);

/**
 * cuv_frame_get_device_id:
 * @frame: a frame
 *
 * Returns: the CUDA device's number, or CUV_DEVICE_CPU
 */
int cuv_frame_get_device_id (CuvFrame *frame);

/**
 * cuv_frame_get_format:
 * @frame: a frame
 *
 * Returns: the format as in the caps, or "FLOW"
 */
const char *cuv_frame_get_format (CuvFrame *frame);

/**
 * cuv_frame_get_width:
 * @frame: a frame
 *
 * Returns: the width in pixels
 */
int cuv_frame_get_width (CuvFrame *frame);

/**
 * cuv_frame_get_height:
 * @frame: a frame
 *
 * Returns: the height in pixels
 */
int cuv_frame_get_height (CuvFrame *frame);

/**
 * cuv_frame_get_n_planes:
 * @frame: a frame
 *
 * Returns: the number of planes, which are in GStreamer's order
 */
guint cuv_frame_get_n_planes (CuvFrame *frame);

/**
 * cuv_frame_get_data:
 * @frame: a frame that is between a begin and an end
 * @plane: a plane's number, from 0
 *
 * Returns: (transfer none): the address of the plane's first row, for work on the stream
 */
gpointer cuv_frame_get_data (CuvFrame *frame, guint plane);

/**
 * cuv_frame_get_pitch:
 * @frame: a frame
 * @plane: a plane's number, from 0
 *
 * Returns: the bytes from the start of one row to the start of the next
 */
int cuv_frame_get_pitch (CuvFrame *frame, guint plane);

/**
 * cuv_frame_get_plane_size:
 * @frame: a frame
 * @plane: a plane's number, from 0
 * @row_bytes: (out) (optional): the bytes of a row that hold pixels
 * @rows: (out) (optional): the number of rows
 *
 * Gives a plane's size as cudaMemcpy2D() wants it.
 */
void cuv_frame_get_plane_size (CuvFrame *frame, guint plane, int *row_bytes, int *rows);

G_END_DECLS
