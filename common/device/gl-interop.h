/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies between OpenGL textures and a stream. Call all of these with the GL context current. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct CuvTexture CuvTexture;

/* Whether the current GL context runs on @device; if not, @reason says why. */
gboolean cuv_device_runs_gl (CuvDevice *device, GError **reason);

/* Registers the GL_TEXTURE_2D @name. This is slow: do it once for each texture. */
CuvTexture *cuv_texture_register (
    CuvDevice *device, guint name, gboolean is_write_only, GError **error);
void cuv_texture_unregister (CuvTexture *texture);

/* Enqueues a copy of each plane of @image to its texture if it @writes, and otherwise from there.
 * That runs after the GL commands issued so far, and before those issued later. */
void cuv_textures_copy (
    CuvTexture *const *textures, CuvStream *stream, const CuvImage *image, gboolean writes);

G_END_DECLS
