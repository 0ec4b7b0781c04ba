/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/display/offscreen.h"

#include <gst/gl/gstglfuncs.h>

#define KEY "cuv-offscreen"

/* OpenGL ES 2 does not name it. */
#define FRAMEBUFFER_UNDEFINED 0x8219

/* One for each context, which deletes the two objects when it goes. */
typedef struct {
  GLuint framebuffer, texture;
  int width, height;
} Offscreen;

gboolean
cuv_offscreen_bind (GstElement *sink, GstGLContext *context, GstSample *sample, gpointer unused)
{
  const GstGLFuncs *gl = context->gl_vtable;
  const GstStructure *caps = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
  Offscreen *self = g_object_get_data (G_OBJECT (context), KEY);
  int width = 1, height = 1;

  if (self)
    gl->BindFramebuffer (GL_FRAMEBUFFER, 0);
  if (gl->CheckFramebufferStatus (GL_FRAMEBUFFER) != FRAMEBUFFER_UNDEFINED)
    return FALSE;

  if (!self) {
    g_object_set_data_full (G_OBJECT (context), KEY, self = g_new0 (Offscreen, 1), g_free);
    gl->GenFramebuffers (1, &self->framebuffer);
    gl->GenTextures (1, &self->texture);
  }

  gl->BindFramebuffer (GL_FRAMEBUFFER, self->framebuffer);
  gst_structure_get (caps, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  if (width != self->width || height != self->height) {
    self->width = width;
    self->height = height;
    gl->BindTexture (GL_TEXTURE_2D, self->texture);
    gl->TexImage2D (GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    gl->BindTexture (GL_TEXTURE_2D, 0);
    gl->FramebufferTexture2D (
        GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, self->texture, 0);
  }
  gl->Viewport (0, 0, width, height);
  return FALSE;
}
