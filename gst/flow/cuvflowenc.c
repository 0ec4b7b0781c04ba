/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaflowenc
 *
 * Turns each flow field into one buffer that is a whole Middlebury .flo file. A frame with no flow,
 * such as the first, gives no buffer.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball num-buffers=10 ! cudaflowtvl1 ! \
 *     cudaflowenc ! multifilesink location=flow-%04d.flo
 * ]|
 */
#include "gst/elements.h"
#include "gst/flow/direction.h"

#define FLO_CAPS "image/x-middlebury-flo" CUV_CAPS_SHAPE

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

CUV_DEFINE_ELEMENT (CuvFlowEnc, cuv_flow_enc, CUV_TYPE_FILTER, "cuvflowenc")

static GstCaps *
cuv_flow_enc_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  return cuv_caps_in_formats (caps, direction == GST_PAD_SINK ? FLO_CAPS : CUV_PICTURE_CAPS);
}

/* Not gst_buffer_fill(), which crashes if the map fails. */
static gboolean
write_header (CuvFilter *filter, GstBuffer *buffer, const CuvImageDesc *desc)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_WRITE)) {
    if (cuv_stream_check (cuv_filter_get_stream (filter), &error))
      g_set_error_literal (&error, CUV_ERROR, CUV_ERROR_DRIVER,
          "Cannot map a buffer for a .flo file. GST_DEBUG=cuvallocator:1 says why");
    return CUV_FILTER_ERROR (filter, error);
  }
  *(FloHeader *) map.data = (FloHeader){ { 'P', 'I', 'E', 'H' }, desc->width, desc->height };
  gst_memory_unmap (memory, &map);
  return TRUE;
}

static gboolean
cuv_flow_enc_process (CuvFilter *filter, GstBuffer *input)
{
  CuvImage flow;
  gpointer data;

  GST_OBJECT_LOCK (filter);
  CuvFlowChoice choice = CUV_FLOW_ENC (filter)->direction;
  GST_OBJECT_UNLOCK (filter);

  if (!cuv_filter_read_flow (filter, input, cuv_flow_choose (input, choice), &flow))
    return FALSE;
  if (!flow.planes[0].data) {
    GST_DEBUG_OBJECT (filter, "a frame without flow gives no file");
    return TRUE;
  }

  const int pitch = flow.desc.width * 2 * (int) sizeof (float);
  GstBuffer *output = cuv_filter_acquire_bytes (
      filter, input, sizeof (FloHeader) + (gsize) pitch * flow.desc.height, &data);

  if (!output || !write_header (filter, output, &flow.desc))
    return FALSE;

  const CuvImage file = { flow.desc, { { (guint8 *) data + sizeof (FloHeader), pitch } } };
  cuv_stream_copy_image (cuv_filter_get_stream (filter), &file, &flow);
  GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_DELTA_UNIT);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_flow_enc_class_init (CuvFlowEncClass *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  CUV_INSTALL_PROPERTY (
      G_OBJECT_CLASS (klass), CuvFlowEnc, direction, cuv_flow_choice_param_spec ());

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA optical flow encoder",
      "Codec/Encoder/Image/Hardware", "Writes each flow field as a Middlebury .flo file",
      CUV_AUTHOR);

  filter_class->transform_caps = cuv_flow_enc_transform_caps;
  filter_class->output_memory = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
  filter_class->process = cuv_flow_enc_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, FLO_CAPS);
}

static void
cuv_flow_enc_init (CuvFlowEnc *self)
{
}
