/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* JPEG files, through libjpeg as OpenCV's are, and so with the same pixels and the same bytes. */
#pragma once

#include "tools/extract/picture.h"

/* As cv::imencode(), of gray or RGB. */
GBytes *jpeg_encode (const Picture *picture, GError **error);

/* As cv::imdecode(), but not yet upright. It is RGB, or luma if that is enough and the file has it.
 * A file that is cut short is an error. */
Picture *jpeg_decode (
    GBytes *file, gboolean luma_is_enough, Orientation *orientation, GError **error);
