/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/lane.h"

#include "common/device/counters.h"
#include "common/device/parallel.h"
#include "common/memory/uses.h"

GST_DEBUG_CATEGORY_STATIC (cuv_lane_debug);
#define GST_CAT_DEFAULT cuv_lane_debug

typedef struct {
  CuvEvent *start; /* if it is timed */
  CuvEvent *end;
  GstClockTime submitted;
  GPtrArray *temporaries; /* of GstMemory, kept so that the next frames get others */
} Frame;

struct CuvLane {
  CuvStream *stream;

  /* For temporaries, by [is flow][CuvBlockKind]: an allocator recycles one size. */
  GstAllocator *allocators[2][2];

  CuvUses *uses; /* of the current frame */
  gboolean is_timed;
  gboolean has_copied; /* in the current frame */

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
  self->uses = cuv_uses_new (stream);
  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    self->frames[i].temporaries =
        g_ptr_array_new_with_free_func ((GDestroyNotify) gst_memory_unref);
  return self;
}

/* For a frame that has ended, or failed to. */
static void
retire (CuvLane *self, Frame *frame)
{
  double ms = frame->start && frame->end ? cuv_event_elapsed_ms (frame->start, frame->end) : -1;

  if (ms >= 0) {
    cuv_stream_count (self->stream, CUV_COUNTER_TIMED_FRAMES, 1);
    cuv_stream_count (self->stream, CUV_COUNTER_DEVICE_TIME, (guint64) (ms * GST_MSECOND));
  }
  g_clear_pointer (&frame->start, cuv_event_unref);
  g_clear_pointer (&frame->end, cuv_event_unref);
  g_ptr_array_set_size (frame->temporaries, 0);
}

GstClockTime
cuv_lane_lag (const CuvLane *self)
{
  const guint count = G_N_ELEMENTS (self->frames);
  const Frame *frame = &self->frames[(self->current + count - 2) % count];

  return cuv_event_is_done (frame->end) ? 0 : gst_util_get_timestamp () - frame->submitted;
}

void
cuv_lane_give_back (CuvLane *self)
{
  cuv_uses_give_back (self->uses);
}

gboolean
cuv_lane_finish (CuvLane *self, GError **error)
{
  gboolean ok = cuv_stream_sync (self->stream, error);

  cuv_lane_give_back (self);
  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    retire (self, &self->frames[i]);
  return ok;
}

void
cuv_lane_free (CuvLane *self)
{
  cuv_lane_finish (self, NULL);
  cuv_uses_free (self->uses);

  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    g_ptr_array_unref (self->frames[i].temporaries);
  for (int is_flow = 0; is_flow < 2; is_flow++) {
    gst_clear_object (&self->allocators[is_flow][CUV_BLOCK_DEVICE]);
    gst_clear_object (&self->allocators[is_flow][CUV_BLOCK_PINNED]);
  }
  cuv_stream_unref (self->stream);
  g_free (self);
}

CuvStream *
cuv_lane_stream (const CuvLane *self)
{
  return self->stream;
}

void
cuv_lane_set_timed (CuvLane *self, gboolean is_timed)
{
  self->is_timed = is_timed;
}

/* A frame's time starts after its waits for other streams, but not after any of its own work. */
static void
restart_clock (CuvLane *self)
{
  Frame *frame = &self->frames[self->current];

  if (!self->is_timed || self->has_copied)
    return;
  cuv_event_unref (frame->start);
  frame->start = cuv_stream_record_timed (self->stream);
}

static void
copy_image (CuvLane *self, const CuvImage *dst, const CuvImage *src)
{
  restart_clock (self);
  self->has_copied = TRUE;
  cuv_image_copy (self->stream, dst, src);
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
    cuv_uses_add (self->uses, staging, CUV_ACCESS_READ);
    cuv_stream_count (self->stream, CUV_COUNTER_BYTES_ON_HOST, aligned.size);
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
  CuvLayout layout;

  if (!cuv_frame_layout (info, buffer, &layout, error))
    return CUV_REACH_NONE;

  CuvReach reach = cuv_uses_locate (self->uses, buffer, desc, &layout, CUV_ACCESS_READ, image);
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
  if (reach == CUV_REACH_KERNEL && cuv_image_is_aligned (image)) {
    restart_clock (self);
    return TRUE;
  }

  GST_LOG ("copying buffer %p to where kernels can read it", buffer);
  GstMemory *scratch = new_temporary (self, &info->desc, CUV_BLOCK_DEVICE, error);
  if (!scratch)
    return FALSE;

  CuvLayout aligned = cuv_layout_aligned (&info->desc);
  CuvImage source = *image;
  *image =
      cuv_image_at (&info->desc, &aligned, cuv_uses_add (self->uses, scratch, CUV_ACCESS_WRITE));
  copy_image (self, image, &source);
  return TRUE;
}

gboolean
cuv_lane_copy_from (
    CuvLane *self, GstBuffer *buffer, const CuvFrameInfo *info, const CuvImage *dst, GError **error)
{
  CuvImage source;

  if (locate (self, buffer, info, &source, error) == CUV_REACH_NONE)
    return FALSE;
  copy_image (self, dst, &source);
  return TRUE;
}

gboolean
cuv_lane_write (
    CuvLane *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error)
{
  CuvLayout layout;

  if (!cuv_frame_layout (info, buffer, &layout, error))
    return FALSE;

  CuvReach reach =
      cuv_uses_locate (self->uses, buffer, &info->desc, &layout, CUV_ACCESS_WRITE, image);
  g_return_val_if_fail (reach != CUV_REACH_NONE, FALSE);
  restart_clock (self);
  return TRUE;
}

gboolean
cuv_lane_submit (CuvLane *self, GError **error)
{
  Frame *frame = &self->frames[self->current];

  frame->end = (frame->start ? cuv_stream_record_timed : cuv_stream_record) (self->stream);
  frame->submitted = gst_util_get_timestamp ();
  cuv_uses_end (self->uses, frame->end);
  self->has_copied = FALSE;
  self->current = (self->current + 1) % G_N_ELEMENTS (self->frames);

  Frame *oldest = &self->frames[self->current];
  gboolean ok = cuv_stream_check (self->stream, error) &&
      cuv_stream_count_wait (self->stream, CUV_COUNTER_BACKPRESSURE_WAITS, oldest->end, error);
  retire (self, oldest);
  return ok;
}
