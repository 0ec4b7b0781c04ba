/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/tensor-meta.h"

#include "common/memory/flow-meta.h"

static GType
api_type (void)
{
  static GOnce once = G_ONCE_INIT;

  return GPOINTER_TO_SIZE (g_once (&once, cuv_meta_register_geometric_api, "CuvTensorMetaAPI"));
}

static gboolean
tensor_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  ((CuvTensorMeta *) meta)->values = NULL;
  return TRUE;
}

static void
tensor_free (GstMeta *meta, GstBuffer *buffer)
{
  gst_clear_buffer (&((CuvTensorMeta *) meta)->values);
}

static gboolean
tensor_transform (GstBuffer *dest, GstMeta *meta, GstBuffer *buffer, GQuark type, gpointer data)
{
  const CuvTensorMeta *tensor = (CuvTensorMeta *) meta;

  if (!cuv_meta_transform_keeps_pixels (type, data))
    return FALSE;
  cuv_buffer_set_tensor (dest, &tensor->info, tensor->values);
  return TRUE;
}

static gpointer
register_info (gpointer unused)
{
  return (gpointer) gst_meta_register (api_type (), "CuvTensorMeta", sizeof (CuvTensorMeta),
      tensor_init, tensor_free, tensor_transform);
}

CuvFrameInfo
cuv_tensor_storage (const CuvTensorInfo *info)
{
  const gsize size =
      (gsize) info->width * info->height * 3 * (info->type == CUV_TENSOR_FLOAT16 ? 2 : 4);
  const CuvImageDesc desc =
      cuv_image_desc (CUV_FORMAT_GRAY8, CUV_MAX_SIZE, (int) ((size - 1) / CUV_MAX_SIZE + 1));

  return (CuvFrameInfo){ desc, cuv_layout_aligned (&desc), GST_VIDEO_FORMAT_GRAY8, TRUE,
    .feature = CUV_CAPS_FEATURE };
}

void
cuv_buffer_set_tensor (GstBuffer *buffer, const CuvTensorInfo *info, GstBuffer *values)
{
  static GOnce once = G_ONCE_INIT;
  CuvTensorMeta *tensor = cuv_buffer_get_tensor (buffer);

  g_return_if_fail (gst_buffer_is_writable (buffer));

  if (!tensor)
    tensor =
        (CuvTensorMeta *) gst_buffer_add_meta (buffer, g_once (&once, register_info, NULL), NULL);
  tensor->info = *info;
  gst_buffer_replace (&tensor->values, values);
}

CuvTensorMeta *
cuv_buffer_get_tensor (GstBuffer *buffer)
{
  return (CuvTensorMeta *) gst_buffer_get_meta (buffer, api_type ());
}
