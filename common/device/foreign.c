/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/foreign.h"

#include "common/device/cuda-driver.h"

CuvReach
cuv_device_reach (CuvDevice *device, const void *pointer)
{
  CUdeviceptr address = (CUdeviceptr) pointer;
  CUcontext context = NULL;
  int id = -1;

  if (!device->info.is_cuda ||
      !CUV_CUDA (
          device, NULL, cuPointerGetAttribute, &id, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) ||
      id != device->info.id ||
      !CUV_CUDA (
          device, NULL, cuPointerGetAttribute, &context, CU_POINTER_ATTRIBUTE_CONTEXT, address))
    return CUV_REACH_NONE;

  /* Stream-ordered allocations belong to the device, and have no context. */
  return !context || context == device->context ? CUV_REACH_KERNEL : CUV_REACH_COPY;
}

void *
cuv_device_cuda_context (CuvDevice *device)
{
  return device->context;
}

void *
cuv_stream_cuda_stream (CuvStream *stream)
{
  return stream->handle;
}

int
cuv_cuda_device_count (void)
{
  int count = 0;

  return cuv_cuda_load (NULL) && cuv_cuda.cuDeviceGetCount (&count) == CUDA_SUCCESS ? count : 0;
}
