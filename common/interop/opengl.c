/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's OpenGL memory: a texture for each plane, which the stream copies to and from.
 *
 * libgstgl is opened when such memory is first met, so that libcuv does not bring OpenGL into
 * programs that have no use for it. */
#include <gmodule.h>
#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#include "common/device/gl-interop.h"
#include "common/memory/kind.h"

#define GST_CAT_DEFAULT cuv_memory_debug
#define LIBRARY "libgstgl-1.0.so.0"
#define CONTEXT_KEY "cuv-gl-context"

#define FUNCTIONS(X) \
  X (gst_gl_buffer_pool_new) \
  X (gst_gl_context_thread_add) \
  X (gst_gl_display_add_context) \
  X (gst_gl_display_create_context) \
  X (gst_gl_ensure_element_data) \
  X (gst_gl_handle_set_context) \
  X (gst_gl_query_local_gl_context) \
  X (gst_gl_sync_meta_api_get_type) \
  X (gst_gl_sync_meta_set_sync_point) \
  X (gst_gl_sync_meta_wait) \
  X (gst_is_gl_memory)

static struct {
#define DECLARE(name) __typeof__ (name) *name;
  FUNCTIONS (DECLARE)
} gl;

static gpointer
open_library (gpointer unused)
{
  GModule *module = g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (!module)
    return NULL;
  g_module_make_resident (module);

#define FIND(name) &&g_module_symbol (module, #name, (gpointer *) &gl.name)
  return (TRUE FUNCTIONS (FIND)) ? module : NULL;
}

static gboolean
load (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, open_library, NULL) != NULL;
}

static gboolean
recognize (GstMemory *memory, const CuvFrameInfo *info)
{
  return g_strcmp0 (info->feature, GST_CAPS_FEATURE_MEMORY_GL_MEMORY) == 0 && load () &&
      gl.gst_is_gl_memory (memory);
}

/* Lives on a texture's GstMemory, so that a texture is registered once. */
typedef struct {
  GstGLContext *context;
  CuvDevice *device;
  gboolean is_write_only; /* then OpenGL need not hand its pixels over */
  CuvTexture *texture;
  GError *refusal; /* why there is no texture */
} Registration;

static void
unregister_in_gl (GstGLContext *context, gpointer texture)
{
  cuv_texture_unregister (texture);
}

static void
registration_free (gpointer data)
{
  Registration *self = data;

  if (self->texture)
    gl.gst_gl_context_thread_add (self->context, unregister_in_gl, self->texture);
  gst_object_unref (self->context);
  g_clear_error (&self->refusal);
  g_free (self);
}

/* In the memory's OpenGL thread, which is thus the only one to touch its registration. */
static const Registration *
get_registration (GstGLMemory *memory, CuvDevice *device, gboolean writes)
{
  GQuark key = g_quark_from_static_string ("cuv-gl-registration");
  Registration *self = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), key);

  if (self && self->device == device && (writes || !self->is_write_only))
    return self;

  self = g_new (Registration, 1);
  *self = (Registration){ gst_object_ref (memory->mem.context), device, writes };
  gst_mini_object_set_qdata (GST_MINI_OBJECT (memory), key, self, registration_free);
  if (cuv_device_runs_gl (device, &self->refusal))
    self->texture = cuv_texture_register (device, memory->tex_id, writes, &self->refusal);
  return self;
}

typedef struct {
  CuvStream *stream;
  GstBuffer *buffer;
  CuvAccess access;
  const CuvImage *image;
  gboolean done;
  GError *refusal;
} Copy;

static void
copy_in_gl (GstGLContext *context, gpointer data)
{
  Copy *self = data;
  const gboolean writes = self->access == CUV_ACCESS_WRITE;
  const int n_planes = self->image->desc.format->n_planes;
  GstGLSyncMeta *sync =
      (GstGLSyncMeta *) gst_buffer_get_meta (self->buffer, gl.gst_gl_sync_meta_api_get_type ());
  CuvTexture *textures[CUV_MAX_PLANES];

  for (int p = 0; p < n_planes; p++) {
    GstMemory *memory = gst_buffer_peek_memory (self->buffer, p);
    const Registration *known =
        get_registration ((GstGLMemory *) memory, cuv_stream_device (self->stream), writes);
    GstMapInfo map;

    if (!(textures[p] = known->texture)) {
      self->refusal = g_error_copy (known->refusal);
      return;
    }

    /* This uploads what the CPU wrote, or notes that the texture now has the current pixels. */
    if (!gst_memory_map (memory, &map, GST_MAP_GL | (writes ? GST_MAP_WRITE : GST_MAP_READ)))
      return;
    gst_memory_unmap (memory, &map);
  }

  if (sync && !writes)
    gl.gst_gl_sync_meta_wait (sync, context);
  cuv_textures_copy (textures, self->stream, self->image, writes);
  if (sync && writes)
    gl.gst_gl_sync_meta_set_sync_point (sync, context);
  self->done = TRUE;
}

/* Whether each plane is a whole texture of one context, as in the buffers of GStreamer's pool. */
static gboolean
has_plain_textures (GstBuffer *buffer, const CuvFrameInfo *info)
{
  const GstGLMemory *first = (GstGLMemory *) gst_buffer_peek_memory (buffer, 0);

  if (gst_buffer_n_memory (buffer) != (guint) info->desc.format->n_planes ||
      gst_buffer_get_video_crop_meta (buffer))
    return FALSE;

  for (guint p = 0; p < gst_buffer_n_memory (buffer); p++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, p);
    const GstGLMemory *texture = (GstGLMemory *) memory;

    if (!gl.gst_is_gl_memory (memory) || texture->mem.context != first->mem.context ||
        texture->tex_target != GST_GL_TEXTURE_TARGET_2D || texture->plane != p ||
        GST_VIDEO_INFO_FORMAT (&texture->info) != info->video_format ||
        texture->info.width < info->desc.width || texture->info.height < info->desc.height)
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    const CuvImage *image, GError **error)
{
  Copy job = { cuv_accesses_stream (accesses), buffer, access, image };
  const CuvDeviceInfo *device = cuv_device_info (cuv_stream_device (job.stream));
  GstElement *element = cuv_accesses_owner (accesses);

  if (has_plain_textures (buffer, info))
    gl.gst_gl_context_thread_add (
        ((GstGLBaseMemory *) gst_buffer_peek_memory (buffer, 0))->context, copy_in_gl, &job);
  if (job.done)
    return TRUE;

  g_autoptr (GError) refusal = job.refusal;
  GST_DEBUG_OBJECT (element, "OpenGL's frame goes through system memory: %s",
      refusal ? refusal->message : "its planes are not plain textures");
  if (refusal && device->is_cuda && cuv_is_first_warning (element, "cuv-warned-of-gl"))
    GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS,
        ("OpenGL does not run on GPU %d (%s), so its frames go through system memory. "
         "Set cuda-device-id to the GPU that draws, or on a hybrid laptop set "
         "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia.",
            device->id, device->name),
        ("%s", refusal->message));
  return FALSE;
}

static GstGLContext *
find_neighbours_context (GstElement *element)
{
  GstGLContext *context = NULL;

  if (!gl.gst_gl_query_local_gl_context (element, GST_PAD_SRC, &context))
    gl.gst_gl_query_local_gl_context (element, GST_PAD_SINK, &context);
  return context;
}

/* For a consumer without OpenGL of its own, such as appsink: on the application's display, and
 * sharing with its context, if it gives those. */
static GstGLContext *
new_context (GstElement *element, GError **error)
{
  static const char *const types[] = { GST_GL_DISPLAY_CONTEXT_TYPE, "gst.gl.app_context" };
  GstGLContext *context = NULL, *shared = NULL;
  GstGLDisplay *display = NULL;
  g_autoptr (GError) failure = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), types[i]));

    g_autoptr (GstContext) given = gst_element_get_context (element, types[i]);
    if (given)
      gl.gst_gl_handle_set_context (element, given, &display, &shared);
  }

  if (gl.gst_gl_ensure_element_data (element, &display, &shared)) {
    GST_OBJECT_LOCK (display);
    if (gl.gst_gl_display_create_context (display, shared, &context, &failure))
      gl.gst_gl_display_add_context (display, context);
    GST_OBJECT_UNLOCK (display);
  }
  gst_clear_object (&display);
  gst_clear_object (&shared);

  if (!context)
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "Cannot make an OpenGL context (%s). Set DISPLAY, or ask for another kind of memory",
        failure ? failure->message : "there is no display");
  return context;
}

static void
get_max_size (GstGLContext *context, gpointer size)
{
  context->gl_vtable->GetIntegerv (GL_MAX_TEXTURE_SIZE, size);
}

static GstBufferPool *
new_pool (const CuvPoolRequest *request, GError **error)
{
  const CuvImageDesc *desc = &request->info->desc;
  GLint max_size = 0;

  if (!load ()) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "Cannot load " LIBRARY ". Install GStreamer's OpenGL library (gstreamer1.0-gl)");
    return NULL;
  }

  GstGLContext *context = find_neighbours_context (request->element);
  if (!context && !(context = new_context (request->element, error)))
    return NULL;

  g_autoptr (GstBufferPool) pool = gl.gst_gl_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  g_object_set_data_full (G_OBJECT (pool), CONTEXT_KEY, context, gst_object_unref);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_GL_SYNC_META);
  gl.gst_gl_context_thread_add (context, get_max_size, &max_size);
  if (MAX (desc->width, desc->height) > max_size)
    gst_structure_free (config);
  else if (cuv_pool_request_start (request, pool, config, request->buffers))
    return g_steal_pointer (&pool);

  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "OpenGL cannot make textures of %dx%d; its limit here is %d a side. "
      "Scale the video down with cuvconvert",
      desc->width, desc->height, max_size);
  return NULL;
}

static gboolean
can_keep_pool (GstBufferPool *pool, GstElement *element)
{
  g_autoptr (GstObject) context = (GstObject *) find_neighbours_context (element);

  return !context || context == g_object_get_data (G_OBJECT (pool), CONTEXT_KEY);
}

static const char *const fields[] = { "texture-target", NULL };

/* CUDA cannot register a texture of three channels, as RGB would need. The sinks of GTK and Qt
 * take RGBA alone. */
CUV_DEFINE_MEMORY_KIND (opengl_kind, .name = "OpenGL", .rank = 40,
    .feature = GST_CAPS_FEATURE_MEMORY_GL_MEMORY,
    .caps = "video/x-raw, format = { NV12, I420, Y42B, RGBA, BGRA, RGBx, BGRx, GRAY8 }, "
            "texture-target = (string) 2D",
    .common_caps = "video/x-raw, format = RGBA", .fields = fields, .recognize = recognize,
    .copy = copy, .new_pool = new_pool, .can_keep_pool = can_keep_pool)
