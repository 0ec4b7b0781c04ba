/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libnvbufsurface. JETPACK is 4, 5 or 7, which is Thor; or 0 for DeepStream 9 on x86. */
#include "tests/support/nvmm/double.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define IS_NEW (JETPACK == 0 || JETPACK == 7)
#define MAX_SURFACES 256
#define FIRST_FD 100

#define LIST(surface) FIELD (guint8 *, surface, 24)
#define EGL_IMAGE(surface) FIELD (void *, LIST (surface), 312)
#define CUDA_BUFFER(surface) FIELD (void **, LIST (surface), 328)

static GMutex lock;
static DoubleSurface *surfaces[MAX_SURFACES];

/* The bytes of a pixel in each plane. */
static const char *
plane_sizes (int format, gboolean is_record)
{
  if (is_record ? format == 5 || format == 6 || format == 30 || format == 31
                : format == 6 || format == 7 || format == 33 || format == 34)
    return "\1\2";
  if (format == (is_record ? 20 : 29))
    return "\2\4";
  if (is_record ? format == 0 || format == 3 : format == 2 || format == 4 || format == 31)
    return "\1\1\1";
  if (format == (is_record ? 9 : 10))
    return "\2";
  return format == (is_record ? 17 : 19) ? "\4" : NULL;
}

static void
write_descriptor (DoubleSurface *self)
{
  guint8 *params = g_malloc0 (IS_NEW ? 416 : 384);

  self->descriptor_size = IS_NEW ? 72 : 64;
  self->descriptor = g_malloc0 (self->descriptor_size);
  FIELD (guint32, self->descriptor, 4) = 1;
  FIELD (guint32, self->descriptor, 16) = JETPACK ? 4 : 2;
  LIST (self->descriptor) = params;

  FIELD (guint32, params, 0) = self->widths[0];
  FIELD (guint32, params, 4) = self->heights[0];
  FIELD (guint32, params, 8) = self->pitches[0];
  FIELD (guint32, params, 12) = self->shape.color_format;
  FIELD (guint32, params, 16) = self->shape.is_block_linear;
  FIELD (guint64, params, 24) = self->fd;
  FIELD (void *, params, 40) = JETPACK ? (void *) self : self->pixels.planes[0];
  FIELD (guint32, params, 48) = self->n_planes;
  for (gsize p = 0; p < self->n_planes; p++) {
    FIELD (guint32, params, 48 + 4 + 4 * p) = self->widths[p];
    FIELD (guint32, params, 48 + 20 + 4 * p) = self->heights[p];
    FIELD (guint32, params, 48 + 36 + 4 * p) = self->pitches[p];
    FIELD (guint32, params, 48 + 52 + 4 * p) = self->offsets[p];
  }
}

static void
enter_primary_context (void)
{
  CUcontext context;

  g_assert_cmpint (cuInit (0), ==, 0);
  g_assert_cmpint (cuDevicePrimaryCtxRetain (&context, 0), ==, 0);
  cuCtxPushCurrent (context);
}

static DoubleSurface *
create (const DoubleShape *shape)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const char *sizes = plane_sizes (shape->color_format, shape->is_record);
  g_autofree DoubleSurface *self = g_new0 (DoubleSurface, 1);
  guint32 size = 0, p;
  guint8 *data;

  if (!sizes)
    return NULL;
  for (p = 0; sizes[p]; p++) {
    self->widths[p] = (shape->width + 1) / 2 * (p ? 1 : 2);
    self->heights[p] = (shape->height + 1) / 2 * (p ? 1 : 2);
    self->pitches[p] = (self->widths[p] * sizes[p] + 255) / 256 * 256 * (p ? 1 : 2);
    self->offsets[p] = size;
    size += (self->pitches[p] + 256) * self->heights[p];
  }

  enter_primary_context ();
  CUresult allocated = cuMemAlloc ((void **) &data, size);
  cuCtxPopCurrent (NULL);
  if (allocated != CUDA_SUCCESS)
    return NULL;

  self->shape = *shape;
  self->pixels = (StandinImage){ shape->is_block_linear, self->n_planes = p };
  for (p = 0; p < self->n_planes; p++) {
    self->pixels.planes[p] = data + self->offsets[p];
    self->pixels.pitches[p] = self->pitches[p] + (shape->is_block_linear ? 256 : 0);
  }

  for (self->fd = FIRST_FD; surfaces[self->fd - FIRST_FD]; self->fd++)
    g_assert_cmpint (self->fd + 1, <, FIRST_FD + MAX_SURFACES);
  if (shape->is_record) {
    self->descriptor = g_malloc0 (self->descriptor_size = 1008);
    FIELD (int, self->descriptor, 500) = self->fd;
  } else {
    write_descriptor (self);
  }
  surfaces[self->fd - FIRST_FD] = self;
  return g_steal_pointer (&self);
}

static void
destroy (DoubleSurface *self)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  g_assert_cmpint (self->n_images, ==, 0);
  surfaces[self->fd - FIRST_FD] = NULL;
  enter_primary_context ();
  cuMemFree ((CUdeviceptr) self->pixels.planes[0]);
  cuCtxPopCurrent (NULL);

  if (IS_NEW)
    g_free (CUDA_BUFFER (self->descriptor));
  if (!self->shape.is_record)
    g_free (LIST (self->descriptor));
  g_free (self->descriptor);
  g_free (self);
}

static DoubleSurface *
find (int fd)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  return fd >= FIRST_FD && fd < FIRST_FD + MAX_SURFACES ? surfaces[fd - FIRST_FD] : NULL;
}

static int
count (void)
{
  int n = 0;

  for (int i = 0; i < MAX_SURFACES; i++)
    n += find (FIRST_FD + i) != NULL;
  return n;
}

const NvmmDouble nvmm_double = { create, destroy, find, count };

static DoubleSurface *
owner_of (void *surface)
{
  return find ((int) FIELD (guint64, LIST (surface), 24));
}

int
NvBufSurfaceCreate (void **surface, guint32 batch_size, void *params)
{
  for (int i = 32; i < (IS_NEW ? 64 : 32); i++)
    g_assert_cmpuint (FIELD (guint8, params, i), ==, 0);
  g_assert_cmpuint (batch_size, ==, 1);
  g_assert_cmpuint (FIELD (guint32, params, 12), ==, 0);

  DoubleSurface *self = create (&(DoubleShape){ FIELD (int, params, 4), FIELD (int, params, 8),
      FIELD (int, params, 20), FIELD (int, params, 24) });

  *surface = self ? self->descriptor : NULL;
  return self ? 0 : -1;
}

int
NvBufSurfaceDestroy (void *surface)
{
  g_assert_true (!IS_NEW || !CUDA_BUFFER (surface));
  destroy (owner_of (surface));
  return 0;
}

int
NvBufSurfaceMapEglImage (void *surface, int index)
{
  DoubleSurface *self = owner_of (surface);

  if (!self || IS_NEW || !g_strcmp0 (g_getenv ("DISPLAY"), "localhost:10.0"))
    return -1;
  g_assert_null (EGL_IMAGE (surface));
  EGL_IMAGE (surface) = &self->pixels;
  self->n_images++;
  return 0;
}

int
NvBufSurfaceUnMapEglImage (void *surface, int index)
{
  g_assert_nonnull (EGL_IMAGE (surface));
  EGL_IMAGE (surface) = NULL;
  owner_of (surface)->n_images--;
  return 0;
}

#if JETPACK != 4
int
NvBufSurfaceAllocate (void **surface, guint32 batch_size, void *params)
{
  g_error ("NvBufSurfaceAllocate's parameters differ from stack to stack");
}
#endif

#if IS_NEW
int
NvBufSurfaceGetDeviceInfo (void *info)
{
  memset (info, 0, 72);
  FIELD (guint32, info, 0) = 2;
  return 0;
}

int
NvBufSurfaceMapCudaBuffer (void *surface, int index)
{
  DoubleSurface *self = owner_of (surface);

  if (!self || !JETPACK)
    return -1;
  g_assert_null (CUDA_BUFFER (surface));
  CUDA_BUFFER (surface) = g_malloc0 (96);
  if (self->shape.is_block_linear)
    CUDA_BUFFER (surface)[3] = &self->pixels;
  else
    CUDA_BUFFER (surface)[1] = self->pixels.planes[0];
  return 0;
}

int
NvBufSurfaceUnMapCudaBuffer (void *surface, int index)
{
  g_assert_nonnull (CUDA_BUFFER (surface));
  g_clear_pointer (&CUDA_BUFFER (surface), g_free);
  return 0;
}
#endif
