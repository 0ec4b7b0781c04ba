/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/gl-target.h"

#include <gst/gl/gstglfuncs.h>

#include "common/device/gl-interop.h"

/* One on the screen, one that the sink is about to show, one being written and one to spare. */
#define TEXTURES 4

struct CuvGLTarget {
  GstGLContext *context;
  CuvStream *stream;
  GstVideoInfo info;
  GstBufferPool *pool;
  GError *detour;
  GLint max_size;
};

/* Lives on a texture's GstMemory, so that a texture is registered once. */
typedef struct {
  GstGLContext *context;
  CuvTexture *texture;
} Registration;

static void
unregister_in_gl (GstGLContext *context, gpointer texture)
{
  cuv_texture_unregister (texture);
}

static void
registration_free (gpointer data)
{
  Registration *registration = data;

  gst_gl_context_thread_add (registration->context, unregister_in_gl, registration->texture);
  gst_object_unref (registration->context);
  g_free (registration);
}

static CuvTexture *
get_texture (CuvGLTarget *self, GstMemory *memory, GError **error)
{
  GQuark key = g_quark_from_static_string ("cuv-registration");
  Registration *registration = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), key);

  if (registration)
    return registration->texture;

  CuvTexture *texture = cuv_texture_register (cuv_stream_device (self->stream),
      gst_gl_memory_get_texture_id ((GstGLMemory *) memory), error);
  if (!texture)
    return NULL;

  registration = g_new (Registration, 1);
  *registration = (Registration){ gst_object_ref (self->context), texture };
  gst_mini_object_set_qdata (GST_MINI_OBJECT (memory), key, registration, registration_free);
  return texture;
}

static void
probe_in_gl (GstGLContext *context, gpointer data)
{
  CuvGLTarget *self = data;

  context->gl_vtable->GetIntegerv (GL_MAX_TEXTURE_SIZE, &self->max_size);
  cuv_device_runs_gl (cuv_stream_device (self->stream), &self->detour);
}

static gboolean
start_pool (CuvGLTarget *self, GstCaps *caps)
{
  GstStructure *config = gst_buffer_pool_get_config (self->pool);

  gst_buffer_pool_config_set_params (config, caps, (guint) self->info.size, TEXTURES, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_GL_SYNC_META);
  return gst_buffer_pool_set_config (self->pool, config) &&
      gst_buffer_pool_set_active (self->pool, TRUE);
}

CuvGLTarget *
cuv_gl_target_new (GstGLContext *context, CuvStream *stream, GstCaps *caps, GError **error)
{
  CuvGLTarget *self = g_new0 (CuvGLTarget, 1);

  self->context = gst_object_ref (context);
  self->stream = cuv_stream_ref (stream);
  self->pool = gst_gl_buffer_pool_new (context);
  gst_gl_context_thread_add (context, probe_in_gl, self);

  if (gst_video_info_from_caps (&self->info, caps) &&
      MAX (self->info.width, self->info.height) <= self->max_size && start_pool (self, caps))
    return self;

  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "OpenGL cannot make textures of %dx%d; its limit here is %d a side. "
      "Scale the video down with cuvconvert",
      self->info.width, self->info.height, self->max_size);
  cuv_gl_target_free (self);
  return NULL;
}

void
cuv_gl_target_free (CuvGLTarget *self)
{
  gst_buffer_pool_set_active (self->pool, FALSE);
  gst_object_unref (self->pool);
  gst_object_unref (self->context);
  cuv_stream_unref (self->stream);
  g_clear_error (&self->detour);
  g_free (self);
}

GstGLContext *
cuv_gl_target_context (const CuvGLTarget *self)
{
  return self->context;
}

const GError *
cuv_gl_target_detour (const CuvGLTarget *self)
{
  return self->detour;
}

GstBuffer *
cuv_gl_target_acquire (CuvGLTarget *self, GError **error)
{
  GstBuffer *buffer = NULL;

  if (gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL) != GST_FLOW_OK)
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "OpenGL has no memory for a %dx%d texture. Scale the video down with cuvconvert",
        self->info.width, self->info.height);
  return buffer;
}

typedef struct {
  CuvGLTarget *target;
  GstBuffer *buffer;
  const CuvImage *rgba;
  gboolean done;
} Write;

static void
write_in_gl (GstGLContext *context, gpointer data)
{
  Write *write = data;
  CuvGLTarget *self = write->target;
  GstMemory *memory = gst_buffer_peek_memory (write->buffer, 0);
  CuvTexture *texture = get_texture (self, memory, &self->detour);
  GstMapInfo map;

  /* The map tells the memory that its texture now holds the current pixels. */
  if (!texture || !gst_memory_map (memory, &map, GST_MAP_WRITE | GST_MAP_GL))
    return;
  cuv_texture_write (texture, self->stream, write->rgba);
  gst_memory_unmap (memory, &map);
  gst_gl_sync_meta_set_sync_point (gst_buffer_get_gl_sync_meta (write->buffer), context);
  write->done = TRUE;
}

static gboolean
write_through_host (CuvGLTarget *self, GstBuffer *buffer, const CuvImage *rgba, GError **error)
{
  GstVideoFrame frame;

  if (!gst_video_frame_map (&frame, &self->info, buffer, GST_MAP_WRITE)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_DRIVER,
        "Cannot map an OpenGL texture. Run with GST_DEBUG=gl*:3 to see why");
    return FALSE;
  }

  CuvImage host = { rgba->desc, { { frame.data[0], GST_VIDEO_FRAME_PLANE_STRIDE (&frame, 0) } } };
  cuv_image_copy (self->stream, &host, rgba);

  gboolean ok = cuv_stream_sync (self->stream, error);
  gst_video_frame_unmap (&frame);
  gst_gl_sync_meta_set_sync_point (gst_buffer_get_gl_sync_meta (buffer), self->context);
  return ok;
}

gboolean
cuv_gl_target_write (CuvGLTarget *self, GstBuffer *buffer, const CuvImage *rgba, GError **error)
{
  Write write = { self, buffer, rgba };

  if (!self->detour)
    gst_gl_context_thread_add (self->context, write_in_gl, &write);
  return write.done || write_through_host (self, buffer, rgba, error);
}
