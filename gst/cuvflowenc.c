/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaflowenc
 *
 * Turns each flow field into one buffer that is a whole Middlebury .flo file. A frame with no flow,
 * such as the first, gives no buffer.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball num-buffers=10 ! cuvupload ! cudaflowtvl1 ! \
 *     cudaflowenc ! multifilesink location=flow-%04d.flo
 * ]|
 */
#include "gst/cuvflowenc.h"

#include <string.h>

#include "gst/recaps.h"

#define FLO_CAPS \
  "image/x-middlebury-flo, width = " CUV_CAPS_SIZE ", height = " CUV_CAPS_SIZE \
  ", framerate = " GST_VIDEO_FPS_RANGE

typedef struct {
  char magic[4];
  gint32 width, height;
} FloHeader;

/* The file is little-endian, and the floats are copied as they are. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

struct _CuvFlowEnc {
  CuvFilter parent;

  CuvFlowChoice direction; /* under the object lock */
};

G_DEFINE_TYPE (CuvFlowEnc, cuv_flow_enc, CUV_TYPE_FILTER)

static GstCaps *
cuv_flow_enc_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return cuv_caps_filter (
      cuv_caps_in_formats (caps, direction == GST_PAD_SINK ? FLO_CAPS : CUV_DEVICE_CAPS), filter);
}

static void
cuv_flow_enc_describe_output (CuvFilter *filter, CuvFrameInfo *info)
{
  *info = cuv_frame_info_flow (filter->in_info.desc.width, filter->in_info.desc.height);
  info->on_device = FALSE;
  info->layout.offsets[0] = sizeof (FloHeader);
  info->layout.size += sizeof (FloHeader);
}

/* Not gst_buffer_fill(), which crashes if the map fails. */
static gboolean
write_header (CuvFilter *filter, GstBuffer *buffer, GError **error)
{
  const CuvImageDesc *desc = &filter->out_info.desc;
  const FloHeader header = { { 'P', 'I', 'E', 'H' }, desc->width, desc->height };
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_WRITE)) {
    if (cuv_stream_check (filter->stream, error))
      g_set_error_literal (error, CUV_ERROR, CUV_ERROR_DRIVER,
          "Cannot map a buffer for a .flo file. GST_DEBUG=cuvallocator:1 says why");
    return FALSE;
  }
  memcpy (map.data, &header, sizeof header);
  gst_memory_unmap (memory, &map);
  return TRUE;
}

static GstFlowReturn
cuv_flow_enc_process (CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  CuvImage flow, out;

  GST_OBJECT_LOCK (filter);
  CuvFlowChoice direction = CUV_FLOW_ENC (filter)->direction;
  GST_OBJECT_UNLOCK (filter);

  CuvFlowRead read = cuv_filter_read_chosen_flow (filter, inbuf, direction, &flow, error);
  if (read == CUV_FLOW_READ_ERROR)
    return GST_FLOW_ERROR;
  if (read == CUV_FLOW_READ_NONE)
    return GST_BASE_TRANSFORM_FLOW_DROPPED;

  /* Before the copy is enqueued: a map would wait for it. */
  if (!write_header (filter, outbuf, error) ||
      !cuv_lane_write (filter->lane, outbuf, &filter->out_info, &out, error))
    return GST_FLOW_ERROR;
  cuv_image_copy (filter->stream, &out, &flow);

  /* Files that wait for the disk should not hold device memory. */
  cuv_buffer_remove_flow (outbuf);
  GST_BUFFER_FLAG_UNSET (outbuf, GST_BUFFER_FLAG_DELTA_UNIT);
  return GST_FLOW_OK;
}

static void
cuv_flow_enc_class_init (CuvFlowEncClass *klass)
{
  CUV_INSTALL_FIELD (G_OBJECT_CLASS (klass), CuvFlowEnc, direction, cuv_flow_choice_param_spec ());

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA optical flow encoder",
      "Codec/Encoder/Image/Hardware", "Writes each flow field as a Middlebury .flo file",
      CUV_AUTHOR);
  cuv_element_class_add_pads (klass, CUV_DEVICE_CAPS, FLO_CAPS);

  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps = cuv_flow_enc_transform_caps;
  CUV_FILTER_CLASS (klass)->describe_output = cuv_flow_enc_describe_output;
  CUV_FILTER_CLASS (klass)->process = cuv_flow_enc_process;
}

static void
cuv_flow_enc_init (CuvFlowEnc *self)
{
}
