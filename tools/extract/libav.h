/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* FFmpeg's libraries, from 3.4 on, and what they say only in their log. */
#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

/* The errors that a demuxer or a decoder has logged, and then worked round. Point the `opaque` of
 * its context at one of these, which starts zeroed. */
typedef struct {
  gboolean any; /* atomic */
  gint64 position; /* a demuxer's: how far it had read at the first */
} Complaints;

/* Also silences the log. */
void libav_init (void);

/* The index of @stream's packets: how many it lists, and where in the file the last one ends. */
int libav_index_length (AVStream *stream, gint64 *end);

/* NULL if @stream has none. */
const gint32 *libav_display_matrix (const AVStream *stream);

gboolean libav_is_key_frame (const AVFrame *frame);

void libav_free_context (AVCodecContext *context);
void libav_free_frame (AVFrame *frame);
void libav_free_packet (AVPacket *packet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVCodecContext, libav_free_context)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVFrame, libav_free_frame)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVPacket, libav_free_packet)
