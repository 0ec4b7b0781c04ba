/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenGL interop, on whatever OpenGL is current. A texture's texels are device memory, which the
 * unmap uploads. So unlike the real one, that call waits for its stream. */
#include <dlfcn.h>

#include "tests/support/standin/driver/internal.h"

enum {
  GL_TEXTURE_2D = 0x0de1,
  GL_TEXTURE_WIDTH = 0x1000,
  GL_TEXTURE_HEIGHT = 0x1001,
  GL_UNSIGNED_BYTE = 0x1401,
  GL_RGBA = 0x1908,
};

struct CUgraphicsResource_st {
  struct CUarray_st array;
  CUcontext context;
  guint texture;
  int width, height;
};

static struct {
  guint8 (*IsTexture) (guint name);
  void (*BindTexture) (guint target, guint name);
  void (*GetTexLevelParameteriv) (guint target, int level, guint what, int *value);
  void (*TexSubImage2D) (guint target, int level, int x, int y, int width, int height, guint format,
      guint type, const void *texels);
} gl;

static gpointer
load_gl (gpointer unused)
{
  void *library = dlopen ("libOpenGL.so.0", RTLD_NOW);

  if (!library)
    g_error ("stand-in driver: %s. Install libopengl0", dlerror ());
  gl.IsTexture = dlsym (library, "glIsTexture");
  gl.BindTexture = dlsym (library, "glBindTexture");
  gl.GetTexLevelParameteriv = dlsym (library, "glGetTexLevelParameteriv");
  gl.TexSubImage2D = dlsym (library, "glTexSubImage2D");
  return NULL;
}

/* FALSE too on a thread that has no OpenGL context. */
static gboolean
is_texture (guint name)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, load_gl, NULL);
  return gl.IsTexture (name);
}

static CUresult
check_resource (CUgraphicsResource resource, gboolean is_mapped)
{
  REQUIRE (resource && resource->context == current_context (), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE (is_texture (resource->texture), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE (resource->array.is_mapped == is_mapped, CUDA_ERROR_INVALID_VALUE);
  return CUDA_SUCCESS;
}

CUresult
cuGLGetDevices (guint *count, CUdevice *devices, guint room, int which)
{
  ENTER_CONTEXT ();
  REQUIRE (room > 0, CUDA_ERROR_INVALID_VALUE);
  *count = 1;
  *devices = STANDIN_GL_DEVICE;
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsGLRegisterImage (CUgraphicsResource *out, guint texture, guint target, guint flags)
{
  ENTER_CONTEXT ();
  REQUIRE (current_context ()->device == STANDIN_GL_DEVICE, CUDA_ERROR_INVALID_DEVICE);
  REQUIRE (target == GL_TEXTURE_2D && is_texture (texture), CUDA_ERROR_INVALID_VALUE);

  g_autofree CUgraphicsResource self = g_new0 (struct CUgraphicsResource_st, 1);
  self->context = current_context ();
  self->texture = texture;
  gl.BindTexture (GL_TEXTURE_2D, texture);
  gl.GetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &self->width);
  gl.GetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &self->height);
  gl.BindTexture (GL_TEXTURE_2D, 0);

  self->array.pitch = (gsize) self->width * 4;
  TRY (allocate_on_device (&self->array.texels, self->array.pitch * self->height));
  *out = g_steal_pointer (&self);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsUnregisterResource (CUgraphicsResource resource)
{
  ENTER_CONTEXT ();
  TRY (check_resource (resource, resource->array.is_mapped));
  TRY (free_on_device (resource->array.texels));
  g_free (resource);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsMapResources (guint count, CUgraphicsResource *resources, CUstream stream)
{
  ENTER_STREAM (stream);
  REQUIRE (count == 1, CUDA_ERROR_NOT_SUPPORTED);
  TRY (check_resource (*resources, FALSE));
  (*resources)->array.is_mapped = TRUE;
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsSubResourceGetMappedArray (
    CUarray *array, CUgraphicsResource resource, guint index, guint level)
{
  ENTER_CONTEXT ();
  TRY (check_resource (resource, TRUE));
  *array = &resource->array;
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsUnmapResources (guint count, CUgraphicsResource *resources, CUstream stream)
{
  CUgraphicsResource self = *resources;

  ENTER_STREAM (stream);
  REQUIRE (count == 1, CUDA_ERROR_NOT_SUPPORTED);
  TRY (check_resource (self, TRUE));
  self->array.is_mapped = FALSE;

  sync_stream (stream);
  gl.BindTexture (GL_TEXTURE_2D, self->texture);
  gl.TexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, self->width, self->height, GL_RGBA, GL_UNSIGNED_BYTE,
      self->array.texels);
  gl.BindTexture (GL_TEXTURE_2D, 0);
  return CUDA_SUCCESS;
}
