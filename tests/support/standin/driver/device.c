/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Devices, contexts, error texts and the counts. */
#include "tests/support/standin/driver/internal.h"

#define MAX_CONTEXT_DEPTH 8

static GMutex counts_lock;
static GData *counts;

static gint initialised;
static struct CUctx_st primary_contexts[] = { { 0 }, { 1 } };
static _Thread_local CUcontext context_stack[MAX_CONTEXT_DEPTH];
static _Thread_local int context_depth;

void
count (const char *what, guint64 amount)
{
  g_mutex_lock (&counts_lock);
  gsize total = GPOINTER_TO_SIZE (g_datalist_get_data (&counts, what)) + amount;
  g_datalist_set_data (&counts, what, GSIZE_TO_POINTER (total));
  g_mutex_unlock (&counts_lock);
}

guint64
standin_count (const char *what)
{
  return GPOINTER_TO_SIZE (g_datalist_get_data (&counts, what));
}

void
standin_reset (void)
{
  g_mutex_lock (&counts_lock);
  g_datalist_clear (&counts);
  g_mutex_unlock (&counts_lock);
}

static gpointer
choose_model (gpointer unused)
{
  static Model modern = { .version = 12060,
    .devices = 2,
    .sm = 90,
    .multiprocessors = 24,
    .shared_per_block = 227 * 1024,
    .shared_per_multiprocessor = 228 * 1024,
    .registers_per_block = 64 * 1024,
    .ordered_alloc = TRUE,
    .host_register = TRUE,
    .memory = (gsize) 4 << 30 };
  static Model nano = { .version = 10020,
    .devices = 2,
    .sm = 53,
    .multiprocessors = 1,
    .shared_per_block = DEFAULT_SHARED_BYTES,
    .shared_per_multiprocessor = 64 * 1024,
    .registers_per_block = 32 * 1024,
    .integrated = TRUE,
    .memory = (gsize) 2 << 30 };
  static Model old = { .version = 9020, .devices = 1 };
  static Model none = { .version = 12060 };
  const char *name = g_getenv ("CUV_STANDIN");

  if (!name || !*name)
    return &modern;
  if (g_str_equal (name, "nano"))
    return &nano;
  if (g_str_equal (name, "old"))
    return &old;
  if (!g_str_equal (name, "none"))
    g_error ("CUV_STANDIN is \"%s\". Set it to nano, old or none, or unset it", name);
  return &none;
}

const Model *
model (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, choose_model, NULL);
}

CUresult
cuInit (guint flags)
{
  ENTER ();
  if (model ()->devices == 0)
    return CUDA_ERROR_NO_DEVICE;
  g_atomic_int_set (&initialised, TRUE);
  return CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *version)
{
  ENTER ();
  *version = model ()->version;
  return CUDA_SUCCESS;
}

static const struct {
  CUresult result;
  const char *name, *text;
} errors[] = {
#define ERROR(name, text) \
  { \
    CUDA_ERROR_##name, "CUDA_ERROR_" #name, text \
  }
  ERROR (INVALID_VALUE, "invalid argument"),
  ERROR (OUT_OF_MEMORY, "out of memory"),
  ERROR (NOT_INITIALIZED, "initialization error"),
  ERROR (NO_DEVICE, "no CUDA-capable device is detected"),
  ERROR (INVALID_DEVICE, "invalid device ordinal"),
  ERROR (INVALID_IMAGE, "device kernel image is invalid"),
  ERROR (NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
  ERROR (INVALID_CONTEXT, "invalid device context"),
  ERROR (INVALID_HANDLE, "invalid resource handle"),
  ERROR (NOT_FOUND, "named symbol not found"),
  ERROR (NOT_READY, "device not ready"),
  ERROR (ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
  ERROR (LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
  ERROR (NOT_SUPPORTED, "operation not supported"),
};

static CUresult
describe_error (CUresult result, gboolean by_name, const char **out)
{
  *out = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (errors); i++) {
    if (errors[i].result == result)
      *out = by_name ? errors[i].name : errors[i].text;
  }
  return *out ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult
cuGetErrorName (CUresult result, const char **name)
{
  return describe_error (result, TRUE, name);
}

CUresult
cuGetErrorString (CUresult result, const char **text)
{
  return describe_error (result, FALSE, text);
}

static CUresult
check_device (CUdevice device)
{
  REQUIRE (g_atomic_int_get (&initialised), CUDA_ERROR_NOT_INITIALIZED);
  REQUIRE (device >= 0 && device < model ()->devices, CUDA_ERROR_INVALID_DEVICE);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *devices)
{
  ENTER ();
  TRY (check_device (0));
  *devices = model ()->devices;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int id)
{
  ENTER ();
  *device = id;
  return check_device (id);
}

CUresult
cuDeviceGetName (char *name, int size, CUdevice device)
{
  ENTER ();
  g_snprintf (name, size, "Stand-in GPU %d", device);
  return check_device (device);
}

CUresult
cuDeviceGetAttribute (int *value, int attribute, CUdevice device)
{
  const Model *m = model ();
  const int known[][2] = {
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, DEFAULT_SHARED_BYTES },
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, m->shared_per_block },
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, m->shared_per_multiprocessor },
    { CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, m->registers_per_block },
    { CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, m->multiprocessors },
    { CU_DEVICE_ATTRIBUTE_INTEGRATED, m->integrated },
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, m->sm / 10 },
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, m->sm % 10 },
    { CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, m->host_register },
    /* A driver from before memory pools does not know the question. */
    { m->ordered_alloc ? CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED : -1, TRUE },
  };

  ENTER ();
  TRY (check_device (device));
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++) {
    if (known[i][0] == attribute) {
      *value = known[i][1];
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *context, CUdevice device)
{
  ENTER ();
  TRY (check_device (device));
  *context = &primary_contexts[device];
  return CUDA_SUCCESS;
}

CUresult
cuCtxCreate (CUcontext *context, guint flags, CUdevice device)
{
  static struct CUctx_st contexts[64];
  static gint used;
  int index = g_atomic_int_add (&used, 1);

  ENTER ();
  TRY (check_device (device));
  REQUIRE (index < (int) G_N_ELEMENTS (contexts), CUDA_ERROR_OUT_OF_MEMORY);
  contexts[index].device = device;
  *context = &contexts[index];
  return cuCtxPushCurrent (*context);
}

CUcontext
current_context (void)
{
  return context_depth > 0 ? context_stack[context_depth - 1] : NULL;
}

CUresult
cuCtxPushCurrent (CUcontext context)
{
  ENTER ();
  REQUIRE (context && context_depth < MAX_CONTEXT_DEPTH, CUDA_ERROR_INVALID_CONTEXT);
  context_stack[context_depth++] = context;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *context)
{
  ENTER_CONTEXT ();
  if (context)
    *context = current_context ();
  context_depth--;
  return CUDA_SUCCESS;
}
