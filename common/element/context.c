/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "config.h"

#include "common/element/context.h"

#include "common/memory/kind.h"
#include "common/memory/stats.h"

#if CUV_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name)
#define nvtxRangePop()
#endif

GST_DEBUG_CATEGORY_STATIC (cuv_stats_debug);
#define GST_CAT_DEFAULT cuv_stats_debug

void
cuv_element_context_install_properties (GObjectClass *klass)
{
  const GParamFlags settable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  g_object_class_install_property (klass, CUV_PROP_DEVICE_ID,
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use. -1 follows the application's context or the neighbouring elements, "
          "or else takes GPU 0, or the CPU if there is no GPU",
          CUV_DEVICE_AUTO, G_MAXINT, CUV_DEVICE_AUTO, settable | GST_PARAM_MUTABLE_READY));
  /* g-ir-scanner comes here without gst_init(), which GST_TYPE_STRUCTURE needs. */
  g_object_class_install_property (klass, CUV_PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Frames, allocations, host waits, bytes copied and nanoseconds on the device, "
          "since the element last started",
          gst_structure_get_type (), G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, CUV_PROP_MEASURE_TIME,
      g_param_spec_boolean ("measure-time", "Measure time",
          "Time each frame on the device, for the stats property", FALSE,
          settable | GST_PARAM_MUTABLE_PLAYING));

  GST_DEBUG_CATEGORY_INIT (cuv_stats_debug, "cuvstats", 0, "CUDA vision statistics");
}

static GstStructure *
new_stats (CuvElementContext *self)
{
  GST_OBJECT_LOCK (self->element);
  CuvCounters counters =
      self->queue ? cuv_stream_counters (cuv_queue_stream (self->queue)) : self->last_run;
  GST_OBJECT_UNLOCK (self->element);
  return cuv_stats_new (&counters);
}

void
cuv_element_context_set_property (CuvElementContext *self, guint id, const GValue *value)
{
  GST_OBJECT_LOCK (self->element);
  if (id == CUV_PROP_DEVICE_ID)
    self->selection.requested = g_value_get_int (value);
  else
    g_atomic_int_set (&self->measure_time, g_value_get_boolean (value));
  GST_OBJECT_UNLOCK (self->element);
}

void
cuv_element_context_get_property (CuvElementContext *self, guint id, GValue *value)
{
  if (id == CUV_PROP_STATS) {
    g_value_take_boxed (value, new_stats (self));
    return;
  }

  GST_OBJECT_LOCK (self->element);
  if (id == CUV_PROP_DEVICE_ID)
    g_value_set_int (value, self->selection.requested);
  else
    g_value_set_boolean (value, g_atomic_int_get (&self->measure_time));
  GST_OBJECT_UNLOCK (self->element);
}

void
cuv_element_context_init (CuvElementContext *self, GstBaseTransform *element)
{
  *self = (CuvElementContext){ GST_ELEMENT (element), { element, .requested = CUV_DEVICE_AUTO } };
}

static void
set_last_run (CuvElementContext *self, CuvCounters counters)
{
  GST_OBJECT_LOCK (self->element);
  self->last_run = counters;
  GST_OBJECT_UNLOCK (self->element);
}

gboolean
cuv_element_context_start (CuvElementContext *self, GError **error)
{
  set_last_run (self, (CuvCounters){ 0 });
  self->has_had_input = FALSE;
  return cuv_selection_start (&self->selection, error);
}

gboolean
cuv_element_context_open (CuvElementContext *self, GError **error)
{
  if (self->queue)
    return TRUE;

  CuvDevice *device = cuv_selection_settle (&self->selection, error);
  CuvQueue *queue = device ? cuv_queue_new (device, self->element, error) : NULL;
  if (!queue)
    return FALSE;

  GST_INFO_OBJECT (self->element, "on device %d, %s, with a stream of its own (CUstream %p)",
      cuv_device_info (device)->id, cuv_device_info (device)->name,
      cuv_stream_cuda_stream (cuv_queue_stream (queue)));
  GST_OBJECT_LOCK (self->element);
  self->queue = queue;
  GST_OBJECT_UNLOCK (self->element);
  return TRUE;
}

gboolean
cuv_element_context_stop (CuvElementContext *self, GError **error)
{
  cuv_selection_stop (&self->selection);
  if (!self->queue)
    return TRUE;

  g_autoptr (CuvStream) stream = cuv_stream_ref (cuv_queue_stream (self->queue));

  GST_OBJECT_LOCK (self->element);
  CuvQueue *queue = g_steal_pointer (&self->queue);
  self->last_run = cuv_stream_counters (stream);
  GST_OBJECT_UNLOCK (self->element);

  /* That frees the temporaries, which counts too. */
  cuv_queue_free (queue);
  set_last_run (self, cuv_stream_counters (stream));

  g_autoptr (GstStructure) stats = new_stats (self);
  GST_INFO_OBJECT (self->element, "%" GST_PTR_FORMAT, stats);
  return cuv_stream_check (stream, error);
}

/* The device is chosen before the first frame comes, so an appsrc cannot be followed. */
void
cuv_element_context_check_input (
    CuvElementContext *self, GstBuffer *input, const CuvFrameInfo *info)
{
  if (self->has_had_input || !info->on_device)
    return;
  self->has_had_input = TRUE;

  CuvDevice *ours = cuv_stream_device (cuv_queue_stream (self->queue));
  CuvDevice *theirs = cuv_buffer_device (input, info);

  if (theirs && theirs != ours && !cuv_selection_is_explicit (&self->selection))
    GST_ELEMENT_WARNING (self->element, RESOURCE, SETTINGS,
        ("Frames from device %d are copied through system memory to device %d. "
         "Set cuda-device-id, or give the pipeline a context from cuv_context_new().",
            cuv_device_public_id (theirs), cuv_device_public_id (ours)),
        (NULL));
}

void
cuv_element_context_begin (CuvElementContext *self)
{
  nvtxRangePushA (GST_OBJECT_NAME (self->element));
  cuv_queue_set_timed (self->queue,
      g_atomic_int_get (&self->measure_time) ||
          gst_debug_category_get_threshold (cuv_stats_debug) >= GST_LEVEL_INFO);
}

gboolean
cuv_element_context_end (CuvElementContext *self, guint frames, GError **error)
{
  gboolean ok = cuv_queue_submit (self->queue, error);

  cuv_stream_count (cuv_queue_stream (self->queue), CUV_COUNTER_FRAMES, frames);
  nvtxRangePop ();
  return ok;
}
