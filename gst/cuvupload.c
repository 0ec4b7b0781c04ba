/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvupload
 *
 * Copies video to the GPU, asynchronously. It offers upstream a pool of pinned memory, from which
 * the copy needs no CPU time. An integrated GPU reads frames from that pool where they are.
 *
 * Also named cudaupload, where nvcodec does not take that name.
 *
 * |[
 * gst-launch-1.0 v4l2src io-mode=userptr ! cuvupload ! cudaglsink
 * ]|
 */
#include "gst/cuvupload.h"

#include "common/memory/producer-pool.h"
#include "common/memory/uses.h"
#include "gst/cuvtransfer.h"

typedef enum {
  MEMORY_AUTO,
  MEMORY_DEVICE,
  MEMORY_MAPPED,
} Memory;

struct _CuvUpload {
  CuvFilter parent;

  Memory memory; /* under the object lock */
};

G_DEFINE_TYPE (CuvUpload, cuv_upload, CUV_TYPE_FILTER)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (cuv_upload_parent_class)

static GstCaps *
cuv_upload_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return cuv_transfer_caps (direction, caps, filter, CUV_CAPS_FEATURE);
}

static gboolean
wants_mapped (CuvUpload *self)
{
  GST_OBJECT_LOCK (self);
  Memory memory = self->memory;
  GST_OBJECT_UNLOCK (self);

  if (memory == MEMORY_AUTO)
    return cuv_device_info (cuv_stream_device (self->parent.stream))->integrated;
  return memory == MEMORY_MAPPED;
}

static gboolean
cuv_upload_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  CuvUpload *self = CUV_UPLOAD (trans);

  if (decide_query && !self->parent.in_info.on_device &&
      !cuv_producer_pool_propose (
          GST_ELEMENT (self), query, self->parent.stream, wants_mapped (self)))
    return FALSE;
  return PARENT_CLASS->propose_allocation (trans, decide_query, query);
}

/* CUDA caps do not say which device a buffer is on, nor even that it is on one. */
static void
cuv_upload_before_transform (GstBaseTransform *trans, GstBuffer *buffer)
{
  CuvFilter *filter = CUV_FILTER (trans);

  if (filter->in_info.on_device && gst_buffer_n_memory (buffer) > 0)
    gst_base_transform_set_passthrough (trans,
        cuv_memory_device (gst_buffer_peek_memory (buffer, 0)) ==
            cuv_stream_device (filter->stream));
  PARENT_CLASS->before_transform (trans, buffer);
}

/* Rows that kernels cannot read in place are copied here, once, rather than by each reader. */
static gboolean
can_stay (CuvUpload *self, GstBuffer *buffer)
{
  const CuvFrameInfo *info = &self->parent.in_info;
  CuvLayout layout;

  if (gst_buffer_n_memory (buffer) != 1)
    return FALSE;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  if (!cuv_memory_is_mapped (memory) || !wants_mapped (self) ||
      cuv_memory_device (memory) != cuv_stream_device (self->parent.stream) ||
      !cuv_frame_layout (info, buffer, &layout, NULL))
    return FALSE;

  CuvImage image =
      cuv_image_at (&info->desc, &layout, cuv_memory_block (memory)->data + memory->offset);
  return cuv_image_is_aligned (&image);
}

static GstFlowReturn
cuv_upload_prepare_output_buffer (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer **outbuf)
{
  if (!can_stay (CUV_UPLOAD (trans), inbuf))
    return PARENT_CLASS->prepare_output_buffer (trans, inbuf, outbuf);
  *outbuf = inbuf;
  return GST_FLOW_OK;
}

static GstFlowReturn
cuv_upload_process (CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  return outbuf == inbuf ? GST_FLOW_OK : cuv_transfer_process (filter, inbuf, outbuf, error);
}

static void
cuv_upload_class_init (CuvUploadClass *klass)
{
  static const GEnumValue memories[] = {
    { MEMORY_AUTO, "Mapped on an integrated GPU, and otherwise device", "auto" },
    { MEMORY_DEVICE, "In a copy in the GPU's own memory", "device" },
    { MEMORY_MAPPED, "In the pinned memory that the source wrote to", "mapped" },
    { 0 },
  };
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  CUV_INSTALL_FIELD (G_OBJECT_CLASS (klass), CuvUpload, memory,
      g_param_spec_enum ("memory", "Memory",
          "Where kernels read the frames that come in this element's pool. Others are always "
          "copied",
          g_enum_register_static ("CuvUploadMemory", memories), MEMORY_AUTO,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA uploader",
      "Filter/Video/Hardware", "Copies video to the GPU, asynchronously", CUV_AUTHOR);
  cuv_element_class_add_pads (
      klass, CUV_DEVICE_AND_BAYER_CAPS "; " CUV_SYSTEM_AND_BAYER_CAPS, CUV_DEVICE_AND_BAYER_CAPS);

  trans_class->passthrough_on_same_caps = TRUE;
  trans_class->transform_caps = cuv_upload_transform_caps;
  trans_class->propose_allocation = cuv_upload_propose_allocation;
  trans_class->before_transform = cuv_upload_before_transform;
  trans_class->prepare_output_buffer = cuv_upload_prepare_output_buffer;
  CUV_FILTER_CLASS (klass)->takes_interlaced = TRUE;
  /* One more, for the frames that an overloaded flow drops while it is at work on two. */
  CUV_FILTER_CLASS (klass)->pool_buffers = CUV_POOL_FEWEST_BUFFERS + 1;
  CUV_FILTER_CLASS (klass)->process = cuv_upload_process;
}

static void
cuv_upload_init (CuvUpload *self)
{
}
