/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define CUV_TYPE_GL_SINK (cuv_gl_sink_get_type ())
G_DECLARE_FINAL_TYPE (CuvGLSink, cuv_gl_sink, CUV, GL_SINK, GstBin)

G_END_DECLS
