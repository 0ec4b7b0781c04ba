/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/cuda-driver.h"

#include <gmodule.h>

#define DRIVER_LIBRARY "libcuda.so.1"
#define MIN_DRIVER_VERSION 10020

CuvCudaDriver cuv_cuda;

static const char *
advice (CUresult result)
{
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return ". Use smaller frames or shorter queues, or stop other users of the GPU";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return ". Rebuild with this GPU's architecture in -Dgpu_archs";
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return ". Update the NVIDIA driver, or rebuild with a CUDA toolkit that it supports";
    default:
      return "";
  }
}

gboolean
cuv_cuda_check (CUresult result, const char *call, GError **error)
{
  const char *name = NULL, *text = NULL;

  if (G_LIKELY (result == CUDA_SUCCESS))
    return TRUE;

  cuv_cuda.cuGetErrorName (result, &name);
  cuv_cuda.cuGetErrorString (result, &text);
  g_set_error (error, CUV_ERROR,
      result == CUDA_ERROR_OUT_OF_MEMORY ? CUV_ERROR_NO_MEMORY : CUV_ERROR_DRIVER,
      "%s failed: %s (%s, %d)%s", call, text ? text : "unknown error", name ? name : "CUresult",
      result, advice (result));
  return FALSE;
}

gboolean
cuv_cuda_check_enqueue (CUresult result, const char *call, CuvStream *stream)
{
  GError *error = NULL;

  if (cuv_cuda_check (result, call, &error))
    return TRUE;
  cuv_stream_fail (stream, error);
  return FALSE;
}

/* The thread's own, between an enter and a leave. */
static _Thread_local int capture_mode;

/* While any thread captures a graph, the default mode makes an event query or an allocation fail
 * in every thread, and spoils the capture. Our streams are never part of one. */
CUresult
cuv_cuda_enter (CuvDevice *device)
{
  CUresult pushed = cuv_cuda.cuCtxPushCurrent (device->context);

  capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  if (pushed == CUDA_SUCCESS)
    cuv_cuda.cuThreadExchangeStreamCaptureMode (&capture_mode);
  return pushed;
}

CUresult
cuv_cuda_leave (CUresult result)
{
  CUcontext context;

  cuv_cuda.cuThreadExchangeStreamCaptureMode (&capture_mode);

  CUresult popped = cuv_cuda.cuCtxPopCurrent (&context);

  return result != CUDA_SUCCESS ? result : popped;
}

gboolean
cuv_cuda_is_on_gpu (CuvDevice *device, const void *pointer)
{
  guint type = 0;

  CUV_CUDA (device, NULL, cuPointerGetAttributes, 1, &(int){ CU_POINTER_ATTRIBUTE_MEMORY_TYPE },
      &(void *){ &type }, (CUdeviceptr) pointer);
  return type == CU_MEMORYTYPE_DEVICE;
}

void
cuv_cuda_copy_array (
    CuvStream *stream, CUarray array, CuvPlane plane, gsize row_bytes, gsize rows, gboolean writes)
{
  const CudaCopySide tiled = { .memory_type = CU_MEMORYTYPE_ARRAY, .array = array };
  const CudaCopySide linear = {
    .memory_type = CU_MEMORYTYPE_UNIFIED, .device = (CUdeviceptr) plane.data, .pitch = plane.pitch
  };
  const CudaCopy2D copy = { writes ? linear : tiled, writes ? tiled : linear, row_bytes, rows };

  CUV_CUDA_ENQUEUE (stream, cuMemcpy2DAsync, &copy, stream->handle);
}

CudaKernelNode
cuv_cuda_kernel_node (CuvKernel *kernel, const CuvLaunch *launch, const void **params)
{
  CudaKernelNode node = {
    .function = (CUfunction) kernel,
    .shared_bytes = launch->shared_bytes,
    .params = (void **) params,
  };

  for (int i = 0; i < 3; i++) {
    node.grid[i] = MAX (launch->grid[i], 1);
    node.block[i] = MAX (launch->block[i], 1);
  }
  return node;
}

static gboolean
load (GError **error)
{
#define REQUIRED(name, suffix, ...) { #name suffix, (gpointer *) &cuv_cuda.name, TRUE },
#define OPTIONAL(name, suffix, ...) { #name suffix, (gpointer *) &cuv_cuda.name, FALSE },
  static const struct {
    const char *name;
    gpointer *slot;
    gboolean required;
  } symbols[] = { CUV_CUDA_REQUIRED (REQUIRED) CUV_CUDA_OPTIONAL (OPTIONAL) };
  GModule *module = g_module_open (DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  int version = 0;

  if (!module) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "the NVIDIA driver (" DRIVER_LIBRARY ") cannot be loaded. Install it to use a GPU");
    return FALSE;
  }
  g_module_make_resident (module);

  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++) {
    if (!g_module_symbol (module, symbols[i].name, symbols[i].slot) && symbols[i].required) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
          "the NVIDIA driver lacks %s. Install one for CUDA 10.2 or later", symbols[i].name);
      return FALSE;
    }
  }

  if (!cuv_cuda_check (cuv_cuda.cuDriverGetVersion (&version), "cuDriverGetVersion", error))
    return FALSE;
  if (version < MIN_DRIVER_VERSION) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "the NVIDIA driver is for CUDA %d.%d. Install one for CUDA 10.2 or later", version / 1000,
        version % 1000 / 10);
    return FALSE;
  }
  return cuv_cuda_check (cuv_cuda.cuInit (0), "cuInit", error);
}

static gpointer
load_once (gpointer unused)
{
  GError *error = NULL;

  load (&error);
  return error;
}

gboolean
cuv_cuda_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const GError *failure = g_once (&once, load_once, NULL);

  if (failure)
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_DEVICE, failure->message);
  return failure == NULL;
}
