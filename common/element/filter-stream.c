/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/filter-stream.h"

#include "common/element/caps.h"
#include "common/element/filter-frames.h"
#include "common/element/qos.h"

#define GST_CAT_DEFAULT cuv_filter_debug

/* A seek or a stop can come while a sticky event is on its way. To refuse it then would reach the
 * source as an error or as not-negotiated, when its next frame will meet the flush anyway. */
static gboolean
forward_event (CuvFilter *self, GstEvent *event)
{
  GstBaseTransformClass *base = g_type_class_peek (GST_TYPE_BASE_TRANSFORM);
  const gboolean is_sticky = GST_EVENT_IS_STICKY (event);

  return base->sink_event (&self->parent, event) ||
      (is_sticky && cuv_pad_is_flushing (self->parent.srcpad));
}

/* Sends the events that are ready, up to the next output, and returns that. */
static GstBuffer *
next_ready (CuvFilter *self)
{
  gpointer item;

  while ((item = g_queue_pop_head (&self->priv->ready)) && GST_IS_EVENT (item))
    forward_event (self, item);
  return item;
}

/* For outputs that come after one that downstream has refused. */
static void
drop_ready (CuvFilter *self)
{
  self->priv->may_generate = FALSE;
  for (GstBuffer *output; (output = next_ready (self));)
    gst_buffer_unref (output);
}

void
cuv_filter_discard (CuvFilter *self)
{
  CuvFilterPrivate *priv = self->priv;

  priv->may_generate = FALSE;
  cuv_held_clear (&priv->held, &priv->ready);
  while (priv->ready.length > 0)
    gst_mini_object_unref (g_queue_pop_head (&priv->ready));
}

static void
restart (CuvFilter *self)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);

  GST_DEBUG_OBJECT (self, "restarting, with %u frames held", self->priv->held.n_frames);
  cuv_held_clear (&self->priv->held, &self->priv->ready);
  drop_ready (self);
  if (self->priv->is_configured && klass->restart)
    klass->restart (self);
}

/* Runs @work, which is the subclass's or stands for it, on @input, which it takes and which may be
 * NULL. The outputs become ready, and their number is returned; -1 after an error. */
static int
run (CuvFilter *self, gboolean (*work) (CuvFilter *), GstBuffer *input)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;
  int n_outputs = 0;

  priv->input = input;
  priv->input_info = &priv->pad_info;
  priv->has_held_input = FALSE;
  if (input)
    g_ptr_array_add (priv->owned, input);

  cuv_element_context_begin (&priv->context);
  gboolean ok = work (self);
  cuv_conversion_flush (&priv->conversion);

  cuv_held_release_events (&priv->held, &priv->finished);
  for (const GList *l = priv->finished.head; l; l = l->next)
    n_outputs += GST_IS_BUFFER (l->data) ? 1 : 0;

  /* A frame that is held counts when it goes out. */
  guint frames = MAX (n_outputs, input && !priv->has_held_input ? 1 : 0);
  if (!cuv_element_context_end (&priv->context, frames, &error) && ok)
    ok = CUV_FILTER_ERROR (self, error);

  /* Only now, because the submit may have to map an output for writing. */
  for (gpointer item; (item = g_queue_pop_head (&priv->finished));)
    g_queue_push_tail (&priv->ready, GST_IS_BUFFER (item) ? gst_buffer_ref (item) : item);
  priv->input = NULL;
  g_ptr_array_set_size (priv->owned, 0);
  if (ok)
    return n_outputs;

  priv->has_failed = TRUE;
  restart (self);
  return -1;
}

static gboolean
has_work (CuvFilter *self, GstBuffer *input)
{
  if (!self->priv->is_passthrough)
    return TRUE;
  return CUV_FILTER_GET_CLASS (self)->process &&
      (g_atomic_int_get (&self->priv->always_processes) || gst_buffer_get_video_crop_meta (input));
}

/* Replaces an input that the subclass cannot take. */
static gboolean
admit_input (CuvFilter *self)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;

  if (!cuv_intake_is_needed (&priv->intake, priv->input))
    return TRUE;

  GstBuffer *admitted =
      cuv_intake_run (&priv->intake, priv->context.queue, priv->input, priv->owned, &error);
  if (!admitted)
    return CUV_FILTER_ERROR (self, error);
  priv->input = admitted;
  priv->input_info = &priv->intake.to;
  return TRUE;
}

static gboolean
process (CuvFilter *self)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);
  CuvFilterPrivate *priv = self->priv;

  if (!admit_input (self))
    return FALSE;
  if (!has_work (self, priv->input))
    return cuv_filter_transfer_input (self);

  if (g_atomic_int_compare_and_exchange (&priv->needs_configure, TRUE, FALSE)) {
    GST_DEBUG_OBJECT (self, "configuring");
    priv->is_configured = !klass->configure || klass->configure (self);
    if (!priv->is_configured) {
      cuv_filter_request_configure (self);
      return FALSE;
    }
  }
  priv->may_generate = klass->generate != NULL;
  return klass->process (self, priv->input);
}

/* Takes @input, for which the subclass has nothing to do. */
static GstFlowReturn
pass_through (CuvFilter *self, GstBuffer *input)
{
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;

  if (!cuv_export_prepare (&priv->export, &error)) {
    CUV_FILTER_ERROR (self, error);
    gst_buffer_unref (input);
    return GST_FLOW_ERROR;
  }
  if (!cuv_export_can_push (&priv->export, input, &priv->pad_info, cuv_filter_maps_pinned (self)))
    return run (self, cuv_filter_transfer_input, input) < 0 ? GST_FLOW_ERROR : GST_FLOW_OK;

  /* A mapped frame has been uploaded, though nothing has moved. */
  if (priv->pad_info.on_device != priv->export.info.on_device)
    cuv_stream_count (cuv_filter_get_stream (self), CUV_COUNTER_FRAMES, 1);
  g_queue_push_tail (&priv->ready, input);
  return GST_FLOW_OK;
}

/* Pushes all that the subclass can still give. If that fails, the rest is dropped. */
static void
drain (CuvFilter *self)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);
  CuvFilterPrivate *priv = self->priv;
  GstFlowReturn ret = GST_FLOW_OK;

  drop_ready (self);
  while (ret == GST_FLOW_OK && priv->is_configured && klass->drain &&
      run (self, klass->drain, NULL) > 0) {
    for (GstBuffer *output; ret == GST_FLOW_OK && (output = next_ready (self));)
      ret = gst_pad_push (self->parent.srcpad, output);
  }

  if (ret != GST_FLOW_OK || priv->held.n_frames > 0)
    restart (self);
  drop_ready (self);

  /* No chain function returns these, and a short clip may never have reached downstream before. */
  if (ret <= GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, ret);
}

/* Colour that only the buffers know becomes part of the caps, so that downstream learns it too. */
static gboolean
adopt_color (CuvFilter *self, GstBuffer *input)
{
  const CuvFrameInfo *info = &self->priv->pad_info;
  const CuvMemoryKind *kind = cuv_buffer_kind (input, info);
  CuvImageDesc desc = info->desc;

  if (!kind->get_color || desc.format->model != CUV_MODEL_YUV || self->priv->caps_name_color)
    return TRUE;
  kind->get_color (input, info, &desc.color);
  if (cuv_image_desc_equal (&desc, &info->desc))
    return TRUE;

  g_autoptr (GstCaps) caps = cuv_caps_with_color (self->priv->in_caps, &desc.color);
  g_autoptr (GstEvent) event = gst_event_new_caps (caps);

  GST_INFO_OBJECT (self, "by its %s memory, the input is %" GST_PTR_FORMAT, kind->name, caps);
  drain (self);
  return forward_event (self, gst_event_ref (event)) &&
      gst_pad_store_sticky_event (self->parent.sinkpad, event) == GST_FLOW_OK;
}

/* Takes @input. */
static GstFlowReturn
handle_input (CuvFilter *self, GstBuffer *input)
{
  CuvFilterPrivate *priv = self->priv;

  drop_ready (self);
  if (GST_BUFFER_FLAG_IS_SET (input, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (input) == 0) {
    if (GST_BUFFER_PTS_IS_VALID (input))
      GST_BASE_TRANSFORM_GET_CLASS (self)->sink_event (
          &self->parent, gst_event_new_gap (GST_BUFFER_PTS (input), GST_BUFFER_DURATION (input)));
    else
      drain (self);
    gst_buffer_unref (input);
    return GST_BASE_TRANSFORM_FLOW_DROPPED;
  }
  if (cuv_qos_drops (&self->parent, priv->context.queue, input)) {
    GST_DEBUG_OBJECT (self, "dropping a live frame, because the device is behind");
    gst_buffer_unref (input);
    return GST_BASE_TRANSFORM_FLOW_DROPPED;
  }

  if (!adopt_color (self, input)) {
    gst_buffer_unref (input);
    return cuv_pad_is_flushing (self->parent.srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }

  cuv_element_context_check_input (&priv->context, input, &priv->pad_info);
  if (!has_work (self, input) && !cuv_intake_is_needed (&priv->intake, input))
    return pass_through (self, input);

  int n_outputs = run (self, process, input);
  if (n_outputs < 0)
    return GST_FLOW_ERROR;
  if (n_outputs > 0 || priv->has_held_input || priv->may_generate)
    return GST_FLOW_OK;
  drop_ready (self);
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

GstFlowReturn
cuv_filter_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  CuvFilter *self = (CuvFilter *) trans;
  GstFlowReturn ret = GST_FLOW_OK;

  if (trans->queued_buf)
    ret = handle_input (self, g_steal_pointer (&trans->queued_buf));

  while (ret == GST_FLOW_OK && !(*output = next_ready (self)) && self->priv->may_generate) {
    int n_outputs = run (self, CUV_FILTER_GET_CLASS (self)->generate, NULL);

    self->priv->may_generate = n_outputs > 0;
    ret = n_outputs < 0 ? GST_FLOW_ERROR : GST_FLOW_OK;
  }
  return ret;
}

/* Tags and their like describe the stream, and upstream will not send them again. */
static gboolean
handle_flush_stop (CuvFilter *self, GstEvent *event)
{
  CuvFilterPrivate *priv = self->priv;
  gboolean ok = forward_event (self, event);

  cuv_held_clear (&priv->held, &priv->ready);
  for (gpointer item; (item = g_queue_pop_head (&priv->ready));) {
    if (GST_IS_EVENT (item) && GST_EVENT_IS_STICKY (item))
      gst_pad_store_sticky_event (self->parent.srcpad, item);
    gst_mini_object_unref (item);
  }
  priv->frames_without_flow = 0;
  restart (self);
  return ok;
}

static gboolean
handle_caps (CuvFilter *self, GstEvent *event)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->parent.sinkpad);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  self->priv->caps_name_color =
      gst_structure_has_field (gst_caps_get_structure (caps, 0), "colorimetry");
  if (current && !gst_caps_is_equal (current, caps))
    drain (self);
  return forward_event (self, event);
}

/* A failure in the last frames must reach the application before the end does. */
static void
finish (CuvFilter *self)
{
  CuvQueue *queue = self->priv->context.queue;
  g_autoptr (GError) error = NULL;

  if (queue && !cuv_queue_finish (queue, &error))
    CUV_FILTER_ERROR (self, error);
}

gboolean
cuv_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  CuvFilter *self = (CuvFilter *) trans;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_STOP:
      return handle_flush_stop (self, event);
    case GST_EVENT_CAPS:
      return handle_caps (self, event);
    case GST_EVENT_STREAM_START:
      drain (self);
      self->priv->frames_without_flow = 0;
      restart (self);
      break;
    case GST_EVENT_GAP:
      drain (self);
      if (!cuv_filter_has_flag (self, CUV_FILTER_BRIDGES_GAPS))
        restart (self);
      break;
    case GST_EVENT_SEGMENT:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      drain (self);
      break;
    case GST_EVENT_EOS:
      drain (self);
      finish (self);
      break;
    default:
      if (GST_EVENT_IS_SERIALIZED (event) && self->priv->held.n_frames > 0) {
        cuv_held_add (&self->priv->held, event);
        return TRUE;
      }
      break;
  }
  return forward_event (self, event);
}
