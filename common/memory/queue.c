/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/queue.h"

#include "common/device/counters.h"
#include "common/memory/host-copy.h"
#include "common/memory/kind.h"

#define GST_CAT_DEFAULT cuv_memory_debug

typedef struct {
  CuvEvent *start; /* if it is timed */
  CuvEvent *end;
  GstClockTime submitted;
  GPtrArray *staging; /* of GstMemory, kept so that the host writes the next frames to others */
} Frame;

/* A buffer, and what the stream can do with its pixels where they are. */
typedef struct {
  GstBuffer *buffer;
  CuvFrameInfo info;
  const CuvMemoryKind *kind;
  CuvAccessible accessible;
  CuvImage image;
} Located;

/* A copy that is due at the submit. */
typedef struct {
  Located target;
  CuvImage rendered;
} Export;

struct CuvQueue {
  CuvStream *stream;
  GstElement *owner;

  /* For temporaries, by CuvBlockKind and then by size: an allocator recycles one size. */
  GHashTable *allocators[2];

  /* Of the current frame. */
  CuvAccesses *accesses;
  GArray *exports; /* of Export */
  gboolean is_timed, has_copied, needs_host_wait;

  Frame frames[CUV_FRAMES_IN_FLIGHT + 1]; /* a ring */
  guint current;
};

CuvQueue *
cuv_queue_new (CuvDevice *device, GstElement *owner, GError **error)
{
  CuvStream *stream = cuv_stream_new (device, error);

  if (!stream)
    return NULL;

  CuvQueue *self = g_new0 (CuvQueue, 1);
  self->stream = stream;
  self->owner = owner;
  self->accesses = cuv_accesses_new (stream, owner);
  self->exports = g_array_new (FALSE, FALSE, sizeof (Export));
  for (guint i = 0; i < G_N_ELEMENTS (self->allocators); i++)
    self->allocators[i] = g_hash_table_new_full (NULL, NULL, NULL, gst_object_unref);
  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    self->frames[i].staging = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_memory_unref);
  return self;
}

/* For a frame that has ended, or failed to. */
static void
retire (CuvQueue *self, Frame *frame)
{
  double ms = frame->start && frame->end ? cuv_event_elapsed_ms (frame->start, frame->end) : -1;

  if (ms >= 0) {
    cuv_stream_count (self->stream, CUV_COUNTER_TIMED_FRAMES, 1);
    cuv_stream_count (self->stream, CUV_COUNTER_DEVICE_TIME, (guint64) (ms * GST_MSECOND));
  }
  g_clear_pointer (&frame->start, cuv_event_unref);
  g_clear_pointer (&frame->end, cuv_event_unref);
  g_ptr_array_set_size (frame->staging, 0);
}

GstClockTime
cuv_queue_lag (const CuvQueue *self)
{
  const guint count = G_N_ELEMENTS (self->frames);
  const Frame *frame = &self->frames[(self->current + count - 2) % count];

  return cuv_event_is_done (frame->end) ? 0 : gst_util_get_timestamp () - frame->submitted;
}

void
cuv_queue_trim (CuvQueue *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->allocators); i++)
    g_hash_table_remove_all (self->allocators[i]);
}

void
cuv_queue_return_borrowed (CuvQueue *self)
{
  cuv_accesses_return_borrowed (self->accesses);
}

gboolean
cuv_queue_finish (CuvQueue *self, GError **error)
{
  gboolean ok = cuv_stream_sync (self->stream, error);

  cuv_queue_return_borrowed (self);
  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    retire (self, &self->frames[i]);
  return ok;
}

void
cuv_queue_free (CuvQueue *self)
{
  cuv_queue_finish (self, NULL);
  cuv_accesses_free (self->accesses);
  g_array_unref (self->exports);

  for (guint i = 0; i < G_N_ELEMENTS (self->frames); i++)
    g_ptr_array_unref (self->frames[i].staging);
  for (guint i = 0; i < G_N_ELEMENTS (self->allocators); i++)
    g_hash_table_unref (self->allocators[i]);
  cuv_stream_unref (self->stream);
  g_free (self);
}

CuvStream *
cuv_queue_stream (const CuvQueue *self)
{
  return self->stream;
}

void
cuv_queue_set_timed (CuvQueue *self, gboolean is_timed)
{
  self->is_timed = is_timed;
}

/* A frame's time starts after its waits for other streams, but not after any of its own work. */
static void
restart_clock (CuvQueue *self)
{
  Frame *frame = &self->frames[self->current];

  if (!self->is_timed || self->has_copied)
    return;
  cuv_event_unref (frame->start);
  frame->start = cuv_stream_record_timed (self->stream);
}

static GstMemory *
new_temporary (CuvQueue *self, const CuvImageDesc *desc, CuvBlockKind kind, GError **error)
{
  gsize size = cuv_layout_aligned (desc).size;
  GstAllocator *allocator = g_hash_table_lookup (self->allocators[kind], GSIZE_TO_POINTER (size));

  if (!allocator) {
    allocator = cuv_allocator_new (self->stream, kind);
    g_hash_table_insert (self->allocators[kind], GSIZE_TO_POINTER (size), allocator);
  }
  return cuv_allocator_alloc (allocator, size, error);
}

gboolean
cuv_queue_new_scratch (CuvQueue *self, const CuvImageDesc *desc, CuvImage *image, GError **error)
{
  g_autoptr (GstMemory) memory = new_temporary (self, desc, CUV_BLOCK_DEVICE, error);
  CuvLayout aligned = cuv_layout_aligned (desc);

  if (memory)
    *image = cuv_image_at (desc, &aligned, cuv_queue_write_memory (self, memory));
  return memory != NULL;
}

/* Takes @failure, and is TRUE if there is none. */
static gboolean
succeeded (GError *failure, GError **error)
{
  if (failure)
    g_propagate_error (error, failure);
  return failure == NULL;
}

static gboolean
locate (CuvQueue *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    Located *located, GError **error)
{
  const CuvMemoryKind *kind = cuv_buffer_kind (buffer, info);
  GError *failure = NULL;
  CuvLayout layout;

  *located = (Located){ buffer, *info, kind };
  if (!kind->locate)
    return cuv_frame_layout (info, buffer, &layout, error);

  located->accessible =
      kind->locate (self->accesses, buffer, info, access, &located->image, &failure);
  self->needs_host_wait |= access == CUV_ACCESS_WRITE && kind->needs_host_wait;
  return succeeded (failure, error);
}

static gboolean
suits_kernels (const Located *located)
{
  return located->accessible == CUV_ACCESSIBLE_TO_KERNELS && cuv_image_is_aligned (&located->image);
}

/* Moves @located to pinned memory, from which the stream can copy. */
static gboolean
stage (CuvQueue *self, Located *located, GError **error)
{
  GstMemory *staging = new_temporary (self, &located->info.desc, CUV_BLOCK_PINNED, error);

  if (!staging)
    return FALSE;

  GST_DEBUG_OBJECT (
      self->owner, "the CPU copies a frame from %s memory to pinned memory", located->kind->name);
  g_ptr_array_add (self->frames[self->current].staging, staging);
  if (!cuv_host_read (
          self->stream, located->buffer, &located->info, staging, &located->image, error))
    return FALSE;
  cuv_accesses_add (self->accesses, staging, CUV_ACCESS_READ);
  located->accessible = CUV_ACCESSIBLE_TO_COPIES;
  return TRUE;
}

/* Enqueues a copy from @located to @image or, to write, the other way, by the best route. */
static gboolean
copy (CuvQueue *self, Located *located, CuvAccess access, const CuvImage *image, GError **error)
{
  const gboolean reads = access == CUV_ACCESS_READ;
  const CuvMemoryKind *kind = located->kind;
  GError *failure = NULL;

  if (reads && located->accessible == CUV_INACCESSIBLE && !kind->copy &&
      !stage (self, located, error))
    return FALSE;

  GST_DEBUG_OBJECT (self->owner, "the device copies a frame %s %s memory", reads ? "from" : "to",
      cuv_frame_info_is_system (&located->info) ? "system" : kind->name);
  restart_clock (self);
  self->has_copied = TRUE;

  if (located->accessible == CUV_INACCESSIBLE) {
    if (kind->copy &&
        kind->copy (self->accesses, located->buffer, &located->info, access, image, &failure))
      return TRUE;
    if (!succeeded (failure, error))
      return FALSE;
    if (!reads)
      return cuv_host_write (self->stream, located->buffer, &located->info, image, error);
    if (!stage (self, located, error))
      return FALSE;
  }
  cuv_image_copy (self->stream, reads ? image : &located->image, reads ? &located->image : image);
  return TRUE;
}

static gboolean
read_located (CuvQueue *self, Located *source, CuvImage *image, GError **error)
{
  if (!suits_kernels (source))
    return cuv_queue_new_scratch (self, &source->info.desc, image, error) &&
        copy (self, source, CUV_ACCESS_READ, image, error);

  *image = source->image;
  restart_clock (self);
  return TRUE;
}

gboolean
cuv_queue_read (
    CuvQueue *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error)
{
  Located source;

  return locate (self, buffer, info, CUV_ACCESS_READ, &source, error) &&
      read_located (self, &source, image, error);
}

gboolean
cuv_queue_write (
    CuvQueue *self, GstBuffer *buffer, const CuvFrameInfo *info, CuvImage *image, GError **error)
{
  Export export;

  if (!locate (self, buffer, info, CUV_ACCESS_WRITE, &export.target, error))
    return FALSE;
  restart_clock (self);
  if (suits_kernels (&export.target)) {
    *image = export.target.image;
    return TRUE;
  }

  if (!cuv_queue_new_scratch (self, &info->desc, &export.rendered, error))
    return FALSE;
  g_array_append_val (self->exports, export);
  *image = export.rendered;
  return TRUE;
}

guint8 *
cuv_queue_write_memory (CuvQueue *self, GstMemory *memory)
{
  return cuv_accesses_add (self->accesses, memory, CUV_ACCESS_WRITE);
}

gboolean
cuv_queue_copy (CuvQueue *self, GstBuffer *dst, const CuvFrameInfo *dst_info, GstBuffer *src,
    const CuvFrameInfo *src_info, CuvImage *image, GError **error)
{
  Located source, target;
  CuvImage between;

  if (!locate (self, src, src_info, CUV_ACCESS_READ, &source, error) ||
      !locate (self, dst, dst_info, CUV_ACCESS_WRITE, &target, error))
    return FALSE;

  if (suits_kernels (&target) || (!image && target.accessible != CUV_INACCESSIBLE)) {
    if (image)
      *image = target.image;
    return copy (self, &source, CUV_ACCESS_READ, &target.image, error);
  }

  if (!image)
    image = &between;
  return read_located (self, &source, image, error) &&
      copy (self, &target, CUV_ACCESS_WRITE, image, error);
}

gboolean
cuv_queue_submit (CuvQueue *self, GError **error)
{
  Frame *frame = &self->frames[self->current];
  gboolean ok = TRUE;

  self->has_copied = TRUE; /* the frame's work is behind it */
  for (guint i = 0; ok && i < self->exports->len; i++) {
    Export *export = &g_array_index (self->exports, Export, i);

    ok = copy (self, &export->target, CUV_ACCESS_WRITE, &export->rendered, error);
  }
  g_array_set_size (self->exports, 0);

  frame->end = (frame->start ? cuv_stream_record_timed : cuv_stream_record) (self->stream);
  frame->submitted = gst_util_get_timestamp ();
  cuv_accesses_end (self->accesses, frame->end);
  if (self->needs_host_wait)
    ok = cuv_stream_count_wait (
             self->stream, CUV_COUNTER_HOST_WAITS, frame->end, ok ? error : NULL) &&
        ok;
  self->has_copied = self->needs_host_wait = FALSE;
  self->current = (self->current + 1) % G_N_ELEMENTS (self->frames);

  Frame *oldest = &self->frames[self->current];
  ok = ok && cuv_stream_check (self->stream, error) &&
      cuv_stream_count_wait (self->stream, CUV_COUNTER_BACKPRESSURE_WAITS, oldest->end, error);
  retire (self, oldest);
  return ok;
}
