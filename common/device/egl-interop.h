/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pixels that a Tegra's other engines share with CUDA: EGL images, and arrays. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

/* For each plane, an address or, if it is tiled, a CUarray. */
typedef struct {
  gboolean is_tiled;
  void *planes[CUV_MAX_PLANES];
} CuvSharedPlanes;

typedef struct CuvEglImage CuvEglImage;

/* Registers an EGLImageKHR, which may be destroyed afterwards. This is slow: do it once. */
CuvEglImage *cuv_egl_image_register (
    CuvDevice *device, void *image, int n_planes, CuvSharedPlanes *planes, GError **error);
void cuv_egl_image_unregister (CuvEglImage *image);

/* The planes of the first level of a CUmipmappedArray. */
gboolean cuv_mipmap_get_planes (
    CuvDevice *device, void *mipmap, int n_planes, CuvSharedPlanes *planes, GError **error);

/* Enqueues a copy of @image to the @tiled planes if it @writes, and otherwise from them. */
void cuv_tiled_copy (
    const CuvSharedPlanes *tiled, CuvStream *stream, const CuvImage *image, gboolean writes);

G_END_DECLS
