/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's video decoder, through libavcodec. Its frames stay on the GPU.
 *
 * To open and close a session holds up the whole GPU for about a tenth of a second, in which it
 * could have made the flow of a short clip. So a job keeps its session for videos that are alike.
 */
#pragma once

#include "tools/extract/libav.h"

/* An AVHWDeviceContext on the GPU's primary context, or NULL if there can be none. Call it before
 * the plugin opens that GPU: FFmpeg refuses a context that is in use without its own flags. */
AVBufferRef *nvdec_open_device (int gpu);

/* One job's use of it. */
typedef struct Nvdec Nvdec;

/* The GPU has @cores to decode for it otherwise. The job may keep @held frames at once. */
Nvdec *nvdec_new (AVBufferRef *device, int cores, int held);

/* Takes note of the next video, which has about this many @frames. Returns whether NVDEC gives the
 * CPU's very frames, and sooner. */
gboolean nvdec_pays (Nvdec *nvdec, const AVStream *stream, double frames);

/* Before avcodec_open2(). Where the GPU turns out to lack the codec or the size, libavcodec decodes
 * on the CPU. */
void nvdec_attach (const Nvdec *nvdec, AVCodecContext *codec);

/* Whether a video that starts with @first depends on nothing that a decoder has seen before. */
gboolean nvdec_can_follow (const AVStream *stream, const AVPacket *first);

/* Takes a @codec that has given all of a video's frames, without being drained. */
void nvdec_keep (Nvdec *nvdec, AVCodecContext *codec);

/* That codec, if @stream has the same headers. Otherwise NULL. */
AVCodecContext *nvdec_take (Nvdec *nvdec, const AVStream *stream);

/* Whether the first plane of a frame on the GPU is the picture's luma, in 8 bits. */
gboolean nvdec_has_luma (const AVFrame *frame);

void nvdec_free (Nvdec *nvdec);
