/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* They need FILE and size_t. */
#include <jpeglib.h>

#include <jerror.h>

#include "tools/extract/error.h"
#include "tools/extract/exif.h"

#define QUALITY 95 /* OpenCV's default, and so denseflow's */
#define EXIF_MARKER (JPEG_APP0 + 1)
#define EXIF_START "Exif\0"
#define MAX_PIXELS (16384 * 16384)

typedef struct {
  struct jpeg_error_mgr manager;
  jmp_buf escape;
} Errors;

typedef struct {
  struct jpeg_compress_struct compress;
  Errors errors;
  unsigned char *data;
  unsigned long size;
} Writing;

typedef struct {
  struct jpeg_decompress_struct decompress;
  Errors errors;
  Picture *picture;
} Reading;

static void
on_error (j_common_ptr common)
{
  longjmp (((Errors *) common->err)->escape, 1);
}

/* libjpeg would fill the rest of the picture with gray. */
static void
on_message (j_common_ptr common, int level)
{
  if (common->err->msg_code == JWRN_HIT_MARKER)
    on_error (common);
}

static struct jpeg_error_mgr *
catch_errors (Errors *errors)
{
  jpeg_std_error (&errors->manager);
  errors->manager.error_exit = on_error;
  errors->manager.emit_message = on_message;
  return &errors->manager;
}

static void
explain (j_common_ptr common, const char *what, GError **error)
{
  char message[JMSG_LENGTH_MAX];

  common->err->format_message (common, message);
  g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "%s (%s)", what, message);
}

static gboolean
compress (Writing *self, const Picture *picture)
{
  j_compress_ptr jpeg = &self->compress;

  jpeg->err = catch_errors (&self->errors);
  if (setjmp (self->errors.escape))
    return FALSE;

  jpeg_create_compress (jpeg);
  jpeg_mem_dest (jpeg, &self->data, &self->size);
  jpeg->image_width = picture->width;
  jpeg->image_height = picture->height;
  jpeg->input_components = picture->channels;
  jpeg->in_color_space = picture->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (jpeg);
  jpeg_set_quality (jpeg, QUALITY, TRUE);

  jpeg_start_compress (jpeg, TRUE);
  for (int y = 0; y < picture->height; y++)
    jpeg_write_scanlines (jpeg, (JSAMPROW[]){ picture_row (picture, y) }, 1);
  jpeg_finish_compress (jpeg);
  return TRUE;
}

GBytes *
jpeg_encode (const Picture *picture, GError **error)
{
  Writing writing = { 0 };
  GBytes *bytes = NULL;

  if (compress (&writing, picture))
    bytes = g_bytes_new_with_free_func (writing.data, writing.size, free, writing.data);
  else
    explain ((j_common_ptr) &writing.compress, "Cannot encode a JPEG", error);
  jpeg_destroy_compress (&writing.compress);
  return bytes;
}

static Orientation
find_orientation (j_decompress_ptr jpeg)
{
  for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
    if (marker->data_length > sizeof EXIF_START &&
        memcmp (marker->data, EXIF_START, sizeof EXIF_START) == 0)
      return exif_tiff_orientation (
          marker->data + sizeof EXIF_START, marker->data_length - sizeof EXIF_START);
  }
  return ORIENTATION_UPRIGHT;
}

/* The inks are stored inverted, as Photoshop has them. */
static void
cmyk_to_rgb (guint8 *rgb, const guint8 *cmyk, int width)
{
  for (int x = 0; x < width; x++, rgb += 3, cmyk += 4) {
    for (int c = 0; c < 3; c++)
      rgb[c] = cmyk[3] - ((255 - cmyk[c]) * cmyk[3] >> 8);
  }
}

static void
read_rows (j_decompress_ptr jpeg, Picture *picture)
{
  JSAMPARRAY cmyk = jpeg->out_color_space == JCS_CMYK
      ? jpeg->mem->alloc_sarray ((j_common_ptr) jpeg, JPOOL_IMAGE, picture->width * 4, 1)
      : NULL;

  for (int y = 0; y < picture->height; y++) {
    JSAMPROW row = picture_row (picture, y);

    jpeg_read_scanlines (jpeg, cmyk ?: &row, 1);
    if (cmyk)
      cmyk_to_rgb (row, *cmyk, picture->width);
  }
}

static gboolean
decompress (Reading *self, GBytes *file, gboolean luma_is_enough, Orientation *orientation)
{
  j_decompress_ptr jpeg = &self->decompress;

  jpeg->err = catch_errors (&self->errors);
  if (setjmp (self->errors.escape))
    return FALSE;

  jpeg_create_decompress (jpeg);
  jpeg_mem_src (jpeg, (guint8 *) g_bytes_get_data (file, NULL), g_bytes_get_size (file));
  jpeg_save_markers (jpeg, EXIF_MARKER, G_MAXUINT16);
  jpeg_read_header (jpeg, TRUE);
  if ((guint64) jpeg->image_width * jpeg->image_height > MAX_PIXELS)
    ERREXIT1 (jpeg, JERR_IMAGE_TOO_BIG, 16384);
  *orientation = find_orientation (jpeg);

  if (jpeg->num_components == 4)
    jpeg->out_color_space = JCS_CMYK;
  else if (luma_is_enough && jpeg->jpeg_color_space != JCS_RGB)
    jpeg->out_color_space = JCS_GRAYSCALE;
  else
    jpeg->out_color_space = JCS_RGB;

  jpeg_start_decompress (jpeg);
  self->picture = picture_new (
      (int) jpeg->output_width, (int) jpeg->output_height, MIN (jpeg->output_components, 3));
  read_rows (jpeg, self->picture);
  return TRUE;
}

Picture *
jpeg_decode (GBytes *file, gboolean luma_is_enough, Orientation *orientation, GError **error)
{
  Reading reading = { 0 };

  if (!decompress (&reading, file, luma_is_enough, orientation)) {
    explain ((j_common_ptr) &reading.decompress, "It is damaged, or an unusual JPEG", error);
    g_clear_pointer (&reading.picture, picture_free);
  }
  jpeg_destroy_decompress (&reading.decompress);
  return reading.picture;
}
