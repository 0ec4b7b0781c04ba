/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A filter's tensors: see cuv-filter.h. */
#include "common/element/filter-private.h"
#include "common/memory/tensor-meta.h"

static GstBuffer *
acquire_values (CuvFilter *self, const CuvFrameInfo *storage, GError **error)
{
  CuvFilterPrivate *priv = self->priv;

  if (!priv->tensor_pool || priv->tensor_rows != storage->desc.height) {
    cuv_pool_clear (&priv->tensor_pool);
    priv->tensor_pool =
        cuv_pool_new (cuv_filter_get_stream (self), storage, CUV_POOL_BUFFERS, error);
    priv->tensor_rows = storage->desc.height;
  }
  return priv->tensor_pool ? cuv_pool_acquire (priv->tensor_pool, error) : NULL;
}

gboolean
cuv_filter_attach_tensor (
    CuvFilter *self, GstBuffer *output, const CuvTensorInfo *info, gpointer *values)
{
  g_autoptr (GError) error = NULL;
  CuvImage image;

  g_return_val_if_fail (GST_IS_BUFFER (output) && gst_buffer_is_writable (output), FALSE);
  g_return_val_if_fail (info && values && self->priv->is_configured, FALSE);
  g_return_val_if_fail (MIN (info->width, info->height) > 0, FALSE);

  const CuvFrameInfo storage = cuv_tensor_storage (info);
  GstBuffer *buffer = acquire_values (self, &storage, &error);

  if (!buffer)
    return CUV_FILTER_ERROR (self, error);
  g_ptr_array_add (self->priv->owned, buffer);
  if (!cuv_queue_write (self->priv->context.queue, buffer, &storage, &image, &error))
    return CUV_FILTER_ERROR (self, error);

  cuv_buffer_set_tensor (output, info, buffer);
  *values = image.planes[0].data;
  return TRUE;
}
