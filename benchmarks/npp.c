/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "benchmarks/npp.h"

#include <gmodule.h>

#include "benchmarks/bench.h"
#include "common/device/cuda-driver.h"
#include "common/device/foreign.h"

/* The module stays open: its kernels may still be running when the caller is done with it. */
static GModule *
open_library (const char *library)
{
  static const char *const folders[] = { "", "/usr/local/cuda/lib64/" };
  static const char *const versions[] = { "", ".13", ".12", ".11", ".10" };

  for (guint f = 0; f < G_N_ELEMENTS (folders); f++) {
    for (guint v = 0; v < G_N_ELEMENTS (versions); v++) {
      g_autofree char *path = g_strdup_printf ("%slib%s.so%s", folders[f], library, versions[v]);
      GModule *module = g_module_open (path, G_MODULE_BIND_LAZY);

      if (module)
        return module;
    }
  }
  return NULL;
}

gpointer
npp_function (const char *library, const char *name)
{
  gpointer function = NULL;

  if (!bench_is_cuda ())
    return NULL;

  /* The others need this one, and may lie where the loader does not look for it. */
  GModule *module = open_library ("nppc") ? open_library (library) : NULL;
  if (!module || !g_module_symbol (module, name, &function))
    g_printerr ("NPP's %s is not installed: leaving out the comparison with it\n", name);
  return function;
}

static int
threads_per_multiprocessor (int sm)
{
  if (sm == 75)
    return 1024;
  return sm <= 80 || sm / 10 == 9 || sm / 10 == 10 ? 2048 : 1536;
}

NppStreamContext
npp_context (void)
{
  const CuvDeviceInfo *info = cuv_device_info (cuv_stream_device (bench_stream ()));

  return (NppStreamContext){
    .stream = cuv_stream_cuda_stream (bench_stream ()),
    .device = info->id,
    .multiprocessors = info->multiprocessors,
    .threads_per_multiprocessor = threads_per_multiprocessor (info->sm),
    .threads_per_block = 1024,
    .shared_per_block = 48 * 1024,
    .major = info->sm / 10,
    .minor = info->sm % 10,
    .stream_flags = CU_STREAM_NON_BLOCKING,
  };
}

void
npp_check (NppStatus status)
{
  if (status < 0)
    bench_check (g_error_new (CUV_ERROR, CUV_ERROR_DRIVER, "NPP failed with status %d", status));
}
