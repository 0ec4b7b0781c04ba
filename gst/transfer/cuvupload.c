/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cuvupload
 *
 * Copies video to the GPU, asynchronously. Every filter uploads when it must, so this only says
 * where: before a tee, say, so that its branches share one copy. An integrated GPU reads the frames
 * that come in this element's pool where they are.
 *
 * Also named cudaupload, where nvcodec does not take that name.
 *
 * |[
 * gst-launch-1.0 v4l2src io-mode=userptr ! cuvupload ! cudaglsink
 * ]|
 */
#include "common/memory/queue.h"
#include "gst/elements.h"

#define CAPS CUV_PICTURE_OR_FIELDS_CAPS "; " CUV_BAYER_CAPS

struct _CuvUpload {
  CuvFilter parent;

  CuvPinnedAccess memory; /* under the object lock */
};

CUV_DEFINE_ELEMENT (CuvUpload, cuv_upload, CUV_TYPE_FILTER, "cuvupload")

static void
cuv_upload_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvUpload *self = CUV_UPLOAD (object);

  GST_OBJECT_LOCK (self);
  self->memory = g_value_get_enum (value);
  cuv_filter_set_pinned_access (CUV_FILTER (self), self->memory);
  GST_OBJECT_UNLOCK (self);
}

static void
cuv_upload_class_init (CuvUploadClass *klass)
{
  static const GEnumValue memories[] = {
    { CUV_PINNED_ACCESS_AUTO, "Mapped on an integrated GPU, and otherwise device", "auto" },
    { CUV_PINNED_ACCESS_COPIED, "In a copy in the GPU's own memory", "device" },
    { CUV_PINNED_ACCESS_MAPPED, "In the pinned memory that the source wrote to", "mapped" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_upload_set_property;
  CUV_INSTALL_PROPERTY (object_class, CuvUpload, memory,
      g_param_spec_enum ("memory", "Memory",
          "Where kernels read the frames that come in this element's pool. Others are always "
          "copied",
          g_enum_register_static ("CuvUploadMemory", memories), CUV_PINNED_ACCESS_AUTO,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA uploader",
      "Filter/Video/Hardware", "Copies video to the GPU, asynchronously", CUV_AUTHOR);

  filter_class->flags = CUV_FILTER_CONVERTS;
  filter_class->output_memory = CUV_CAPS_FEATURE;
  /* One more, for the frames that an overloaded flow drops while it is at work on two. */
  filter_class->pool_buffers = CUV_POOL_FEWEST_BUFFERS + 1;
  cuv_filter_class_add_pads (filter_class, CAPS, CAPS);
}

static void
cuv_upload_init (CuvUpload *self)
{
}
