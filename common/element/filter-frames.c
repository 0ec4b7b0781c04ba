/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a subclass calls: see cuv-filter.h. */
#include "common/element/filter-frames.h"

#include "common/element/metas.h"
#include "common/memory/flow-meta.h"

#define GST_CAT_DEFAULT cuv_filter_debug
GstDebugCategory *cuv_filter_debug;

static char *
describe_state (CuvFilter *self)
{
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (self->parent.sinkpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (self->parent.srcpad);
  g_autofree char *in_text = gst_caps_to_string (in), *out_text = gst_caps_to_string (out);
  CuvStream *stream = cuv_filter_get_stream (self);
  GstBuffer *input = self->priv->input;

  return g_strdup_printf ("Device: %s\nFrame: %" GST_TIME_FORMAT "\nInput: %s\nOutput: %s",
      stream ? cuv_device_info (cuv_stream_device (stream))->name : "none",
      GST_TIME_ARGS (input ? GST_BUFFER_PTS (input) : GST_CLOCK_TIME_NONE), in_text, out_text);
}

gboolean
cuv_filter_post_error (
    CuvFilter *self, const GError *error, const char *file, const char *function, int line)
{
  GQuark domain = GST_RESOURCE_ERROR;
  int code = GST_RESOURCE_ERROR_FAILED;

  g_return_val_if_fail (GST_IS_BASE_TRANSFORM (self) && error, FALSE);

  if (g_error_matches (error, CUV_ERROR, CUV_ERROR_NO_DEVICE)) {
    code = GST_RESOURCE_ERROR_NOT_FOUND;
  } else if (g_error_matches (error, CUV_ERROR, CUV_ERROR_NO_MEMORY)) {
    code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
  } else if (g_error_matches (error, CUV_ERROR, CUV_ERROR_SETTINGS)) {
    code = GST_RESOURCE_ERROR_SETTINGS;
  } else if (g_error_matches (error, CUV_ERROR, CUV_ERROR_BAD_FRAME)) {
    domain = GST_STREAM_ERROR;
    code = GST_STREAM_ERROR_FORMAT;
  }

  self->priv->has_failed = TRUE;
  gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_ERROR, domain, code,
      g_strconcat (error->message, ".", NULL), describe_state (self), file, function, line);
  return FALSE;
}

CuvStream *
cuv_filter_get_stream (CuvFilter *self)
{
  CuvQueue *queue = self->priv->context.queue;

  return queue ? cuv_queue_stream (queue) : NULL;
}

const CuvImageDesc *
cuv_filter_get_input_desc (CuvFilter *self)
{
  return &self->priv->in_info.desc;
}

const CuvImageDesc *
cuv_filter_get_output_desc (CuvFilter *self)
{
  return &self->priv->out_desc;
}

void
cuv_filter_request_configure (CuvFilter *self)
{
  g_atomic_int_set (&self->priv->needs_configure, TRUE);
}

void
cuv_filter_set_latency (CuvFilter *self, guint frames)
{
  GST_OBJECT_LOCK (self);
  gboolean changes = frames != self->priv->latency_frames && self->priv->context.queue;
  self->priv->latency_frames = frames;
  GST_OBJECT_UNLOCK (self);

  if (changes)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

void
cuv_filter_set_pinned_access (CuvFilter *self, CuvPinnedAccess access)
{
  g_atomic_int_set (&self->priv->pinned_access, access);
}

void
cuv_filter_set_always_processes (CuvFilter *self, gboolean always)
{
  g_atomic_int_set (&self->priv->always_processes, always);
}

gboolean
cuv_filter_maps_pinned (CuvFilter *self)
{
  CuvPinnedAccess access = g_atomic_int_get (&self->priv->pinned_access);

  if (access == CUV_PINNED_ACCESS_AUTO)
    return cuv_device_info (cuv_stream_device (cuv_filter_get_stream (self)))->integrated;
  return access == CUV_PINNED_ACCESS_MAPPED;
}

void
cuv_filter_sync_values (CuvFilter *self, GstBuffer *frame)
{
  const GstSegment *segment = &self->parent.segment;

  /* File sources that are given caps stay in bytes. */
  if (segment->format != GST_FORMAT_TIME)
    return;

  GstClockTime time = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (frame));
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (self), time);
}

/* Keeps @buffer, which may be NULL, until the subclass's virtual method has returned. */
static GstBuffer *
own (CuvFilter *self, GstBuffer *buffer)
{
  if (buffer)
    g_ptr_array_add (self->priv->owned, buffer);
  return buffer;
}

gboolean
cuv_filter_read (CuvFilter *self, GstBuffer *frame, CuvImage *image)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (GST_IS_BUFFER (frame) && image && priv->is_configured, FALSE);

  const CuvFrameInfo *info = frame == priv->input ? priv->input_info : &priv->in_info;
  return cuv_queue_read (priv->context.queue, frame, info, image, &error) ||
      CUV_FILTER_ERROR (self, error);
}

/* Flow that something has dropped, or that nothing computes, is missing from every frame. */
static gboolean
may_lack_flow (CuvFilter *self, GstBuffer *frame)
{
  CuvFilterPrivate *priv = self->priv;

  priv->has_seen_flow |= cuv_buffer_awaits_flow (frame);
  return priv->has_seen_flow || GST_BUFFER_FLAG_IS_SET (frame, GST_BUFFER_FLAG_GAP) ||
      ++priv->frames_without_flow < 2;
}

/* Leaves @field NULL for a frame that may lack flow, and does. */
static gboolean
find_flow (CuvFilter *self, GstBuffer *frame, CuvFlowDirection direction, GstBuffer **field,
    GError **error)
{
  const CuvImageDesc *desc = &self->priv->in_info.desc;
  const CuvFlowMeta *meta = cuv_buffer_get_flow (frame);

  if (!meta || !cuv_flow_meta_has_size (meta, desc->width, desc->height)) {
    if (!meta && may_lack_flow (self, frame))
      return TRUE;
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The frames carry no flow. Put cudaflowtvl1 before this element, and after any that drops "
        "flow: one that scales, crops, flips or warps the picture (cuvconvert, cudawarp, "
        "cudastabilize, videoscale, videocrop, videoflip), or a mixer");
    return FALSE;
  }

  const char *name = direction == CUV_FLOW_FORWARD ? "forward" : "backward";

  self->priv->has_seen_flow = TRUE;
  *field = direction == CUV_FLOW_FORWARD ? meta->forward : meta->backward;
  if (*field)
    return TRUE;
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The frames carry no %s flow. Set direction=%s or direction=both on cudaflowtvl1", name,
      name);
  return FALSE;
}

static gboolean
read_flow (
    CuvFilter *self, GstBuffer *frame, CuvFlowDirection direction, CuvImage *flow, GError **error)
{
  const CuvImageDesc *desc = &self->priv->in_info.desc;
  const CuvFrameInfo info = cuv_frame_info_flow (desc->width, desc->height);
  GstBuffer *field = NULL;

  *flow = (CuvImage){ info.desc };
  return find_flow (self, frame, direction, &field, error) &&
      (!field || cuv_queue_read (self->priv->context.queue, field, &info, flow, error));
}

static gboolean
read_confidence (CuvFilter *self, GstBuffer *frame, CuvFlowDirection direction,
    CuvImage *confidence, GError **error)
{
  const CuvImageDesc *desc = &self->priv->in_info.desc;
  const CuvFrameInfo info = cuv_frame_info_confidence (desc->width, desc->height);
  GstBuffer *flow = NULL;

  *confidence = (CuvImage){ info.desc };
  if (!find_flow (self, frame, direction, &flow, error))
    return FALSE;
  if (!flow)
    return TRUE;

  GstBuffer *field = cuv_buffer_get_flow (frame)->confidence[direction != CUV_FLOW_FORWARD];
  if (field)
    return cuv_queue_read (self->priv->context.queue, field, &info, confidence, error);
  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The frames' flow has no confidence. Set confidence=true on cudaflowtvl1");
  return FALSE;
}

gboolean
cuv_filter_read_flow (CuvFilter *self, GstBuffer *frame, CuvFlowDirection direction, CuvImage *flow)
{
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (GST_IS_BUFFER (frame) && flow && self->priv->is_configured, FALSE);

  return read_flow (self, frame, direction, flow, &error) || CUV_FILTER_ERROR (self, error);
}

gboolean
cuv_filter_read_confidence (
    CuvFilter *self, GstBuffer *frame, CuvFlowDirection direction, CuvImage *confidence)
{
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (GST_IS_BUFFER (frame) && confidence && self->priv->is_configured, FALSE);

  return read_confidence (self, frame, direction, confidence, &error) ||
      CUV_FILTER_ERROR (self, error);
}

static GstBuffer *
acquire (CuvFilter *self, GError **error)
{
  CuvExport *export = &self->priv->export;

  return cuv_export_prepare (export, error) ? own (self, cuv_export_acquire (export, error)) : NULL;
}

GstBuffer *
cuv_filter_acquire_output (CuvFilter *self, GstBuffer *origin, CuvImage *image)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (GST_IS_BUFFER (origin) && image && priv->is_configured, NULL);
  g_return_val_if_fail (priv->export.info.desc.format, NULL);

  GstBuffer *output = acquire (self, &error);
  if (!output ||
      !cuv_queue_write (priv->context.queue, output, &priv->export.info, image, &error) ||
      !cuv_conversion_divert (&priv->conversion, priv->context.queue, image, &error)) {
    CUV_FILTER_ERROR (self, error);
    return NULL;
  }
  GST_BASE_TRANSFORM_GET_CLASS (self)->copy_metadata (&self->parent, origin, output);
  return output;
}

GstBuffer *
cuv_filter_acquire_bytes (CuvFilter *self, GstBuffer *origin, gsize size, gpointer *data)
{
  CuvExport *export = &self->priv->export;
  CuvFrameInfo info = { .layout.size = size, .feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY };
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (GST_IS_BUFFER (origin) && data && self->priv->is_configured, NULL);
  g_return_val_if_fail (!export->info.desc.format, NULL);

  cuv_export_configure (export, export->stream, &info, export->own_buffers);
  GstBuffer *output = acquire (self, &error);
  if (!output) {
    CUV_FILTER_ERROR (self, error);
    return NULL;
  }

  *data = cuv_queue_write_memory (self->priv->context.queue, gst_buffer_peek_memory (output, 0));
  GST_BASE_TRANSFORM_GET_CLASS (self)->copy_metadata (&self->parent, origin, output);

  /* Files that wait for the disk should not hold device memory. */
  cuv_buffer_remove_flow (output);
  return output;
}

static gboolean
convert_input (CuvFilter *self, GstBuffer *output, CuvImage *image, GError **error)
{
  CuvFilterPrivate *priv = self->priv;
  CuvImage in, out;

  if (!cuv_queue_read (priv->context.queue, priv->input, priv->input_info, &in, error) ||
      !cuv_queue_write (priv->context.queue, output, &priv->export.info, &out, error))
    return FALSE;
  cuv_convert_run (priv->conversion.convert, &in, &out);
  if (image)
    *image = in;
  return TRUE;
}

static GstBuffer *
copy_input (CuvFilter *self, CuvImage *image, GError **error)
{
  CuvFilterPrivate *priv = self->priv;
  GstBuffer *output = acquire (self, error);

  if (!output ||
      !(priv->conversion.convert ? convert_input (self, output, image, error)
                                 : cuv_queue_copy (priv->context.queue, output, &priv->export.info,
                                       priv->input, priv->input_info, image, error)))
    return NULL;
  cuv_buffer_copy_metadata (output, priv->input);
  return output;
}

gboolean
cuv_filter_transfer_input (CuvFilter *self)
{
  g_autoptr (GError) error = NULL;
  GstBuffer *output = copy_input (self, NULL, &error);

  if (!output)
    return CUV_FILTER_ERROR (self, error);
  cuv_filter_finish_output (self, output);
  return TRUE;
}

static GstBuffer *
writable_input (CuvFilter *self)
{
  GstBuffer *input = self->priv->input;

  if (gst_buffer_is_writable (input))
    return input;

  /* Of memory that cannot be shared this copies the bytes, which may only describe the frame. */
  GstBuffer *copy = own (self, gst_buffer_copy (input));
  if (gst_buffer_n_memory (input) > 0 &&
      gst_buffer_peek_memory (copy, 0) != gst_buffer_peek_memory (input, 0))
    gst_buffer_add_parent_buffer_meta (copy, input);
  return copy;
}

GstBuffer *
cuv_filter_reuse_input (CuvFilter *self, CuvImage *image)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;
  GstBuffer *output = NULL;

  g_return_val_if_fail (priv->input && cuv_filter_has_flag (self, CUV_FILTER_REUSES_INPUT), NULL);
  g_return_val_if_fail (cuv_image_desc_equal (&priv->in_info.desc, &priv->out_desc), NULL);

  if (cuv_export_prepare (&priv->export, &error)) {
    if (cuv_export_can_push (
            &priv->export, priv->input, priv->input_info, cuv_filter_maps_pinned (self)))
      return !image || cuv_filter_read (self, priv->input, image) ? writable_input (self) : NULL;
    output = copy_input (self, image, &error);
  }
  if (!output)
    CUV_FILTER_ERROR (self, error);
  return output;
}

void
cuv_filter_clear_flow (CuvFilter *self, GstBuffer *output)
{
  g_return_if_fail (GST_IS_BUFFER (output) && gst_buffer_is_writable (output));

  cuv_buffer_remove_flow (output);
  cuv_buffer_set_awaits_flow (output);
}

/* A buffer to write for the flow meta, from a pool that is made when it is first needed. */
static GstBuffer *
acquire_field (CuvFilter *self, CuvPool **pool, const CuvFrameInfo *info, CuvImage *image)
{
  g_autoptr (GError) error = NULL;
  GstBuffer *field = NULL;

  if (!*pool)
    *pool = cuv_pool_new (cuv_filter_get_stream (self), info, CUV_POOL_FEWEST_BUFFERS, &error);
  if (*pool && (field = own (self, cuv_pool_acquire (*pool, &error))) &&
      cuv_queue_write (self->priv->context.queue, field, info, image, &error))
    return field;
  CUV_FILTER_ERROR (self, error);
  return NULL;
}

gboolean
cuv_filter_attach_flow (CuvFilter *self, GstBuffer *output, CuvFlowDirection direction,
    GstClockTime previous_pts, CuvImage *flow)
{
  CuvFilterPrivate *priv = self->priv;
  const CuvFrameInfo info = cuv_frame_info_flow (priv->out_desc.width, priv->out_desc.height);

  g_return_val_if_fail (GST_IS_BUFFER (output) && gst_buffer_is_writable (output), FALSE);
  g_return_val_if_fail (direction <= CUV_FLOW_BACKWARD && flow && priv->is_configured, FALSE);

  GstBuffer *field = acquire_field (self, &priv->flow_pools[direction], &info, flow);
  if (!field)
    return FALSE;

  CuvFlowMeta *meta = cuv_buffer_add_flow (output, direction, field);
  meta->previous_pts = previous_pts;
  meta->pts = GST_BUFFER_PTS (output);
  return TRUE;
}

gboolean
cuv_filter_attach_confidence (
    CuvFilter *self, GstBuffer *output, CuvFlowDirection direction, CuvImage *confidence)
{
  CuvFilterPrivate *priv = self->priv;
  const CuvFrameInfo info = cuv_frame_info_confidence (priv->out_desc.width, priv->out_desc.height);

  g_return_val_if_fail (GST_IS_BUFFER (output) && gst_buffer_is_writable (output), FALSE);
  g_return_val_if_fail (direction <= CUV_FLOW_BACKWARD && confidence && priv->is_configured, FALSE);
  g_return_val_if_fail (cuv_buffer_has_flow (output, direction), FALSE);

  GstBuffer *field = acquire_field (self, &priv->confidence_pools[direction], &info, confidence);
  if (field)
    gst_buffer_replace (&cuv_buffer_get_flow (output)->confidence[direction], field);
  return field != NULL;
}

void
cuv_filter_finish_output (CuvFilter *self, GstBuffer *output)
{
  g_return_if_fail (g_ptr_array_find (self->priv->owned, output, NULL));

  g_queue_push_tail (&self->priv->finished, output);
}

/* Our pools grow, but any other producer may have few buffers, and wait for this one. */
static gboolean
can_hold_in_place (CuvFilter *self, GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  const CuvBlock *block = memory ? cuv_memory_block (memory) : NULL;

  return block && block->kind == CUV_BLOCK_DEVICE && !GST_MEMORY_IS_READONLY (memory) &&
      cuv_stream_device (block->stream) == cuv_stream_device (cuv_filter_get_stream (self));
}

static GstBuffer *
new_held_copy (CuvFilter *self, GError **error)
{
  CuvFilterPrivate *priv = self->priv;
  CuvFrameInfo info = cuv_frame_info_on_device (&priv->in_info);
  g_autoptr (GstBuffer) copy = NULL;

  if (!priv->held_pool)
    priv->held_pool = cuv_pool_new (cuv_filter_get_stream (self), &info, 0, error);
  if (!priv->held_pool || !(copy = cuv_pool_acquire (priv->held_pool, error)) ||
      !cuv_queue_copy (
          priv->context.queue, copy, &info, priv->input, priv->input_info, NULL, error))
    return NULL;
  return g_steal_pointer (&copy);
}

gboolean
cuv_filter_hold_input (CuvFilter *self, gboolean with_pixels)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;
  GstBuffer *held;

  g_return_val_if_fail (priv->input && !priv->has_held_input, FALSE);

  if (!with_pixels) {
    held = gst_buffer_new ();
    GST_BASE_TRANSFORM_GET_CLASS (self)->copy_metadata (&self->parent, priv->input, held);
  } else if (can_hold_in_place (self, priv->input)) {
    held = cuv_buffer_copy_detached (priv->input);
  } else if ((held = new_held_copy (self, &error))) {
    cuv_buffer_copy_metadata (held, priv->input);
  } else {
    return CUV_FILTER_ERROR (self, error);
  }

  cuv_held_add (&priv->held, held);
  priv->has_held_input = TRUE;
  return TRUE;
}

guint
cuv_filter_get_n_held (CuvFilter *self)
{
  return self->priv->held.n_frames;
}

GstBuffer *
cuv_filter_peek_held (CuvFilter *self, guint index)
{
  return cuv_held_peek (&self->priv->held, index);
}

GstBuffer *
cuv_filter_pop_held (CuvFilter *self)
{
  CuvFilterPrivate *priv = self->priv;
  GstBuffer *frame = own (self, cuv_held_pop (&priv->held, &priv->finished));

  GST_OBJECT_LOCK (self);
  gboolean has_latency = priv->latency_frames > 0;
  GST_OBJECT_UNLOCK (self);

  if (frame && has_latency)
    cuv_filter_sync_values (self, frame);
  return frame;
}
