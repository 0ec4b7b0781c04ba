/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/decoder.h"

#include <libavutil/display.h>
#include <math.h>
#include <string.h>

#include "tools/extract/demuxer.h"
#include "tools/extract/error.h"
#include "tools/extract/timeline.h"

/* H.264 holds back at most 16 frames. */
#define MAX_REPEATS 17

struct Decoder {
  GError **damage;
  Demuxer *demuxer;
  AVCodecContext *codec;
  AVPacket *packet;
  Complaints complaints;

  gboolean has_started, starts_midway, has_partial_packets, is_read, is_draining, uses_nvdec;
  int frames;
  gint64 last_time;
  GArray *intervals; /* of Interval */

  Nvdec *nvdec; /* NULL unless the codec is attached to it */
  AVPacket *first; /* NULL unless the codec may go on to another video */
  gboolean is_reused;
  int packets, repeats; /* those that are to give a frame, and those of the first */
};

static gboolean
open_codec (Decoder *self, int threads, GError **error)
{
  const AVCodecParameters *parameters = demuxer_stream (self->demuxer)->codecpar;
  const AVCodec *codec = avcodec_find_decoder (parameters->codec_id);
  const char *name = avcodec_get_name (parameters->codec_id);

  if (!codec)
    return FAIL (error, "FFmpeg's libraries here have no decoder for its codec (%s)", name);

  self->codec = avcodec_alloc_context3 (codec);
  self->codec->thread_count = threads;
  self->codec->opaque = &self->complaints;
  if (self->nvdec)
    nvdec_attach (self->nvdec, self->codec);
  return (avcodec_parameters_to_context (self->codec, parameters) >= 0 &&
             avcodec_open2 (self->codec, codec, NULL) >= 0) ||
      FAIL (error, "Its %s headers are damaged, or of a kind that FFmpeg cannot decode", name);
}

Decoder *
decoder_open (const char *path, int threads, Nvdec *nvdec, GError **damage, GError **error)
{
  g_autoptr (Decoder) self = g_new0 (Decoder, 1);

  self->damage = damage;
  self->packet = av_packet_alloc ();
  self->last_time = AV_NOPTS_VALUE;
  self->intervals = g_array_new (FALSE, FALSE, sizeof (Interval));
  if (!(self->demuxer = demuxer_open (path, damage, error)))
    return NULL;

  const AVStream *stream = demuxer_stream (self->demuxer);
  if (nvdec && nvdec_pays (nvdec, stream, demuxer_guess_frames (self->demuxer)) &&
      decoder_orientation (self) == ORIENTATION_UPRIGHT) {
    self->nvdec = nvdec;
    self->codec = nvdec_take (nvdec, stream);
  }
  if ((self->is_reused = self->codec != NULL))
    self->codec->opaque = &self->complaints;
  else if (!open_codec (self, threads, error))
    return NULL;
  return g_steal_pointer (&self);
}

/* A recording of a broadcast may start with frames that nothing can decode. */
static void
note_refusal (Decoder *self)
{
  if (self->frames > 0 || !self->starts_midway)
    NOTE_DAMAGE (self->damage, "Cannot decode it near frame %d, where it is damaged", self->frames);
}

static void
start (Decoder *self, AVPacket *packet)
{
  const AVStream *stream = demuxer_stream (self->demuxer);
  const AVCodecParameters *video = stream->codecpar;

  self->has_started = TRUE;
  self->starts_midway = !(packet->flags & AV_PKT_FLAG_KEY);
  if (!self->nvdec || !nvdec_can_follow (stream, packet))
    return;

  /* The video may replace its headers as it goes, and so may the last have. */
  memcpy (av_packet_new_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, video->extradata_size),
      video->extradata, video->extradata_size);
  self->first = av_packet_clone (packet);
  self->first->flags |= AV_PKT_FLAG_DISCARD;
}

/* A codec that has been drained needs a flush, which would close NVDEC's session. So it is given
 * the first packet again, as if the video were looping, until that has pushed the last frames out.
 */
static void
drain (Decoder *self)
{
  if (self->repeats++ == MAX_REPEATS)
    av_packet_free (&self->first);
  self->is_draining = !self->first || self->frames == self->packets;
  if (!(self->first && self->is_draining) && avcodec_send_packet (self->codec, self->first) < 0)
    note_refusal (self);
}

static gboolean
feed (Decoder *self, GError **error)
{
  AVPacket *packet = self->packet;

  self->is_read = self->is_read || !demuxer_read (self->demuxer, packet, error);
  if (self->is_read) {
    drain (self);
    return !*error;
  }

  if (!self->has_started)
    start (self, packet);
  self->packets += packet->size > 0 && !(packet->flags & AV_PKT_FLAG_DISCARD);
  self->has_partial_packets |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;

  /* An empty packet repeats a frame, but would tell the decoder that the video is over. */
  if (packet->size > 0 && avcodec_send_packet (self->codec, packet) < 0)
    note_refusal (self);
  return TRUE;
}

static void
note_frame (Decoder *self, const AVFrame *frame)
{
  gint64 time = frame->best_effort_timestamp;

  if (time != AV_NOPTS_VALUE && self->last_time != AV_NOPTS_VALUE) {
    double tick = av_q2d (demuxer_stream (self->demuxer)->time_base);
    Interval interval = { ((double) time - (double) self->last_time) * tick, self->frames - 1,
      libav_is_key_frame (frame) };

    g_array_append_val (self->intervals, interval);
  }
  self->last_time = time;
  self->frames++;
}

static void
check_times (Decoder *self)
{
  /* NVDEC would conceal without a complaint. */
  gboolean has_doubts = g_atomic_int_get (&self->complaints.any) || self->uses_nvdec;
  Suspicion suspicion = self->has_partial_packets ? SUSPICION_PACKETS
      : has_doubts                                ? SUSPICION_DECODER
                                                  : SUSPICION_NONE;
  const Interval *gap = timeline_find_gap (self->intervals, suspicion);

  if (gap && !demuxer_lists_durations (self->demuxer))
    NOTE_DAMAGE (self->damage,
        "The video is damaged, or was paused: it has a gap of %.2f s after frame %d", gap->seconds,
        gap->frame);
}

static AVFrame *
decode (Decoder *self, GError **error)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();

  for (int status; (status = avcodec_receive_frame (self->codec, frame)) < 0;) {
    if (status == AVERROR_EOF || (status == AVERROR (EAGAIN) && self->is_draining)) {
      check_times (self);
      return NULL;
    }
    if (status != AVERROR (EAGAIN))
      note_refusal (self);
    else if (!feed (self, error))
      return NULL;
  }
  note_frame (self, frame);
  return g_steal_pointer (&frame);
}

AVFrame *
decoder_next (Decoder *self, GError **error)
{
  g_autoptr (AVFrame) frame = decode (self, error);
  gboolean is_odd = (frame && frame->format == AV_PIX_FMT_CUDA && !nvdec_has_luma (frame)) ||
      (self->is_reused && !self->first);

  self->uses_nvdec |= self->is_reused || self->codec->pix_fmt == AV_PIX_FMT_CUDA;
  if (!*error && self->uses_nvdec && (is_odd || *self->damage || self->complaints.any)) {
    g_set_error_literal (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "NVDEC cannot decode it");
    return NULL;
  }
  if (!frame && !*error && self->first && self->uses_nvdec)
    nvdec_keep (self->nvdec, g_steal_pointer (&self->codec));
  return g_steal_pointer (&frame);
}

gboolean
decoder_uses_nvdec (const Decoder *self)
{
  return self->uses_nvdec;
}

/* Like OpenCV, this takes only an angle from the matrix, and only a right one. */
Orientation
decoder_orientation (const Decoder *self)
{
  const gint32 *matrix = libav_display_matrix (demuxer_stream (self->demuxer));
  double anticlockwise = matrix ? round (av_display_rotation_get (matrix)) : 0;

  if (fabs (anticlockwise) == 180)
    return ORIENTATION_HALF_TURN;
  if (fabs (anticlockwise) == 90)
    return anticlockwise > 0 ? ORIENTATION_TURN_LEFT : ORIENTATION_TURN_RIGHT;
  return ORIENTATION_UPRIGHT;
}

double
decoder_fraction (const Decoder *self)
{
  return demuxer_fraction (self->demuxer);
}

void
decoder_free (Decoder *self)
{
  avcodec_free_context (&self->codec);
  av_packet_free (&self->packet);
  av_packet_free (&self->first);
  g_clear_pointer (&self->demuxer, demuxer_free);
  g_array_unref (self->intervals);
  g_free (self);
}
