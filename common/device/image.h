/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Images in device memory. */
#pragma once

#include "common/device/block.h"
#include "common/device/format.h"
#include "common/device/view.h"

G_BEGIN_DECLS

/* Where the planes lie in one piece of memory. */
typedef struct {
  gsize offsets[CUV_MAX_PLANES];
  int pitches[CUV_MAX_PLANES];
  gsize size;
} CuvLayout;

/* BT.601 with centred chroma; limited range for YUV, and otherwise full. */
CuvImageDesc cuv_image_desc (CuvFormatId format, int width, int height);
gboolean cuv_image_desc_equal (const CuvImageDesc *a, const CuvImageDesc *b);

/* A component is stored as offset + gain * value. Values run from 0 to 1, or from -0.5 to 0.5 for
 * chroma. */
typedef struct {
  double offset, gain;
} CuvCoding;

CuvCoding cuv_image_coding (const CuvImageDesc *desc, int component);

int cuv_plane_row_bytes (const CuvImageDesc *desc, int plane);
int cuv_plane_rows (const CuvImageDesc *desc, int plane);

/* The layout of images that we allocate on a device. */
CuvLayout cuv_layout_aligned (const CuvImageDesc *desc);

CuvImage cuv_image_at (const CuvImageDesc *desc, const CuvLayout *layout, guint8 *data);

/* Allocates an image, which lives until the returned block is freed. */
CuvBlock *cuv_image_alloc (
    CuvStream *stream, const CuvImageDesc *desc, CuvImage *image, GError **error);

CuvChannel cuv_image_channel (const CuvImage *image, int component);

/* Whether @image meets CUV_ROW_ALIGN. */
gboolean cuv_image_is_aligned (const CuvImage *image);

/* Enqueues a copy between images of one format and size, as cuv_stream_copy_2d() does. */
void cuv_image_copy (CuvStream *stream, const CuvImage *dst, const CuvImage *src);
void cuv_image_copy_plane (CuvStream *stream, const CuvImage *dst, const CuvImage *src, int plane);

G_END_DECLS
