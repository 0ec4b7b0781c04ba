/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/nvdec.h"

#include <libavutil/hwcontext.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

/* The CPU decodes a smaller frame as quickly as NVDEC hands it over. */
#define LEAST_FRAME_PIXELS (640 * 360)

/* A video that is worth a session of its own has this many pixels for each core. */
#define LEAST_VIDEO_PIXELS 50e6

#define H264_NAL_IDR 5

struct Nvdec {
  AVBufferRef *device;
  int cores, held;
  AVCodecParameters *last; /* of the last video */
  AVCodecParameters *kept_for;
  AVCodecContext *kept;
};

AVBufferRef *
nvdec_open_device (int gpu)
{
  g_autofree char *name = g_strdup_printf ("%d", gpu);
  AVDictionary *options = NULL;
  AVBufferRef *nvdec = NULL;

  /* FFmpeg knows the option from 4.4 on. */
  if (avutil_version () < AV_VERSION_INT (56, 70, 100))
    return NULL;

  av_dict_set (&options, "primary_ctx", "1", 0);
  av_hwdevice_ctx_create (&nvdec, AV_HWDEVICE_TYPE_CUDA, name, options, 0);
  av_dict_free (&options);
  return nvdec;
}

/* These standards fix every bit of the result. MPEG-2 and MPEG-4 leave the rounding open. */
static gboolean
is_exact (enum AVCodecID codec)
{
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9;
}

/* H.264 as MP4 and Matroska store it: with its headers apart, and four bytes of length to a unit.
 */
static gboolean
is_avc (const AVCodecParameters *video)
{
  return video->codec_id == AV_CODEC_ID_H264 && video->extradata_size > 4 &&
      video->extradata[0] == 1 && (video->extradata[4] & 3) == 3;
}

static gboolean
are_alike (const AVCodecParameters *a, const AVCodecParameters *b)
{
  return is_avc (a) && is_avc (b) && a->width == b->width && a->height == b->height &&
      a->color_range == b->color_range && a->extradata_size == b->extradata_size &&
      memcmp (a->extradata, b->extradata, a->extradata_size) == 0;
}

Nvdec *
nvdec_new (AVBufferRef *device, int cores, int held)
{
  Nvdec *self = g_new (Nvdec, 1);

  *self = (Nvdec){ av_buffer_ref (device), cores, held, avcodec_parameters_alloc (),
    avcodec_parameters_alloc () };
  return self;
}

gboolean
nvdec_pays (Nvdec *self, const AVStream *stream, double frames)
{
  const AVCodecParameters *video = stream->codecpar;
  const double pixels = (double) video->width * video->height;
  const gboolean is_worth_a_session = are_alike (video, self->last) ||
      (self->kept && are_alike (video, self->kept_for)) ||
      pixels * frames >= LEAST_VIDEO_PIXELS * self->cores;

  avcodec_parameters_copy (self->last, video);
  return is_worth_a_session && is_exact (video->codec_id) &&
      (video->format == AV_PIX_FMT_YUV420P || video->format == AV_PIX_FMT_YUVJ420P) &&
      video->field_order <= AV_FIELD_PROGRESSIVE && pixels >= LEAST_FRAME_PIXELS;
}

void
nvdec_attach (const Nvdec *self, AVCodecContext *codec)
{
  codec->hw_device_ctx = av_buffer_ref (self->device);
  codec->thread_count = 1;
#if LIBAVCODEC_VERSION_MAJOR >= 58
  codec->extra_hw_frames = self->held;
#endif
}

/* A key frame may also be a mere recovery point, which leaves the decoder's references alone. */
gboolean
nvdec_can_follow (const AVStream *stream, const AVPacket *first)
{
  for (gint64 at = 0; is_avc (stream->codecpar) && at + 4 < first->size;
       at += 4 + (gint64) AV_RB32 (first->data + at)) {
    if ((first->data[at + 4] & 0x1f) == H264_NAL_IDR)
      return TRUE;
  }
  return FALSE;
}

void
nvdec_keep (Nvdec *self, AVCodecContext *codec)
{
  avcodec_free_context (&self->kept);
  avcodec_parameters_from_context (self->kept_for, codec);
  codec->opaque = NULL;
  self->kept = codec;
}

AVCodecContext *
nvdec_take (Nvdec *self, const AVStream *stream)
{
  return are_alike (stream->codecpar, self->kept_for) ? g_steal_pointer (&self->kept) : NULL;
}

/* libavcodec crops such a frame only at the right and the bottom. */
gboolean
nvdec_has_luma (const AVFrame *frame)
{
  const AVHWFramesContext *frames = (const AVHWFramesContext *) frame->hw_frames_ctx->data;

  return frames->sw_format == AV_PIX_FMT_NV12 && !frame->crop_left && !frame->crop_top;
}

void
nvdec_free (Nvdec *self)
{
  avcodec_free_context (&self->kept);
  avcodec_parameters_free (&self->kept_for);
  avcodec_parameters_free (&self->last);
  av_buffer_unref (&self->device);
  g_free (self);
}
