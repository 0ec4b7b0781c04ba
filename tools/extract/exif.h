/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The orientation that an image file states. Without one, or with a broken one, it is upright. */
#pragma once

#include "tools/extract/picture.h"

/* @data is a TIFF file, or the EXIF block of another, which has the same form. */
Orientation exif_tiff_orientation (const guint8 *data, gsize size);

/* @data is a whole PNG file. */
Orientation exif_png_orientation (const guint8 *data, gsize size);
