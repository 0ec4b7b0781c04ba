/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/color.h"

#include <libavutil/pixdesc.h>

#include "tools/extract/error.h"

static void
swap_red_and_blue (Picture *picture)
{
  for (int y = 0; y < picture->height; y++) {
    guint8 *pixel = picture_row (picture, y);

    for (const guint8 *end = pixel + 3 * picture->width; pixel < end; pixel += 3) {
      const guint8 first = pixel[0];

      pixel[0] = pixel[2];
      pixel[2] = first;
    }
  }
}

/* OpenCV asks swscale for BGR, which it rounds differently from RGB.
 *
 * OpenCV never tells it the matrix, so that is BT.601 whatever the video's size or tags. The range
 * is passed on here, because to ignore it as OpenCV does clips the shadows and the highlights. */
Picture *
color_to_rgb (const AVFrame *frame, struct SwsContext **cache, GError **error)
{
  const int width = frame->width, height = frame->height;
  int *from_matrix, *to_matrix, from_full, to_full, brightness, contrast, saturation;

  *cache = sws_getCachedContext (*cache, width, height, frame->format, width, height,
      AV_PIX_FMT_BGR24, SWS_BICUBIC, NULL, NULL, NULL);
  if (!*cache) {
    g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
        "FFmpeg cannot convert its frames, which are %s at %dx%d",
        av_get_pix_fmt_name (frame->format), width, height);
    return NULL;
  }

  if (frame->color_range == AVCOL_RANGE_JPEG &&
      sws_getColorspaceDetails (*cache, &from_matrix, &from_full, &to_matrix, &to_full, &brightness,
          &contrast, &saturation) >= 0 &&
      !from_full)
    sws_setColorspaceDetails (*cache, sws_getCoefficients (SWS_CS_ITU601), TRUE,
        sws_getCoefficients (SWS_CS_ITU601), to_full, brightness, contrast, saturation);

  Picture *rgb = picture_new (width, height, 3);
  sws_scale (*cache, (const guint8 *const *) frame->data, frame->linesize, 0, height,
      (guint8 *[4]){ rgb->data }, (int[4]){ rgb->stride });
  swap_red_and_blue (rgb);
  return rgb;
}

static Picture *
wrap_luma (const AVFrame *frame)
{
  Picture *luma = g_new (Picture, 1);

  *luma = (Picture){ frame->width, frame->height, 1, .data = frame->data[0], frame->linesize[0],
    g_bytes_new_with_free_func (frame->data[0],
        (gsize) frame->linesize[0] * (frame->height - 1) + frame->width,
        (GDestroyNotify) libav_free_frame, av_frame_clone (frame)) };
  return luma;
}

static Picture *
narrow_luma (const AVFrame *frame, int shift)
{
  const int width = frame->width;
  Picture *luma = picture_new (width, frame->height, 1);

  for (int y = 0; y < frame->height; y++) {
    const guint16 *deep = (const guint16 *) (frame->data[0] + (gsize) y * frame->linesize[0]);
    guint8 *row = picture_row (luma, y);

    for (int x = 0; x < width; x++)
      row[x] = MIN ((GUINT16_FROM_LE (deep[x]) + (1 << (shift - 1))) >> shift, 255);
  }
  return luma;
}

Picture *
color_take_luma (const AVFrame *frame)
{
  const AVPixFmtDescriptor *format = av_pix_fmt_desc_get (frame->format);
  const AVComponentDescriptor *y = &format->comp[0];
  const gboolean is_on_gpu = frame->format == AV_PIX_FMT_CUDA;

  if (!is_on_gpu &&
      ((format->flags & ~AV_PIX_FMT_FLAG_ALPHA) != AV_PIX_FMT_FLAG_PLANAR ||
          frame->linesize[0] < 0 || y->step > 2))
    return NULL;

  Picture *luma = y->step == 2 ? narrow_luma (frame, y->depth + y->shift - 8) : wrap_luma (frame);
  luma->is_on_gpu = is_on_gpu;
  luma->is_limited =
      frame->color_range != AVCOL_RANGE_JPEG && !g_str_has_prefix (format->name, "yuvj");
  return luma;
}
