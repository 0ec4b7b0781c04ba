/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/interop/nvmm-library.h"

#include <gmodule.h>

#define DRIVER_TYPE_RM 2

#define FIND(module, library, name) g_module_symbol (module, #name, (gpointer *) &(library)->name)

static GModule *
open_resident (const char *name)
{
  GModule *module = g_module_open (name, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (module)
    g_module_make_resident (module);
  return module;
}

static void
load_records (NvmmLibrary *self)
{
  GModule *module = open_resident ("libnvbuf_utils.so.1.0.0");
  int (*get_size) (void);

  if (module && FIND (module, self, ExtractFdFromNvBuffer) &&
      FIND (module, self, NvBufferGetParams) && FIND (module, self, NvBufferCreateEx) &&
      FIND (module, self, NvBufferDestroy) && FIND (module, self, NvEGLImageFromFd) &&
      FIND (module, self, NvDestroyEGLImage) &&
      g_module_symbol (module, "NvBufferGetSize", (gpointer *) &get_size))
    self->record_size = MAX (get_size (), 0);
}

static gpointer
load (gpointer unused)
{
  static NvmmLibrary self;

  /* JetPack's name, DeepStream's, and where that puts it. */
  GModule *module = open_resident ("libnvbufsurface.so.1.0.0")
      ?: open_resident ("libnvbufsurface.so")
      ?: open_resident ("/opt/nvidia/deepstream/deepstream/lib/libnvbufsurface.so");

  if (!module || !FIND (module, &self, NvBufSurfaceCreate) ||
      !FIND (module, &self, NvBufSurfaceDestroy) ||
      !FIND (module, &self, NvBufSurfaceMapEglImage) ||
      !FIND (module, &self, NvBufSurfaceUnMapEglImage))
    return NULL;

  self.surface_size = FIND (module, &self, NvBufSurfaceMapCudaBuffer) &&
          FIND (module, &self, NvBufSurfaceUnMapCudaBuffer) &&
          FIND (module, &self, NvBufSurfaceGetDeviceInfo)
      ? NV_SURFACE_SIZE_SINCE_9
      : NV_SURFACE_SIZE;

  /* This came with JetPack 5, which still has nvbuf_utils at first, but passes no records. */
  if (!g_module_symbol (module, "NvBufSurfaceAllocate", &(gpointer){ NULL }))
    load_records (&self);
  return &self;
}

const NvmmLibrary *
nvmm_library (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}

gboolean
nvmm_library_maps_for_cuda (void)
{
  const NvmmLibrary *self = nvmm_library ();
  guint32 info[32] = { 0 };

  return self->NvBufSurfaceGetDeviceInfo && self->NvBufSurfaceGetDeviceInfo (info) == 0 &&
      info[0] == DRIVER_TYPE_RM;
}
