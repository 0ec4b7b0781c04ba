/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/egl-interop.h"

#include "common/device/cuda-driver.h"

struct CuvEglImage {
  CuvDevice *device;
  CUgraphicsResource resource;
};

static gboolean
driver_has (gboolean has, const char *call, GError **error)
{
  if (!has)
    g_set_error (error, CUV_ERROR, CUV_ERROR_DRIVER, "the NVIDIA driver lacks %s", call);
  return has;
}

#define DRIVER_HAS(call, error) driver_has (cuv_cuda.call != NULL, #call, error)

CuvEglImage *
cuv_egl_image_register (
    CuvDevice *device, void *image, int n_planes, CuvSharedPlanes *planes, GError **error)
{
  g_autofree CuvEglImage *self = g_new0 (CuvEglImage, 1);
  CudaEglFrame frame = { 0 };

  /* A TX2 refuses the read-only flag. */
  self->device = device;
  if (!DRIVER_HAS (cuGraphicsEGLRegisterImage, error) ||
      !CUV_CUDA (device, error, cuGraphicsEGLRegisterImage, &self->resource, image, 0))
    return NULL;

  if (CUV_CUDA (device, error, cuGraphicsResourceGetMappedEglFrame, &frame, self->resource, 0, 0)) {
    *planes = (CuvSharedPlanes){ frame.type == CU_EGL_FRAME_TYPE_ARRAY,
      { frame.planes[0], frame.planes[1], frame.planes[2] } };
    if (frame.n_planes == (guint) n_planes)
      return g_steal_pointer (&self);
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME, "its EGL image has %u planes, not %d",
        frame.n_planes, n_planes);
  }
  cuv_egl_image_unregister (g_steal_pointer (&self));
  return NULL;
}

void
cuv_egl_image_unregister (CuvEglImage *self)
{
  CUV_CUDA (self->device, NULL, cuGraphicsUnregisterResource, self->resource);
  g_free (self);
}

gboolean
cuv_mipmap_get_planes (
    CuvDevice *device, void *mipmap, int n_planes, CuvSharedPlanes *planes, GError **error)
{
  CUarray level = NULL;

  if (!DRIVER_HAS (cuArrayGetPlane, error) ||
      !CUV_CUDA (device, error, cuMipmappedArrayGetLevel, &level, mipmap, 0))
    return FALSE;

  *planes = (CuvSharedPlanes){ TRUE, { level } };
  for (int p = 0; n_planes > 1 && p < n_planes; p++) {
    if (!CUV_CUDA (device, error, cuArrayGetPlane, (CUarray *) &planes->planes[p], level, p))
      return FALSE;
  }
  return TRUE;
}

void
cuv_tiled_copy (
    const CuvSharedPlanes *tiled, CuvStream *stream, const CuvImage *image, gboolean writes)
{
  for (int p = 0; p < image->desc.format->n_planes; p++)
    cuv_cuda_copy_array (stream, tiled->planes[p], image->planes[p],
        cuv_plane_row_bytes (&image->desc, p), cuv_plane_rows (&image->desc, p), writes);
}
