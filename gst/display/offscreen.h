/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Somewhere for glimagesink to draw when OpenGL has no window.
 *
 * Without it the draw has no framebuffer, and NVIDIA's driver then holds up the host for about a
 * millisecond for each texture that CUDA has written. */
#pragma once

#include <gst/gl/gl.h>

G_BEGIN_DECLS

/* For the client-draw signal. Binds a framebuffer of @sample's size if there is no other, and
 * leaves the drawing to @sink. */
gboolean cuv_offscreen_bind (
    GstElement *sink, GstGLContext *context, GstSample *sample, gpointer unused);

G_END_DECLS
