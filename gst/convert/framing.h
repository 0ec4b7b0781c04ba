/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cuvconvert's crop, direction and borders mean for caps, pixels and regions. */
#pragma once

#include "common/memory/compat.h"
#include "kernels/convert/convert.h"

G_BEGIN_DECLS

typedef struct {
  int left, right, top, bottom; /* of the input, before it is turned */
  GstVideoOrientationMethod direction; /* not AUTO */
  gboolean adds_borders;
} CuvFraming;

/* The direction that puts right a picture with this image-orientation tag. */
GstVideoOrientationMethod cuv_direction_from_tag (const char *orientation);

/* The fixed @caps, once they are cropped and turned. */
GstCaps *cuv_framing_apply_to_caps (const CuvFraming *framing, GstCaps *caps);

/* Narrows @geometry from the picture in its source and the frame in its target. @in and @out are
 * the caps, for the shape of their pixels. */
gboolean cuv_framing_apply (const CuvFraming *framing, GstCaps *in, GstCaps *out,
    CuvConvertGeometry *geometry, GError **error);

/* Where @rect of the input goes. FALSE if nothing of it is left. */
gboolean cuv_geometry_map_rect (const CuvConvertGeometry *geometry, GstVideoRectangle *rect);

G_END_DECLS
