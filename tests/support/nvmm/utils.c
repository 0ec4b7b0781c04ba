/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libnvbuf_utils, of JetPack 4.6 and early 5. */
#include "tests/support/nvmm/double.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

extern const NvmmDouble nvmm_double;

int
NvBufferGetSize (void)
{
  return 1008;
}

int
ExtractFdFromNvBuffer (void *record, int *fd)
{
  *fd = FIELD (int, record, 500);
  return 0;
}

int
NvBufferGetParams (int fd, void *params)
{
  const DoubleSurface *self = nvmm_double.find (fd);

  if (!self)
    return -1;

  memset (params, 0, 136);
  FIELD (guint32, params, 0) = fd;
  FIELD (void *, params, 8) = self->descriptor;
  FIELD (guint32, params, 24) = self->descriptor_size;
  FIELD (guint32, params, 28) = self->shape.color_format;
  FIELD (guint32, params, 32) = self->n_planes;
  for (gsize p = 0; p < self->n_planes; p++) {
    FIELD (guint32, params, 36 + 4 * p) = self->widths[p];
    FIELD (guint32, params, 52 + 4 * p) = self->heights[p];
    FIELD (guint32, params, 68 + 4 * p) = self->pitches[p];
    FIELD (guint32, params, 84 + 4 * p) = self->offsets[p];
    FIELD (guint32, params, 116 + 4 * p) = self->shape.is_block_linear;
  }
  return 0;
}

int
NvBufferCreateEx (int *fd, const int *params)
{
  const DoubleSurface *self =
      nvmm_double.create (&(DoubleShape){ params[0], params[1], params[5], params[4], TRUE });

  g_assert_cmpint (params[2], ==, 0);
  if (self)
    *fd = self->fd;
  return self ? 0 : -1;
}

int
NvBufferDestroy (int fd)
{
  nvmm_double.destroy (nvmm_double.find (fd));
  return 0;
}

void *
NvEGLImageFromFd (void *display, int fd)
{
  DoubleSurface *self = nvmm_double.find (fd);

  if (!self || !g_strcmp0 (g_getenv ("DISPLAY"), "localhost:10.0"))
    return NULL;
  self->n_images++;
  return &self->pixels;
}

int
NvDestroyEGLImage (void *display, void *image)
{
  DoubleSurface *self = G_STRUCT_MEMBER_P (image, -G_STRUCT_OFFSET (DoubleSurface, pixels));

  g_assert_cmpint (self->n_images--, >, 0);
  return 0;
}
