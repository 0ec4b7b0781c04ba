/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pictures in the CPU's memory, and the steps that denseflow takes on them, with OpenCV's results
 * to the last bit. */
#pragma once

#include <glib.h>

/* What stands a picture upright, by EXIF's numbers. */
typedef enum {
  ORIENTATION_UPRIGHT = 1,
  ORIENTATION_MIRROR,
  ORIENTATION_HALF_TURN,
  ORIENTATION_FLIP,
  ORIENTATION_TRANSPOSE,
  ORIENTATION_TURN_RIGHT,
  ORIENTATION_TRANSVERSE,
  ORIENTATION_TURN_LEFT,
} Orientation;

typedef struct {
  int width, height;
  int channels; /* 1 for gray, 3 for RGB */
  gboolean is_limited; /* black is 16 and white is 235 */
  guint8 *data;
  int stride;
  GBytes *owner; /* of the data */
  gboolean is_on_gpu; /* NVDEC's: then it is upright and gray, and only a Chain can read it */
} Picture;

/* Its rows have room to spare, for SIMD code that writes whole vectors. */
Picture *picture_new (int width, int height, int channels);

static inline guint8 *
picture_row (const Picture *picture, int y)
{
  return picture->data + (gsize) y * picture->stride;
}

/* These three consume @picture. It is the result if there is nothing to do. */

/* As cv::cvtColor(). */
Picture *picture_to_gray (Picture *picture);

Picture *picture_orient (Picture *picture, Orientation orientation);

/* As cv::resize() with INTER_LINEAR. */
Picture *picture_resize (Picture *picture, int width, int height);

void picture_free (Picture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)
