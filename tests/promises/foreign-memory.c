/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/promises/foreign-memory.h"

#define MAP_CUDA (GST_MAP_FLAG_LAST << 1)

/* It begins as GstCudaMemory does in 1.20. Later versions keep only the first two members. */
typedef struct {
  GstMemory memory;
  GObject *owner; /* upstream has a GstCudaContext here */
  void *device;
  GstAllocationParams params;
  GstVideoInfo info;
  gsize offset[GST_VIDEO_MAX_PLANES];
  gint stride;

  CUcontext context;
  void *host;
  int cpu_maps;
} ForeignMemory;

G_DECLARE_FINAL_TYPE (ForeignAllocator, foreign_allocator, FOREIGN, ALLOCATOR, GstAllocator)

struct _ForeignAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (ForeignAllocator, foreign_allocator, GST_TYPE_ALLOCATOR)

static gpointer
memory_map (GstMemory *memory, gsize size, GstMapFlags flags)
{
  ForeignMemory *self = (ForeignMemory *) memory;

  if (flags & MAP_CUDA)
    return self->device;
  self->cpu_maps++;
  return self->host;
}

static void
memory_unmap (GstMemory *memory)
{
}

static void
memory_free (GstAllocator *allocator, GstMemory *memory)
{
  ForeignMemory *self = (ForeignMemory *) memory;

  if (self->context) {
    cuCtxPushCurrent (self->context);
    cuMemFree ((CUdeviceptr) self->device);
    cuCtxPopCurrent (NULL);
  } else {
    g_free (self->device);
  }
  g_free (self->host);
  g_free (self);
}

static void
get_device_id (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, 0);
}

static void
foreign_allocator_class_init (ForeignAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = memory_free;
  G_OBJECT_CLASS (klass)->get_property = get_device_id;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_uint ("cuda-device-id", NULL, NULL, 0, 1, 0, G_PARAM_READABLE));
}

static void
foreign_allocator_init (ForeignAllocator *self)
{
  self->parent.mem_type = "gst.cuda.memory";
  self->parent.mem_map = memory_map;
  self->parent.mem_unmap = memory_unmap;
}

/* With a @stride, all the planes on the device have that, and follow each other. */
static GstBuffer *
new_buffer (CUcontext context, const Picture *picture, int stride)
{
  const CuvImageDesc *desc = &picture->image.desc;
  g_autoptr (GstAllocator) allocator =
      gst_object_ref_sink (g_object_new (foreign_allocator_get_type (), NULL));
  g_autoptr (GstBuffer) pixels = harness_buffer (picture);
  ForeignMemory *self = g_new0 (ForeignMemory, 1);
  gsize size;

  gst_buffer_extract_dup (pixels, 0, gst_buffer_get_size (pixels), &self->host, &size);
  gst_memory_init (&self->memory, 0, allocator, NULL, size, 0, 0, size);
  self->owner = G_OBJECT (allocator);
  self->context = context;
  gst_video_info_set_format (
      &self->info, gst_video_format_from_string (desc->format->name), desc->width, desc->height);
  self->stride = stride ?: self->info.stride[0];

  g_autofree guint8 *rows = g_malloc0 (3 * (gsize) self->stride * desc->height);
  size = 0;
  for (int p = 0; p < desc->format->n_planes; p++) {
    self->offset[p] = size;
    for (int y = 0; y < cuv_plane_rows (desc, p); y++, size += self->stride)
      memcpy (
          rows + size, cuv_plane_row (picture->image.planes[p], y), cuv_plane_row_bytes (desc, p));
  }

  if (context) {
    CUstream stream;

    cuCtxPushCurrent (context);
    cuStreamCreate (&stream, CU_STREAM_NON_BLOCKING);
    g_assert_cmpint (cuMemAlloc (&self->device, size), ==, CUDA_SUCCESS);
    /* The copy back returns only when both are done. */
    cuMemcpyAsync ((CUdeviceptr) self->device, (CUdeviceptr) rows, size, stream);
    cuMemcpyAsync ((CUdeviceptr) rows, (CUdeviceptr) self->device, size, stream);
    cuStreamDestroy (stream);
    cuCtxPopCurrent (NULL);
  } else {
    self->device = g_malloc0 (size);
  }

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, &self->memory);
  return buffer;
}

GstBuffer *
foreign_buffer_new (CUcontext context, const Picture *picture)
{
  return new_buffer (context, picture, 0);
}

GstBuffer *
foreign_buffer_new_pitched (CUcontext context, const Picture *picture)
{
  return new_buffer (
      context, picture, GST_ROUND_UP_N (cuv_plane_row_bytes (&picture->image.desc, 0), 512));
}

int
foreign_buffer_cpu_maps (GstBuffer *buffer)
{
  return ((ForeignMemory *) gst_buffer_peek_memory (buffer, 0))->cpu_maps;
}
