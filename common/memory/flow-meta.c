/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/flow-meta.h"

gpointer
cuv_meta_register_geometric_api (gpointer name)
{
  static const char *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  return GSIZE_TO_POINTER (gst_meta_api_type_register (name, tags));
}

GType
cuv_flow_meta_api_get_type (void)
{
  static GOnce once = G_ONCE_INIT;

  return GPOINTER_TO_SIZE (g_once (&once, cuv_meta_register_geometric_api, "CuvFlowMetaAPI"));
}

static gboolean
flow_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  CuvFlowMeta *flow = (CuvFlowMeta *) meta;

  flow->forward = flow->backward = NULL;
  flow->confidence[CUV_FLOW_FORWARD] = flow->confidence[CUV_FLOW_BACKWARD] = NULL;
  return TRUE;
}

static void
flow_free (GstMeta *meta, GstBuffer *buffer)
{
  CuvFlowMeta *flow = (CuvFlowMeta *) meta;

  gst_clear_buffer (&flow->forward);
  gst_clear_buffer (&flow->backward);
  gst_clear_buffer (&flow->confidence[CUV_FLOW_FORWARD]);
  gst_clear_buffer (&flow->confidence[CUV_FLOW_BACKWARD]);
}

/* videoconvert asks for a scaling even when it changes only the format. */
gboolean
cuv_meta_transform_keeps_pixels (GQuark type, gconstpointer data)
{
  const GstVideoMetaTransform *scale = data;

  if (GST_META_TRANSFORM_IS_COPY (type))
    return !((const GstMetaTransformCopy *) data)->region;
  return GST_VIDEO_META_TRANSFORM_IS_SCALE (type) &&
      scale->in_info->width == scale->out_info->width &&
      scale->in_info->height == scale->out_info->height;
}

static gboolean
flow_transform (GstBuffer *dest, GstMeta *meta, GstBuffer *buffer, GQuark type, gpointer data)
{
  CuvFlowMeta *flow = (CuvFlowMeta *) meta;

  if (!cuv_meta_transform_keeps_pixels (type, data))
    return FALSE;

  CuvFlowMeta *copy = cuv_buffer_set_flow (dest, flow->forward, flow->backward);
  if (!copy)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (copy->confidence); i++)
    gst_buffer_replace (&copy->confidence[i], flow->confidence[i]);
  copy->previous_pts = flow->previous_pts;
  copy->pts = flow->pts;
  return TRUE;
}

static gpointer
register_info (gpointer unused)
{
  return (gpointer) gst_meta_register (CUV_FLOW_META_API_TYPE, "CuvFlowMeta", sizeof (CuvFlowMeta),
      flow_init, flow_free, flow_transform);
}

CuvFlowMeta *
cuv_buffer_set_flow (GstBuffer *buffer, GstBuffer *forward, GstBuffer *backward)
{
  static GOnce info = G_ONCE_INIT;
  CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  g_return_val_if_fail (gst_buffer_is_writable (buffer) && (forward || backward), NULL);

  if (!flow)
    flow = (CuvFlowMeta *) gst_buffer_add_meta (buffer, g_once (&info, register_info, NULL), NULL);
  gst_buffer_replace (&flow->forward, forward);
  gst_buffer_replace (&flow->backward, backward);
  gst_clear_buffer (&flow->confidence[CUV_FLOW_FORWARD]);
  gst_clear_buffer (&flow->confidence[CUV_FLOW_BACKWARD]);
  flow->previous_pts = flow->pts = GST_CLOCK_TIME_NONE;
  return flow;
}

CuvFlowMeta *
cuv_buffer_add_flow (GstBuffer *buffer, CuvFlowDirection direction, GstBuffer *field)
{
  const gboolean is_forward = direction == CUV_FLOW_FORWARD;
  CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  if (!flow)
    return cuv_buffer_set_flow (buffer, is_forward ? field : NULL, is_forward ? NULL : field);
  gst_buffer_replace (is_forward ? &flow->forward : &flow->backward, field);
  gst_clear_buffer (&flow->confidence[direction]);
  return flow;
}

void
cuv_buffer_remove_flow (GstBuffer *buffer)
{
  CuvFlowMeta *flow = cuv_buffer_get_flow (buffer);

  if (flow)
    gst_buffer_remove_meta (buffer, &flow->meta);
}

CuvFlowMeta *
cuv_buffer_get_flow (GstBuffer *buffer)
{
  return (CuvFlowMeta *) gst_buffer_get_meta (buffer, CUV_FLOW_META_API_TYPE);
}

gboolean
cuv_flow_meta_has_size (const CuvFlowMeta *meta, int width, int height)
{
  const GstVideoMeta *field =
      gst_buffer_get_video_meta (meta->forward ? meta->forward : meta->backward);

  return !field || (field->width == (guint) width && field->height == (guint) height);
}

static gboolean
awaits_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

static gboolean
awaits_transform (GstBuffer *dest, GstMeta *meta, GstBuffer *buffer, GQuark type, gpointer data)
{
  return cuv_meta_transform_keeps_pixels (type, data) &&
      gst_buffer_add_meta (dest, meta->info, NULL);
}

static gpointer
register_awaits_info (gpointer unused)
{
  return (gpointer) gst_meta_register (
      GPOINTER_TO_SIZE (cuv_meta_register_geometric_api ("CuvAwaitsFlowMetaAPI")),
      "CuvAwaitsFlowMeta", sizeof (GstMeta), awaits_init, NULL, awaits_transform);
}

static const GstMetaInfo *
awaits_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_awaits_info, NULL);
}

void
cuv_buffer_set_awaits_flow (GstBuffer *buffer)
{
  if (!cuv_buffer_awaits_flow (buffer))
    gst_buffer_add_meta (buffer, awaits_info (), NULL);
}

gboolean
cuv_buffer_awaits_flow (GstBuffer *buffer)
{
  return gst_buffer_get_meta (buffer, awaits_info ()->api) != NULL;
}
