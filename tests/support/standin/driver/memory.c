/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Allocations and copies. Each allocation is a heap block of its exact size, so that
 * AddressSanitizer sees a kernel step outside it. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/support/standin/driver/internal.h"

#define ALIGNMENT 256
#define POISON 0xcd

typedef enum {
  PAGEABLE, /* not ours */
  PINNED,
  REGISTERED,
  DEVICE,
  MANAGED,
  DEVICE_ORDERED, /* belongs to the device, not to a context */
} Kind;

typedef struct {
  Kind kind;
  CUdeviceptr start;
  gsize size;
  CUcontext context;
} Allocation;

static GMutex lock;
static GSList *allocations;
static gsize allocated;

static Allocation *
find_locked (CUdeviceptr address)
{
  for (GSList *l = allocations; l; l = l->next) {
    Allocation *allocation = l->data;

    if (address - allocation->start < allocation->size)
      return allocation;
  }
  return NULL;
}

static Allocation
find (CUdeviceptr address)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const Allocation *found = find_locked (address);

  return found ? *found : (Allocation){ PAGEABLE };
}

gboolean
is_out_of_reach (CUdeviceptr address)
{
  Allocation a = find (address);

  return (a.kind == DEVICE && a.context != current_context ()) ||
      (a.kind == DEVICE_ORDERED && a.context->device != current_context ()->device);
}

static CUresult
allocate (void **data, gsize size, Kind kind)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  count (STANDIN_ALLOCATIONS, 1);
  REQUIRE (size > 0, CUDA_ERROR_INVALID_VALUE);
  if (size > model ()->memory - allocated || posix_memalign (data, ALIGNMENT, size) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  memset (*data, POISON, size);

  Allocation *allocation = g_new (Allocation, 1);
  *allocation = (Allocation){ kind, (CUdeviceptr) *data, size, current_context () };
  allocations = g_slist_prepend (allocations, allocation);
  allocated += size;
  count_live (1);
  return CUDA_SUCCESS;
}

static void
release (gpointer data)
{
  g_autofree Allocation *allocation = data;

  /* Work that is still to read it gets wrong pixels, even without a sanitizer. */
  explicit_bzero ((void *) allocation->start, allocation->size);
  free ((void *) allocation->start);
}

/* Without @stream, it waits for the whole device, as the real calls do. */
static CUresult
deallocate (CUdeviceptr address, gboolean pinned, CUstream stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Allocation *allocation = find_locked (address);

  count (STANDIN_FREES, 1);
  REQUIRE (allocation && allocation->start == address && (allocation->kind == PINNED) == pinned,
      CUDA_ERROR_INVALID_VALUE);
  allocations = g_slist_remove (allocations, allocation);
  allocated -= allocation->size;
  count_live (-1);
  g_clear_pointer (&locker, g_mutex_locker_free);

  if (stream) {
    enqueue (stream, release, allocation);
  } else {
    sync_device (allocation->context->device);
    release (allocation);
  }
  return CUDA_SUCCESS;
}

CUresult
allocate_on_device (void **data, gsize size)
{
  return allocate (data, size, DEVICE);
}

CUresult
free_on_device (void *data)
{
  return deallocate ((CUdeviceptr) data, FALSE, NULL);
}

CUresult
cuMemAlloc (void **data, gsize size)
{
  ENTER_CONTEXT ();
  return allocate_on_device (data, size);
}

CUresult
cuMemAllocManaged (void **data, gsize size, guint flags)
{
  ENTER_CONTEXT ();
  return allocate (data, size, MANAGED);
}

CUresult
cuMemFree (CUdeviceptr address)
{
  ENTER_CONTEXT ();
  return free_on_device ((void *) address);
}

CUresult
cuMemHostAlloc (void **data, gsize size, guint flags)
{
  ENTER_CONTEXT ();
  return allocate (data, size, PINNED);
}

CUresult
cuMemFreeHost (void *data)
{
  ENTER_CONTEXT ();
  return deallocate ((CUdeviceptr) data, TRUE, NULL);
}

/* Stricter than the real driver, in wanting a whole page at the start. */
static gboolean
is_mapped (void *data, gsize size)
{
  return msync (data, size, MS_ASYNC) == 0;
}

CUresult
cuMemHostRegister (void *data, gsize size, guint flags)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  CUdeviceptr start = (CUdeviceptr) data;

  ENTER_CONTEXT ();
  REQUIRE (model ()->host_register, CUDA_ERROR_NOT_SUPPORTED);
  REQUIRE (size > 0 && is_mapped (data, size), CUDA_ERROR_INVALID_VALUE);
  REQUIRE (!find_locked (start) && !find_locked (start + size - 1), CUDA_ERROR_INVALID_VALUE);

  Allocation *allocation = g_new (Allocation, 1);
  *allocation = (Allocation){ REGISTERED, start, size, current_context () };
  allocations = g_slist_prepend (allocations, allocation);
  count_live (1);
  return CUDA_SUCCESS;
}

CUresult
cuMemHostUnregister (void *data)
{
  Allocation a = find ((CUdeviceptr) data);

  ENTER_CONTEXT ();
  REQUIRE (a.kind == REGISTERED && a.start == (CUdeviceptr) data, CUDA_ERROR_INVALID_VALUE);
  if (!is_mapped (data, a.size))
    g_error ("stand-in driver: the memory at %p went away while it was registered", data);
  sync_device (a.context->device);

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  g_autofree Allocation *allocation = find_locked (a.start);
  allocations = g_slist_remove (allocations, allocation);
  count_live (-1);
  return CUDA_SUCCESS;
}

CUresult
cuMemAllocAsync (void **data, gsize size, CUstream stream)
{
  ENTER_STREAM (stream);
  REQUIRE (model ()->ordered_alloc, CUDA_ERROR_NOT_SUPPORTED);
  return allocate (data, size, DEVICE_ORDERED);
}

CUresult
cuMemFreeAsync (CUdeviceptr address, CUstream stream)
{
  ENTER_STREAM (stream);
  REQUIRE (model ()->ordered_alloc, CUDA_ERROR_NOT_SUPPORTED);
  return deallocate (address, FALSE, stream);
}

static CUresult
describe (const Allocation *a, int attribute, void *value)
{
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      *(CUcontext *) value = a->kind == DEVICE_ORDERED ? NULL : a->context;
      break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *(guint *) value = a->kind < DEVICE ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      *(guint *) value = a->kind == MANAGED;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *(int *) value = a->context->device;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      *(CUdeviceptr *) value = a->start;
      break;
    default:
      REQUIRE (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE, CUDA_ERROR_INVALID_VALUE);
      *(gsize *) value = a->size;
  }
  return CUDA_SUCCESS;
}

/* As in the real driver, an unknown address is no error. */
CUresult
cuPointerGetAttributes (guint n, const int *attributes, void **values, CUdeviceptr address)
{
  Allocation allocation = find (address);

  ENTER ();
  for (guint i = 0; allocation.kind != PAGEABLE && i < n; i++)
    TRY (describe (&allocation, attributes[i], values[i]));
  return CUDA_SUCCESS;
}

/* A fill, if it has no source. */
typedef struct {
  CUdeviceptr dst, src;
  gsize dst_pitch, src_pitch, row_bytes, rows;
  guint8 value;
} Transfer;

static void
run_transfer (gpointer data)
{
  g_autofree Transfer *t = data;

  for (gsize y = 0; y < t->rows; y++) {
    void *dst = (void *) (t->dst + y * t->dst_pitch);

    if (t->src)
      memcpy (dst, (const void *) (t->src + y * t->src_pitch), t->row_bytes);
    else
      memset (dst, t->value, t->row_bytes);
  }
}

static void
enqueue_transfer (CUstream stream, Transfer transfer)
{
  Transfer *kept = g_new (Transfer, 1);

  *kept = transfer;
  enqueue (stream, run_transfer, kept);
}

static gboolean
is_inside (Allocation allocation, CUdeviceptr start, gsize pitch, const Transfer *t)
{
  return allocation.kind == PAGEABLE ||
      start + (t->rows - 1) * pitch + t->row_bytes <= allocation.start + allocation.size;
}

static CUresult
copy (CUstream stream, Transfer t)
{
  Allocation dst = find (t.dst), src = find (t.src);
  gsize bytes = t.row_bytes * t.rows;

  if (bytes == 0)
    return CUDA_SUCCESS;
  REQUIRE (
      t.dst && t.src && t.row_bytes <= MIN (t.dst_pitch, t.src_pitch), CUDA_ERROR_INVALID_VALUE);
  REQUIRE (is_inside (dst, t.dst, t.dst_pitch, &t), CUDA_ERROR_INVALID_VALUE);
  REQUIRE (is_inside (src, t.src, t.src_pitch, &t), CUDA_ERROR_INVALID_VALUE);

  if (src.kind >= DEVICE)
    count (dst.kind >= DEVICE ? STANDIN_BYTES_ACROSS : STANDIN_BYTES_DOWN, bytes);
  else if (dst.kind >= DEVICE)
    count (STANDIN_BYTES_UP, bytes);

  enqueue_transfer (stream, t);
  if (dst.kind == PAGEABLE || src.kind == PAGEABLE) {
    count (STANDIN_PAGEABLE_COPIES, 1);
    sync_stream (stream);
  }
  return CUDA_SUCCESS;
}

CUresult
cuMemcpyAsync (CUdeviceptr dst, CUdeviceptr src, gsize bytes, CUstream stream)
{
  ENTER_STREAM (stream);
  return copy (stream, (Transfer){ dst, src, bytes, bytes, bytes, 1 });
}

static CUdeviceptr
origin (const CudaCopySide *side)
{
  return side->device + side->y * side->pitch + side->x_bytes;
}

static CUresult
resolve_array (CudaCopySide *side)
{
  if (side->memory_type != CU_MEMORYTYPE_ARRAY)
    return CUDA_SUCCESS;

  REQUIRE (side->array && side->array->is_mapped, CUDA_ERROR_INVALID_VALUE);
  side->memory_type = CU_MEMORYTYPE_UNIFIED;
  side->device = (CUdeviceptr) side->array->texels;
  side->pitch = side->array->pitch;
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy2DAsync (const CudaCopy2D *c, CUstream stream)
{
  CudaCopySide dst = c->dst, src = c->src;

  ENTER_STREAM (stream);
  TRY (resolve_array (&dst));
  TRY (resolve_array (&src));
  REQUIRE (dst.memory_type == CU_MEMORYTYPE_UNIFIED && src.memory_type == CU_MEMORYTYPE_UNIFIED,
      CUDA_ERROR_NOT_SUPPORTED);
  return copy (stream,
      (Transfer){ origin (&dst), origin (&src), dst.pitch, src.pitch, c->row_bytes, c->rows });
}

CUresult
cuMemsetD8Async (CUdeviceptr dst, guint8 value, gsize bytes, CUstream stream)
{
  Transfer fill = { .dst = dst, .row_bytes = bytes, .rows = 1, .value = value };
  Allocation allocation = find (dst);

  ENTER_STREAM (stream);
  REQUIRE (allocation.kind != PAGEABLE && is_inside (allocation, dst, 0, &fill),
      CUDA_ERROR_INVALID_VALUE);
  enqueue_transfer (stream, fill);
  return CUDA_SUCCESS;
}
