/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-frame.h"

G_BEGIN_DECLS

/**
 * CuvTensorLayout:
 * @CUV_TENSOR_NCHW: of shape (1, 3, height, width)
 * @CUV_TENSOR_NHWC: of shape (1, height, width, 3)
 *
 * The order of a tensor's dimensions.
 *
 * Since: 0.2
 */
typedef enum {
  CUV_TENSOR_NCHW,
  CUV_TENSOR_NHWC,
} CuvTensorLayout;

/**
 * CuvTensorType:
 * @CUV_TENSOR_FLOAT32: IEEE 754 single precision
 * @CUV_TENSOR_FLOAT16: half precision
 *
 * The type of a tensor's values.
 *
 * Since: 0.2
 */
typedef enum {
  CUV_TENSOR_FLOAT32,
  CUV_TENSOR_FLOAT16,
} CuvTensorType;

/**
 * CuvTensorInfo:
 * @layout: the order of its dimensions
 * @type: the type of its values
 * @width: its columns
 * @height: its rows
 * @scale_x: the frame's pixels to one of its columns
 * @scale_y: the frame's pixels to one of its rows
 * @offset_x: where its left edge lies in the frame, which is negative if it has a border there
 * @offset_y: where its top edge lies
 *
 * The tensor that cudatensor has made of a frame. A place (x, y) in it, measured from its top left
 * corner, is (x * @scale_x + @offset_x, y * @scale_y + @offset_y) in the frame.
 *
 * Since: 0.2
 */
typedef struct {
  CuvTensorLayout layout;
  CuvTensorType type;
  int width, height;
  double scale_x, scale_y, offset_x, offset_y;

  /*< private >*/
  gpointer _reserved[GST_PADDING];
} CuvTensorInfo;

/**
 * cuv_buffer_get_tensor_info:
 * @buffer: any buffer
 * @info: (out caller-allocates): for the description
 *
 * Returns: whether @buffer carries a tensor. If not, @info is all zeros.
 *
 * Since: 0.2
 */
gboolean cuv_buffer_get_tensor_info (GstBuffer *buffer, CuvTensorInfo *info);

/**
 * cuv_frame_new_tensor:
 * @buffer: a buffer that has passed cudatensor
 * @error: for the reason of a failure
 *
 * The tensor is read-only, and starts at the address of plane 0 with no gaps in it. Take its shape
 * from cuv_buffer_get_tensor_info(): the frame's own format and size describe only the storage.
 *
 * Returns: (transfer full): @buffer's tensor, or %NULL
 *
 * Since: 0.2
 */
CuvFrame *cuv_frame_new_tensor (GstBuffer *buffer, GError **error);

G_END_DECLS
