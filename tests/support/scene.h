/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pictures with something in them: from files, or generated. */
#pragma once

#include "tests/support/picture.h"

G_BEGIN_DECLS

/* A PNG file, as RGB. Needs gst_init(). */
Picture *scene_load (const char *path);

/* An RGB texture with detail at every scale, moved by (@dx, @dy) pixels. It is a formula, so a
 * shift by a fraction of a pixel is exact. */
Picture *scene_generate (int width, int height, double dx, double dy);

/* The RGB picture @rgb in @desc's format and colours, mirror-tiled or cropped to its size. */
Picture *scene_render (const Picture *rgb, const CuvImageDesc *desc);

G_END_DECLS
