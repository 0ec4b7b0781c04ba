/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pixel formats, and images in device memory. */
#pragma once

#include "common/cuv/cuv-image.h"
#include "common/device/block.h"
#include "common/device/view.h"

G_BEGIN_DECLS

#define CUV_MAX_COMPONENTS 4

/* Four orders, each in 8 bits, and in 10, 12, 14 and 16 with either byte order. */
#define CUV_N_BAYER_FORMATS 36

typedef enum {
  CUV_FORMAT_GRAY8,
  CUV_FORMAT_GRAY16_LE,
  CUV_FORMAT_NV12,
  CUV_FORMAT_I420,
  CUV_FORMAT_Y42B,
  CUV_FORMAT_YUY2,
  CUV_FORMAT_UYVY,
  CUV_FORMAT_RGB,
  CUV_FORMAT_BGR,
  CUV_FORMAT_RGBA,
  CUV_FORMAT_BGRA,
  CUV_FORMAT_RGBX,
  CUV_FORMAT_BGRX,
  CUV_FORMAT_GRAY32F, /* 0 is black and 1 is white */
  CUV_N_PICTURE_FORMATS,
  CUV_FORMAT_FLOW = CUV_N_PICTURE_FORMATS, /* (u, v) in pixels */
  CUV_FORMAT_FIRST_BAYER, /* not pictures until they are converted; they go by their names */
  CUV_N_FORMATS = CUV_FORMAT_FIRST_BAYER + CUV_N_BAYER_FORMATS,
} CuvFormatId;

/* What the components are, in order. */
typedef enum {
  CUV_MODEL_GRAY,
  CUV_MODEL_YUV,
  CUV_MODEL_RGB, /* R, G, B, and then alpha or padding if there are four */
  CUV_MODEL_FLOW,
  CUV_MODEL_BAYER, /* one component, whose colour depends on the place */
} CuvModel;

/* The value is the size in bytes. */
typedef enum {
  CUV_SAMPLE_U8 = 1,
  CUV_SAMPLE_U16 = 2,
  CUV_SAMPLE_F32 = 4,
} CuvSample;

typedef struct {
  guint8 plane;
  guint8 offset; /* bytes from the start of a row to its first sample */
  guint8 step; /* bytes from sample to sample */
  guint8 shift_x, shift_y; /* log2 of the subsampling */
} CuvComponent;

typedef struct {
  guint8 red_x, red_y; /* in each 2x2 pixels. Blue is opposite, and the other two are green */
  guint8 bits; /* the low ones of a sample */
  gboolean big_endian;
} CuvMosaic;

struct _CuvFormat {
  CuvFormatId id;
  const char *name; /* as in caps */
  CuvModel model;
  CuvSample sample;
  int n_planes;
  int n_components;
  CuvComponent components[CUV_MAX_COMPONENTS];
  gboolean has_alpha;
  CuvMosaic mosaic; /* for Bayer */
};

const CuvFormat *cuv_format_get (CuvFormatId id);

/* NULL if no picture or Bayer format has this name. */
const CuvFormat *cuv_format_from_name (const char *name);

/* Where the planes lie in one piece of memory. */
typedef struct {
  gsize offsets[CUV_MAX_PLANES];
  int pitches[CUV_MAX_PLANES];
  gsize size;
} CuvLayout;

/* BT.601 with centred chroma; limited range for YUV, and otherwise full. */
CuvImageDesc cuv_image_desc (CuvFormatId format, int width, int height);
gboolean cuv_image_desc_equal (const CuvImageDesc *a, const CuvImageDesc *b);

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

G_END_DECLS
