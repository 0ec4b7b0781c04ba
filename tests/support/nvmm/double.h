/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A double of NVIDIA's libnvbufsurface and libnvbuf_utils, over the stand-in driver.
 *
 * It is built once for each stack. Its layouts are NVIDIA's byte offsets, and owe nothing to our
 * own declarations. A call out of order ends the program. */
#pragma once

#include "tests/support/standin/standin.h"

#define FIELD(Type, base, offset) (*(Type *) ((guint8 *) (base) + (offset)))

typedef struct {
  int width, height;
  int color_format; /* an NvBufSurfaceColorFormat, or in a record an NvBufferColorFormat */
  gboolean is_block_linear, is_record;
} DoubleShape;

typedef struct {
  DoubleShape shape;
  int fd; /* as on a real system, the lowest that is free */
  void *descriptor;
  gsize descriptor_size;

  /* What the libraries report. The pixels of a block-linear surface lie at other pitches. */
  guint32 n_planes, widths[3], heights[3], pitches[3], offsets[3];
  StandinImage pixels;
  int n_images; /* EGL images of it that exist */
} DoubleSurface;

/* The library exports this as `nvmm_double`. */
typedef struct {
  DoubleSurface *(*create) (const DoubleShape *shape); /* NULL for an unknown format */
  void (*destroy) (DoubleSurface *surface);
  DoubleSurface *(*find) (int fd); /* NULL if there is none */
  int (*count) (void);
} NvmmDouble;
