/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-plane.h"
#include "cuv-stream.h"

G_BEGIN_DECLS

/**
 * CUV_MAX_PLANES:
 *
 * The most planes that an image has.
 *
 * Since: 0.2
 */
#define CUV_MAX_PLANES 4

/**
 * CUV_MAX_SIZE:
 *
 * The largest width or height. It keeps every pixel count and pitch within an int.
 *
 * Since: 0.2
 */
#define CUV_MAX_SIZE 32768

/**
 * CuvFormat:
 *
 * A pixel format. There is one of each, so they can be compared by address.
 *
 * Since: 0.2
 */
typedef struct _CuvFormat CuvFormat;

/**
 * CuvColor:
 * @kr: the weight of red in luma. It is BT.601's for formats that are not YUV.
 * @kb: the weight of blue
 * @limited_range: whether black and white are 16 and 235, in eight bits
 * @cosited_x: whether a chroma sample lies on its first column of luma, rather than between two
 * @cosited_y: the same for rows
 *
 * What an image's samples mean.
 *
 * Since: 0.2
 */
typedef struct {
  float kr, kb;
  gboolean limited_range;
  gboolean cosited_x, cosited_y;
} CuvColor;

/**
 * CuvImageDesc:
 * @format: the pixel format
 * @width: the width in pixels
 * @height: the height in pixels
 * @color: what the samples mean
 *
 * All that an operator needs to know before it sees pixels.
 *
 * Since: 0.2
 */
typedef struct {
  const CuvFormat *format;
  int width, height;
  CuvColor color;

  /*< private >*/
  int _reserved[3];
} CuvImageDesc;

/**
 * CuvImage:
 * @desc: its format and size
 * @planes: its planes, in GStreamer's order. Those that the format lacks have no data.
 *
 * A view of pixels on a device. It owns nothing, and can be copied into a kernel's arguments.
 *
 * Since: 0.2
 */
typedef struct {
  CuvImageDesc desc;
  CuvPlane planes[CUV_MAX_PLANES];
} CuvImage;

/**
 * cuv_format_get_name:
 * @format: a format
 *
 * Returns: the format as in the caps, or "FLOW"
 *
 * Since: 0.2
 */
const char *cuv_format_get_name (const CuvFormat *format);

/**
 * cuv_stream_copy_image:
 * @stream: a stream
 * @dst: where the pixels go
 * @src: an image of the same format and size
 *
 * Enqueues a copy of every plane.
 *
 * Since: 0.2
 */
void cuv_stream_copy_image (CuvStream *stream, const CuvImage *dst, const CuvImage *src);

G_END_DECLS
