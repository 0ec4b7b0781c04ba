/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/gl-interop.h"

#include "common/device/cuda-driver.h"

#define GL_TEXTURE_2D 0x0de1

struct CuvTexture {
  CuvDevice *device;
  CUgraphicsResource resource;
};

gboolean
cuv_device_runs_gl (CuvDevice *device, GError **reason)
{
  CUdevice ours = -1, drawing[8] = { 0 };
  guint count = 0;

  if (!device->info.is_cuda || !cuv_cuda.cuGLGetDevices || !cuv_cuda.cuGraphicsGLRegisterImage) {
    g_set_error (
        reason, CUV_ERROR, CUV_ERROR_NO_DEVICE, "%s has no OpenGL interop", device->info.name);
    return FALSE;
  }
  if (!CUV_CUDA (device, reason, cuDeviceGet, &ours, device->info.id) ||
      !CUV_CUDA (device, reason, cuGLGetDevices, &count, drawing, G_N_ELEMENTS (drawing),
          CU_GL_DEVICE_LIST_ALL))
    return FALSE;

  for (guint i = 0; i < count; i++) {
    if (drawing[i] == ours)
      return TRUE;
  }
  g_set_error_literal (reason, CUV_ERROR, CUV_ERROR_NO_DEVICE, "another GPU draws the window");
  return FALSE;
}

CuvTexture *
cuv_texture_register (CuvDevice *device, guint name, gboolean is_write_only, GError **error)
{
  g_autofree CuvTexture *texture = g_new0 (CuvTexture, 1);

  texture->device = device;
  if (!CUV_CUDA (device, error, cuGraphicsGLRegisterImage, &texture->resource, name, GL_TEXTURE_2D,
          is_write_only ? CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD : 0))
    return NULL;
  return g_steal_pointer (&texture);
}

void
cuv_texture_unregister (CuvTexture *texture)
{
  CUV_CUDA (texture->device, NULL, cuGraphicsUnregisterResource, texture->resource);
  g_free (texture);
}

void
cuv_textures_copy (
    CuvTexture *const *textures, CuvStream *stream, const CuvImage *image, gboolean writes)
{
  const int n_planes = image->desc.format->n_planes;
  CUgraphicsResource resources[CUV_MAX_PLANES];
  CUarray array = NULL;

  for (int p = 0; p < n_planes; p++)
    resources[p] = textures[p]->resource;
  if (!CUV_CUDA_ENQUEUE (stream, cuGraphicsMapResources, n_planes, resources, stream->handle))
    return;

  for (int p = 0; p < n_planes; p++) {
    if (CUV_CUDA_ENQUEUE (stream, cuGraphicsSubResourceGetMappedArray, &array, resources[p], 0, 0))
      cuv_cuda_copy_array (stream, array, image->planes[p], cuv_plane_row_bytes (&image->desc, p),
          cuv_plane_rows (&image->desc, p), writes);
  }
  CUV_CUDA_ENQUEUE (stream, cuGraphicsUnmapResources, n_planes, resources, stream->handle);
}
