/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/interop/nvmm-surface.h"

#include <math.h>

#define NONE (-1)

/* The list of colour formats has grown since JetPack 4.6, and only the newest library shows its
 * age. */
#define LAST_OLD_FORMAT 46

#define BT601 0.299f, 0.114f
#define BT709 0.2126f, 0.0722f
#define BT2020 0.2627f, 0.0593f

typedef struct {
  CuvFormatId format;
  int in_surface, in_record; /* NvBufSurfaceColorFormat, and JetPack 4's NvBufferColorFormat */
  float kr, kb; /* of YUV */
  gboolean limited_range;
} ColorFormat;

static const ColorFormat color_formats[] = {
  { CUV_FORMAT_NV12, 6, 5, BT601, TRUE },
  { CUV_FORMAT_NV12, 7, 6, BT601, FALSE },
  { CUV_FORMAT_NV12, 33, 30, BT709, TRUE },
  { CUV_FORMAT_NV12, 34, 31, BT709, FALSE },
  { CUV_FORMAT_NV12, 36, NONE, BT2020, TRUE },
  { CUV_FORMAT_P010_10LE, 29, 20, BT601, TRUE },
  { CUV_FORMAT_P010_10LE, 37, NONE, BT601, FALSE },
  { CUV_FORMAT_P010_10LE, 38, 21, BT709, TRUE },
  { CUV_FORMAT_P010_10LE, 39, 22, BT709, FALSE },
  { CUV_FORMAT_P010_10LE, 40, 23, BT2020, TRUE },
  { CUV_FORMAT_I420, 2, 0, BT601, TRUE },
  { CUV_FORMAT_I420, 4, 3, BT601, FALSE },
  { CUV_FORMAT_I420, 31, NONE, BT709, TRUE },
  { CUV_FORMAT_I420, 32, NONE, BT709, FALSE },
  { CUV_FORMAT_UYVY, 10, 9, BT601, TRUE },
  { CUV_FORMAT_UYVY, 11, NONE, BT601, FALSE },
  { CUV_FORMAT_UYVY, 89, NONE, BT709, TRUE },
  { CUV_FORMAT_UYVY, 90, NONE, BT709, FALSE },
  { CUV_FORMAT_YUY2, 14, 13, BT601, TRUE },
  { CUV_FORMAT_YUY2, 15, NONE, BT601, FALSE },
  { CUV_FORMAT_RGBA, 19, 17 },
  { CUV_FORMAT_BGRA, 20, NONE },
  { CUV_FORMAT_RGBX, 23, NONE },
  { CUV_FORMAT_BGRX, 24, 18 },
  { CUV_FORMAT_RGB, 27, NONE },
  { CUV_FORMAT_BGR, 28, NONE },
  { CUV_FORMAT_GRAY8, 1, 37, .limited_range = TRUE },
  { CUV_FORMAT_GRAY8, 88, NONE },
  { CUV_FORMAT_GRAY16_LE, 92, NONE },
};

#define REFUSE(error, ...) (g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME, __VA_ARGS__), FALSE)

#define CONVERT_FIRST "Put nvvideoconvert or nvvidconv before this element"

static gboolean
describe_record (NvmmDescription *self, void *record, GError **error)
{
  NvRecordParams params = { 0 };
  int fd = -1;

  if (nvmm_library ()->ExtractFdFromNvBuffer (record, &fd) != 0 ||
      nvmm_library ()->NvBufferGetParams (fd, &params) != 0)
    return REFUSE (error, "nvbuf_utils does not know an NVMM buffer's record. " CONVERT_FIRST);

  *self = (NvmmDescription){ .fd = fd,
    .memory_type = NV_MEMORY_SURFACE_ARRAY,
    .color_format = params.color_format,
    .layout = params.layouts[0],
    .planes = params.planes };
  return TRUE;
}

static gboolean
describe_surface (
    NvmmDescription *self, const NvSurface *surface, const NvmmDescription *known, GError **error)
{
  const NvSurfaceParams *first = surface->list;
  const guint32 type = surface->memory_type ?: NV_MEMORY_SURFACE_ARRAY;

  if (surface->batch_size == 0 || (guintptr) first % _Alignof(NvSurfaceParams) != 0 ||
      !((known && known->list == first) || cuv_host_can_read (first, sizeof *first)))
    return REFUSE (error,
        "An NVMM buffer has the size of an NvBufSurface, but lists no surface. "
        "Check that its producer really makes NVMM");

  /* Some producers leave the number of filled surfaces at zero. */
  if ((surface->n_filled ?: surface->batch_size) > 1)
    return REFUSE (error,
        "An NVMM buffer holds a batch of frames. "
        "Put this element before nvstreammux, or after nvstreamdemux");
  if (type > NV_MEMORY_SYSTEM)
    return REFUSE (error, "An NVMM surface is of the unknown memory type %u. " CONVERT_FIRST, type);

  const gboolean has_fd = type == NV_MEMORY_SURFACE_ARRAY || type == NV_MEMORY_HANDLE;
  if (!has_fd && (!first->data || first->layout != NV_LAYOUT_PITCH))
    return REFUSE (error, "An NVMM surface has no rows at any address. " CONVERT_FIRST);

  *self = (NvmmDescription){ surface->list, has_fd ? NULL : first->data, (gint32) first->fd,
    (gint32) surface->gpu_id, type, first->color_format, first->layout, first->planes };
  return TRUE;
}

gboolean
nvmm_describe (NvmmDescription *self, void *descriptor, gsize size, const NvmmDescription *known,
    GError **error)
{
  if (size == NV_SURFACE_SIZE || size == NV_SURFACE_SIZE_SINCE_9)
    return describe_surface (self, descriptor, known, error);
  if (size > 0 && size == nvmm_library ()->record_size)
    return describe_record (self, descriptor, error);
  return REFUSE (error,
      "A buffer of %zu bytes is no NVMM descriptor that this machine's libraries make. "
      "If it holds pixels, take (memory:NVMM) out of the caps",
      size);
}

static const ColorFormat *
find_color_format (const NvmmDescription *self)
{
  for (const ColorFormat *f = color_formats; f < color_formats + G_N_ELEMENTS (color_formats);
       f++) {
    if ((self->list ? f->in_surface : f->in_record) == (gint64) self->color_format)
      return f;
  }
  return NULL;
}

gboolean
nvmm_check (const NvmmDescription *self, const CuvImageDesc *desc, GError **error)
{
  const ColorFormat *found = find_color_format (self);
  const NvPlanes *planes = &self->planes;

  if (!found || found->format != desc->format->id)
    return REFUSE (error,
        "The caps say %s, but an NVMM surface has NVIDIA's colour format %u (%s). " CONVERT_FIRST,
        desc->format->name, self->color_format,
        found ? cuv_format_get (found->format)->name : "none of ours");

  /* The libraries round an odd size up. */
  gboolean fits =
      planes->count == (guint) desc->format->n_planes && planes->widths[0] >= (guint) desc->width;

  for (int p = 0; fits && p < desc->format->n_planes; p++)
    fits = planes->heights[p] >= (guint) cuv_plane_rows (desc, p) &&
        (self->layout != NV_LAYOUT_PITCH ||
            (planes->pitches[p] >= (guint) cuv_plane_row_bytes (desc, p) &&
                planes->pitches[p] <= G_MAXINT));
  return fits ||
      REFUSE (error,
          "The caps say %s %dx%d, but an NVMM surface is %ux%u in %u planes, with a pitch of %u. "
          "Its producer must make them agree",
          desc->format->name, desc->width, desc->height, planes->widths[0], planes->heights[0],
          planes->count, planes->pitches[0]);
}

void
nvmm_get_color (const NvmmDescription *self, CuvColor *color)
{
  const ColorFormat *found = find_color_format (self);

  color->kr = found->kr;
  color->kb = found->kb;
  color->limited_range = found->limited_range;
}

static void
set_addresses (NvmmMapping *self, guint8 *data, const NvPlanes *planes)
{
  for (guint p = 0; p < planes->count; p++)
    self->planes.planes[p] = data + planes->offsets[p];
}

static gboolean
map_address (NvmmMapping *self, CuvDevice *device, const NvmmDescription *surface, GError **error)
{
  const NvPlanes *planes = &surface->planes;
  gsize size = 0;

  for (guint p = 0; p < planes->count; p++)
    size = MAX (size, planes->offsets[p] + (gsize) planes->pitches[p] * planes->heights[p]);

  set_addresses (self, surface->data, planes);
  self->accessible = cuv_device_range_accessible (device, surface->data, size);
  return self->accessible != CUV_INACCESSIBLE ||
      REFUSE (error, "its %zu bytes at %p are not memory that %s can read", size, surface->data,
          cuv_device_info (device)->name);
}

/* The mapping belongs to the surface, and other elements may be using it, so it stays. */
static gboolean
map_for_cuda (NvmmMapping *self, CuvDevice *device, NvSurface *surface, GError **error)
{
  const NvSurfaceParams *first = surface->list;

  if (!first->cuda &&
      (nvmm_library ()->NvBufSurfaceMapCudaBuffer (surface, 0) != 0 || !first->cuda))
    return REFUSE (error, "NvBufSurfaceMapCudaBuffer failed");
  if (first->layout != NV_LAYOUT_PITCH)
    return cuv_mipmap_get_planes (
        device, first->cuda->mipmap, (int) first->planes.count, &self->planes, error);

  set_addresses (self, first->cuda->data, &first->planes);
  return TRUE;
}

/* The image goes again at once, because nv3dsink maps and unmaps one of its own on each frame. One
 * that is there already is someone else's. */
static gboolean
map_through_egl (NvmmMapping *self, CuvDevice *device, NvSurface *surface,
    const NvmmDescription *description, GError **error)
{
  const NvmmLibrary *library = nvmm_library ();
  void *theirs = surface ? surface->list->egl_image : NULL, *image = theirs;

  if (!surface)
    image = library->NvEGLImageFromFd (NULL, description->fd);
  else if (!theirs && library->NvBufSurfaceMapEglImage (surface, 0) == 0)
    image = surface->list->egl_image;
  if (!image)
    return REFUSE (error, "EGL makes no image of it. Under ssh -X, unset DISPLAY");

  self->registration =
      cuv_egl_image_register (device, image, (int) description->planes.count, &self->planes, error);
  if (!surface)
    library->NvDestroyEGLImage (NULL, image);
  else if (!theirs)
    library->NvBufSurfaceUnMapEglImage (surface, 0);
  return self->registration != NULL;
}

static gboolean
map_hardware (NvmmMapping *self, CuvDevice *device, NvSurface *surface,
    const NvmmDescription *description, GError **error)
{
  if (!cuv_device_info (device)->is_cuda)
    return REFUSE (error, "only a GPU can read it. Unset CUV_BACKEND, or pass system memory");
  if (!(surface && nvmm_library_maps_for_cuda ()
              ? map_for_cuda (self, device, surface, error)
              : map_through_egl (self, device, surface, description, error)))
    return FALSE;

  self->accessible = self->planes.is_tiled ? CUV_INACCESSIBLE : CUV_ACCESSIBLE_TO_KERNELS;
  return TRUE;
}

gboolean
nvmm_map (NvmmMapping *self, CuvDevice *device, void *descriptor,
    const NvmmDescription *description, GError **error)
{
  if (description->data ? map_address (self, device, description, error)
                        : map_hardware (self, device, description->list ? descriptor : NULL,
                              description, error)) {
    self->device = device;
    return TRUE;
  }
  g_prefix_error (error, "Cannot map an NVMM surface: ");
  return FALSE;
}

void
nvmm_unmap (NvmmMapping *self)
{
  g_clear_pointer (&self->registration, cuv_egl_image_unregister);
  *self = (NvmmMapping){ 0 };
}

/* The range matters more than the matrix, if NVIDIA has no format with both. */
static int
choose_color_format (const CuvImageDesc *desc, gboolean as_record)
{
  const int last = nvmm_library ()->surface_size == NV_SURFACE_SIZE ? LAST_OLD_FORMAT : G_MAXINT;
  float least = INFINITY;
  int best = NONE;

  for (const ColorFormat *f = color_formats; f < color_formats + G_N_ELEMENTS (color_formats);
       f++) {
    const int number = as_record ? f->in_record : f->in_surface;
    const float distance =
        fabsf (f->kr - desc->color.kr) + (f->limited_range != desc->color.limited_range ? 1.f : 0);

    if (f->format == desc->format->id && number != NONE && number <= last && distance < least) {
      least = distance;
      best = number;
    }
  }
  return best;
}

static gboolean
allocate_record (NvmmAllocation *self, const CuvImageDesc *desc, int color_format)
{
  NvRecordCreateParams wanted = { desc->width, desc->height, .color_format = color_format };
  NvRecordParams params = { 0 };

  if (nvmm_library ()->NvBufferCreateEx (&self->fd, &wanted) != 0)
    return FALSE;
  if (nvmm_library ()->NvBufferGetParams (self->fd, &params) != 0) {
    nvmm_free (self);
    return FALSE;
  }
  self->descriptor = params.record;
  self->size = params.record_size;
  return TRUE;
}

static gboolean
allocate_surface (NvmmAllocation *self, int gpu_id, const CuvImageDesc *desc, int color_format)
{
  NvCreateParams wanted = { gpu_id, desc->width, desc->height, .color_format = color_format };
  NvSurface *surface = NULL;

  if (nvmm_library ()->NvBufSurfaceCreate (&surface, 1, &wanted) != 0)
    return FALSE;
  surface->n_filled = 1;
  *self = (NvmmAllocation){ surface, nvmm_library ()->surface_size, -1 };
  return TRUE;
}

gboolean
nvmm_allocate (NvmmAllocation *self, CuvDevice *device, const CuvImageDesc *desc,
    gboolean as_record, GError **error)
{
  const int color_format = choose_color_format (desc, as_record);

  if (color_format == NONE)
    return REFUSE (error, "This JetPack's NVMM cannot hold %s. Ask for NV12, I420, RGBA or BGRx",
        desc->format->name);
  if (as_record
          ? allocate_record (self, desc, color_format)
          : allocate_surface (self, MAX (cuv_device_info (device)->id, 0), desc, color_format))
    return TRUE;

  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
      "NVIDIA's library cannot allocate an NVMM surface of %s %dx%d. "
      "Use NV12 or RGBA, smaller frames or shorter queues",
      desc->format->name, desc->width, desc->height);
  return FALSE;
}

void
nvmm_free (NvmmAllocation *self)
{
  const NvmmLibrary *library = nvmm_library ();
  NvSurface *surface = self->descriptor;

  if (self->fd >= 0) {
    library->NvBufferDestroy (self->fd);
    return;
  }
  if (library->NvBufSurfaceUnMapCudaBuffer && surface->list->cuda)
    library->NvBufSurfaceUnMapCudaBuffer (surface, 0);
  library->NvBufSurfaceDestroy (surface);
}
