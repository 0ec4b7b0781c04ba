/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/cuv/cuv-source.h"

#include "common/device/foreign.h"
#include "common/memory/pool.h"

struct _CuvSource {
  GObject parent;

  GstCaps *caps;
  CuvFrameInfo info;
  CuvStream *stream;
  CuvPool *pool;
  GstAllocator *allocator; /* of wrapped memory */
};

G_DEFINE_TYPE (CuvSource, cuv_source, G_TYPE_OBJECT)

static void
cuv_source_finalize (GObject *object)
{
  CuvSource *self = CUV_SOURCE (object);

  cuv_pool_clear (&self->pool);
  gst_clear_object (&self->allocator);
  g_clear_pointer (&self->stream, cuv_stream_unref);
  gst_clear_caps (&self->caps);
  G_OBJECT_CLASS (cuv_source_parent_class)->finalize (object);
}

static void
cuv_source_class_init (CuvSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cuv_source_finalize;
}

static void
cuv_source_init (CuvSource *self)
{
}

CuvSource *
cuv_source_new (int device_id, const GstCaps *caps, GError **error)
{
  g_return_val_if_fail (GST_IS_CAPS (caps), NULL);

  g_autoptr (CuvSource) self = g_object_new (CUV_TYPE_SOURCE, NULL);
  CuvDevice *device = NULL;

  self->caps = cuv_caps_with_feature (caps, CUV_CAPS_FEATURE);
  if (!cuv_frame_info_from_caps (&self->info, self->caps, error) ||
      !(device = cuv_device_open (device_id, NULL, error)) ||
      !(self->stream = cuv_stream_new (device, error)) ||
      !(self->pool = cuv_pool_new (self->stream, &self->info, 0, error)))
    return NULL;

  if (!gst_structure_has_field (gst_caps_get_structure (self->caps, 0), "framerate"))
    gst_caps_set_simple (self->caps, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  self->allocator = cuv_allocator_new (self->stream, CUV_BLOCK_DEVICE);
  return g_steal_pointer (&self);
}

GstCaps *
cuv_source_get_caps (CuvSource *self)
{
  g_return_val_if_fail (CUV_IS_SOURCE (self), NULL);

  return self->caps;
}

int
cuv_source_get_device_id (CuvSource *self)
{
  g_return_val_if_fail (CUV_IS_SOURCE (self), CUV_DEVICE_AUTO);

  return cuv_device_public_id (cuv_stream_device (self->stream));
}

gpointer
cuv_source_get_stream (CuvSource *self)
{
  g_return_val_if_fail (CUV_IS_SOURCE (self), NULL);

  return cuv_stream_cuda_stream (self->stream);
}

GstBuffer *
cuv_source_acquire (CuvSource *self, GError **error)
{
  g_return_val_if_fail (CUV_IS_SOURCE (self), NULL);

  return cuv_pool_acquire (self->pool, error);
}

/* The layout of a buffer that has one memory for each plane. */
static gboolean
lay_out (
    const CuvImageDesc *desc, const int *pitches, guint n_planes, CuvLayout *layout, GError **error)
{
  if (n_planes != (guint) desc->format->n_planes) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "%s has %d planes, not %u. Pass an address and a pitch for each", desc->format->name,
        desc->format->n_planes, n_planes);
    return FALSE;
  }

  *layout = (CuvLayout){ 0 };
  for (int p = 0; p < desc->format->n_planes; p++) {
    if (pitches[p] < cuv_plane_row_bytes (desc, p)) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
          "The pitch of plane %d is %d, but a row of %s %dx%d takes %d bytes. "
          "Give the pitch in bytes, not in pixels",
          p, pitches[p], desc->format->name, desc->width, desc->height,
          cuv_plane_row_bytes (desc, p));
      return FALSE;
    }
    layout->pitches[p] = pitches[p];
    layout->offsets[p] = layout->size;
    layout->size += cuv_plane_extent (desc, layout, p);
  }
  return TRUE;
}

GstBuffer *
cuv_source_wrap (CuvSource *self, const gpointer *planes, const int *pitches, guint n_planes,
    gpointer stream, CuvReleaseFunc release, gpointer user_data, GError **error)
{
  /* Only a count of references, which calls @release at zero. */
  g_autoptr (GBytes) owner = g_bytes_new_with_free_func (NULL, 0, release, user_data);

  g_return_val_if_fail (CUV_IS_SOURCE (self) && (n_planes == 0 || (planes && pitches)), NULL);

  CuvDevice *device = cuv_stream_device (self->stream);
  const CuvImageDesc *desc = &self->info.desc;
  g_autoptr (CuvStream) producer = NULL;
  CuvLayout layout;

  if (!lay_out (desc, pitches, n_planes, &layout, error) ||
      !(producer = cuv_stream_borrow (device, stream, error)))
    return NULL;

  g_autoptr (CuvEvent) written = cuv_stream_record (producer);
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  if (!cuv_stream_check (producer, error))
    return NULL;

  for (int p = 0; p < desc->format->n_planes; p++) {
    gsize size = cuv_plane_extent (desc, &layout, p);
    CuvBlockKind kind;

    if (!cuv_device_check_range (device, planes[p], size, &kind, error))
      return NULL;
    gst_buffer_append_memory (
        buffer, cuv_allocator_wrap (self->allocator, kind, planes[p], size, written, owner));
  }
  cuv_buffer_set_layout (buffer, &self->info, &layout);
  return g_steal_pointer (&buffer);
}
