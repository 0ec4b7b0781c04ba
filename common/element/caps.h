/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps for the other pad of an element that changes the format. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* Each structure of the caps string @formats, with all that @caps say about anything but format
 * and colour: size, rate, aspect ratio and so on. */
GstCaps *cuv_caps_in_formats (const GstCaps *caps, const char *formats);

/* A copy of the YUV @caps, whose colorimetry has @color's matrix and range. */
GstCaps *cuv_caps_with_color (const GstCaps *caps, const CuvColor *color);

G_END_DECLS
