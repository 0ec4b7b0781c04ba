/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CuvFilter's type, its life cycle, and what follows from caps and queries. */
#include "common/element/filter-caps.h"
#include "common/element/filter-frames.h"
#include "common/element/filter-stream.h"
#include "common/element/metas.h"
#include "common/element/negotiation.h"
#include "common/memory/pinned-pool.h"

#define GST_CAT_DEFAULT cuv_filter_debug

/* For the latency, where the caps give no rate. */
#define ASSUMED_FPS 25

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (CuvFilter, cuv_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_filter_parent_class)

static gboolean
cuv_filter_start (GstBaseTransform *trans)
{
  CuvFilter *self = CUV_FILTER (trans);
  g_autoptr (GError) error = NULL;

  self->priv->has_failed = FALSE;
  return cuv_element_context_start (&self->priv->context, &error) || CUV_FILTER_ERROR (self, error);
}

static void
clear_flow_pools (CuvFilter *self)
{
  for (CuvFlowDirection d = CUV_FLOW_FORWARD; d <= CUV_FLOW_BACKWARD; d++) {
    cuv_pool_clear (&self->priv->flow_pools[d]);
    cuv_pool_clear (&self->priv->confidence_pools[d]);
  }
}

static gboolean
cuv_filter_stop (GstBaseTransform *trans)
{
  CuvFilter *self = CUV_FILTER (trans);
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);
  CuvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;

  cuv_filter_discard (self);
  if (priv->context.queue)
    cuv_queue_finish (priv->context.queue, NULL);
  if (klass->release)
    klass->release (self);

  clear_flow_pools (self);
  cuv_pool_clear (&priv->held_pool);
  cuv_intake_clear (&priv->intake);
  cuv_conversion_clear (&priv->conversion);
  cuv_pool_clear (&priv->tensor_pool);
  gst_clear_caps (&priv->in_caps);
  cuv_export_reset (&priv->export);
  if (!cuv_element_context_stop (&priv->context, &error) && !priv->has_failed)
    CUV_FILTER_ERROR (self, error);

  priv->pad_info = priv->in_info = (CuvFrameInfo){ 0 };
  priv->out_desc = (CuvImageDesc){ 0 };
  priv->is_configured = priv->has_seen_flow = FALSE;
  priv->frames_without_flow = 0;
  return TRUE;
}

static void
update_frame_duration (CuvFilter *self, GstCaps *caps)
{
  GstClockTime duration = GST_SECOND / ASSUMED_FPS;
  int n, d;

  if (gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &n, &d) && n > 0)
    duration = gst_util_uint64_scale_int_ceil (GST_SECOND, d, n);

  GST_OBJECT_LOCK (self);
  gboolean changes = self->priv->latency_frames > 0 && duration != self->priv->frame_duration;
  self->priv->frame_duration = duration;
  GST_OBJECT_UNLOCK (self);

  if (changes)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

/* Sets @pad to what @incaps say, and @in to what the subclass is given. */
static gboolean
configure_intake (
    CuvFilter *self, GstCaps *incaps, CuvFrameInfo *pad, CuvFrameInfo *in, GError **error)
{
  g_autoptr (GstCaps) given = cuv_filter_get_subclass_input (self, incaps);

  if (!cuv_frame_info_from_caps (pad, incaps, error) ||
      !cuv_frame_info_from_caps (in, given, error))
    return FALSE;

  pad->reader_crops = in->reader_crops = cuv_filter_has_flag (self, CUV_FILTER_CROPS);
  if (!cuv_intake_configure (&self->priv->intake, cuv_filter_get_stream (self), pad, in,
          cuv_filter_get_intake_rules (self)->takes_fields, error))
    return FALSE;
  *in = pad->desc.format == in->desc.format ? *pad : self->priv->intake.to;
  return TRUE;
}

static gboolean
cuv_filter_set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  CuvFilter *self = CUV_FILTER (trans);
  CuvFilterPrivate *priv = self->priv;
  CuvFrameInfo pad, in, out = { .feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY }, rendered = out;
  g_autoptr (GstCaps) rendered_caps = cuv_filter_get_rendered_caps (self, incaps, outcaps);
  g_autoptr (GError) error = NULL;

  if (!cuv_element_context_open (&priv->context, &error))
    return CUV_FILTER_ERROR (self, error);
  if (!configure_intake (self, incaps, &pad, &in, &error) ||
      (cuv_caps_are_video (outcaps) &&
          (!cuv_frame_info_from_caps (&out, outcaps, &error) ||
              !cuv_frame_info_from_caps (&rendered, rendered_caps, &error))))
    return CUV_FILTER_ERROR (self, error);
  if (!cuv_conversion_configure (
          &priv->conversion, cuv_filter_get_stream (self), &rendered.desc, &out.desc, &error))
    return CUV_FILTER_ERROR (self, error);

  const CuvImageDesc *out_desc = out.desc.format ? &rendered.desc : &in.desc;
  gboolean new_input = !cuv_image_desc_equal (&in.desc, &priv->in_info.desc);

  if (new_input) {
    priv->frames_without_flow = 0;
    cuv_pool_clear (&priv->held_pool);
  }
  if (out_desc->width != priv->out_desc.width || out_desc->height != priv->out_desc.height)
    clear_flow_pools (self);
  if (new_input || !cuv_image_desc_equal (out_desc, &priv->out_desc)) {
    cuv_queue_trim (priv->context.queue);
    cuv_filter_request_configure (self);
  }

  gst_caps_replace (&priv->in_caps, incaps);
  priv->in_info = in;
  priv->pad_info = pad;
  priv->out_desc = *out_desc;
  priv->is_passthrough = cuv_filter_has_flag (self, CUV_FILTER_CONVERTS) &&
      cuv_image_desc_equal (&in.desc, &rendered.desc);
  cuv_export_configure (
      &priv->export, cuv_filter_get_stream (self), &out, CUV_FILTER_GET_CLASS (self)->pool_buffers);
  update_frame_duration (self, incaps);

  GST_INFO_OBJECT (self, "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT "%s", incaps, outcaps,
      priv->is_passthrough ? ", with nothing to compute" : "");
  return TRUE;
}

static gboolean
cuv_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  CuvFilterPrivate *priv = CUV_FILTER (trans)->priv;
  GstCaps *outcaps;

  cuv_export_decide_allocation (&priv->export, query);

  /* Behind a conversion, the subclass can change its format while both pads keep their caps. */
  gst_query_parse_allocation (query, &outcaps, NULL);
  return !priv->in_caps || !cuv_feature_kind (priv->export.info.feature)->common_caps ||
      cuv_filter_set_caps (trans, priv->in_caps, outcaps);
}

static gboolean
cuv_filter_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  CuvFilter *self = CUV_FILTER (trans);
  CuvFilterPrivate *priv = self->priv;

  if (!priv->pad_info.feature)
    return FALSE;

  gboolean is_system = cuv_frame_info_is_system (&priv->pad_info);
  gboolean goes_on = g_str_equal (priv->pad_info.feature, priv->export.info.feature) &&
      cuv_image_desc_equal (&priv->pad_info.desc, &priv->export.info.desc) &&
      (priv->is_passthrough || cuv_filter_has_flag (self, CUV_FILTER_REUSES_INPUT));

  /* Where upstream's buffers go on, downstream has a say; it need not answer. In system memory they
   * keep their strides, so only downstream can say that any will do. */
  if (goes_on)
    gst_pad_peer_query (trans->srcpad, query);
  if (!(goes_on && is_system) &&
      !gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  /* videocrop takes any memory, but can crop only system memory itself. */
  if (priv->pad_info.on_device &&
      !gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);

  /* Frames that are not uploaded here may as well be in downstream's own pool. */
  if (!is_system ||
      (goes_on && priv->is_passthrough && gst_query_get_n_allocation_pools (query) > 0))
    return TRUE;
  return cuv_pinned_pool_propose (
      trans->sinkpad, query, cuv_filter_get_stream (self), cuv_filter_maps_pinned (self));
}

static void
add_latency (CuvFilter *self, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  GST_OBJECT_LOCK (self);
  GstClockTime ours = self->priv->latency_frames * self->priv->frame_duration;
  GST_OBJECT_UNLOCK (self);

  gst_query_parse_latency (query, &live, &least, &most);
  gst_query_set_latency (
      query, live, least + ours, GST_CLOCK_TIME_IS_VALID (most) ? most + ours : most);
}

/* Whether @filter is of one stream, which is progressive because it does not say otherwise. */
static gboolean
is_silently_progressive (const GstCaps *filter)
{
  for (guint i = 0; filter && i < gst_caps_get_size (filter); i++) {
    const GstStructure *s = gst_caps_get_structure (filter, i);

    if (gst_structure_has_field_typed (s, "width", G_TYPE_INT) ||
        gst_structure_has_field_typed (s, "framerate", GST_TYPE_FRACTION))
      return !gst_structure_has_field (s, "interlace-mode");
  }
  return FALSE;
}

static void
amend_sink_caps (GstQuery *query)
{
  GstCaps *caps, *filter;

  gst_query_parse_caps (query, &filter);
  gst_query_parse_caps_result (query, &caps);

  /* GstBaseTransform answers in the order of the asker's filter. An uploader that lists system
   * memory first would then pass its frames through. */
  g_autoptr (GstCaps) sorted = cuv_caps_sort_by_memory (caps);

  /* A capsfilter that describes a file's raw frames fails if the answer leaves it any choice. */
  for (guint i = 0; is_silently_progressive (filter) && i < gst_caps_get_size (sorted); i++)
    gst_structure_remove_field (gst_caps_get_structure (sorted, i), "interlace-mode");
  gst_query_set_caps_result (query, sorted);
}

static gboolean
cuv_filter_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  CuvFilter *self = CUV_FILTER (trans);
  CuvElementContext *context = &self->priv->context;
  GstQueryType type = GST_QUERY_TYPE (query);
  gboolean answered;

  /* Unlike buffers, queries still reach a pad that has been deactivated, while the queue is freed.
   */
  if (GST_QUERY_IS_SERIALIZED (query) && direction == GST_PAD_SINK &&
      cuv_pad_is_flushing (trans->sinkpad))
    return FALSE;

  /* This is how a camera asks for all its buffers, which it needs to change its format. */
  if ((type == GST_QUERY_DRAIN || type == GST_QUERY_ALLOCATION) && context->queue)
    cuv_queue_return_borrowed (context->queue);
  if (cuv_selection_query (&context->selection, query, &answered))
    return answered;
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;

  if (type == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    add_latency (self, query);
  else if (type == GST_QUERY_CAPS && direction == GST_PAD_SINK)
    amend_sink_caps (query);
  return TRUE;
}

static gboolean
cuv_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *output, GstMeta *meta, GstBuffer *origin)
{
  CuvFilter *self = CUV_FILTER (trans);
  GType api = meta->info->api;

  if (cuv_filter_has_flag (self, CUV_FILTER_MOVES_PIXELS) && cuv_meta_api_is_geometric (api))
    return FALSE;
  return cuv_meta_api_survives (api, &self->priv->in_info.desc, &self->priv->out_desc);
}

/* With latency, controllers follow the frame that goes out instead. */
static void
cuv_filter_before_transform (GstBaseTransform *trans, GstBuffer *input)
{
  CuvFilter *self = CUV_FILTER (trans);

  GST_OBJECT_LOCK (self);
  gboolean has_latency = self->priv->latency_frames > 0;
  GST_OBJECT_UNLOCK (self);

  if (!has_latency)
    cuv_filter_sync_values (self, input);
}

/* generate_output() does the work. Without this, GstBaseTransform would take the element for a
 * passthrough, and never ask downstream about allocation. */
static GstFlowReturn
cuv_filter_transform (GstBaseTransform *trans, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static void
cuv_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  cuv_element_context_set_property (&CUV_FILTER (object)->priv->context, id, value);
}

static void
cuv_filter_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  cuv_element_context_get_property (&CUV_FILTER (object)->priv->context, id, value);
}

/* Only now is the instance's class the subclass's own. */
static void
cuv_filter_constructed (GObject *object)
{
  CuvFilter *self = CUV_FILTER (object);

  G_OBJECT_CLASS (cuv_filter_parent_class)->constructed (object);
  self->priv->context.selection.is_cpu_only = cuv_filter_has_flag (self, CUV_FILTER_CPU_ONLY);
}

static void
cuv_filter_finalize (GObject *object)
{
  g_ptr_array_unref (CUV_FILTER (object)->priv->owned);
  G_OBJECT_CLASS (cuv_filter_parent_class)->finalize (object);
}

static void
cuv_filter_class_init (CuvFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->constructed = cuv_filter_constructed;
  object_class->finalize = cuv_filter_finalize;
  object_class->set_property = cuv_filter_set_property;
  object_class->get_property = cuv_filter_get_property;
  cuv_element_context_install_properties (object_class);

  trans_class->start = cuv_filter_start;
  trans_class->stop = cuv_filter_stop;
  trans_class->transform_caps = cuv_filter_transform_caps;
  trans_class->fixate_caps = cuv_filter_fixate_caps;
  trans_class->set_caps = cuv_filter_set_caps;
  trans_class->decide_allocation = cuv_filter_decide_allocation;
  trans_class->propose_allocation = cuv_filter_propose_allocation;
  trans_class->query = cuv_filter_query;
  trans_class->sink_event = cuv_filter_sink_event;
  trans_class->transform_meta = cuv_filter_transform_meta;
  trans_class->before_transform = cuv_filter_before_transform;
  trans_class->generate_output = cuv_filter_generate_output;
  trans_class->transform = cuv_filter_transform;
  klass->pool_buffers = CUV_POOL_BUFFERS;

  GST_DEBUG_CATEGORY_INIT (cuv_filter_debug, "cuvfilter", 0, "CUDA vision filter base class");
}

static void
cuv_filter_init (CuvFilter *self)
{
  CuvFilterPrivate *priv = self->priv = cuv_filter_get_instance_private (self);

  cuv_element_context_init (&priv->context, &self->parent);
  priv->export.pad = self->parent.srcpad;
  priv->owned = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  priv->frame_duration = GST_SECOND / ASSUMED_FPS;
}
