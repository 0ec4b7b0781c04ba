/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing what to convert to. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* Of @allowed, the fixed caps that lose least of the fixed caps @input: @input itself if possible,
 * and otherwise the nearest format, with the same shape on screen and the same colorimetry. */
GstCaps *cuv_caps_fixate_nearest (GstCaps *allowed, GstCaps *input);

G_END_DECLS
