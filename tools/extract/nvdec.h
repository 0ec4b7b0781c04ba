/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's video decoder, through libavcodec. Its frames stay on the GPU. */
#pragma once

#include "tools/extract/libav.h"

/* An AVHWDeviceContext on the GPU's primary context, or NULL if there can be none. Call it before
 * the plugin opens that GPU: FFmpeg refuses a context that is in use without its own flags. */
AVBufferRef *nvdec_open (int gpu);

/* Whether it gives the CPU's very frames for this stream, and sooner. */
gboolean nvdec_pays (const AVStream *stream);

/* Before avcodec_open2(). The caller may keep @held frames at once. Where the GPU turns out to lack
 * the codec or the size, libavcodec decodes on the CPU. */
void nvdec_attach (AVBufferRef *nvdec, AVCodecContext *codec, int held);

/* Whether the first plane of a frame on the GPU is the picture's luma, in 8 bits. */
gboolean nvdec_has_luma (const AVFrame *frame);
