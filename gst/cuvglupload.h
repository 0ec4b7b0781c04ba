/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first half of cudaglsink: turns any of our frames into an RGBA texture. */
#pragma once

#include <gst/gl/gl.h>

G_BEGIN_DECLS

#define CUV_TYPE_GL_UPLOAD (cuv_gl_upload_get_type ())
#define CUV_GL_UPLOAD(object) \
  (G_TYPE_CHECK_INSTANCE_CAST ((object), CUV_TYPE_GL_UPLOAD, CuvGLUpload))

/* Not G_DECLARE_FINAL_TYPE: GstGLBaseFilter lacks the autoptr support that it needs in 1.14. */
typedef struct _CuvGLUpload CuvGLUpload;
typedef GstGLBaseFilterClass CuvGLUploadClass;

GType cuv_gl_upload_get_type (void);

G_END_DECLS
