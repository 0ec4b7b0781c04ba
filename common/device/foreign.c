/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/device/cuda-driver.h"

/* All zero for memory that the driver does not know. */
typedef struct {
  guint memory_type, is_managed;
  int device_id;
  CUcontext context;
  CUdeviceptr start;
  gsize size;
} Attributes;

static Attributes
ask_driver (CuvDevice *device, const void *pointer)
{
  static const int which[] = { CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT,
    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE };
  Attributes a = { 0 };
  void *answers[] = { &a.memory_type, &a.is_managed, &a.device_id, &a.context, &a.start, &a.size };

  if (!CUV_CUDA (device, NULL, cuPointerGetAttributes, G_N_ELEMENTS (which), which, answers,
          (CUdeviceptr) pointer))
    return (Attributes){ 0 };
  return a;
}

static CuvAccessible
accessible (CuvDevice *device, const Attributes *a)
{
  if (a->is_managed)
    return CUV_ACCESSIBLE_TO_KERNELS;
  if (a->memory_type != CU_MEMORYTYPE_DEVICE || a->device_id != device->info.id)
    return CUV_INACCESSIBLE;

  /* Stream-ordered allocations belong to the device, and have no context. */
  return !a->context || a->context == device->context ? CUV_ACCESSIBLE_TO_KERNELS
                                                      : CUV_ACCESSIBLE_TO_COPIES;
}

CuvAccessible
cuv_device_accessible (CuvDevice *device, const void *pointer)
{
  if (!device->info.is_cuda)
    return CUV_INACCESSIBLE;

  Attributes a = ask_driver (device, pointer);
  return accessible (device, &a);
}

/* The kernel refuses to write from an address that would have crashed us. */
gboolean
cuv_host_can_read (const void *pointer, gsize size)
{
  const guint8 *first = pointer, *last = first + size - 1;
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return TRUE;

  gboolean faults =
      (write (ends[1], first, 1) < 0 || write (ends[1], last, 1) < 0) && errno == EFAULT;
  close (ends[0]);
  close (ends[1]);
  return !faults;
}

CuvAccessible
cuv_device_range_accessible (CuvDevice *device, const void *pointer, gsize size)
{
  if (!device->info.is_cuda)
    return cuv_host_can_read (pointer, size) ? CUV_ACCESSIBLE_TO_KERNELS : CUV_INACCESSIBLE;

  Attributes a = ask_driver (device, pointer);
  gboolean exists = a.memory_type || a.is_managed ? size <= a.start + a.size - (CUdeviceptr) pointer
                                                  : cuv_host_can_read (pointer, size);

  return exists ? MAX (accessible (device, &a), CUV_ACCESSIBLE_TO_COPIES) : CUV_INACCESSIBLE;
}

/* What is wrong with the range, and what to do about it; NULL if nothing is. */
static char *
find_fault (CuvDevice *device, const guint8 *pointer, gsize size, CuvBlockKind *kind)
{
  *kind = CUV_BLOCK_DEVICE;
  if (!device->info.is_cuda)
    return cuv_host_can_read (pointer, size)
        ? NULL
        : g_strdup ("are not all readable by the CPU, on which this runs. Pass host memory");

  Attributes a = ask_driver (device, pointer);
  if (!a.memory_type && !a.is_managed)
    return g_strdup ("are pageable host memory, or no memory at all. Allocate with cudaMalloc, "
                     "cudaMallocHost or cudaMallocManaged, or send the frame through cudaupload");
  if (size > a.start + a.size - (CUdeviceptr) pointer)
    return g_strdup_printf ("run past the end of their allocation, which has %zu bytes from there. "
                            "Check the height and the pitch",
        (gsize) (a.start + a.size - (CUdeviceptr) pointer));

  if (a.memory_type == CU_MEMORYTYPE_HOST && !a.is_managed) {
    *kind = CUV_BLOCK_PINNED;
    return NULL;
  }
  switch (accessible (device, &a)) {
    case CUV_INACCESSIBLE:
      return g_strdup_printf ("are on GPU %d, not on GPU %d. Use that device, or copy them across",
          a.device_id, device->info.id);
    case CUV_ACCESSIBLE_TO_COPIES:
      return g_strdup ("belong to a CUDA context of their own. Allocate in the primary context, "
                       "as the CUDA runtime does");
    default:
      return NULL;
  }
}

gboolean
cuv_device_check_range (
    CuvDevice *device, const void *pointer, gsize size, CuvBlockKind *kind, GError **error)
{
  g_autofree char *fault = find_fault (device, pointer, size, kind);

  if (fault)
    g_set_error (
        error, CUV_ERROR, CUV_ERROR_BAD_POINTER, "The %zu bytes at %p %s", size, pointer, fault);
  return fault == NULL;
}

gboolean
cuv_device_register (CuvDevice *device, void *pointer, gsize size, GError **error)
{
  if (!device->info.is_cuda)
    return TRUE;
  if (device->has_host_register)
    return CUV_CUDA (device, error, cuMemHostRegister, pointer, size, CU_MEMHOSTREGISTER_PORTABLE);

  g_set_error (
      error, CUV_ERROR, CUV_ERROR_DRIVER, "%s cannot register host memory", device->info.name);
  return FALSE;
}

void
cuv_device_unregister (CuvDevice *device, void *pointer)
{
  if (device->info.is_cuda)
    CUV_CUDA (device, NULL, cuMemHostUnregister, pointer);
}

CuvStream *
cuv_stream_borrow (CuvDevice *device, void *cuda_stream, GError **error)
{
  CUcontext context = device->context;

  if (device->info.is_cuda && !CUV_CUDA (device, error, cuStreamGetCtx, cuda_stream, &context))
    return NULL;
  if (context != device->context) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_POINTER,
        "Stream %p is not in the primary context of GPU %d, where the frame is. "
        "Create it after cudaSetDevice (%d)",
        cuda_stream, device->info.id, device->info.id);
    return NULL;
  }

  CuvStream *stream = cuv_stream_alloc (device, TRUE);
  stream->handle = cuda_stream;
  return stream;
}

void *
cuv_device_cuda_context (CuvDevice *device)
{
  return device->context;
}

void *
cuv_stream_cuda_stream (CuvStream *stream)
{
  return stream->device->info.is_cuda ? stream->handle : NULL;
}

int
cuv_cuda_device_count (void)
{
  int count = 0;

  return cuv_cuda_load (NULL) && cuv_cuda.cuDeviceGetCount (&count) == CUDA_SUCCESS ? count : 0;
}
