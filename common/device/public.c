/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* This layer's part of libcuv: cuv-stream.h and cuv-image.h. */
#include "common/device/foreign.h"
#include "common/device/image.h"
#include "common/device/kernel.h"

int
cuv_stream_get_device_id (CuvStream *stream)
{
  g_return_val_if_fail (stream, CUV_DEVICE_AUTO);

  return cuv_device_public_id (cuv_stream_device (stream));
}

gpointer
cuv_stream_get_cuda_context (CuvStream *stream)
{
  g_return_val_if_fail (stream, NULL);

  return cuv_device_cuda_context (cuv_stream_device (stream));
}

gpointer
cuv_stream_get_cuda_stream (CuvStream *stream)
{
  g_return_val_if_fail (stream, NULL);

  return cuv_stream_cuda_stream (stream);
}

void
cuv_stream_run_on_cpu (
    CuvStream *stream, CuvRowsFunc func, int rows, const void *args, gsize args_size)
{
  g_return_if_fail (stream && func);

  cuv_stream_run_rows (stream, func, rows, args, args_size);
}

void
cuv_stream_copy_image (CuvStream *stream, const CuvImage *dst, const CuvImage *src)
{
  g_return_if_fail (stream && dst->desc.format == src->desc.format &&
      dst->desc.width == src->desc.width && dst->desc.height == src->desc.height);

  cuv_image_copy (stream, dst, src);
}

const char *
cuv_format_get_name (const CuvFormat *format)
{
  g_return_val_if_fail (format, NULL);

  return format->name;
}

CuvScratch *
cuv_scratch_new (CuvStream *stream, gsize size, GError **error)
{
  g_return_val_if_fail (stream, NULL);

  CuvBlock *block = cuv_block_new (stream, CUV_BLOCK_DEVICE, size, error);

  if (block)
    cuv_stream_fill (stream, block->data, 0, size);
  return (CuvScratch *) block;
}

gpointer
cuv_scratch_get_data (CuvScratch *scratch)
{
  g_return_val_if_fail (scratch, NULL);

  return ((CuvBlock *) scratch)->data;
}

void
cuv_scratch_free (CuvScratch *scratch)
{
  cuv_block_free ((CuvBlock *) scratch);
}
