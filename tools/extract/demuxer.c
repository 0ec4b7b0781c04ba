/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/demuxer.h"

#include <libavutil/avstring.h>

#include "tools/extract/error.h"

#define AVI_FRAMES_UNKNOWN 0x40000000 /* what FFmpeg states when it writes to a pipe */

struct Demuxer {
  GError **damage;
  AVIOContext *file;
  gint64 size;
  AVFormatContext *format;
  AVStream *stream;
  Complaints complaints;

  gint64 indexed, packets; /* how many the index lists, and how many have been read */
  gint64 last_dts;
  gboolean last_is_partial;
};

static gboolean
is_format (const Demuxer *self, const char *name)
{
  return av_match_name (name, self->format->iformat->name);
}

/* Only this file is read: a name is never a URL or a pattern, and a playlist leads nowhere. */
static gboolean
open_file (Demuxer *self, const char *path, GError **error)
{
  g_autofree char *url = g_strconcat ("file:", path, NULL);
  AVDictionary *options = NULL;
  int status = avio_open (&self->file, url, AVIO_FLAG_READ);

  if (status < 0)
    return FAIL (error, "%s", av_err2str (status));

  self->size = avio_size (self->file);
  self->format = avformat_alloc_context ();
  self->format->pb = self->file;
  av_dict_set (&options, "protocol_whitelist", "none", 0);
  av_dict_set (&options, "pattern_type", "none", 0);
  status = avformat_open_input (&self->format, url, NULL, &options);
  av_dict_free (&options);
  return status >= 0 ||
      FAIL (error,
          self->size
              ? "It is not a video, or it is cut short or damaged. A list's name must end in .txt"
              : "It is empty");
}

/* The cover of an album is a video stream too. */
static AVStream *
find_video (const AVFormatContext *format)
{
  for (guint i = 0; i < format->nb_streams; i++) {
    AVStream *stream = format->streams[i];

    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
      return stream;
  }
  return NULL;
}

/* Before any packet is read, because reading adds to the index. */
static void
check_index (Demuxer *self)
{
  AVStream *stream = find_video (self->format);
  gint64 end = 0;

  self->indexed = stream ? libav_index_length (stream, &end) : 0;
  if (end > self->size && (is_format (self, "mov") || is_format (self, "avi")))
    NOTE_DAMAGE (self->damage, "The file is cut short, by at least %" G_GINT64_FORMAT " bytes",
        end - self->size);
}

static gboolean
choose_stream (Demuxer *self, GError **error)
{
  if (avformat_find_stream_info (self->format, NULL) < 0)
    return FAIL (error, "It is not a video, or it is cut short or damaged");
  if (!(self->stream = find_video (self->format)))
    return FAIL (error, "It has no video track");

  for (guint i = 0; i < self->format->nb_streams; i++) {
    if (self->format->streams[i] != self->stream)
      self->format->streams[i]->discard = AVDISCARD_ALL;
  }
  return TRUE;
}

Demuxer *
demuxer_open (const char *path, GError **damage, GError **error)
{
  g_autoptr (Demuxer) self = g_new0 (Demuxer, 1);

  self->damage = damage;
  if (!open_file (self, path, error))
    return NULL;

  /* Complaints about the headers, which many sound files draw, are not heard. */
  self->format->opaque = &self->complaints;
  check_index (self);
  return choose_stream (self, error) ? g_steal_pointer (&self) : NULL;
}

const AVStream *
demuxer_stream (const Demuxer *self)
{
  return self->stream;
}

gboolean
demuxer_lists_durations (const Demuxer *self)
{
  return (is_format (self, "mov") && self->stream->nb_frames > 0) || is_format (self, "gif") ||
      is_format (self, "apng");
}

/* AVI's demuxer skips damage without a word, and numbers the frames that are left. The header's
 * count includes the empty frames by which the rate varies, and the index does not. */
static gint64
count_lost_avi_frames (const Demuxer *self)
{
  gint64 stated = self->stream->nb_frames;

  if (self->packets <= self->indexed)
    return self->indexed - self->packets;
  return stated < AVI_FRAMES_UNKNOWN ? stated - (self->last_dts + 1) : 0;
}

/* A live recording states no duration, and may stop anywhere. */
static void
check_end (Demuxer *self, int status)
{
  gboolean is_abrupt = status != AVERROR_EOF || self->complaints.any || self->last_is_partial;
  gint64 lost = is_format (self, "avi") ? count_lost_avi_frames (self) : 0;

  if (lost > 0)
    NOTE_DAMAGE (self->damage,
        "The file is damaged or cut short: it lacks %" G_GINT64_FORMAT " of its frames", lost);
  else if (is_abrupt && self->format->duration > 0 &&
      self->format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM)
    NOTE_DAMAGE (self->damage, "The file is cut short, or damaged near byte %" G_GINT64_FORMAT,
        self->complaints.any ? self->complaints.position : avio_tell (self->file));
  else if (status != AVERROR_EOF && !avio_feof (self->file))
    NOTE_DAMAGE (
        self->damage, "The file is damaged near byte %" G_GINT64_FORMAT, avio_tell (self->file));
}

gboolean
demuxer_read (Demuxer *self, AVPacket *packet, GError **error)
{
  int status;

  do {
    av_packet_unref (packet);
    status = av_read_frame (self->format, packet);
  } while (
      status == AVERROR (EAGAIN) || (status >= 0 && packet->stream_index != self->stream->index));

  if (self->file->error < 0)
    return FAIL (error, "Cannot read it: %s", av_err2str (self->file->error));
  if (status < 0) {
    check_end (self, status);
    return FALSE;
  }

  /* The demuxer reads ahead, so a complaint may come before the packets that precede its cause. */
  if (self->complaints.any && packet->pos >= self->complaints.position)
    NOTE_DAMAGE (
        self->damage, "The file is damaged near byte %" G_GINT64_FORMAT, self->complaints.position);

  self->packets++;
  self->last_is_partial = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  if (packet->dts != AV_NOPTS_VALUE)
    self->last_dts = packet->dts;
  return TRUE;
}

double
demuxer_guess_frames (const Demuxer *self)
{
  if (self->stream->nb_frames > 0 || self->format->duration <= 0)
    return (double) self->stream->nb_frames;
  return (double) self->format->duration / AV_TIME_BASE *
      av_q2d (av_guess_frame_rate (self->format, self->stream, NULL));
}

double
demuxer_fraction (const Demuxer *self)
{
  return CLAMP ((double) avio_tell (self->file) / (double) MAX (self->size, 1), 0, 1);
}

void
demuxer_free (Demuxer *self)
{
  avformat_close_input (&self->format);
  avio_closep (&self->file);
  g_free (self);
}
