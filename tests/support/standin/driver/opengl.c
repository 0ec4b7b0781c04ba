/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenGL interop, on whatever OpenGL is current. A texture's texels are device memory, which the
 * map downloads and the unmap uploads. So unlike the real one, the unmap waits for its stream. */
#include <dlfcn.h>

#include "tests/support/standin/driver/internal.h"

enum {
  GL_TEXTURE_2D = 0x0de1,
  GL_TEXTURE_WIDTH = 0x1000,
  GL_TEXTURE_HEIGHT = 0x1001,
  GL_UNSIGNED_BYTE = 0x1401,
  GL_RED = 0x1903,
  GL_RGBA = 0x1908,
  GL_TEXTURE_GREEN_SIZE = 0x805d,
  GL_TEXTURE_BLUE_SIZE = 0x805e,
  GL_RG = 0x8227,
};

static struct {
  guint8 (*IsTexture) (guint name);
  void (*BindTexture) (guint target, guint name);
  void (*GetTexLevelParameteriv) (guint target, int level, guint what, int *value);
  void (*TexSubImage2D) (guint target, int level, int x, int y, int width, int height, guint format,
      guint type, const void *texels);
  void (*GetTexImage) (guint target, int level, guint format, guint type, void *texels);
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
  gl.GetTexImage = dlsym (library, "glGetTexImage");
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
  int green = 0, blue = 0;

  self->context = current_context ();
  self->texture = texture;
  self->discards = flags == CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD;
  gl.BindTexture (GL_TEXTURE_2D, texture);
  gl.GetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &self->width);
  gl.GetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &self->height);
  gl.GetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_GREEN_SIZE, &green);
  gl.GetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_BLUE_SIZE, &blue);
  gl.BindTexture (GL_TEXTURE_2D, 0);

  /* OpenGL starts rows at multiples of four bytes. */
  self->format = blue ? GL_RGBA : green ? GL_RG : GL_RED;
  self->array.pitch = ((gsize) self->width * (blue ? 4 : green ? 2 : 1) + 3) / 4 * 4;
  TRY (allocate_on_device (&self->array.texels, self->array.pitch * self->height));
  *out = g_steal_pointer (&self);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsUnregisterResource (CUgraphicsResource resource)
{
  ENTER_CONTEXT ();
  if (resource->image.n_planes) {
    REQUIRE (resource->context == current_context (), CUDA_ERROR_INVALID_HANDLE);
    count_live (-1);
  } else {
    TRY (check_resource (resource, resource->array.is_mapped));
    TRY (free_on_device (resource->array.texels));
  }
  g_free (resource);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsMapResources (guint count, CUgraphicsResource *resources, CUstream stream)
{
  ENTER_STREAM (stream);
  for (guint i = 0; i < count; i++) {
    CUgraphicsResource self = resources[i];

    TRY (check_resource (self, FALSE));
    self->array.is_mapped = TRUE;
    if (self->discards) {
      memset (self->array.texels, 0, self->array.pitch * self->height);
      continue;
    }
    gl.BindTexture (GL_TEXTURE_2D, self->texture);
    gl.GetTexImage (GL_TEXTURE_2D, 0, self->format, GL_UNSIGNED_BYTE, self->array.texels);
    gl.BindTexture (GL_TEXTURE_2D, 0);
  }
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
  ENTER_STREAM (stream);
  sync_stream (stream);
  for (guint i = 0; i < count; i++) {
    CUgraphicsResource self = resources[i];

    TRY (check_resource (self, TRUE));
    self->array.is_mapped = FALSE;
    gl.BindTexture (GL_TEXTURE_2D, self->texture);
    gl.TexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, self->width, self->height, self->format,
        GL_UNSIGNED_BYTE, self->array.texels);
    gl.BindTexture (GL_TEXTURE_2D, 0);
  }
  return CUDA_SUCCESS;
}
