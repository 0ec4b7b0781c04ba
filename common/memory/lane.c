/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/lane.h"

#include "common/device/parallel.h"
#include "common/memory/allocator.h"
#include "common/memory/nvcodec.h"

GST_DEBUG_CATEGORY_STATIC (cuv_lane_debug);
#define GST_CAT_DEFAULT cuv_lane_debug

typedef struct {
  GstMemory *memory;
  CuvAccess access;
} Use;

typedef struct {
  CuvEvent *end;
  GPtrArray *temporaries; /* of GstMemory, kept so that the next frames get others */
} Frame;

struct CuvLane {
  CuvStream *stream;

  /* For temporaries, by [is flow][CuvBlockKind]: an allocator recycles one size. */
  GstAllocator *allocators[2][2];

  GArray *uses; /* of Use: our memories that the current frame touches */
  GPtrArray *borrowed; /* of GstBuffer: the others, which have no events to protect them */

  Frame frames[CUV_FRAMES_IN_FLIGHT + 1]; /* a ring */
  guint current;
};

static gpointer
init_debug (gpointer unused)
{
  GST_DEBUG_CATEGORY_INIT (cuv_lane_debug, "cuvlane", 0, "CUDA vision buffer access");
  return NULL;
}

CuvLane *
cuv_lane_new (CuvDevice *device, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  CuvStream *stream = cuv_stream_new (device, error);

  if (!stream)
    return NULL;
  g_once (&once, init_debug, NULL);

  CuvLane *self = g_new0 (CuvLane, 1);
  self->stream = stream;
  self->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    self->frames[i].temporaries =
        g_ptr_array_new_with_free_func ((GDestroyNotify) gst_memory_unref);
  return self;
}

void
cuv_lane_free (CuvLane *self)
{
  cuv_lane_submit (self, NULL);
  cuv_stream_sync (self->stream, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++) {
    cuv_event_unref (self->frames[i].end);
    g_ptr_array_unref (self->frames[i].temporaries);
  }
  for (int is_flow = 0; is_flow < 2; is_flow++) {
    gst_clear_object (&self->allocators[is_flow][CUV_BLOCK_DEVICE]);
    gst_clear_object (&self->allocators[is_flow][CUV_BLOCK_PINNED]);
  }
  g_array_unref (self->uses);
  cuv_stream_unref (self->stream);
  g_free (self);
}

CuvStream *
cuv_lane_stream (const CuvLane *self)
{
  return self->stream;
}

static guint8 *
use_memory (CuvLane *self, GstMemory *memory, CuvAccess access)
{
  Use use = { gst_memory_ref (memory), access };

  g_array_append_val (self->uses, use);
  return cuv_memory_begin (memory, access, self->stream);
}

static gboolean
is_ours (CuvLane *self, GstMemory *memory)
{
  const CuvBlock *block = cuv_memory_block (memory);

  return block && cuv_stream_device (block->stream) == cuv_stream_device (self->stream);
}

/* Memory for one frame of @desc with aligned rows, which lasts while this frame is in flight. */
static GstMemory *
new_temporary (CuvLane *self, const CuvImageDesc *desc, CuvBlockKind kind, GError **error)
{
  GstAllocator **allocator = &self->allocators[desc->format->id == CUV_FORMAT_FLOW][kind];

  if (!*allocator)
    *allocator = cuv_allocator_new (self->stream, kind);

  GstMemory *memory = cuv_allocator_alloc (*allocator, cuv_layout_aligned (desc).size, error);
  if (memory)
    g_ptr_array_add (self->frames[self->current].temporaries, memory);
  return memory;
}

/* Finds the bytes from @offset on in memory that our stream can read. */
static CuvReach
reach_range (CuvLane *self, GstBuffer *buffer, gsize offset, gsize size, guint8 **data)
{
  guint index, count;
  gsize skip;

  if (!gst_buffer_find_memory (buffer, offset, size, &index, &count, &skip) || count != 1)
    return CUV_REACH_NONE;

  GstMemory *memory = gst_buffer_peek_memory (buffer, index);
  if (is_ours (self, memory)) {
    *data = use_memory (self, memory, CUV_ACCESS_READ) + skip;
    return cuv_memory_block (memory)->kind == CUV_BLOCK_DEVICE ? CUV_REACH_KERNEL : CUV_REACH_COPY;
  }

  CuvReach reach = cuv_nvcodec_import (memory, cuv_stream_device (self->stream), data);
  if (reach != CUV_REACH_NONE) {
    *data += skip;
    if (!self->borrowed)
      self->borrowed = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
    g_ptr_array_add (self->borrowed, gst_buffer_ref (buffer));
  }
  return reach;
}

static gboolean
stage_plane (GstBuffer *buffer, const CuvLayout *layout, const CuvImage *dst, int p)
{
  const CuvImageDesc *desc = &dst->desc;
  guint index, count;
  gsize skip;
  GstMapInfo map;

  if (!gst_buffer_find_memory (
          buffer, layout->offsets[p], cuv_plane_extent (desc, layout, p), &index, &count, &skip) ||
      !gst_buffer_map_range (buffer, index, (gint) count, &map, GST_MAP_READ))
    return FALSE;

  cuv_parallel_copy (dst->planes[p].data, dst->planes[p].pitch, map.data + skip, layout->pitches[p],
      cuv_plane_row_bytes (desc, p), cuv_plane_rows (desc, p));
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

/* Copies @buffer into pinned memory on the CPU. That is faster than the driver's own staging, waits
 * for no stream, and leaves @buffer free at once. */
static gboolean
stage (CuvLane *self, GstBuffer *buffer, const CuvImageDesc *desc, const CuvLayout *layout,
    CuvImage *image, GError **error)
{
  GstMemory *staging = new_temporary (self, desc, CUV_BLOCK_PINNED, error);
  CuvLayout aligned = cuv_layout_aligned (desc);
  GstMapInfo map;

  if (!staging)
    return FALSE;

  gboolean ok = gst_memory_map (staging, &map, GST_MAP_WRITE);
  if (ok) {
    *image = cuv_image_at (desc, &aligned, map.data);
    for (int p = 0; ok && p < desc->format->n_planes; p++)
      ok = stage_plane (buffer, layout, image, p);
    gst_memory_unmap (staging, &map);
    use_memory (self, staging, CUV_ACCESS_READ);
  }

  if (!ok && cuv_stream_check (self->stream, error))
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "A buffer is neither on this device nor readable by the CPU. "
        "Have its producer deliver system memory");
  return ok;
}

/* Sets @image to a place from which our stream can at least copy @buffer's pixels. */
static CuvReach
locate (CuvLane *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error)
{
  const CuvImageDesc *desc = &info->desc;
  CuvReach reach = CUV_REACH_KERNEL;
  CuvLayout layout;

  if (!cuv_frame_layout (info, buffer, &layout, error))
    return CUV_REACH_NONE;

  *image = (CuvImage){ *desc };
  for (int p = 0; reach != CUV_REACH_NONE && p < desc->format->n_planes; p++) {
    CuvReach plane = reach_range (self, buffer, layout.offsets[p],
        cuv_plane_extent (desc, &layout, p), &image->planes[p].data);

    image->planes[p].pitch = layout.pitches[p];
    reach = MIN (reach, plane);
  }
  if (reach != CUV_REACH_NONE)
    return reach;

  GST_LOG ("staging buffer %p through pinned memory", buffer);
  return stage (self, buffer, desc, &layout, image, error) ? CUV_REACH_COPY : CUV_REACH_NONE;
}

gboolean
cuv_lane_read (
    CuvLane *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error)
{
  CuvReach reach = locate (self, buffer, info, image, error);

  if (reach == CUV_REACH_NONE)
    return FALSE;
  if (reach == CUV_REACH_KERNEL && cuv_image_is_aligned (image))
    return TRUE;

  GST_LOG ("copying buffer %p to where kernels can read it", buffer);
  GstMemory *scratch = new_temporary (self, &info->desc, CUV_BLOCK_DEVICE, error);
  if (!scratch)
    return FALSE;

  CuvLayout aligned = cuv_layout_aligned (&info->desc);
  CuvImage source = *image;
  *image = cuv_image_at (&info->desc, &aligned, use_memory (self, scratch, CUV_ACCESS_WRITE));
  cuv_image_copy (self->stream, image, &source);
  return TRUE;
}

gboolean
cuv_lane_copy_from (
    CuvLane *self, GstBuffer *buffer, const CuvFrameInfo *info, const CuvImage *dst, GError **error)
{
  CuvImage source;

  if (locate (self, buffer, info, &source, error) == CUV_REACH_NONE)
    return FALSE;
  cuv_image_copy (self->stream, dst, &source);
  return TRUE;
}

gboolean
cuv_lane_write (
    CuvLane *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  CuvLayout layout;

  g_return_val_if_fail (gst_buffer_n_memory (buffer) == 1 && is_ours (self, memory), FALSE);

  if (!cuv_frame_layout (info, buffer, &layout, error))
    return FALSE;
  *image = cuv_image_at (&info->desc, &layout, use_memory (self, memory, CUV_ACCESS_WRITE));
  return TRUE;
}

gboolean
cuv_lane_submit (CuvLane *self, GError **error)
{
  CuvEvent *end = cuv_stream_record (self->stream);

  for (guint i = 0; i < self->uses->len; i++) {
    const Use *use = &g_array_index (self->uses, Use, i);

    cuv_memory_end (use->memory, use->access, end);
    gst_memory_unref (use->memory);
  }
  g_array_set_size (self->uses, 0);

  /* Not left to a later frame: that never comes if the producer has no buffer left for it. */
  if (self->borrowed)
    cuv_event_then (end, (GDestroyNotify) g_ptr_array_unref, g_steal_pointer (&self->borrowed));

  self->frames[self->current].end = end;
  self->current = (self->current + 1) % G_N_ELEMENTS (self->frames);

  Frame *oldest = &self->frames[self->current];
  gboolean ok = cuv_stream_check (self->stream, error) && cuv_event_sync (oldest->end, error);
  g_clear_pointer (&oldest->end, cuv_event_unref);
  g_ptr_array_set_size (oldest->temporaries, 0);
  return ok;
}
