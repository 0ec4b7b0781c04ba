/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory of upstream's nvcodec plugin, through its libgstcuda, which is opened at run time.
 *
 * Upstream calls that library unstable, and has changed it under one soname. With a version that
 * we do not know, its memory is only ever mapped on the CPU, as any other element's would be.
 *
 * It has our caps feature, but nvcodec's elements know it by its allocator's type, and either
 * refuse any other or copy it through the CPU. */
#include <gmodule.h>

#include "common/device/counters.h"
#include "common/memory/kind.h"

#define GST_CAT_DEFAULT cuv_memory_debug

#define NVCODEC_CONTEXT_TYPE "gst.cuda.context"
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

/* Until the library came, the GstVideoMeta described only the copy that a CPU map makes. */
typedef struct {
  NvcodecMemory start;
  guint8 *data;
  GstAllocationParams params;
  GstVideoInfo info;
  gsize offsets[GST_VIDEO_MAX_PLANES];
  int pitch;
} OldNvcodecMemory;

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

static gboolean
recognize (GstMemory *memory, const CuvFrameInfo *info)
{
  return gst_memory_is_type (memory, NVCODEC_MEMORY_TYPE);
}

static CuvDevice *
get_device (GstMemory *memory)
{
  int id = 0;

  if (!get_library ()->is_known)
    return NULL;
  g_object_get (((NvcodecMemory *) memory)->context, "cuda-device-id", &id, NULL);
  return cuv_device_open (id, NULL, NULL);
}

static gboolean
get_layout (GstMemory *memory, CuvLayout *layout)
{
  const OldNvcodecMemory *old = (OldNvcodecMemory *) memory;

  if (get_library ()->minor >= FIRST_WITH_LIBRARY)
    return FALSE;
  for (int p = 0; p < CUV_MAX_PLANES; p++) {
    layout->offsets[p] = old->offsets[p];
    layout->pitches[p] = old->pitch;
  }
  return TRUE;
}

static void
warn_if_unknown (GstElement *element)
{
  if (!get_library ()->is_known && cuv_is_first_warning (element, "cuv-warned-of-nvcodec"))
    GST_ELEMENT_WARNING (element, LIBRARY, INIT,
        ("Frames to and from nvcodec are copied through system memory, because its libgstcuda "
         "(1.%u) is not one that this release knows (up to 1.%u). Update gst-cudavision.",
            get_library ()->minor, NEWEST_KNOWN),
        (NULL));
}

/* Its stream is that of its last user: the producer or, in a pool, the last reader. */
static void
order_after_last_user (GstMemory *memory, CuvStream *stream)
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

static CuvAccessible
locate_memory (
    CuvAccesses *accesses, GstBuffer *buffer, GstMemory *memory, CuvAccess access, guint8 **data)
{
  CuvStream *stream = cuv_accesses_stream (accesses);
  CuvDevice *device = cuv_stream_device (stream);
  GstMapFlags flags = access == CUV_ACCESS_READ ? GST_MAP_READ : GST_MAP_WRITE;
  GstMapInfo map;

  /* This map also uploads whatever the CPU has written. The address outlives it. */
  if (!cuv_device_info (device)->is_cuda || !recognize (memory, NULL) ||
      !get_library ()->is_known || !gst_memory_map (memory, &map, flags | NVCODEC_MAP_CUDA))
    return CUV_INACCESSIBLE;
  *data = map.data;
  gst_memory_unmap (memory, &map);

  CuvAccessible accessible = cuv_device_accessible (device, *data);
  if (accessible == CUV_INACCESSIBLE)
    return accessible;

  order_after_last_user (memory, stream);
  if (access == CUV_ACCESS_READ)
    cuv_accesses_borrow (accesses, buffer);
  return accessible;
}

static CuvAccessible
locate (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    CuvImage *image, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  guint8 *data = NULL;
  CuvLayout layout;

  warn_if_unknown (cuv_accesses_owner (accesses));
  if (!get_layout (memory, &layout))
    return cuv_locate_planes (locate_memory, accesses, buffer, info, access, image, error);

  const GstVideoInfo *holds = &((OldNvcodecMemory *) memory)->info;
  if (gst_buffer_get_video_crop_meta (buffer) ||
      GST_VIDEO_INFO_FORMAT (holds) != info->video_format || holds->width < info->desc.width ||
      holds->height < info->desc.height)
    return CUV_INACCESSIBLE;

  CuvAccessible accessible = locate_memory (accesses, buffer, memory, access, &data);
  if (accessible != CUV_INACCESSIBLE)
    *image = cuv_image_at (&info->desc, &layout, data);
  return accessible;
}

/* A tee passes no pool on, so then we make one in the consumer's context. */
static GstBufferPool *
find_pool (const CuvPoolRequest *request)
{
  const GValue *context =
      gst_structure_get_value (gst_context_get_structure (request->context), NVCODEC_CONTEXT_TYPE);

  if (request->offered && g_str_equal (G_OBJECT_TYPE_NAME (request->offered), NVCODEC_POOL_TYPE))
    return gst_object_ref (request->offered);
  if (!get_library ()->pool_new || !context || !G_VALUE_HOLDS_OBJECT (context))
    return NULL;
  return get_library ()->pool_new (g_value_get_object (context));
}

static GstBufferPool *
new_pool (const CuvPoolRequest *request, GError **error)
{
  const CuvImageDesc *desc = &request->info->desc;
  g_autoptr (GstBufferPool) pool = find_pool (request);

  if (!pool)
    return NULL;

  warn_if_unknown (request->element);
  if (cuv_pool_request_start (request, pool, gst_buffer_pool_get_config (pool), 0))
    return g_steal_pointer (&pool);

  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "nvcodec's pool does not take %s frames of %dx%d. Put cuvconvert or cuvdownload before it",
      desc->format->name, desc->width, desc->height);
  return NULL;
}

static gboolean
nvcodec_has_elements (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "nvcodec");
  gboolean any = features != NULL;

  gst_plugin_feature_list_free (features);
  return any;
}

/* Left alone, nvcodec's elements create a CUDA context of their own. */
static GstContext *
new_context (CuvDevice *device)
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

CUV_DEFINE_MEMORY_KIND (nvcodec_kind, .name = "nvcodec", .rank = 80, .feature = CUV_CAPS_FEATURE,
    .recognize = recognize, .get_device = get_device, .get_layout = get_layout, .locate = locate,
    .needs_host_wait = TRUE, .new_pool = new_pool, .context_type = NVCODEC_CONTEXT_TYPE,
    .new_context = new_context)
