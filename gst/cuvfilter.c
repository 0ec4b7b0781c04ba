/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cuvfilter.h"

#include "common/memory/flow-meta.h"
#include "gst/admission.h"
#include "gst/pace.h"

G_DEFINE_ABSTRACT_TYPE (CuvFilter, cuv_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_filter_parent_class)

void
cuv_filter_request_configure (CuvFilter *self)
{
  g_atomic_int_set (&self->needs_configure, TRUE);
}

gboolean
cuv_filter_access (CuvFilter *self, GstBuffer *inbuf, CuvImage *in, GstBuffer *outbuf,
    CuvImage *out, GError **error)
{
  return cuv_lane_read (self->lane, inbuf, &self->in_info, in, error) &&
      cuv_lane_write (self->lane, outbuf, &self->out_info, out, error);
}

CuvFlowRead
cuv_filter_read_chosen_flow (
    CuvFilter *self, GstBuffer *inbuf, CuvFlowChoice choice, CuvImage *flow, GError **error)
{
  const CuvFlowMeta *meta = cuv_buffer_get_flow (inbuf);

  if (!meta) {
    /* videorate flags its repeats so, and may repeat the first frame. */
    if (self->has_seen_flow || GST_BUFFER_FLAG_IS_SET (inbuf, GST_BUFFER_FLAG_GAP) ||
        ++self->frames_without_flow < 2)
      return CUV_FLOW_READ_NONE;
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The frames carry no flow. Put cudaflowtvl1 before this element, "
        "and after any that scales or warps the picture");
    return CUV_FLOW_READ_ERROR;
  }

  CuvFrameInfo info = cuv_frame_info_flow (self->in_info.desc.width, self->in_info.desc.height);
  GstBuffer *field = cuv_flow_choose (meta, choice, error);

  self->has_seen_flow = TRUE;
  if (!field || !cuv_lane_read (self->lane, field, &info, flow, error))
    return CUV_FLOW_READ_ERROR;
  return field == meta->forward ? CUV_FLOW_READ_FORWARD : CUV_FLOW_READ_BACKWARD;
}

static gboolean
has_tag (GType api, const char *tag)
{
  return gst_meta_api_type_has_tag (api, g_quark_from_static_string (tag));
}

gboolean
cuv_meta_api_is_spent (GType api)
{
  return api == GST_PARENT_BUFFER_META_API_TYPE || api == GST_VIDEO_CROP_META_API_TYPE ||
      has_tag (api, GST_META_TAG_MEMORY_STR);
}

gboolean
cuv_meta_api_is_geometric (GType api)
{
  return has_tag (api, GST_META_TAG_VIDEO_SIZE_STR) ||
      has_tag (api, GST_META_TAG_VIDEO_ORIENTATION_STR);
}

static gboolean
cuv_filter_start (GstBaseTransform *trans)
{
  return cuv_station_start (&CUV_FILTER (trans)->station);
}

static gboolean
cuv_filter_stop (GstBaseTransform *trans)
{
  CuvFilter *self = CUV_FILTER (trans);
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);

  if (klass->release)
    klass->release (self);
  cuv_pool_clear (&self->pool);
  cuv_handover_reset (&self->handover);
  cuv_station_stop (&self->station);

  self->lane = NULL;
  self->stream = NULL;
  self->in_info = self->out_info = (CuvFrameInfo){ 0 };
  self->downstream_buffers = self->frames_without_flow = 0;
  self->has_seen_flow = FALSE;
  return TRUE;
}

static gboolean
apply_caps (CuvFilter *self, GstCaps *incaps, GstCaps *outcaps, GError **error)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);
  CuvFrameInfo in, out;

  if (!cuv_station_open (&self->station, error) || !cuv_frame_info_from_caps (&in, incaps, error))
    return FALSE;
  self->lane = self->station.lane;
  self->stream = cuv_lane_stream (self->lane);

  if (!cuv_frame_info_equal (&in, &self->in_info)) {
    self->frames_without_flow = 0;
    cuv_filter_request_configure (self);
  }
  self->in_info = in;

  if (klass->describe_output)
    klass->describe_output (self, &out);
  else if (!cuv_frame_info_from_caps (&out, outcaps, error))
    return FALSE;
  if (!cuv_frame_info_equal (&out, &self->out_info)) {
    self->out_info = out;
    cuv_pool_clear (&self->pool);
    cuv_filter_request_configure (self);
  }
  return TRUE;
}

static gboolean
cuv_filter_set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  g_autoptr (GError) error = NULL;

  if (apply_caps (CUV_FILTER (trans), incaps, outcaps, &error))
    return TRUE;
  cuv_element_post_error (trans, error);
  return FALSE;
}

static gboolean
cuv_filter_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  return cuv_station_query (&CUV_FILTER (trans)->station, PARENT_CLASS, direction, query);
}

static gboolean
cuv_filter_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  /* Where buffers go through untouched, downstream has a say; it need not answer. */
  if (!decide_query)
    PARENT_CLASS->propose_allocation (trans, NULL, query);
  if (!gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

/* We keep the pool ourselves. GstBaseTransform would replace it at every RECONFIGURE event, and
 * sinks send one whenever their window is resized. */
static gboolean
cuv_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  CuvFilter *self = CUV_FILTER (trans);

  self->downstream_buffers = 0;
  for (guint i = gst_query_get_n_allocation_pools (query); i-- > 0;) {
    gst_query_parse_nth_allocation_pool (query, i, NULL, NULL, &self->downstream_buffers, NULL);
    gst_query_remove_nth_allocation_pool (query, i);
  }
  return TRUE;
}

static GstFlowReturn
cuv_filter_prepare_output_buffer (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer **outbuf)
{
  CuvFilter *self = CUV_FILTER (trans);
  g_autoptr (GError) error = NULL;

  if (gst_base_transform_is_passthrough (trans) || gst_base_transform_is_in_place (trans))
    return PARENT_CLASS->prepare_output_buffer (trans, inbuf, outbuf);

  if (!self->pool)
    self->pool = cuv_pool_new (self->stream, &self->out_info,
        CUV_FILTER_GET_CLASS (self)->pool_buffers + self->downstream_buffers, &error);
  if (!self->pool || !(*outbuf = cuv_pool_acquire (self->pool, &error))) {
    cuv_element_post_error (self, error);
    return GST_FLOW_ERROR;
  }

  GST_BASE_TRANSFORM_GET_CLASS (trans)->copy_metadata (trans, inbuf, *outbuf);
  return GST_FLOW_OK;
}

/* A meta survives unless it describes something that has changed. */
static gboolean
cuv_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  const CuvImageDesc *in = &CUV_FILTER (trans)->in_info.desc;
  const CuvImageDesc *out = &CUV_FILTER (trans)->out_info.desc;
  GType api = meta->info->api;

  if (cuv_meta_api_is_spent (api))
    return FALSE;
  if (in->format != out->format && has_tag (api, GST_META_TAG_VIDEO_COLORSPACE_STR))
    return FALSE;
  return (in->width == out->width && in->height == out->height) || !cuv_meta_api_is_geometric (api);
}

static void
cuv_filter_before_transform (GstBaseTransform *trans, GstBuffer *buffer)
{
  /* File sources that are given caps stay in bytes. */
  if (trans->segment.format != GST_FORMAT_TIME)
    return;

  GstClockTime time =
      gst_segment_to_stream_time (&trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (trans), time);
}

static GstFlowReturn
process (CuvFilter *self, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);

  if (!klass->takes_interlaced && !cuv_admit_progressive (&self->in_info, inbuf, error))
    return GST_FLOW_ERROR;

  if (g_atomic_int_compare_and_exchange (&self->needs_configure, TRUE, FALSE) && klass->configure &&
      !klass->configure (self, error)) {
    cuv_filter_request_configure (self);
    return GST_FLOW_ERROR;
  }
  return klass->process (self, inbuf, outbuf, error);
}

static GstFlowReturn
cuv_filter_transform (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  CuvFilter *self = CUV_FILTER (trans);
  GError *error = NULL;

  if (cuv_forward_gap (trans->srcpad, inbuf) || cuv_pace_drops (trans, self->lane, inbuf))
    return GST_BASE_TRANSFORM_FLOW_DROPPED;

  cuv_station_begin_frame (&self->station, inbuf);
  GstFlowReturn ret = process (self, inbuf, outbuf, &error);

  if (!cuv_station_end_frame (&self->station, ret != CUV_FLOW_KEPT, error))
    return GST_FLOW_ERROR;
  return ret == CUV_FLOW_KEPT ? GST_FLOW_OK : ret;
}

static GstFlowReturn
cuv_filter_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  return cuv_filter_transform (trans, buffer, buffer);
}

static gboolean
cuv_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  CuvFilter *self = CUV_FILTER (trans);
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP ||
      GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    self->frames_without_flow = 0;
    if (klass->restart)
      klass->restart (self);
  }
  return cuv_station_sink_event (&self->station, PARENT_CLASS, event);
}

static void
cuv_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  cuv_station_set_property (&CUV_FILTER (object)->station, id, value);
}

static void
cuv_filter_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  cuv_station_get_property (&CUV_FILTER (object)->station, id, value);
}

static void
cuv_filter_class_init (CuvFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = cuv_filter_set_property;
  object_class->get_property = cuv_filter_get_property;
  cuv_station_install_properties (object_class);

  klass->pool_buffers = CUV_POOL_BUFFERS;
  trans_class->start = cuv_filter_start;
  trans_class->stop = cuv_filter_stop;
  trans_class->set_caps = cuv_filter_set_caps;
  trans_class->query = cuv_filter_query;
  trans_class->sink_event = cuv_filter_sink_event;
  trans_class->propose_allocation = cuv_filter_propose_allocation;
  trans_class->decide_allocation = cuv_filter_decide_allocation;
  trans_class->before_transform = cuv_filter_before_transform;
  trans_class->prepare_output_buffer = cuv_filter_prepare_output_buffer;
  trans_class->transform_meta = cuv_filter_transform_meta;
  trans_class->transform = cuv_filter_transform;
  trans_class->transform_ip = cuv_filter_transform_ip;
  trans_class->transform_ip_on_passthrough = FALSE;
}

static void
cuv_filter_init (CuvFilter *self)
{
  cuv_station_init (&self->station, GST_ELEMENT (self));
  cuv_handover_init (&self->handover, &self->station, GST_BASE_TRANSFORM_SRC_PAD (self));
}
