/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* memory:NVMM, which Jetson's cameras and codecs speak, and DeepStream. A buffer holds a descriptor
 * of a surface, and never pixels.
 *
 * It carries no fence either. So a producer has finished before it pushes, we keep an input until
 * it has been read, and the host sees an output finished before it goes on. */
#include <string.h>

#include "common/interop/nvmm-surface.h"
#include "common/memory/kind.h"

#define GST_CAT_DEFAULT cuv_memory_debug

#define FEATURE "memory:NVMM"
#define DEEPSTREAM_POOL_TYPE "GstNvDsBufferPool"

/* The import cache: one of these lives on each GstMemory. A file descriptor would be no key,
 * because its number is reused. */
typedef struct {
  NvmmDescription description;
  GSList *mappings; /* of NvmmMapping, one for each device */
} Import;

/* Branches of a tee meet one memory at the same time. */
static GMutex import_lock;

#define IMPORT_KEY g_quark_from_static_string ("cuv-nvmm-import")

static void
mapping_free (gpointer mapping)
{
  nvmm_unmap (mapping);
  g_free (mapping);
}

static void
import_clear (Import *self)
{
  g_slist_free_full (g_steal_pointer (&self->mappings), mapping_free);
}

static void
import_free (gpointer self)
{
  import_clear (self);
  g_free (self);
}

/* NVIDIA's memory cannot be shared, so a copy of a buffer holds a copy of the descriptor. The
 * original, if the copy keeps it, is the one that will come again. */
static GstMemory *
lasting_memory (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  const GstParentBufferMeta *meta = gst_buffer_get_parent_buffer_meta (buffer);

  if (meta && gst_buffer_n_memory (meta->buffer) > 0 &&
      gst_buffer_peek_memory (meta->buffer, 0)->size == memory->size)
    return lasting_memory (meta->buffer);
  return memory->parent ? memory->parent : memory;
}

static const NvmmMapping *
get_mapping (Import *self, CuvDevice *device, void *descriptor, GError **error)
{
  for (GSList *l = self->mappings; l; l = l->next) {
    if (((NvmmMapping *) l->data)->device == device)
      return l->data;
  }

  g_autofree NvmmMapping *mapping = g_new0 (NvmmMapping, 1);
  if (!nvmm_map (mapping, device, descriptor, &self->description, error))
    return NULL;

  GST_INFO ("mapped a %s NVMM surface of memory type %u and colour format %u",
      mapping->planes.is_tiled ? "block-linear" : "pitch-linear", self->description.memory_type,
      self->description.color_format);
  self->mappings = g_slist_prepend (self->mappings, mapping);
  return g_steal_pointer (&mapping);
}

typedef struct {
  NvmmDescription description;
  NvmmMapping mapping;
} View;

static gboolean
import (View *view, GstMiniObject *owner, const GstMapInfo *map, const CuvImageDesc *desc,
    CuvDevice *device, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&import_lock);
  Import *self = gst_mini_object_get_qdata (owner, IMPORT_KEY);

  if (!nvmm_describe (
          &view->description, map->data, map->size, self ? &self->description : NULL, error) ||
      !nvmm_check (&view->description, desc, error))
    return FALSE;

  if (!self)
    gst_mini_object_set_qdata (owner, IMPORT_KEY, self = g_new0 (Import, 1), import_free);
  if (memcmp (&self->description, &view->description, sizeof view->description) != 0)
    import_clear (self);
  self->description = view->description;
  if (!device)
    return TRUE;

  const NvmmMapping *mapping = get_mapping (self, device, map->data, error);
  if (mapping)
    view->mapping = *mapping;
  return mapping != NULL;
}

/* Describes @buffer's surface and, unless @device is NULL, finds it there. */
static gboolean
get_view (
    View *view, GstBuffer *buffer, const CuvImageDesc *desc, CuvDevice *device, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "Cannot map an NVMM buffer's descriptor. Its producer may have stopped");
    return FALSE;
  }

  gboolean ok = import (view, GST_MINI_OBJECT (lasting_memory (buffer)), &map, desc, device, error);
  gst_memory_unmap (memory, &map);
  return ok;
}

static gboolean
is_available (void)
{
  return nvmm_library () != NULL;
}

/* Its allocators have many names, and a copy has none. */
static gboolean
recognize (GstMemory *memory, const CuvFrameInfo *info)
{
  return g_strcmp0 (info->feature, FEATURE) == 0;
}

static void
get_color (GstBuffer *buffer, const CuvFrameInfo *info, CuvColor *color)
{
  View view;

  if (get_view (&view, buffer, &info->desc, NULL, NULL))
    nvmm_get_color (&view.description, color);
}

static CuvAccessible
locate (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    CuvImage *image, GError **error)
{
  CuvDevice *device = cuv_stream_device (cuv_accesses_stream (accesses));
  View view;

  if (!get_view (&view, buffer, &info->desc, device, error))
    return CUV_INACCESSIBLE;
  if (access == CUV_ACCESS_READ)
    cuv_accesses_borrow (accesses, buffer);

  *image = (CuvImage){ info->desc };
  for (int p = 0; p < info->desc.format->n_planes; p++)
    image->planes[p] =
        (CuvPlane){ view.mapping.planes.planes[p], (int) view.description.planes.pitches[p] };
  return view.mapping.accessible;
}

/* Only for a block-linear surface. */
static gboolean
copy (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    const CuvImage *image, GError **error)
{
  CuvStream *stream = cuv_accesses_stream (accesses);
  View view;

  if (!get_view (&view, buffer, &info->desc, cuv_stream_device (stream), error))
    return FALSE;
  cuv_tiled_copy (&view.mapping.planes, stream, image, access == CUV_ACCESS_WRITE);
  return TRUE;
}

/* A surface of our own. It outlives its GstMemory, which a pool drops whenever a copy of the buffer
 * still shares it: some of NVIDIA's elements fail if they keep meeting new surfaces. */
typedef struct {
  NvmmAllocation allocation;
  Import import;
  GAsyncQueue *spares; /* where it goes back to, while it is in use */
} Surface;

typedef struct {
  GstBufferPool parent;

  CuvDevice *device;
  CuvImageDesc desc;
  gboolean gives_records;
  GAsyncQueue *spares; /* of Surface */
} CuvNvmmPool;

typedef GstBufferPoolClass CuvNvmmPoolClass;

static GType cuv_nvmm_pool_get_type (void);
G_DEFINE_TYPE (CuvNvmmPool, cuv_nvmm_pool, GST_TYPE_BUFFER_POOL)

static void
surface_free (gpointer data)
{
  g_autofree Surface *self = data;

  import_clear (&self->import);
  nvmm_free (&self->allocation);
}

static void
surface_give_back (gpointer data)
{
  g_autoptr (GAsyncQueue) spares = g_steal_pointer (&((Surface *) data)->spares);

  g_async_queue_push (spares, data);
}

/* It is mapped now, so that streaming registers nothing. */
static Surface *
surface_new (CuvNvmmPool *pool, GError **error)
{
  g_autofree Surface *self = g_new0 (Surface, 1);
  const NvmmAllocation *made = &self->allocation;

  if (!nvmm_allocate (&self->allocation, pool->device, &pool->desc, pool->gives_records, error))
    return NULL;
  if (nvmm_describe (&self->import.description, made->descriptor, made->size, NULL, error) &&
      nvmm_check (&self->import.description, &pool->desc, error) &&
      get_mapping (&self->import, pool->device, made->descriptor, error))
    return g_steal_pointer (&self);

  surface_free (g_steal_pointer (&self));
  return NULL;
}

static GstFlowReturn
cuv_nvmm_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  CuvNvmmPool *self = (CuvNvmmPool *) pool;
  g_autoptr (GError) error = NULL;
  Surface *surface = g_async_queue_try_pop (self->spares) ?: surface_new (self, &error);

  if (!surface) {
    GST_ERROR_OBJECT (pool, "%s", error->message);
    return GST_FLOW_ERROR;
  }

  surface->spares = g_async_queue_ref (self->spares);
  *buffer = gst_buffer_new_wrapped_full (0, surface->allocation.descriptor,
      surface->allocation.size, 0, surface->allocation.size, surface, surface_give_back);
  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (gst_buffer_peek_memory (*buffer, 0)), IMPORT_KEY, &surface->import, NULL);
  return GST_FLOW_OK;
}

static void
cuv_nvmm_pool_finalize (GObject *object)
{
  g_async_queue_unref (((CuvNvmmPool *) object)->spares);
  G_OBJECT_CLASS (cuv_nvmm_pool_parent_class)->finalize (object);
}

static void
cuv_nvmm_pool_class_init (CuvNvmmPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_nvmm_pool_finalize;
  klass->alloc_buffer = cuv_nvmm_pool_alloc_buffer;
}

static void
cuv_nvmm_pool_init (CuvNvmmPool *self)
{
  self->spares = g_async_queue_new_full (surface_free);
}

/* JetPack 4's own elements take its records, but DeepStream's take an NvBufSurface, and so do its
 * codecs under this variable. */
static gboolean
consumer_takes_records (const CuvPoolRequest *request)
{
  return nvmm_library ()->record_size > 0 && g_strcmp0 (g_getenv ("DS_NEW_BUFAPI"), "1") != 0 &&
      !(request->offered &&
          g_str_equal (G_OBJECT_TYPE_NAME (request->offered), DEEPSTREAM_POOL_TYPE));
}

static GstBufferPool *
new_pool (const CuvPoolRequest *request, GError **error)
{
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (cuv_nvmm_pool_get_type (), NULL));
  CuvNvmmPool *self = (CuvNvmmPool *) pool;
  gsize size = 0;

  self->device = cuv_stream_device (request->stream);
  self->desc = request->info->desc;
  self->gives_records = consumer_takes_records (request);
  for (guint i = 0; i < MAX (request->buffers, 1); i++) {
    Surface *surface = surface_new (self, error);

    if (!surface)
      return NULL;
    size = surface->allocation.size;
    g_async_queue_push (self->spares, surface);
  }

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, request->caps, (guint) size, 0, 0);
  gst_buffer_pool_set_config (pool, config);
  gst_buffer_pool_set_active (pool, TRUE);
  return g_steal_pointer (&pool);
}

static const char *const fields[] = { "nvbuf-memory-type", "gpu-id", "block-linear", "batch-size",
  "num-surfaces-per-frame", NULL };

/* Its cameras give UYVY, which neither its sinks nor its encoders take. */
CUV_DEFINE_MEMORY_KIND (nvmm_kind, .name = "NVMM", .rank = 60, .feature = FEATURE,
    .caps = "video/x-raw, format = { NV12, I420, YUY2, UYVY, RGBA, BGRA, RGBx, BGRx, RGB, BGR, "
            "GRAY8, GRAY16_LE, P010_10LE }",
    .fields = fields, .is_available = is_available, .is_opaque = TRUE,
    .common_caps = "video/x-raw, format = { RGBA, NV12 }", .recognize = recognize,
    .get_color = get_color, .locate = locate, .copy = copy, .needs_host_wait = TRUE,
    .new_pool = new_pool)
