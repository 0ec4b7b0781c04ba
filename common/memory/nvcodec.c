/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/nvcodec.h"

#include <gmodule.h>

#define NVCODEC_MEMORY_TYPE "gst.cuda.memory"
#define NVCODEC_MAP_CUDA (GST_MAP_FLAG_LAST << 1)

/* All NULL before 1.22, which has no such library. */
typedef struct {
  GstObject *(*context_new_wrapped) (void *cuda_context, int cuda_device);
  GstContext *(*context_new) (GstObject *context);
  void (*memory_sync) (GstMemory *memory); /* from 1.24; until then every producer waits itself */
} Library;

static gpointer
open_library (gpointer unused)
{
  static Library library;
  GModule *module = g_module_open ("libgstcuda-1.0.so.0", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gboolean (*load_driver) (void);
  void (*init_memory) (void);

  if (!module)
    return &library;
  g_module_make_resident (module);

  if (g_module_symbol (module, "gst_cuda_load_library", (gpointer *) &load_driver) &&
      g_module_symbol (module, "gst_cuda_memory_init_once", (gpointer *) &init_memory) &&
      load_driver ()) {
    init_memory ();
    g_module_symbol (
        module, "gst_cuda_context_new_wrapped", (gpointer *) &library.context_new_wrapped);
    g_module_symbol (module, "gst_context_new_cuda_context", (gpointer *) &library.context_new);
    g_module_symbol (module, "gst_cuda_memory_sync", (gpointer *) &library.memory_sync);
  }
  return &library;
}

static const Library *
get_library (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, open_library, NULL);
}

CuvReach
cuv_nvcodec_import (GstMemory *memory, CuvDevice *device, guint8 **data)
{
  GstMapInfo map;

  /* This map also uploads whatever the CPU has written. The address outlives it. */
  if (!cuv_device_info (device)->is_cuda || !gst_memory_is_type (memory, NVCODEC_MEMORY_TYPE) ||
      !gst_memory_map (memory, &map, GST_MAP_READ | NVCODEC_MAP_CUDA))
    return CUV_REACH_NONE;
  *data = map.data;
  gst_memory_unmap (memory, &map);

  if (get_library ()->memory_sync)
    get_library ()->memory_sync (memory);
  return cuv_device_reach (device, *data);
}

static gboolean
nvcodec_has_elements (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "nvcodec");
  gboolean any = features != NULL;

  gst_plugin_feature_list_free (features);
  return any;
}

GstContext *
cuv_nvcodec_context_new (CuvDevice *device)
{
  static GMutex lock;
  static GHashTable *wrappers; /* upstream compares them by address, so each device keeps one */
  const CuvDeviceInfo *info = cuv_device_info (device);

  if (!info->is_cuda || !nvcodec_has_elements ())
    return NULL;

  const Library *library = get_library ();
  if (!library->context_new_wrapped || !library->context_new)
    return NULL;

  g_mutex_lock (&lock);
  if (!wrappers)
    wrappers = g_hash_table_new (NULL, NULL);

  GstObject *wrapper = g_hash_table_lookup (wrappers, device);
  if (!wrapper &&
      (wrapper = library->context_new_wrapped (cuv_device_cuda_context (device), info->id))) {
    GST_OBJECT_FLAG_SET (wrapper, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_hash_table_insert (wrappers, device, wrapper);
  }
  g_mutex_unlock (&lock);

  return wrapper ? library->context_new (wrapper) : NULL;
}
