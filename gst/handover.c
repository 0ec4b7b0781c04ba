/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/handover.h"

#include "common/memory/nvcodec.h"

void
cuv_handover_reset (CuvHandover *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

static GstBufferPool *
offered_pool (GstPad *srcpad, GstCaps *caps)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;

  if (gst_pad_peer_query (srcpad, query) && gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return cuv_nvcodec_is_pool (pool) ? g_steal_pointer (&pool) : NULL;
}

static gboolean
negotiate (CuvHandover *self, GstPad *srcpad, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (srcpad);
  g_autoptr (GstContext) consumer = NULL;
  CuvFrameInfo info;

  if (!cuv_frame_info_from_caps (&info, caps, NULL) || !info.on_device ||
      !(consumer = cuv_find_nvcodec_consumer (srcpad))) {
    cuv_handover_reset (self);
    return TRUE;
  }
  /* RECONFIGURE comes with every change of a window's size, and must not cost allocations. */
  if (self->pool && cuv_frame_info_equal (&info, &self->info))
    return TRUE;

  cuv_handover_reset (self);
  self->info = info;
  /* A tee passes no pool on. */
  if (!(self->pool = offered_pool (srcpad, caps)) &&
      !(self->pool = cuv_nvcodec_pool_new (consumer)))
    return TRUE;

  GstStructure *config = gst_buffer_pool_get_config (self->pool);
  gst_buffer_pool_config_set_params (config, caps, (guint) info.layout.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (self->pool, config) &&
      gst_buffer_pool_set_active (self->pool, TRUE))
    return TRUE;

  gst_clear_object (&self->pool);
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "nvcodec's pool does not take %s frames of %dx%d. Put cuvconvert or cuvdownload before it",
      info.desc.format->name, info.desc.width, info.desc.height);
  return FALSE;
}

/* The host has to wait, as nvcodec's memory has no place for an event of ours. */
static gboolean
copy_pixels (CuvHandover *self, GstBuffer *ours, GstBuffer *theirs, GError **error)
{
  CuvLane *lane = self->station->lane;
  CuvLayout layout;
  GstMapInfo map;

  if (!cuv_frame_layout (&self->info, theirs, &layout, error))
    return FALSE;
  if (!cuv_nvcodec_map_target (theirs, cuv_stream_device (cuv_lane_stream (lane)), &map)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_DRIVER,
        "Cannot map a buffer of nvcodec's. GST_DEBUG=cuda*:3 says why");
    return FALSE;
  }

  CuvImage target = cuv_image_at (&self->info.desc, &layout, map.data);
  cuv_lane_set_timed (lane, FALSE);
  gboolean ok = cuv_lane_copy_from (lane, ours, &self->info, &target, error);
  ok = cuv_lane_submit (lane, ok ? error : NULL) && ok;
  ok = cuv_lane_finish (lane, ok ? error : NULL) && ok;
  gst_buffer_unmap (theirs, &map);
  return ok;
}

static gboolean
swap (CuvHandover *self, GstPad *srcpad, GstBuffer **buffer, GError **error)
{
  g_autoptr (GstBuffer) theirs = NULL;

  if (g_atomic_int_compare_and_exchange (&self->is_stale, TRUE, FALSE) &&
      !negotiate (self, srcpad, error))
    return FALSE;
  if (!self->pool || gst_buffer_n_memory (*buffer) == 0 ||
      cuv_nvcodec_owns (gst_buffer_peek_memory (*buffer, 0)))
    return TRUE;

  if (gst_buffer_pool_acquire_buffer (self->pool, &theirs, NULL) != GST_FLOW_OK) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "nvcodec cannot allocate a frame of %zu bytes. Use smaller frames or shorter queues",
        self->info.layout.size);
    return FALSE;
  }
  cuv_nvcodec_warn_if_unknown (self->station->element, theirs);
  if (!copy_pixels (self, *buffer, theirs, error))
    return FALSE;

  gst_buffer_copy_into (theirs, *buffer, GST_BUFFER_COPY_METADATA, 0, (gsize) -1);

  GstMeta *applied = gst_buffer_get_meta (theirs, GST_VIDEO_CROP_META_API_TYPE);
  if (applied)
    gst_buffer_remove_meta (theirs, applied);
  gst_buffer_replace (buffer, theirs);
  return TRUE;
}

static GstPadProbeReturn
on_buffer (GstPad *srcpad, GstPadProbeInfo *info, gpointer data)
{
  CuvHandover *self = data;
  g_autoptr (GError) error = NULL;

  if (swap (self, srcpad, (GstBuffer **) &info->data, &error))
    return GST_PAD_PROBE_OK;

  cuv_element_post_error (self->station->element, error);
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
on_event (GstPad *srcpad, GstPadProbeInfo *info, gpointer data)
{
  GstEventType type = GST_EVENT_TYPE (info->data);

  if (type == GST_EVENT_CAPS || type == GST_EVENT_RECONFIGURE)
    g_atomic_int_set (&((CuvHandover *) data)->is_stale, TRUE);
  return GST_PAD_PROBE_OK;
}

/* Probes, because GstBaseTransform has no hook that buffers passing through untouched also meet. */
void
cuv_handover_init (CuvHandover *self, CuvStation *station, GstPad *srcpad)
{
  *self = (CuvHandover){ station };
  gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, self, NULL);
  gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_EVENT_BOTH, on_event, self, NULL);
}
