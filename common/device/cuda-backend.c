/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA back end. It works in each GPU's primary context, the one that the runtime API uses, so
 * its pointers are valid in PyTorch and OpenCV. */
#include "config.h"

#include "common/device/counters.h"
#include "common/device/cuda-driver.h"

#include <math.h>

#define SPIN_US 250
#define MAX_NAP_US 1000

static gboolean
cuda_stream_init (CuvStream *stream, GError **error)
{
  return CUV_CUDA (
      stream->device, error, cuStreamCreate, (CUstream *) &stream->handle, CU_STREAM_NON_BLOCKING);
}

static void
cuda_stream_clear (CuvStream *stream, gboolean is_last)
{
  /* The driver keeps what was freed in stream order until some call synchronises. */
  if (is_last)
    CUV_CUDA (stream->device, NULL, cuStreamSynchronize, stream->handle);
  CUV_CUDA (stream->device, NULL, cuStreamDestroy, stream->handle);
}

static void
cuda_copy (CuvStream *stream, const CuvCopy *c)
{
  static const CuvCounter directions[2][2] = {
    { CUV_COUNTER_BYTES_ON_HOST, CUV_COUNTER_BYTES_TO_DEVICE },
    { CUV_COUNTER_BYTES_TO_HOST, CUV_COUNTER_BYTES_ON_DEVICE },
  };
  CUdeviceptr dst = (CUdeviceptr) c->dst, src = (CUdeviceptr) c->src;
  gboolean from_gpu = cuv_cuda_is_on_gpu (stream->device, c->src);
  gboolean to_gpu = cuv_cuda_is_on_gpu (stream->device, c->dst);

  cuv_stream_count (stream, directions[from_gpu][to_gpu], c->row_bytes * c->rows);
  if (c->rows == 1 || (c->src_pitch == c->row_bytes && c->dst_pitch == c->row_bytes)) {
    CUV_CUDA_ENQUEUE (stream, cuMemcpyAsync, dst, src, c->row_bytes * c->rows, stream->handle);
    return;
  }

  CudaCopy2D copy = {
    .src = { .memory_type = CU_MEMORYTYPE_UNIFIED, .device = src, .pitch = c->src_pitch },
    .dst = { .memory_type = CU_MEMORYTYPE_UNIFIED, .device = dst, .pitch = c->dst_pitch },
    .row_bytes = c->row_bytes,
    .rows = c->rows,
  };
  CUV_CUDA_ENQUEUE (stream, cuMemcpy2DAsync, &copy, stream->handle);
}

static void
cuda_fill (CuvStream *stream, void *dst, guint8 value, gsize bytes)
{
  CUV_CUDA_ENQUEUE (stream, cuMemsetD8Async, (CUdeviceptr) dst, value, bytes, stream->handle);
}

static gboolean
cuda_record (CuvStream *stream, CuvEvent *event)
{
  guint flags = event->timed ? 0 : CU_EVENT_DISABLE_TIMING;

  if (!event->handle &&
      !CUV_CUDA_ENQUEUE (stream, cuEventCreate, (CUevent *) &event->handle, flags))
    return FALSE;
  return CUV_CUDA_ENQUEUE (stream, cuEventRecord, event->handle, stream->handle);
}

static void
cuda_wait (CuvStream *stream, CuvEvent *event)
{
  CUV_CUDA_ENQUEUE (stream, cuStreamWaitEvent, stream->handle, event->handle, 0);
}

static gboolean
cuda_event_is_done (CuvEvent *event)
{
  return CUV_CUDA_RESULT (event->device, cuEventQuery, event->handle) == CUDA_SUCCESS;
}

/* The driver either spins for the whole wait, which costs a Jetson a core, or sleeps until an
 * interrupt, which can take a millisecond and lets the GPU run dry. So spin through short waits,
 * and in long ones nap for a fraction of the time spent so far. */
static gboolean
cuda_event_sync (CuvEvent *event, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  CUresult result;

  while ((result = CUV_CUDA_RESULT (event->device, cuEventQuery, event->handle)) ==
      CUDA_ERROR_NOT_READY) {
    gint64 waited = g_get_monotonic_time () - start;

    if (waited < SPIN_US)
      g_thread_yield ();
    else
      g_usleep ((gulong) MIN (waited / 8, MAX_NAP_US));
  }
  return cuv_cuda_check (result, "Work on the GPU", error);
}

static double
cuda_event_elapsed_ms (CuvEvent *start, CuvEvent *end)
{
  float ms = NAN;

  CUV_CUDA (start->device, NULL, cuEventElapsedTime, &ms, start->handle, end->handle);
  return ms;
}

static void *
cuda_alloc (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  CuvDevice *device = stream->device;
  void *data = NULL;
  gboolean ok;

  if (kind == CUV_BLOCK_PINNED)
    ok = CUV_CUDA (device, error, cuMemHostAlloc, &data, size,
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  else if (device->has_ordered_alloc)
    ok = CUV_CUDA (device, error, cuMemAllocAsync, &data, size, stream->handle);
  else
    ok = CUV_CUDA (device, error, cuMemAlloc, &data, size);
  return ok ? data : NULL;
}

static gboolean
cuda_free_ordered (CuvStream *stream, CuvBlockKind kind, void *data)
{
  if (kind == CUV_BLOCK_PINNED || !stream->device->has_ordered_alloc)
    return FALSE;
  CUV_CUDA_ENQUEUE (stream, cuMemFreeAsync, (CUdeviceptr) data, stream->handle);
  return TRUE;
}

static void
cuda_free_now (CuvDevice *device, CuvBlockKind kind, void *data)
{
  if (kind == CUV_BLOCK_PINNED)
    CUV_CUDA (device, NULL, cuMemFreeHost, data);
  else
    CUV_CUDA (device, NULL, cuMemFree, (CUdeviceptr) data);
}

static const CuvBackend cuda_backend = {
  .stream_init = cuda_stream_init,
  .stream_clear = cuda_stream_clear,
  .copy = cuda_copy,
  .fill = cuda_fill,
  .record = cuda_record,
  .wait = cuda_wait,
  .event_is_done = cuda_event_is_done,
  .event_sync = cuda_event_sync,
  .event_elapsed_ms = cuda_event_elapsed_ms,
  .alloc = cuda_alloc,
  .free_ordered = cuda_free_ordered,
  .free_now = cuda_free_now,
};

/* Zero for an attribute that the driver is too old to know. */
static int
attribute (CUdevice handle, int which)
{
  int value = 0;

  return cuv_cuda.cuDeviceGetAttribute (&value, which, handle) == CUDA_SUCCESS ? value : 0;
}

static gboolean
describe (int id, CUdevice *handle, CuvDeviceInfo *info, GError **error)
{
  if (!cuv_cuda_check (cuv_cuda.cuDeviceGet (handle, id), "cuDeviceGet", error))
    return FALSE;

  CUdevice gpu = *handle;
  int major, minor, shared, shared_on_request;
  const struct {
    int which, *value;
  } needed[] = {
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major },
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor },
    { CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->multiprocessors },
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &shared },
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared_on_request },
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &info->shared_per_multiprocessor },
    { CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, &info->registers_per_block },
    { CU_DEVICE_ATTRIBUTE_INTEGRATED, &info->integrated },
  };

  *info = (CuvDeviceInfo){ .id = id, .is_cuda = TRUE };
  for (guint i = 0; i < G_N_ELEMENTS (needed); i++) {
    if (!cuv_cuda_check (cuv_cuda.cuDeviceGetAttribute (needed[i].value, needed[i].which, gpu),
            "cuDeviceGetAttribute", error))
      return FALSE;
  }
  info->sm = 10 * major + minor;
  info->pinned_is_uncached = info->integrated && info->sm < 72;
  info->shared_per_block = MAX (shared, shared_on_request);
  return cuv_cuda_check (
      cuv_cuda.cuDeviceGetName (info->name, sizeof info->name, gpu), "cuDeviceGetName", error);
}

static gboolean
check_id (int id, GError **error)
{
  int count = 0;

  if (!CUV_HAVE_KERNELS) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "this build has no GPU kernels. Install the CUDA toolkit (nvcc) and build again");
    return FALSE;
  }
  if (!cuv_cuda_load (error) ||
      !cuv_cuda_check (cuv_cuda.cuDeviceGetCount (&count), "cuDeviceGetCount", error))
    return FALSE;
  if (id >= 0 && id < count)
    return TRUE;

  g_autoptr (GString) list = g_string_new (count == 0 ? "none" : "");
  for (int i = 0; i < count; i++) {
    CuvDeviceInfo info;
    CUdevice handle;

    g_string_append_printf (list, "%s%d (%s)", i > 0 ? ", " : "", i,
        describe (i, &handle, &info, NULL) ? info.name : "unusable");
  }
  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
      "there is no such device. The devices are: %s. Check cuda-device-id and CUDA_VISIBLE_DEVICES",
      list->str);
  return FALSE;
}

static CuvDevice *
new_device (int id, GError **error)
{
  g_autofree CuvDevice *device = g_new0 (CuvDevice, 1);
  CUdevice handle;

  if (!check_id (id, error) || !describe (id, &handle, &device->info, error) ||
      !cuv_cuda_check (cuv_cuda.cuDevicePrimaryCtxRetain ((CUcontext *) &device->context, handle),
          "cuDevicePrimaryCtxRetain", error))
    return NULL;

  device->backend = &cuda_backend;
  device->has_ordered_alloc = cuv_cuda.cuMemAllocAsync && cuv_cuda.cuMemFreeAsync &&
      attribute (handle, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
  device->has_host_register = attribute (handle, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
  g_mutex_init (&device->lock);
  return g_steal_pointer (&device);
}

CuvDevice *
cuv_cuda_device_open (int id, GError **error)
{
  static GMutex lock;
  static GSList *devices;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  for (GSList *l = devices; l; l = l->next) {
    if (((CuvDevice *) l->data)->info.id == id)
      return l->data;
  }

  CuvDevice *device = new_device (id, error);
  if (device)
    devices = g_slist_prepend (devices, device);
  else
    g_prefix_error (error, "GPU %d is unusable: ", id);
  return device;
}
