/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first half of cudaglsink: converts video to RGBA, which the base class puts in a texture. */
#include "common/memory/queue.h"
#include "gst/elements.h"
#include "kernels/convert/convert.h"

#define SRC_CAPS CUV_FIELDS_CAPS ("RGBA")

struct _CuvGLUpload {
  CuvFilter parent;

  CuvConvert *convert;
};

CUV_DEFINE_ELEMENT (CuvGLUpload, cuv_gl_upload, CUV_TYPE_FILTER, "cuvglupload")

static GstCaps *
cuv_gl_upload_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  return cuv_caps_in_formats (
      caps, direction == GST_PAD_SINK ? SRC_CAPS : CUV_PICTURE_OR_FIELDS_CAPS);
}

static void
cuv_gl_upload_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_GL_UPLOAD (filter)->convert, cuv_convert_free);
}

static gboolean
cuv_gl_upload_configure (CuvFilter *filter)
{
  CuvGLUpload *self = CUV_GL_UPLOAD (filter);
  const CuvImageDesc *in = cuv_filter_get_input_desc (filter);
  g_autoptr (GError) error = NULL;

  GST_DEBUG_OBJECT (self, "converting %s to RGBA for the screen", in->format->name);
  cuv_gl_upload_release (filter);
  self->convert = cuv_convert_new (
      cuv_filter_get_stream (filter), in, cuv_filter_get_output_desc (filter), &error);
  return self->convert || CUV_FILTER_ERROR (self, error);
}

static gboolean
cuv_gl_upload_process (CuvFilter *filter, GstBuffer *input)
{
  GstBuffer *output;
  CuvImage in, out;

  if (!cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;
  cuv_convert_run (CUV_GL_UPLOAD (filter)->convert, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_gl_upload_class_init (CuvGLUploadClass *klass)
{
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA to OpenGL",
      "Filter/Video/Hardware", "Writes video into OpenGL textures", CUV_AUTHOR);

  filter_class->flags = CUV_FILTER_CONVERTS;
  filter_class->pool_buffers = CUV_POOL_FEWEST_BUFFERS; /* glimagesink asks for as many again */
  filter_class->output_memory = "memory:GLMemory";
  filter_class->transform_caps = cuv_gl_upload_transform_caps;
  filter_class->configure = cuv_gl_upload_configure;
  filter_class->release = cuv_gl_upload_release;
  filter_class->process = cuv_gl_upload_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_OR_FIELDS_CAPS, SRC_CAPS);
}

static void
cuv_gl_upload_init (CuvGLUpload *self)
{
}
