/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Images in ordinary host memory, for tests and benchmarks to fill and to check. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

typedef struct {
  CuvImage image; /* host pointers, with cuv_layout_aligned() */
  gsize size;
} Picture;

/* The largest sample as it is stored, and the step from one integer sample to the next. */
guint32 picture_white (const CuvFormat *format);
guint32 picture_unit (const CuvFormat *format);

/* All zero. */
Picture *picture_new (const CuvImageDesc *desc);

/* Noise; floats are from 0 to 1. */
Picture *picture_new_random (const CuvImageDesc *desc, guint32 seed);

void picture_free (Picture *picture);

/* One sample as it is stored, at its component's own resolution. Setting rounds and clamps. */
double picture_get (const Picture *picture, int component, int x, int y);
void picture_set (Picture *picture, int component, int x, int y, double value);

/* The largest difference between two samples; infinite if only one of them is NaN. */
double picture_max_difference (const Picture *a, const Picture *b);

/* Over all samples, in dB. */
double picture_psnr (const Picture *a, const Picture *b);

/* Copies @picture into a new device image, which lives until the block is freed. */
CuvBlock *picture_upload (CuvStream *stream, const Picture *picture, CuvImage *image);

/* A new device image full of 0xcd, so that pixels that nothing wrote stand out. */
CuvBlock *picture_alloc_poisoned (CuvStream *stream, const CuvImageDesc *desc, CuvImage *image);

/* Waits for @stream, and aborts if it has failed. */
Picture *picture_download (CuvStream *stream, const CuvImage *image);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)

G_END_DECLS
