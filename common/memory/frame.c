/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/cuv/cuv-frame.h"

#include "common/memory/flow-meta.h"
#include "common/memory/kind.h"
#include "common/memory/tensor-meta.h"

struct _CuvFrame {
  GObject parent;

  GstBuffer *buffer;
  gboolean is_writable;
  CuvDevice *device;
  CuvFrameInfo info;
  CuvLayout layout;

  /* Between a begin and an end. */
  CuvStream *stream;
  CuvAccesses *accesses;
  CuvImage image;
};

G_DEFINE_TYPE (CuvFrame, cuv_frame, G_TYPE_OBJECT)

static void
cuv_frame_finalize (GObject *object)
{
  CuvFrame *self = CUV_FRAME (object);
  g_autoptr (GError) error = NULL;

  if (!cuv_frame_end (self, &error))
    g_warning ("%s", error->message);
  gst_clear_buffer (&self->buffer);
  G_OBJECT_CLASS (cuv_frame_parent_class)->finalize (object);
}

static void
cuv_frame_class_init (CuvFrameClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_frame_finalize;
}

static void
cuv_frame_init (CuvFrame *self)
{
}

static CuvFrame *
new_frame (GstBuffer *buffer, const CuvFrameInfo *info, GError **error)
{
  CuvLayout layout;

  if (info->on_device && !cuv_frame_layout (info, buffer, &layout, error))
    return NULL;

  CuvDevice *device = info->on_device ? cuv_buffer_device (buffer, info) : NULL;
  if (!device) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The buffer is in system memory, or in another kind than CUDA's. Give the sink caps with "
        "(" CUV_CAPS_FEATURE "), and put cuvupload or any other of our filters before it");
    return NULL;
  }

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  const CuvMemoryKind *kind = cuv_buffer_kind (buffer, info);

  if (kind->get_layout)
    kind->get_layout (memory, &layout);

  CuvFrame *self = g_object_new (CUV_TYPE_FRAME, NULL);
  self->is_writable = cuv_memory_block (memory) && !GST_MEMORY_IS_READONLY (memory) &&
      gst_buffer_is_writable (buffer) && gst_buffer_is_all_memory_writable (buffer);
  self->buffer = gst_buffer_ref (buffer);
  self->device = device;
  self->info = *info;
  self->layout = layout;
  return self;
}

CuvFrame *
cuv_frame_new (GstBuffer *buffer, const GstCaps *caps, GError **error)
{
  CuvFrameInfo info;

  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  return cuv_frame_info_from_caps (&info, caps, error) ? new_frame (buffer, &info, error) : NULL;
}

static GstBuffer *
find_field (GstBuffer *buffer, CuvFlowDirection direction)
{
  const CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  if (!flow)
    return NULL;
  return direction == CUV_FLOW_FORWARD ? flow->forward : flow->backward;
}

gboolean
cuv_buffer_has_flow (GstBuffer *buffer, CuvFlowDirection direction)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);

  return find_field (buffer, direction) != NULL;
}

gboolean
cuv_buffer_get_flow_span (GstBuffer *buffer, GstClockTime *previous_pts, GstClockTime *pts)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);

  const CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  if (previous_pts)
    *previous_pts = flow ? flow->previous_pts : GST_CLOCK_TIME_NONE;
  if (pts)
    *pts = flow ? flow->pts : GST_CLOCK_TIME_NONE;
  return flow != NULL;
}

static GstBuffer *
require_flow (GstBuffer *buffer, CuvFlowDirection direction, GError **error)
{
  GstBuffer *field = find_field (buffer, direction);

  if (!field)
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_FLOW,
        cuv_buffer_get_flow (buffer)
            ? "The buffer carries flow in the other direction only. Set direction on cudaflowtvl1"
            : "The buffer carries no flow. Put cudaflowtvl1 before the sink, and skip the first "
              "frame, which has none");
  return field;
}

static CuvFrame *
new_field (GstBuffer *field, CuvFrameInfo (*describe) (int width, int height), GError **error)
{
  const GstVideoMeta *size = gst_buffer_get_video_meta (field);
  CuvFrameInfo info = describe ((int) size->width, (int) size->height);
  CuvFrame *self = new_frame (field, &info, error);

  if (self)
    self->is_writable = FALSE;
  return self;
}

CuvFrame *
cuv_frame_new_flow (GstBuffer *buffer, CuvFlowDirection direction, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  GstBuffer *field = require_flow (buffer, direction, error);
  return field ? new_field (field, cuv_frame_info_flow, error) : NULL;
}

static GstBuffer *
find_confidence (GstBuffer *buffer, CuvFlowDirection direction)
{
  const CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  return flow ? flow->confidence[direction != CUV_FLOW_FORWARD] : NULL;
}

gboolean
cuv_buffer_has_confidence (GstBuffer *buffer, CuvFlowDirection direction)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);

  return find_confidence (buffer, direction) != NULL;
}

CuvFrame *
cuv_frame_new_confidence (GstBuffer *buffer, CuvFlowDirection direction, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  if (!require_flow (buffer, direction, error))
    return NULL;

  GstBuffer *field = find_confidence (buffer, direction);
  if (field)
    return new_field (field, cuv_frame_info_confidence, error);
  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_FLOW,
      "The buffer's flow has no confidence. Set confidence=true on cudaflowtvl1");
  return NULL;
}

gboolean
cuv_buffer_get_tensor_info (GstBuffer *buffer, CuvTensorInfo *info)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && info, FALSE);

  const CuvTensorMeta *tensor = cuv_buffer_get_tensor (buffer);

  *info = tensor ? tensor->info : (CuvTensorInfo){ 0 };
  return tensor != NULL;
}

CuvFrame *
cuv_frame_new_tensor (GstBuffer *buffer, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  const CuvTensorMeta *tensor = cuv_buffer_get_tensor (buffer);
  if (!tensor) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The buffer carries no tensor. Put cudatensor before the sink, and after any element that "
        "scales, crops, flips or warps the picture");
    return NULL;
  }

  const CuvFrameInfo storage = cuv_tensor_storage (&tensor->info);
  CuvFrame *self = new_frame (tensor->values, &storage, error);

  if (self)
    self->is_writable = FALSE;
  return self;
}

CuvFrame *
cuv_frame_copy (CuvFrame *self, GError **error)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), NULL);

  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (self->buffer);

  if (copy)
    return new_frame (copy, &self->info, error);
  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "Cannot copy the frame. The device may be out of memory: keep fewer frames");
  return NULL;
}

/* Takes @stream, which is NULL after an error. */
static gboolean
begin (CuvFrame *self, CuvAccess access, CuvStream *stream, GError **error)
{
  if (!(self->stream = stream))
    return FALSE;
  self->accesses = cuv_accesses_new (self->stream, NULL);

  CuvAccessible accessible =
      cuv_buffer_kind (self->buffer, &self->info)
          ->locate (self->accesses, self->buffer, &self->info, access, &self->image, NULL);

  /* Kernels can read pinned memory of ours too, if slowly. */
  if (accessible == CUV_INACCESSIBLE ||
      (accessible == CUV_ACCESSIBLE_TO_COPIES &&
          !cuv_memory_block (gst_buffer_peek_memory (self->buffer, 0))))
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The buffer does not lie whole in its device's primary context. "
        "Give nvcodec no context of your own, or put a filter such as cudawarp before the sink");
  else if (cuv_stream_check (self->stream, error))
    return TRUE;

  cuv_frame_end (self, NULL);
  return FALSE;
}

gboolean
cuv_frame_begin_read (CuvFrame *self, gpointer stream, GError **error)
{
  g_return_val_if_fail (CUV_IS_FRAME (self) && !self->accesses, FALSE);

  return begin (self, CUV_ACCESS_READ, cuv_stream_borrow (self->device, stream, error), error);
}

gboolean
cuv_frame_begin_write (CuvFrame *self, gpointer stream, GError **error)
{
  g_return_val_if_fail (CUV_IS_FRAME (self) && !self->accesses, FALSE);

  if (self->is_writable)
    return begin (self, CUV_ACCESS_WRITE, cuv_stream_borrow (self->device, stream, error), error);

  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The frame is read-only, or others share it. Write to a buffer from cuv_source_acquire() or "
      "gst_buffer_copy_deep()");
  return FALSE;
}

gboolean
cuv_frame_end (CuvFrame *self, GError **error)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), FALSE);

  g_autoptr (CuvStream) stream = g_steal_pointer (&self->stream);

  g_clear_pointer (&self->accesses, cuv_accesses_free);
  return !stream || cuv_stream_check (stream, error);
}

gboolean
cuv_frame_download (CuvFrame *self, guint plane, gpointer destination, GError **error)
{
  g_return_val_if_fail (plane < cuv_frame_get_n_planes (self) && !self->accesses, FALSE);

  int row_bytes, rows;

  if (!begin (self, CUV_ACCESS_READ, cuv_stream_new (self->device, error), error))
    return FALSE;
  cuv_frame_get_plane_size (self, plane, &row_bytes, &rows);
  cuv_stream_copy_2d (self->stream, destination, row_bytes, self->image.planes[plane].data,
      self->image.planes[plane].pitch, row_bytes, rows);

  gboolean ok = cuv_stream_sync (self->stream, error);
  return cuv_frame_end (self, ok ? error : NULL) && ok;
}

int
cuv_frame_get_device_id (CuvFrame *self)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), CUV_DEVICE_AUTO);

  return cuv_device_public_id (self->device);
}

const char *
cuv_frame_get_format (CuvFrame *self)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), NULL);

  return self->info.desc.format->name;
}

int
cuv_frame_get_width (CuvFrame *self)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), 0);

  return self->info.desc.width;
}

int
cuv_frame_get_height (CuvFrame *self)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), 0);

  return self->info.desc.height;
}

guint
cuv_frame_get_n_planes (CuvFrame *self)
{
  g_return_val_if_fail (CUV_IS_FRAME (self), 0);

  return self->info.desc.format->n_planes;
}

gpointer
cuv_frame_get_data (CuvFrame *self, guint plane)
{
  g_return_val_if_fail (plane < cuv_frame_get_n_planes (self) && self->accesses, NULL);

  return self->image.planes[plane].data;
}

int
cuv_frame_get_pitch (CuvFrame *self, guint plane)
{
  g_return_val_if_fail (plane < cuv_frame_get_n_planes (self), 0);

  return self->layout.pitches[plane];
}

void
cuv_frame_get_plane_size (CuvFrame *self, guint plane, int *row_bytes, int *rows)
{
  g_return_if_fail (plane < cuv_frame_get_n_planes (self));

  if (row_bytes)
    *row_bytes = cuv_plane_row_bytes (&self->info.desc, (int) plane);
  if (rows)
    *rows = cuv_plane_rows (&self->info.desc, (int) plane);
}
