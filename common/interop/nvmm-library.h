/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NVIDIA's libraries for NVMM surfaces, which are opened at run time, and their structures.
 *
 * Only the fields that we use are declared. Those have never moved, but the structures have grown,
 * so the libraries allocate every surface, and we read only the first of a list. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define NV_MAX_PLANES 4

typedef enum {
  NV_MEMORY_DEFAULT,
  NV_MEMORY_PINNED,
  NV_MEMORY_DEVICE,
  NV_MEMORY_UNIFIED,
  NV_MEMORY_SURFACE_ARRAY,
  NV_MEMORY_HANDLE,
  NV_MEMORY_SYSTEM,
} NvMemoryType;

enum {
  NV_LAYOUT_PITCH,
  NV_LAYOUT_BLOCK_LINEAR,
};

typedef struct {
  guint32 count;
  guint32 widths[NV_MAX_PLANES], heights[NV_MAX_PLANES];
  guint32 pitches[NV_MAX_PLANES], offsets[NV_MAX_PLANES], sizes[NV_MAX_PLANES];
} NvPlanes;

/* NvBufSurfaceCudaBuffer */
typedef struct {
  void *base, *data, *external, *mipmap;
} NvCudaBuffer;

/* NvBufSurfaceParams */
typedef struct {
  guint32 width, height, pitch, color_format, layout;
  guint64 fd;
  guint32 size;
  void *data;
  NvPlanes planes;
  guint8 unused[148];
  void *addresses[NV_MAX_PLANES], *egl_image, *nvmm;
  NvCudaBuffer *cuda; /* since DeepStream 9 */
} NvSurfaceParams;

G_STATIC_ASSERT (sizeof (void *) != 8 || offsetof (NvSurfaceParams, egl_image) == 312);

/* NvBufSurface */
typedef struct {
  guint32 gpu_id, batch_size, n_filled;
  guint8 is_contiguous;
  guint32 memory_type;
  NvSurfaceParams *list;
} NvSurface;

#define NV_SURFACE_SIZE 64
#define NV_SURFACE_SIZE_SINCE_9 72

/* NvBufSurfaceCreateParams */
typedef struct {
  guint32 gpu_id, width, height, size;
  guint8 is_contiguous;
  guint32 color_format, layout, memory_type;
  guint32 unused[8];
} NvCreateParams;

/* NvBufferParams, of JetPack 4. */
typedef struct {
  guint32 fd;
  void *record;
  guint32 payload_type, memory_size, record_size, color_format;
  NvPlanes planes;
  guint32 layouts[NV_MAX_PLANES];
} NvRecordParams;

G_STATIC_ASSERT (sizeof (void *) != 8 || sizeof (NvRecordParams) == 136);

/* NvBufferCreateParams, of JetPack 4. */
typedef struct {
  gint32 width, height, payload_type, memory_size, layout, color_format, tag;
} NvRecordCreateParams;

/* Those that return an int return zero for success. */
typedef struct {
  int (*NvBufSurfaceCreate) (NvSurface **surface, guint32 batch_size, NvCreateParams *params);
  int (*NvBufSurfaceDestroy) (NvSurface *surface);
  int (*NvBufSurfaceMapEglImage) (NvSurface *surface, int index);
  int (*NvBufSurfaceUnMapEglImage) (NvSurface *surface, int index);
  gsize surface_size;

  /* NULL before DeepStream 9. */
  int (*NvBufSurfaceGetDeviceInfo) (guint32 *info);
  int (*NvBufSurfaceMapCudaBuffer) (NvSurface *surface, int index);
  int (*NvBufSurfaceUnMapCudaBuffer) (NvSurface *surface, int index);

  /* Zero, with none of the functions after it, unless NVIDIA's elements pass opaque records. */
  gsize record_size;
  int (*ExtractFdFromNvBuffer) (void *record, int *fd);
  int (*NvBufferGetParams) (int fd, NvRecordParams *params);
  int (*NvBufferCreateEx) (int *fd, NvRecordCreateParams *params);
  int (*NvBufferDestroy) (int fd);
  void *(*NvEGLImageFromFd) (void *display, int fd);
  int (*NvDestroyEGLImage) (void *display, void *image);
} NvmmLibrary;

/* NULL on a machine that has none. */
G_GNUC_INTERNAL const NvmmLibrary *nvmm_library (void);

/* Whether CUDA gets at hardware's surfaces with NvBufSurfaceMapCudaBuffer(), as on Thor, rather
 * than through EGL. Asking may start the driver. */
G_GNUC_INTERNAL gboolean nvmm_library_maps_for_cuda (void);

G_END_DECLS
