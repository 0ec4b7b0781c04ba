/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every difference between the GStreamer and GLib versions that we support (1.14 and 2.56 on). */
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#if !GST_CHECK_VERSION(1, 16, 0)
#define gst_clear_object(pointer) g_clear_pointer (pointer, gst_object_unref)
#define gst_clear_buffer(pointer) g_clear_pointer (pointer, gst_buffer_unref)
#define gst_clear_caps(pointer) g_clear_pointer (pointer, gst_caps_unref)
#endif

/* nvcodec has had a cudaupload since 1.20. */
static inline gboolean
cuv_nvcodec_can_have_upload (void)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor >= 20;
}

/* A shallow copy that leaves @buffer writable. Since 1.24 a plain one may keep it referenced. */
static inline GstBuffer *
cuv_buffer_copy_detached (GstBuffer *buffer)
{
  GstBuffer *copy = gst_buffer_copy (buffer);
  gpointer state = NULL;
  GstMeta *meta;

  do
    meta = gst_buffer_iterate_meta_filtered (copy, &state, GST_PARENT_BUFFER_META_API_TYPE);
  while (meta && ((GstParentBufferMeta *) meta)->buffer != buffer);
  if (meta)
    gst_buffer_remove_meta (copy, meta);
  return copy;
}
