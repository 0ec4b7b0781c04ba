/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/encode.h"

#include <gst/video/video.h>

#include "tools/extract/error.h"
#include "tools/extract/jpeg.h"

#define FLO_HEADER 12
#define NPY_HEADER 128

/* Not jpegenc, which lets a row's padding bleed into its last pixels. */
static GBytes *
to_jpeg (GstCaps *caps, const GstMapInfo *map, GError **error)
{
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  return jpeg_encode (
      &(Picture){ info.width, info.height, 1, .data = map->data, info.stride[0] }, error);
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
