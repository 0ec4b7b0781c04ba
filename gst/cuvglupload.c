/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cuvglupload.h"

#include "common/memory/producer-pool.h"
#include "gst/admission.h"
#include "gst/gl-target.h"
#include "gst/recaps.h"
#include "gst/station.h"
#include "kernels/convert/convert.h"

GST_DEBUG_CATEGORY_STATIC (cuv_gl_upload_debug);
#define GST_CAT_DEFAULT cuv_gl_upload_debug

#define SINK_CAPS CUV_DEVICE_CAPS "; " CUV_SYSTEM_CAPS
#define SRC_CAPS \
  CUV_CAPS_MAKE ("video/x-raw(" GST_CAPS_FEATURE_MEMORY_GL_MEMORY ")", "RGBA") \
  ", texture-target = (string) 2D"

struct _CuvGLUpload {
  GstGLBaseFilter parent;

  CuvStation station;
  CuvFrameInfo info;
  gboolean warned_of_detour;

  /* Unless the input is RGBA already. */
  CuvConvert *convert;
  CuvBlock *rgba_block;
  CuvImage rgba;

  CuvGLTarget *target;
};

G_DEFINE_TYPE (CuvGLUpload, cuv_gl_upload, GST_TYPE_GL_BASE_FILTER)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_gl_upload_parent_class)

static gboolean
report (CuvGLUpload *self, const GError *error)
{
  if (error)
    cuv_element_post_error (self, error);
  return error == NULL;
}

static void
release (CuvGLUpload *self)
{
  g_clear_pointer (&self->target, cuv_gl_target_free);
  g_clear_pointer (&self->convert, cuv_convert_free);
  g_clear_pointer (&self->rgba_block, cuv_block_free);
  self->info = (CuvFrameInfo){ 0 };
}

static gboolean
cuv_gl_upload_start (GstBaseTransform *trans)
{
  return cuv_station_start (&CUV_GL_UPLOAD (trans)->station) &&
      (!PARENT_CLASS->start || PARENT_CLASS->start (trans));
}

static gboolean
cuv_gl_upload_stop (GstBaseTransform *trans)
{
  CuvGLUpload *self = CUV_GL_UPLOAD (trans);

  release (self);
  cuv_station_stop (&self->station);
  self->warned_of_detour = FALSE;
  return PARENT_CLASS->stop (trans);
}

static GstCaps *
cuv_gl_upload_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return cuv_caps_filter (
      cuv_caps_in_formats (caps, direction == GST_PAD_SINK ? SRC_CAPS : SINK_CAPS), filter);
}

static gboolean
configure (CuvGLUpload *self, GstCaps *caps, GError **error)
{
  CuvFrameInfo info;

  if (!cuv_station_open (&self->station, error) || !cuv_frame_info_from_caps (&info, caps, error))
    return FALSE;
  if (cuv_frame_info_equal (&info, &self->info))
    return TRUE;

  CuvStream *stream = cuv_lane_stream (self->station.lane);
  CuvImageDesc rgba = cuv_image_desc (CUV_FORMAT_RGBA, info.desc.width, info.desc.height);

  release (self);
  if (!cuv_image_desc_equal (&info.desc, &rgba) &&
      (!(self->rgba_block = cuv_image_alloc (stream, &rgba, &self->rgba, error)) ||
          !(self->convert = cuv_convert_new (stream, &info.desc, &rgba, error))))
    return FALSE;
  self->info = info;
  return TRUE;
}

static gboolean
cuv_gl_upload_set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  g_autoptr (GError) error = NULL;

  configure (CUV_GL_UPLOAD (trans), incaps, &error);
  return report (CUV_GL_UPLOAD (trans), error) &&
      (!PARENT_CLASS->set_caps || PARENT_CLASS->set_caps (trans, incaps, outcaps));
}

static gboolean
cuv_gl_upload_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  return cuv_station_query (&CUV_GL_UPLOAD (trans)->station, PARENT_CLASS, direction, query);
}

static gboolean
cuv_gl_upload_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  CuvGLUpload *self = CUV_GL_UPLOAD (trans);

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return !self->station.lane || self->info.on_device ||
      cuv_producer_pool_propose (
          GST_ELEMENT (self), query, cuv_lane_stream (self->station.lane), FALSE);
}

/* The textures outlive a RECONFIGURE event, which comes with every change of the window's size. */
static gboolean
cuv_gl_upload_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  CuvGLUpload *self = CUV_GL_UPLOAD (trans);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  if (!PARENT_CLASS->decide_allocation (trans, query))
    return FALSE;

  GstGLContext *context = self->parent.context;
  if (self->target && cuv_gl_target_context (self->target) == context)
    return TRUE;

  GST_DEBUG_OBJECT (self, "making textures in %" GST_PTR_FORMAT, context);
  gst_query_parse_allocation (query, &caps, NULL);
  g_clear_pointer (&self->target, cuv_gl_target_free);
  self->target = cuv_gl_target_new (context, cuv_lane_stream (self->station.lane), caps, &error);
  return report (self, error);
}

static GstFlowReturn
cuv_gl_upload_prepare_output_buffer (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer **outbuf)
{
  CuvGLUpload *self = CUV_GL_UPLOAD (trans);
  g_autoptr (GError) error = NULL;

  if (!self->target)
    return GST_FLOW_NOT_NEGOTIATED;

  *outbuf = cuv_gl_target_acquire (self->target, &error);
  if (!report (self, error))
    return GST_FLOW_ERROR;
  PARENT_CLASS->copy_metadata (trans, inbuf, *outbuf);
  return GST_FLOW_OK;
}

static void
warn_of_detour (CuvGLUpload *self)
{
  const GError *reason = cuv_gl_target_detour (self->target);
  const CuvDeviceInfo *device =
      cuv_device_info (cuv_stream_device (cuv_lane_stream (self->station.lane)));

  if (!reason || !device->is_cuda || self->warned_of_detour)
    return;
  self->warned_of_detour = TRUE;
  GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
      ("OpenGL does not run on GPU %d (%s), so frames reach the screen through system memory. "
       "Set cuda-device-id to the GPU that draws, or on a hybrid laptop set "
       "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia.",
          device->id, device->name),
      ("%s", reason->message));
}

static GstFlowReturn
cuv_gl_upload_transform (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  CuvGLUpload *self = CUV_GL_UPLOAD (trans);
  GError *error = NULL;
  CuvImage in;

  if (cuv_forward_gap (trans->srcpad, inbuf))
    return GST_BASE_TRANSFORM_FLOW_DROPPED;

  cuv_station_begin_frame (&self->station, inbuf);
  if (cuv_lane_read (self->station.lane, inbuf, &self->info, &in, &error)) {
    if (self->convert)
      cuv_convert_run (self->convert, &in, &self->rgba);
    cuv_gl_target_write (self->target, outbuf, self->convert ? &self->rgba : &in, &error);
    warn_of_detour (self);
  }
  return cuv_station_end_frame (&self->station, TRUE, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static gboolean
cuv_gl_upload_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  return cuv_station_sink_event (&CUV_GL_UPLOAD (trans)->station, PARENT_CLASS, event);
}

static void
cuv_gl_upload_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  cuv_station_set_property (&CUV_GL_UPLOAD (object)->station, id, value);
}

static void
cuv_gl_upload_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  cuv_station_get_property (&CUV_GL_UPLOAD (object)->station, id, value);
}

static void
cuv_gl_upload_class_init (CuvGLUploadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = cuv_gl_upload_set_property;
  object_class->get_property = cuv_gl_upload_get_property;
  cuv_station_install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA to OpenGL",
      "Filter/Video/Hardware", "Writes video into OpenGL textures", CUV_AUTHOR);
  cuv_element_class_add_pads (klass, SINK_CAPS, SRC_CAPS);

  trans_class->start = cuv_gl_upload_start;
  trans_class->stop = cuv_gl_upload_stop;
  trans_class->transform_caps = cuv_gl_upload_transform_caps;
  trans_class->set_caps = cuv_gl_upload_set_caps;
  trans_class->query = cuv_gl_upload_query;
  trans_class->sink_event = cuv_gl_upload_sink_event;
  trans_class->propose_allocation = cuv_gl_upload_propose_allocation;
  trans_class->decide_allocation = cuv_gl_upload_decide_allocation;
  trans_class->prepare_output_buffer = cuv_gl_upload_prepare_output_buffer;
  trans_class->transform = cuv_gl_upload_transform;

  GST_DEBUG_CATEGORY_INIT (cuv_gl_upload_debug, "cuvglupload", 0, "CUDA to OpenGL");
}

static void
cuv_gl_upload_init (CuvGLUpload *self)
{
  cuv_station_init (&self->station, GST_ELEMENT (self));
}
