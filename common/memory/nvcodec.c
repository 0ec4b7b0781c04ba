/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/nvcodec.h"

#include <gmodule.h>

#include "common/device/counters.h"

#define NVCODEC_MEMORY_TYPE "gst.cuda.memory"
#define NVCODEC_POOL_TYPE "GstCudaBufferPool"
#define NVCODEC_MAP_CUDA (GST_MAP_FLAG_LAST << 1)

#define FIRST_WITH_LIBRARY 22
#define FIRST_WITH_STREAMS 24
#define NEWEST_KNOWN 28

/* The start of GstCudaMemory. */
typedef struct {
  GstMemory memory;
  GObject *context;
} NvcodecMemory;

typedef struct {
  guint minor; /* of the plugin's version */
  gboolean is_known;

  GstObject *(*context_new_wrapped) (void *cuda_context, int cuda_device);
  GstContext *(*context_new) (GstObject *context);
  GstBufferPool *(*pool_new) (GstObject *context);

  /* Until these came, every producer waited for its own work. */
  void (*memory_sync) (GstMemory *memory);
  gpointer (*memory_get_stream) (GstMemory *memory);
  void *(*stream_get_handle) (gpointer stream);
} Library;

static guint
plugin_minor_version (void)
{
  GstPlugin *plugin = gst_registry_find_plugin (gst_registry_get (), "nvcodec");
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  if (plugin && g_str_has_prefix (gst_plugin_get_version (plugin), "1."))
    minor = (guint) g_ascii_strtoull (gst_plugin_get_version (plugin) + 2, NULL, 10);
  gst_clear_object (&plugin);
  return minor;
}

static gboolean
load_functions (Library *library)
{
  GModule *module = g_module_open ("libgstcuda-1.0.so.0", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gboolean (*load_driver) (void);
  void (*init_memory) (void);

  if (!module)
    return FALSE;
  g_module_make_resident (module);

#define FIND(name, slot) g_module_symbol (module, name, (gpointer *) &(slot))
  if (!FIND ("gst_cuda_load_library", load_driver) ||
      !FIND ("gst_cuda_memory_init_once", init_memory) ||
      (library->minor >= FIRST_WITH_STREAMS &&
          !(FIND ("gst_cuda_memory_sync", library->memory_sync) &&
              FIND ("gst_cuda_memory_get_stream", library->memory_get_stream) &&
              FIND ("gst_cuda_stream_get_handle", library->stream_get_handle))))
    return FALSE;

  if (load_driver ()) {
    init_memory ();
    FIND ("gst_cuda_context_new_wrapped", library->context_new_wrapped);
    FIND ("gst_context_new_cuda_context", library->context_new);
    FIND ("gst_cuda_buffer_pool_new", library->pool_new);
  }
#undef FIND
  return TRUE;
}

static gpointer
open_library (gpointer unused)
{
  static Library library;
  guint minor = plugin_minor_version ();

  library = (Library){ .minor = minor, .is_known = minor <= NEWEST_KNOWN };
  if (library.is_known && minor >= FIRST_WITH_LIBRARY && !load_functions (&library))
    library = (Library){ .minor = minor, .is_known = minor < FIRST_WITH_STREAMS };
  return &library;
}

static const Library *
get_library (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, open_library, NULL);
}

gboolean
cuv_nvcodec_owns (GstMemory *memory)
{
  return gst_memory_is_type (memory, NVCODEC_MEMORY_TYPE);
}

CuvDevice *
cuv_nvcodec_memory_device (GstMemory *memory)
{
  int id = 0;

  if (!cuv_nvcodec_owns (memory) || !get_library ()->is_known)
    return NULL;
  g_object_get (((NvcodecMemory *) memory)->context, "cuda-device-id", &id, NULL);
  return cuv_device_open (id, NULL, NULL);
}

void
cuv_nvcodec_warn_if_unknown (GstElement *element, GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) == 0 || !cuv_nvcodec_owns (gst_buffer_peek_memory (buffer, 0)) ||
      get_library ()->is_known ||
      !g_object_replace_data (
          G_OBJECT (element), "cuv-warned-of-nvcodec", NULL, element, NULL, NULL))
    return;

  GST_ELEMENT_WARNING (element, LIBRARY, INIT,
      ("Frames to and from nvcodec are copied through system memory, because its libgstcuda (1.%u) "
       "is not one that this release knows (up to 1.%u). Update gst-cudavision.",
          get_library ()->minor, NEWEST_KNOWN),
      (NULL));
}

static void
order_after_producer (GstMemory *memory, CuvStream *stream)
{
  const Library *library = get_library ();
  gpointer theirs = library->memory_get_stream ? library->memory_get_stream (memory) : NULL;

  if (!theirs)
    return;

  g_autoptr (CuvStream) producer =
      cuv_stream_borrow (cuv_stream_device (stream), library->stream_get_handle (theirs), NULL);
  g_autoptr (CuvEvent) produced = producer ? cuv_stream_record (producer) : NULL;

  if (produced) {
    cuv_stream_wait (stream, produced);
  } else {
    cuv_stream_count (stream, CUV_COUNTER_HOST_WAITS, 1);
    library->memory_sync (memory);
  }
}

CuvReach
cuv_nvcodec_import (GstMemory *memory, CuvStream *stream, guint8 **data)
{
  CuvDevice *device = cuv_stream_device (stream);
  GstMapInfo map;

  /* This map also uploads whatever the CPU has written. The address outlives it. */
  if (!cuv_device_info (device)->is_cuda || !cuv_nvcodec_owns (memory) ||
      !get_library ()->is_known || !gst_memory_map (memory, &map, GST_MAP_READ | NVCODEC_MAP_CUDA))
    return CUV_REACH_NONE;
  *data = map.data;
  gst_memory_unmap (memory, &map);

  CuvReach reach = cuv_device_reach (device, *data);
  if (reach != CUV_REACH_NONE)
    order_after_producer (memory, stream);
  return reach;
}

gboolean
cuv_nvcodec_map_target (GstBuffer *buffer, CuvDevice *device, GstMapInfo *map)
{
  const Library *library = get_library ();
  gboolean on_gpu = library->is_known && cuv_device_info (device)->is_cuda;

  if (!gst_buffer_map (buffer, map, GST_MAP_WRITE | (on_gpu ? NVCODEC_MAP_CUDA : 0)))
    return FALSE;

  /* The map has marked the memory as busy, so this waits for its stream: its last reader's. */
  if (on_gpu && library->memory_sync)
    library->memory_sync (map->memory);
  return TRUE;
}

gboolean
cuv_nvcodec_is_pool (GstBufferPool *pool)
{
  return pool && g_str_equal (G_OBJECT_TYPE_NAME (pool), NVCODEC_POOL_TYPE);
}

GstBufferPool *
cuv_nvcodec_pool_new (GstContext *context)
{
  const GValue *value =
      gst_structure_get_value (gst_context_get_structure (context), CUV_NVCODEC_CONTEXT_TYPE);

  if (!get_library ()->pool_new || !value || !G_VALUE_HOLDS_OBJECT (value))
    return NULL;
  return get_library ()->pool_new (g_value_get_object (value));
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
