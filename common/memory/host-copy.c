/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/host-copy.h"

#include "common/device/counters.h"
#include "common/device/parallel.h"

/* A buffer's planes, mapped one by one so that GStreamer need not merge their memories. */
typedef struct {
  GstBuffer *buffer;
  CuvImage image;
  GstMapInfo maps[CUV_MAX_PLANES];
  int n_maps;
} Mapping;

static void
unmap_planes (Mapping *self)
{
  while (self->n_maps > 0)
    gst_buffer_unmap (self->buffer, &self->maps[--self->n_maps]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mapping, unmap_planes)

/* A failure of the stream makes our own memory unmappable, and is the better reason. */
static gboolean
cannot_map (CuvStream *stream, GError **error)
{
  if (cuv_stream_check (stream, error))
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "A buffer is neither on this device nor readable by the CPU. "
        "Have its producer deliver system memory");
  return FALSE;
}

static gboolean
map_planes (
    Mapping *self, CuvStream *stream, const CuvFrameInfo *info, GstMapFlags flags, GError **error)
{
  CuvLayout layout;

  if (!cuv_frame_layout (info, self->buffer, &layout, error))
    return FALSE;

  self->image.desc = info->desc;
  for (int p = 0; p < info->desc.format->n_planes; p++) {
    guint index, count;
    gsize skip;

    if (!gst_buffer_find_memory (self->buffer, layout.offsets[p],
            cuv_plane_extent (&info->desc, &layout, p), &index, &count, &skip) ||
        !gst_buffer_map_range (self->buffer, index, (gint) count, &self->maps[p], flags))
      return cannot_map (stream, error);
    self->n_maps++;
    self->image.planes[p] = (CuvPlane){ self->maps[p].data + skip, layout.pitches[p] };
  }
  return TRUE;
}

gboolean
cuv_host_read (CuvStream *stream, GstBuffer *buffer, const CuvFrameInfo *info, GstMemory *staging,
    CuvImage *image, GError **error)
{
  const CuvImageDesc *desc = &info->desc;
  CuvLayout aligned = cuv_layout_aligned (desc);
  g_auto (Mapping) from = { buffer };
  GstMapInfo map;

  if (!map_planes (&from, stream, info, GST_MAP_READ, error))
    return FALSE;
  if (!gst_memory_map (staging, &map, GST_MAP_WRITE))
    return cannot_map (stream, error);

  *image = cuv_image_at (desc, &aligned, map.data);
  for (int p = 0; p < desc->format->n_planes; p++)
    cuv_parallel_copy (image->planes[p].data, image->planes[p].pitch, from.image.planes[p].data,
        from.image.planes[p].pitch, cuv_plane_row_bytes (desc, p), cuv_plane_rows (desc, p));
  gst_memory_unmap (staging, &map);
  cuv_stream_count (stream, CUV_COUNTER_BYTES_ON_HOST, aligned.size);
  return TRUE;
}

gboolean
cuv_host_write (CuvStream *stream, GstBuffer *buffer, const CuvFrameInfo *info,
    const CuvImage *image, GError **error)
{
  g_auto (Mapping) to = { buffer };

  if (!map_planes (&to, stream, info, GST_MAP_WRITE, error))
    return FALSE;
  cuv_image_copy (stream, &to.image, image);
  return cuv_stream_sync (stream, error);
}
