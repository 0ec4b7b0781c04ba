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

/* What a conversion does to a picture. Each outweighs all those after it. */
typedef enum {
  CUV_COST_LOSES_COLOR = 1 << 17,
  CUV_COST_LEAVES_COMMON = 1 << 16, /* for a format that has no kernels of its own */
  CUV_COST_LOSES_ALPHA = 1 << 15,
  CUV_COST_CHANGES_SIZE = 1 << 14,
  CUV_COST_LOSES_DEPTH = 1 << 9, /* for each bit */
  CUV_COST_LOSES_CHROMA = 1 << 8,
  CUV_COST_CHANGES_MODEL = 1 << 7,
  CUV_COST_CHANGES_FORMAT = 1 << 6, /* what is below it tells how far a planar format moves */
} CuvCost;

/* The CuvCost of making the picture format @to of @from. */
int cuv_format_cost (const CuvFormat *from, const CuvFormat *to);

G_END_DECLS
