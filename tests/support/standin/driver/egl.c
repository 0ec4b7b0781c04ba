/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a Tegra's driver does with the images of its other engines. */
#include "tests/support/standin/driver/internal.h"

static CUarray
array_of (StandinImage *image, guint plane)
{
  image->arrays[plane] = (struct CUarray_st){ image->planes[plane], image->pitches[plane], TRUE };
  return &image->arrays[plane];
}

CUresult
cuGraphicsEGLRegisterImage (CUgraphicsResource *out, void *image, guint flags)
{
  ENTER_CONTEXT ();
  REQUIRE (image && flags == 0, CUDA_ERROR_INVALID_VALUE);

  *out = g_new0 (struct CUgraphicsResource_st, 1);
  (*out)->context = current_context ();
  (*out)->image = *(StandinImage *) image;
  count_live (1);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsResourceGetMappedEglFrame (
    CudaEglFrame *frame, CUgraphicsResource resource, guint index, guint level)
{
  StandinImage *image = &resource->image;

  ENTER_CONTEXT ();
  REQUIRE (resource->context == current_context () && image->n_planes, CUDA_ERROR_INVALID_HANDLE);

  *frame = (CudaEglFrame){ .n_planes = image->n_planes,
    .pitch = image->is_tiled ? 0 : image->pitches[0],
    .type = image->is_tiled ? CU_EGL_FRAME_TYPE_ARRAY : CU_EGL_FRAME_TYPE_PITCH };
  for (guint p = 0; p < image->n_planes; p++)
    frame->planes[p] = image->is_tiled ? (void *) array_of (image, p) : image->planes[p];
  return CUDA_SUCCESS;
}

/* An array of several planes cannot be copied itself. */
CUresult
cuMipmappedArrayGetLevel (CUarray *array, void *mipmap, guint level)
{
  StandinImage *image = mipmap;

  ENTER_CONTEXT ();
  REQUIRE (image && level == 0, CUDA_ERROR_INVALID_VALUE);
  image->whole = (struct CUarray_st){ image };
  *array = image->n_planes > 1 ? &image->whole : array_of (image, 0);
  return CUDA_SUCCESS;
}

CUresult
cuArrayGetPlane (CUarray *plane, CUarray array, guint index)
{
  ENTER_CONTEXT ();
  REQUIRE (!array->is_mapped && index < ((StandinImage *) array->texels)->n_planes,
      CUDA_ERROR_INVALID_VALUE);
  *plane = array_of (array->texels, index);
  return CUDA_SUCCESS;
}
