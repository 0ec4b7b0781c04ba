/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/libav.h"

static void
on_log (void *context, int level, const char *format, va_list args)
{
  if (level > AV_LOG_ERROR || !context)
    return;

  const AVClass *class = *(const AVClass **) context;
  if (class == avcodec_get_class ()) {
    Complaints *complaints = ((AVCodecContext *) context)->opaque;

    if (complaints)
      g_atomic_int_set (&complaints->any, TRUE);
  } else if (class == avformat_get_class ()) {
    const AVFormatContext *demuxer = context;
    Complaints *complaints = demuxer->opaque;

    if (complaints && !complaints->any)
      *complaints = (Complaints){ TRUE, avio_tell (demuxer->pb) };
  }
}

void
libav_init (void)
{
#if LIBAVFORMAT_VERSION_MAJOR < 58
  av_register_all ();
#endif
  av_log_set_callback (on_log);
}

int
libav_index_length (AVStream *stream, gint64 *end)
{
#if LIBAVFORMAT_VERSION_MAJOR < 59
  int length = stream->nb_index_entries;
  const AVIndexEntry *last = length ? &stream->index_entries[length - 1] : NULL;
#else
  int length = avformat_index_get_entries_count (stream);
  const AVIndexEntry *last = avformat_index_get_entry (stream, length - 1);
#endif

  *end = last ? last->pos + last->size : 0;
  return length;
}

const gint32 *
libav_display_matrix (const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 100)
  return (const gint32 *) av_stream_get_side_data (stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#else
  const AVPacketSideData *side = av_packet_side_data_get (stream->codecpar->coded_side_data,
      stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);

  return side ? (const gint32 *) side->data : NULL;
#endif
}

gboolean
libav_is_key_frame (const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
  return (frame->flags & AV_FRAME_FLAG_KEY) != 0;
#else
  return frame->key_frame;
#endif
}

void
libav_free_context (AVCodecContext *context)
{
  avcodec_free_context (&context);
}

void
libav_free_frame (AVFrame *frame)
{
  av_frame_free (&frame);
}

void
libav_free_packet (AVPacket *packet)
{
  av_packet_free (&packet);
}
