/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of pixel formats. */
#pragma once

#include "common/cuv/cuv-image.h"

G_BEGIN_DECLS

#define CUV_MAX_COMPONENTS 4

/* Four orders, each in 8 bits, and in 10, 12, 14 and 16 with either byte order. */
#define CUV_N_BAYER_FORMATS 36
#define CUV_N_PACKED_FORMATS 30

/* In an RGB8P frame's second plane: 256 words of 0xAARRGGBB. */
#define CUV_PALETTE_BYTES 1024

typedef enum {
  /* The common pictures, which every operator takes. */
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
  CUV_N_COMMON_FORMATS,

  /* Pictures with a plane for each component, or one for U and V together. An operator that takes
   * them has one general path for all. */
  CUV_FORMAT_NV16 = CUV_N_COMMON_FORMATS,
  CUV_FORMAT_NV24,
  CUV_FORMAT_Y444,
  CUV_FORMAT_Y41B,
  CUV_FORMAT_YUV9,
  CUV_FORMAT_A420,
  CUV_FORMAT_GBR,
  CUV_FORMAT_GBRA,
  CUV_FORMAT_P010_10LE,
  CUV_FORMAT_P012_LE,
  CUV_FORMAT_P016_LE,
  CUV_FORMAT_I420_10LE,
  CUV_FORMAT_I420_12LE,
  CUV_FORMAT_I422_10LE,
  CUV_FORMAT_I422_12LE,
  CUV_FORMAT_Y444_10LE,
  CUV_FORMAT_Y444_12LE,
  CUV_FORMAT_Y444_16LE,
  CUV_FORMAT_A420_10LE,
  CUV_FORMAT_A422_10LE,
  CUV_FORMAT_A444_10LE,
  CUV_FORMAT_GBR_10LE,
  CUV_FORMAT_GBR_12LE,
  CUV_FORMAT_GBRA_10LE,
  CUV_FORMAT_GBRA_12LE,
  CUV_N_PICTURE_FORMATS,

  CUV_FORMAT_FLOW = CUV_N_PICTURE_FORMATS, /* (u, v) in pixels */

  /* These are not pictures until they are unpacked or demosaiced, and go by their names. */
  CUV_FORMAT_FIRST_PACKED,
  CUV_FORMAT_FIRST_BAYER = CUV_FORMAT_FIRST_PACKED + CUV_N_PACKED_FORMATS,
  CUV_N_FORMATS = CUV_FORMAT_FIRST_BAYER + CUV_N_BAYER_FORMATS,
} CuvFormatId;

/* What the components are, in order. */
typedef enum {
  CUV_MODEL_GRAY,
  CUV_MODEL_YUV, /* Y, U, V, and then alpha if there are four */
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
  guint8 bits, low_bit; /* the part of a word that it takes; none for a whole sample */
} CuvComponent;

typedef struct {
  guint8 red_x, red_y; /* in each 2x2 pixels. Blue is opposite, and the other two are green */
} CuvMosaic;

/* What a component's offset and step lead to. */
typedef enum {
  CUV_STORAGE_WORDS,
  CUV_STORAGE_PALETTE, /* a byte, which is the number of a word in the second plane */
  CUV_STORAGE_TRIPLES, /* they count samples, of which each 32-bit word has three */
} CuvStorage;

struct _CuvFormat {
  const char *name; /* as in caps */
  CuvFormatId id;
  CuvModel model;
  CuvSample sample;
  int n_planes;
  int n_components;
  CuvComponent components[CUV_MAX_COMPONENTS];
  gboolean has_alpha;
  gboolean big_endian;
  CuvMosaic mosaic; /* for Bayer */

  /* For the packed formats. */
  CuvStorage storage;
  const CuvFormat *unpacked; /* a picture format with the same model and subsampling */
};

const CuvFormat *cuv_format_get (CuvFormatId id);

/* NULL if no format of a video frame has this name. */
const CuvFormat *cuv_format_from_name (const char *name);

/* The bits of @component that count. Not for floats. */
static inline int
cuv_format_bits (const CuvFormat *format, int component)
{
  return format->components[component].bits ? format->components[component].bits
                                            : 8 * (int) format->sample;
}

/* Those bits, where they are stored: the largest sample. */
static inline guint32
cuv_format_mask (const CuvFormat *format, int component)
{
  return G_MAXUINT32 >> (32 - cuv_format_bits (format, component))
      << format->components[component].low_bit;
}

static inline gboolean
cuv_format_is_common (const CuvFormat *format)
{
  return format->id < CUV_N_COMMON_FORMATS;
}

static inline gboolean
cuv_format_is_picture (const CuvFormat *format)
{
  return format->id < CUV_N_PICTURE_FORMATS;
}

G_END_DECLS
