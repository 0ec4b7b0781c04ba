/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few buffers that a capture driver owns and sends again and again: V4L2's, and dmabufs.
 *
 * This is their import cache. Each is registered with the device the second time that it comes, so
 * that copies need no CPU, and stays so until its GstMemory is freed. */
#include <errno.h>
#include <gst/allocators/gstdmabuf.h>
#include <linux/dma-buf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "common/memory/kind.h"

#define V4L2_MEMORY_TYPE "V4l2Memory"

#define GST_CAT_DEFAULT cuv_memory_debug

/* Lives on the GstMemory, which drops it before it unmaps or closes anything. */
typedef struct {
  CuvDevice *device; /* NULL until the memory comes again */
  guint8 *data; /* NULL unless it is registered */
  gsize own_mapping; /* its size, if we made one */
} Registration;

static void
registration_free (gpointer data)
{
  Registration *self = data;

  if (self->data)
    cuv_device_unregister (self->device, self->data);
  if (self->data && self->own_mapping)
    munmap (self->data, self->own_mapping);
  g_free (self);
}

/* V4L2 memory is mapped all the time. */
static guint8 *
v4l2_address (GstMemory *memory)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ))
    return NULL;

  guint8 *start = map.data - memory->offset;
  gst_memory_unmap (memory, &map);
  return start;
}

/* GStreamer's own mapping of a dmabuf ends with each gst_memory_unmap(). Ours is writable only
 * because the driver pins no other kind. */
static guint8 *
map_dmabuf (GstMemory *memory)
{
  void *data = mmap (NULL, memory->maxsize, PROT_READ | PROT_WRITE, MAP_SHARED,
      gst_dmabuf_memory_get_fd (memory), 0);

  return data == MAP_FAILED ? NULL : data;
}

/* Waits for whatever hardware is still writing it, and brings the caches up to date. */
static void
sync_dmabuf (GstMemory *memory, guint64 edge)
{
  struct dma_buf_sync sync = { edge | DMA_BUF_SYNC_READ };

  while (
      ioctl (gst_dmabuf_memory_get_fd (memory), DMA_BUF_IOCTL_SYNC, &sync) != 0 && errno == EINTR)
    continue;
}

static void
try_to_register (Registration *self, GstMemory *memory, CuvDevice *device)
{
  gboolean is_dmabuf = gst_is_dmabuf_memory (memory);
  guint8 *data = is_dmabuf ? map_dmabuf (memory) : v4l2_address (memory);
  g_autoptr (GError) error = NULL;

  self->device = device;
  if (data && cuv_device_register (device, data, memory->maxsize, &error)) {
    GST_INFO ("registered the %zu bytes of memory %p", memory->maxsize, memory);
    self->data = data;
    self->own_mapping = is_dmabuf ? memory->maxsize : 0;
    return;
  }

  GST_INFO ("the CPU will copy memory %p: %s", memory, error ? error->message : "cannot map it");
  if (data && is_dmabuf)
    munmap (data, memory->maxsize);
}

static guint8 *
registered_address (GstMemory *memory, CuvDevice *device)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  GQuark key = g_quark_from_static_string ("cuv-import-cache");
  Registration *self = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), key);

  /* Memory that comes only once is not worth it: unregistering can stall the device. */
  if (!self) {
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (memory), key, g_new0 (Registration, 1), registration_free);
    return NULL;
  }

  if (!self->device)
    try_to_register (self, memory, device);
  return cuv_device_info (self->device)->is_cuda == cuv_device_info (device)->is_cuda ? self->data
                                                                                      : NULL;
}

static GstMemory *
whole_of (GstMemory *memory)
{
  return memory->parent ? memory->parent : memory;
}

static gboolean
recognize (GstMemory *memory, const CuvFrameInfo *info)
{
  return gst_is_dmabuf_memory (whole_of (memory)) ||
      gst_memory_is_type (whole_of (memory), V4L2_MEMORY_TYPE);
}

static CuvAccessible
locate_memory (
    CuvAccesses *accesses, GstBuffer *buffer, GstMemory *memory, CuvAccess access, guint8 **data)
{
  GstMemory *whole = whole_of (memory);

  if (access != CUV_ACCESS_READ || !recognize (memory, NULL))
    return CUV_INACCESSIBLE;

  guint8 *start = registered_address (whole, cuv_stream_device (cuv_accesses_stream (accesses)));
  if (!start)
    return CUV_INACCESSIBLE;

  if (gst_is_dmabuf_memory (whole)) {
    sync_dmabuf (whole, DMA_BUF_SYNC_START);
    sync_dmabuf (whole, DMA_BUF_SYNC_END);
  }
  cuv_accesses_borrow (accesses, buffer);
  *data = start + memory->offset;
  return CUV_ACCESSIBLE_TO_COPIES;
}

static CuvAccessible
locate (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    CuvImage *image, GError **error)
{
  return cuv_locate_planes (locate_memory, accesses, buffer, info, access, image, error);
}

/* They come under system caps. memory:DMABuf would invite tiled frames, which we cannot read. */
CUV_DEFINE_MEMORY_KIND (
    dmabuf_kind, .name = "V4L2 or dmabuf", .rank = 20, .recognize = recognize, .locate = locate)
