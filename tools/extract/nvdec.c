/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/nvdec.h"

#include <libavutil/hwcontext.h>

/* The CPU decodes a smaller frame as quickly as NVDEC hands it over, and a shorter video in the
 * time that NVDEC takes to open. */
#define LEAST_FRAME_PIXELS (640 * 360)
#define LEAST_VIDEO_PIXELS 50e6

AVBufferRef *
nvdec_open (int gpu)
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

gboolean
nvdec_pays (const AVStream *stream)
{
  const AVCodecParameters *video = stream->codecpar;
  const double pixels = (double) video->width * video->height;

  return is_exact (video->codec_id) &&
      (video->format == AV_PIX_FMT_YUV420P || video->format == AV_PIX_FMT_YUVJ420P) &&
      video->field_order <= AV_FIELD_PROGRESSIVE && pixels >= LEAST_FRAME_PIXELS &&
      (stream->nb_frames <= 0 || pixels * (double) stream->nb_frames >= LEAST_VIDEO_PIXELS);
}

void
nvdec_attach (AVBufferRef *nvdec, AVCodecContext *codec, int held)
{
  codec->hw_device_ctx = av_buffer_ref (nvdec);
  codec->thread_count = 1;
#if LIBAVCODEC_VERSION_MAJOR >= 58
  codec->extra_hw_frames = held;
#endif
}

/* libavcodec crops such a frame only at the right and the bottom. */
gboolean
nvdec_has_luma (const AVFrame *frame)
{
  const AVHWFramesContext *frames = (const AVHWFramesContext *) frame->hw_frames_ctx->data;

  return frames->sw_format == AV_PIX_FMT_NV12 && !frame->crop_left && !frame->crop_top;
}
