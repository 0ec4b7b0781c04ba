/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One NVMM surface, whichever of NVIDIA's stacks describes it: what it holds, and where. */
#pragma once

#include "common/device/egl-interop.h"
#include "common/device/foreign.h"
#include "common/interop/nvmm-library.h"

G_BEGIN_DECLS

/* All that a descriptor says. It has no padding, so that two can be compared as bytes. */
typedef struct {
  void *list; /* of an NvSurface; NULL for JetPack 4's record */
  guint8 *data; /* NULL for hardware's own memory, which has to be mapped */
  gint32 fd, gpu_id;
  guint32 memory_type, color_format, layout;
  NvPlanes planes;
} NvmmDescription;

/* Reads the @size bytes of a mapped buffer, and trusts none of them. @known, which may be NULL, is
 * what they said last time. */
G_GNUC_INTERNAL gboolean nvmm_describe (NvmmDescription *description, void *descriptor, gsize size,
    const NvmmDescription *known, GError **error);

/* Whether the surface holds frames of @desc's format and size. */
G_GNUC_INTERNAL gboolean nvmm_check (
    const NvmmDescription *description, const CuvImageDesc *desc, GError **error);

/* Sets the matrix and the range of a YUV surface that has passed that check. */
G_GNUC_INTERNAL void nvmm_get_color (const NvmmDescription *description, CuvColor *color);

/* A surface as one device sees it. */
typedef struct {
  CuvDevice *device; /* NULL until it is mapped */
  CuvAccessible accessible; /* never, if it is tiled */
  CuvSharedPlanes planes;
  CuvEglImage *registration;
} NvmmMapping;

G_GNUC_INTERNAL gboolean nvmm_map (NvmmMapping *mapping, CuvDevice *device, void *descriptor,
    const NvmmDescription *description, GError **error);
G_GNUC_INTERNAL void nvmm_unmap (NvmmMapping *mapping);

/* A pitch-linear surface of our own. */
typedef struct {
  void *descriptor;
  gsize size;
  int fd; /* of a record, or -1 */
} NvmmAllocation;

G_GNUC_INTERNAL gboolean nvmm_allocate (NvmmAllocation *allocation, CuvDevice *device,
    const CuvImageDesc *desc, gboolean as_record, GError **error);
G_GNUC_INTERNAL void nvmm_free (NvmmAllocation *allocation);

G_END_DECLS
