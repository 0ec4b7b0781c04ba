/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pool of RGBA textures, and the way to fill them from a stream. */
#pragma once

#include <gst/gl/gl.h>

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct CuvGLTarget CuvGLTarget;

CuvGLTarget *cuv_gl_target_new (
    GstGLContext *context, CuvStream *stream, GstCaps *caps, GError **error);

/* Buffers that are in use stay valid. */
void cuv_gl_target_free (CuvGLTarget *target);

GstGLContext *cuv_gl_target_context (const CuvGLTarget *target);

/* Why pixels have to go through the host; NULL while the GPU writes them into the textures. */
const GError *cuv_gl_target_detour (const CuvGLTarget *target);

GstBuffer *cuv_gl_target_acquire (CuvGLTarget *target, GError **error);

/* Fills one of the target's buffers from @rgba, after the work enqueued on the stream. */
gboolean cuv_gl_target_write (
    CuvGLTarget *target, GstBuffer *buffer, const CuvImage *rgba, GError **error);

G_END_DECLS
