/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/image.h"

#include <libavutil/pixdesc.h>

#include "tools/extract/error.h"
#include "tools/extract/exif.h"
#include "tools/extract/jpeg.h"

#define MAX_BYTES (G_MAXINT - AV_INPUT_BUFFER_PADDING_SIZE)

static enum AVCodecID
identify (const char *data)
{
  static const struct {
    const char *start;
    enum AVCodecID codec;
  } signatures[] = {
    { "\xff\xd8\xff", AV_CODEC_ID_MJPEG },
    { "\x89PNG", AV_CODEC_ID_PNG },
    { "BM", AV_CODEC_ID_BMP },
    { "II*", AV_CODEC_ID_TIFF },
    { "MM", AV_CODEC_ID_TIFF },
  };

  for (guint i = 0; i < G_N_ELEMENTS (signatures); i++) {
    if (g_str_has_prefix (data, signatures[i].start))
      return signatures[i].codec;
  }
  return AV_CODEC_ID_NONE;
}

static AVFrame *
decode (enum AVCodecID id, GBytes *file)
{
  const AVCodec *codec = avcodec_find_decoder (id);
  Complaints complaints = { 0 };
  g_autoptr (AVCodecContext) context = avcodec_alloc_context3 (codec);
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  g_autoptr (AVFrame) frame = av_frame_alloc ();

  if (g_bytes_get_size (file) > MAX_BYTES ||
      av_new_packet (packet, (int) g_bytes_get_size (file)) < 0)
    return NULL;
  memcpy (packet->data, g_bytes_get_data (file, NULL), packet->size);

  /* Or a file that is cut short would give a part of its picture. TIFF's decoder would then refuse
   * every tag that it does not know, so only its complaints are heard. */
  if (id == AV_CODEC_ID_TIFF)
    context->opaque = &complaints;
  else
    context->err_recognition = AV_EF_EXPLODE;
  if (avcodec_open2 (context, codec, NULL) < 0 || avcodec_send_packet (context, packet) < 0 ||
      avcodec_receive_frame (context, frame) < 0 || complaints.any)
    return NULL;
  return g_steal_pointer (&frame);
}

/* swscale would dither. OpenCV keeps the high byte, but leaves colour TIFFs to libtiff, which
 * rounds. */
static Picture *
narrow (const AVFrame *frame, const AVPixFmtDescriptor *format, gboolean is_tiff)
{
  const gboolean has_color = format->nb_components >= 3, rounds = is_tiff && has_color;
  Picture *rgb = picture_new (frame->width, frame->height, 3);
  g_autofree guint16 *deep = g_new (guint16, frame->width);

  for (int y = 0; y < frame->height; y++) {
    for (int c = 0; c < 3; c++) {
      guint8 *row = picture_row (rgb, y) + c;

      av_read_image_line (deep, (const guint8 **) frame->data, frame->linesize, format, 0, y,
          has_color ? c : 0, frame->width, FALSE);
      for (int x = 0; x < frame->width; x++)
        row[3 * x] = rounds ? (deep[x] + 128) / 257 : deep[x] >> 8;
    }
  }
  return rgb;
}

static Picture *
read_with_libav (enum AVCodecID id, GBytes *file, struct SwsContext **cache, GError **error)
{
  g_autoptr (AVFrame) frame = decode (id, file);

  if (!frame) {
    g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
        "It is damaged, or a kind of %s file that FFmpeg cannot read", avcodec_get_name (id));
    return NULL;
  }

  const AVPixFmtDescriptor *format = av_pix_fmt_desc_get (frame->format);
  if (format->comp[0].depth == 16)
    return narrow (frame, format, id == AV_CODEC_ID_TIFF);
  return color_to_rgb (frame, cache, error);
}

Picture *
image_read (const char *path, gboolean luma_is_enough, struct SwsContext **cache, GError **error)
{
  Orientation orientation = ORIENTATION_UPRIGHT;
  Picture *picture = NULL;
  char *data;
  gsize size;

  /* A pipe would block for ever. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error_literal (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "It is not a file");
    return NULL;
  }
  if (!g_file_get_contents (path, &data, &size, error))
    return NULL;

  g_autoptr (GBytes) file = g_bytes_new_take (data, size);
  enum AVCodecID id = identify (data);

  if (id == AV_CODEC_ID_NONE)
    g_set_error_literal (
        error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "It is not a JPEG, PNG, BMP or TIFF file");
  else if (id == AV_CODEC_ID_MJPEG)
    picture = jpeg_decode (file, luma_is_enough, &orientation, error);
  else
    picture = read_with_libav (id, file, cache, error);

  if (id == AV_CODEC_ID_PNG)
    orientation = exif_png_orientation ((const guint8 *) data, size);
  else if (id == AV_CODEC_ID_TIFF)
    orientation = exif_tiff_orientation ((const guint8 *) data, size);
  return picture ? picture_orient (picture, orientation) : NULL;
}
