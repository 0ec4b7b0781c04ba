/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/gpu.h"

#include <gmodule.h>

#include "common/device/foreign.h"

static struct {
  int (*push) (void *context);
  int (*pop) (void **context);
  int (*synchronize) (void);
  int (*memory_info) (gsize *free, gsize *total);
} cuda;

static gpointer
load_driver (gpointer unused)
{
  GModule *driver = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);

  if (!driver || !g_module_symbol (driver, "cuCtxPushCurrent_v2", (gpointer *) &cuda.push) ||
      !g_module_symbol (driver, "cuCtxPopCurrent_v2", (gpointer *) &cuda.pop) ||
      !g_module_symbol (driver, "cuCtxSynchronize", (gpointer *) &cuda.synchronize) ||
      !g_module_symbol (driver, "cuMemGetInfo_v2", (gpointer *) &cuda.memory_info))
    g_error ("%s", g_module_error ());
  return NULL;
}

void
gpu_enter (CuvDevice *device)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, load_driver, NULL);
  g_assert_true (cuda.push (cuv_device_cuda_context (device)) == 0);
}

void
gpu_leave (void)
{
  void *context;

  g_assert_true (cuda.pop (&context) == 0);
}

void
gpu_synchronize (void)
{
  g_assert_true (cuda.synchronize () == 0);
}

gsize
gpu_bytes_in_use (void)
{
  gsize available = 0, total = 0;

  g_assert_true (cuda.memory_info (&available, &total) == 0);
  return total - available;
}
