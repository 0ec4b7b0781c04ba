/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/encode.h"

#include <gst/video/video.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

/* It needs FILE and size_t. */
#include <jpeglib.h>

#include "tools/extract/error.h"

#define JPEG_QUALITY 95 /* OpenCV's default, and so denseflow's */
#define FLO_HEADER 12
#define NPY_HEADER 128

typedef struct {
  struct jpeg_compress_struct compress;
  struct jpeg_error_mgr errors;
  jmp_buf escape;
  unsigned char *data;
  unsigned long size;
} Jpeg;

static void
on_jpeg_error (j_common_ptr common)
{
  longjmp (((Jpeg *) common)->escape, 1);
}

static gboolean
compress_jpeg (Jpeg *jpeg, const GstVideoInfo *info, guint8 *pixels)
{
  j_compress_ptr compress = &jpeg->compress;

  compress->err = jpeg_std_error (&jpeg->errors);
  jpeg->errors.error_exit = on_jpeg_error;
  if (setjmp (jpeg->escape))
    return FALSE;

  jpeg_create_compress (compress);
  jpeg_mem_dest (compress, &jpeg->data, &jpeg->size);
  compress->image_width = info->width;
  compress->image_height = info->height;
  compress->input_components = GST_VIDEO_INFO_N_COMPONENTS (info);
  compress->in_color_space = GST_VIDEO_INFO_IS_GRAY (info) ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (compress);
  jpeg_set_quality (compress, JPEG_QUALITY, TRUE);

  jpeg_start_compress (compress, TRUE);
  for (int y = 0; y < info->height; y++)
    jpeg_write_scanlines (compress, (JSAMPROW[]){ pixels + (gsize) y * info->stride[0] }, 1);
  jpeg_finish_compress (compress);
  return TRUE;
}

/* Not jpegenc, which lets a row's padding bleed into its last pixels. */
static GBytes *
to_jpeg (GstCaps *caps, const GstMapInfo *map, GError **error)
{
  Jpeg jpeg = { 0 };
  GstVideoInfo info;
  GBytes *bytes = NULL;

  gst_video_info_from_caps (&info, caps);
  if (compress_jpeg (&jpeg, &info, map->data)) {
    bytes = g_bytes_new_with_free_func (jpeg.data, jpeg.size, free, jpeg.data);
  } else {
    char message[JMSG_LENGTH_MAX];

    jpeg.errors.format_message ((j_common_ptr) &jpeg.compress, message);
    g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "Cannot encode a JPEG: %s", message);
  }
  jpeg_destroy_compress (&jpeg.compress);
  return bytes;
}

/* The floats of a .flo file, behind NumPy's header. */
static GBytes *
to_npy (const GstMapInfo *flo)
{
  static const char start[] = { '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER - 10, 0 };
  GString *file = g_string_sized_new (NPY_HEADER + flo->size);

  g_string_append_len (file, start, sizeof start);
  g_string_append_printf (file, "{'descr': '<f4', 'fortran_order': False, 'shape': (%u, %u, 2), }",
      GST_READ_UINT32_LE (flo->data + 8), GST_READ_UINT32_LE (flo->data + 4));
  g_string_append_printf (file, "%*s", (int) (NPY_HEADER - file->len), "\n");
  g_string_append_len (file, (char *) flo->data + FLO_HEADER, (gssize) flo->size - FLO_HEADER);
  return g_string_free_to_bytes (file);
}

GBytes *
encode (GstSample *sample, SaveType type, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstMapInfo map;

  /* This is where the host waits for the GPU. */
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    g_set_error_literal (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
        "The GPU failed. Run again with GST_DEBUG=2 to see why");
    return NULL;
  }

  GBytes *bytes = type == SAVE_JPG ? to_jpeg (gst_sample_get_caps (sample), &map, error)
      : type == SAVE_NPY           ? to_npy (&map)
                                   : g_bytes_new (map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  return bytes;
}
