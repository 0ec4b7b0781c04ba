/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the pixel formats that decoders give to pictures. */
#pragma once

#include <libswscale/swscale.h>

#include "tools/extract/libav.h"
#include "tools/extract/picture.h"

/* RGB, as cv::VideoCapture makes it. @cache starts as NULL, and is for sws_freeContext(). */
Picture *color_to_rgb (const AVFrame *frame, struct SwsContext **cache, GError **error);

/* The luma plane, in place if it has 8 bits. NULL if @frame has none. */
Picture *color_take_luma (const AVFrame *frame);
