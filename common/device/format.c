/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/format.h"

/* clang-format off */
#define FORMAT(id, name, model, sample, ...) \
  [CUV_FORMAT_##id] = { name, CUV_FORMAT_##id, CUV_MODEL_##model, CUV_SAMPLE_##sample, __VA_ARGS__ }

#define MOSAIC(index, name, sample, red_x, red_y, bits, ...) \
  [CUV_FORMAT_FIRST_BAYER + (index)] = { name, CUV_FORMAT_FIRST_BAYER + (index), CUV_MODEL_BAYER, \
    CUV_SAMPLE_##sample, 1, 1, { { 0, 0, CUV_SAMPLE_##sample, 0, 0, bits } }, \
    .mosaic = { red_x, red_y }, __VA_ARGS__ }
#define BAYER(index, suffix, sample, ...) \
  MOSAIC (4 * (index), "rggb" suffix, sample, 0, 0, __VA_ARGS__), \
  MOSAIC (4 * (index) + 1, "grbg" suffix, sample, 1, 0, __VA_ARGS__), \
  MOSAIC (4 * (index) + 2, "gbrg" suffix, sample, 0, 1, __VA_ARGS__), \
  MOSAIC (4 * (index) + 3, "bggr" suffix, sample, 1, 1, __VA_ARGS__)

#define PLANE(plane, sample, ...) { plane, 0, CUV_SAMPLE_##sample, __VA_ARGS__ }
#define PLANAR_YUV(id, sample, count, x, y, bits) \
  FORMAT (id, #id, YUV, sample, count, count, { PLANE (0, sample, 0, 0, bits), \
      PLANE (1, sample, x, y, bits), PLANE (2, sample, x, y, bits), PLANE (3, sample, 0, 0, bits) }, \
      (count) == 4)
#define PLANAR_GBR(id, sample, count, bits) \
  FORMAT (id, #id, RGB, sample, count, count, { PLANE (2, sample, 0, 0, bits), \
      PLANE (0, sample, 0, 0, bits), PLANE (1, sample, 0, 0, bits), PLANE (3, sample, 0, 0, bits) }, \
      (count) == 4)
#define SEMI_PLANAR(id, sample, x, y, ...) \
  FORMAT (id, #id, YUV, sample, 2, 3, { PLANE (0, sample, 0, 0, __VA_ARGS__), \
      { 1, 0, 2 * CUV_SAMPLE_##sample, x, y, __VA_ARGS__ }, \
      { 1, CUV_SAMPLE_##sample, 2 * CUV_SAMPLE_##sample, x, y, __VA_ARGS__ } })

#define PACKED(index, name, to, model, sample, ...) \
  [CUV_FORMAT_FIRST_PACKED + (index)] = { name, CUV_FORMAT_FIRST_PACKED + (index), \
    CUV_MODEL_##model, CUV_SAMPLE_##sample, __VA_ARGS__, .unpacked = &formats[CUV_FORMAT_##to] }
#define FIELD(step, bits, low_bit) { 0, 0, step, 0, 0, bits, low_bit }

/* After the counts of planes and components, each component is
 * { plane, offset, step, shift_x, shift_y, bits, low_bit }. */
static const CuvFormat formats[CUV_N_FORMATS] = {
  FORMAT (GRAY8, "GRAY8", GRAY, U8, 1, 1, { { 0, 0, 1 } }),
  FORMAT (GRAY16_LE, "GRAY16_LE", GRAY, U16, 1, 1, { { 0, 0, 2 } }),
  FORMAT (NV12, "NV12", YUV, U8, 2, 3, { { 0, 0, 1 }, { 1, 0, 2, 1, 1 }, { 1, 1, 2, 1, 1 } }),
  FORMAT (I420, "I420", YUV, U8, 3, 3, { { 0, 0, 1 }, { 1, 0, 1, 1, 1 }, { 2, 0, 1, 1, 1 } }),
  FORMAT (Y42B, "Y42B", YUV, U8, 3, 3, { { 0, 0, 1 }, { 1, 0, 1, 1 }, { 2, 0, 1, 1 } }),
  FORMAT (YUY2, "YUY2", YUV, U8, 1, 3, { { 0, 0, 2 }, { 0, 1, 4, 1 }, { 0, 3, 4, 1 } }),
  FORMAT (UYVY, "UYVY", YUV, U8, 1, 3, { { 0, 1, 2 }, { 0, 0, 4, 1 }, { 0, 2, 4, 1 } }),
  FORMAT (RGB, "RGB", RGB, U8, 1, 3, { { 0, 0, 3 }, { 0, 1, 3 }, { 0, 2, 3 } }),
  FORMAT (BGR, "BGR", RGB, U8, 1, 3, { { 0, 2, 3 }, { 0, 1, 3 }, { 0, 0, 3 } }),
  FORMAT (RGBA, "RGBA", RGB, U8, 1, 4, { { 0, 0, 4 }, { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } }, TRUE),
  FORMAT (BGRA, "BGRA", RGB, U8, 1, 4, { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 }, { 0, 3, 4 } }, TRUE),
  FORMAT (RGBX, "RGBx", RGB, U8, 1, 4, { { 0, 0, 4 }, { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } }),
  FORMAT (BGRX, "BGRx", RGB, U8, 1, 4, { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 }, { 0, 3, 4 } }),
  FORMAT (GRAY32F, "GRAY32F", GRAY, F32, 1, 1, { { 0, 0, 4 } }),

  SEMI_PLANAR (NV16, U8, 1, 0, 8),
  SEMI_PLANAR (NV24, U8, 0, 0, 8),
  SEMI_PLANAR (P010_10LE, U16, 1, 1, 10, 6),
  SEMI_PLANAR (P012_LE, U16, 1, 1, 12, 4),
  SEMI_PLANAR (P016_LE, U16, 1, 1, 16),
  PLANAR_YUV (Y444, U8, 3, 0, 0, 8),
  PLANAR_YUV (Y41B, U8, 3, 2, 0, 8),
  PLANAR_YUV (YUV9, U8, 3, 2, 2, 8),
  PLANAR_YUV (A420, U8, 4, 1, 1, 8),
  PLANAR_YUV (I420_10LE, U16, 3, 1, 1, 10),
  PLANAR_YUV (I420_12LE, U16, 3, 1, 1, 12),
  PLANAR_YUV (I422_10LE, U16, 3, 1, 0, 10),
  PLANAR_YUV (I422_12LE, U16, 3, 1, 0, 12),
  PLANAR_YUV (Y444_10LE, U16, 3, 0, 0, 10),
  PLANAR_YUV (Y444_12LE, U16, 3, 0, 0, 12),
  PLANAR_YUV (Y444_16LE, U16, 3, 0, 0, 16),
  PLANAR_YUV (A420_10LE, U16, 4, 1, 1, 10),
  PLANAR_YUV (A422_10LE, U16, 4, 1, 0, 10),
  PLANAR_YUV (A444_10LE, U16, 4, 0, 0, 10),
  PLANAR_GBR (GBR, U8, 3, 8),
  PLANAR_GBR (GBRA, U8, 4, 8),
  PLANAR_GBR (GBR_10LE, U16, 3, 10),
  PLANAR_GBR (GBR_12LE, U16, 3, 12),
  PLANAR_GBR (GBRA_10LE, U16, 4, 10),
  PLANAR_GBR (GBRA_12LE, U16, 4, 12),

  FORMAT (FLOW, "FLOW", FLOW, F32, 1, 2, { { 0, 0, 8 }, { 0, 4, 8 } }),

  PACKED (0, "YV12", I420, YUV, U8, 3, 3, { { 0, 0, 1 }, { 2, 0, 1, 1, 1 }, { 1, 0, 1, 1, 1 } }),
  PACKED (1, "YVU9", YUV9, YUV, U8, 3, 3, { { 0, 0, 1 }, { 2, 0, 1, 2, 2 }, { 1, 0, 1, 2, 2 } }),
  PACKED (2, "NV21", NV12, YUV, U8, 2, 3, { { 0, 0, 1 }, { 1, 1, 2, 1, 1 }, { 1, 0, 2, 1, 1 } }),
  PACKED (3, "NV61", NV16, YUV, U8, 2, 3, { { 0, 0, 1 }, { 1, 1, 2, 1 }, { 1, 0, 2, 1 } }),
  PACKED (4, "AV12", A420, YUV, U8, 3, 4,
      { { 0, 0, 1 }, { 1, 0, 2, 1, 1 }, { 1, 1, 2, 1, 1 }, { 2, 0, 1 } }, TRUE),
  PACKED (5, "YVYU", Y42B, YUV, U8, 1, 3, { { 0, 0, 2 }, { 0, 3, 4, 1 }, { 0, 1, 4, 1 } }),
  PACKED (6, "VYUY", Y42B, YUV, U8, 1, 3, { { 0, 1, 2 }, { 0, 2, 4, 1 }, { 0, 0, 4, 1 } }),
  PACKED (7, "v308", Y444, YUV, U8, 1, 3, { { 0, 0, 3 }, { 0, 1, 3 }, { 0, 2, 3 } }),
  PACKED (8, "AYUV", A444_10LE, YUV, U8, 1, 4,
      { { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 }, { 0, 0, 4 } }, TRUE),
  PACKED (9, "VUYA", A444_10LE, YUV, U8, 1, 4,
      { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 }, { 0, 3, 4 } }, TRUE),
  PACKED (10, "AYUV64", A444_10LE, YUV, U16, 1, 4,
      { { 0, 2, 8 }, { 0, 4, 8 }, { 0, 6, 8 }, { 0, 0, 8 } }, TRUE),
  PACKED (11, "Y210", I422_10LE, YUV, U16, 1, 3,
      { { 0, 0, 4, 0, 0, 10, 6 }, { 0, 2, 8, 1, 0, 10, 6 }, { 0, 6, 8, 1, 0, 10, 6 } }),
  PACKED (12, "Y212_LE", I422_12LE, YUV, U16, 1, 3,
      { { 0, 0, 4, 0, 0, 12, 4 }, { 0, 2, 8, 1, 0, 12, 4 }, { 0, 6, 8, 1, 0, 12, 4 } }),
  PACKED (13, "v216", I422_12LE, YUV, U16, 1, 3, { { 0, 2, 4 }, { 0, 0, 8, 1 }, { 0, 4, 8, 1 } }),
  PACKED (14, "v210", I422_10LE, YUV, U16, 1, 3,
      { { 0, 1, 2, 0, 0, 10 }, { 0, 0, 4, 1, 0, 10 }, { 0, 2, 4, 1, 0, 10 } },
      .storage = CUV_STORAGE_TRIPLES),
  PACKED (15, "Y410", A444_10LE, YUV, U16, 1, 4,
      { FIELD (4, 10, 10), FIELD (4, 10, 0), FIELD (4, 10, 20), FIELD (4, 2, 30) }, TRUE),
  PACKED (16, "ARGB", RGBA, RGB, U8, 1, 4,
      { { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 }, { 0, 0, 4 } }, TRUE),
  PACKED (17, "ABGR", RGBA, RGB, U8, 1, 4,
      { { 0, 3, 4 }, { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 } }, TRUE),
  PACKED (18, "xRGB", RGBX, RGB, U8, 1, 3, { { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } }),
  PACKED (19, "xBGR", RGBX, RGB, U8, 1, 3, { { 0, 3, 4 }, { 0, 2, 4 }, { 0, 1, 4 } }),
  PACKED (20, "RGB16", RGBX, RGB, U8, 1, 3, { FIELD (2, 5, 11), FIELD (2, 6, 5), FIELD (2, 5, 0) }),
  PACKED (21, "BGR16", RGBX, RGB, U8, 1, 3, { FIELD (2, 5, 0), FIELD (2, 6, 5), FIELD (2, 5, 11) }),
  PACKED (22, "RGB15", RGBX, RGB, U8, 1, 3, { FIELD (2, 5, 10), FIELD (2, 5, 5), FIELD (2, 5, 0) }),
  PACKED (23, "BGR15", RGBX, RGB, U8, 1, 3, { FIELD (2, 5, 0), FIELD (2, 5, 5), FIELD (2, 5, 10) }),
  PACKED (24, "RGB8P", RGBA, RGB, U8, 2, 4,
      { FIELD (1, 8, 16), FIELD (1, 8, 8), FIELD (1, 8, 0), FIELD (1, 8, 24) }, TRUE,
      .storage = CUV_STORAGE_PALETTE),
  PACKED (25, "r210", GBR_10LE, RGB, U16, 1, 3,
      { FIELD (4, 10, 20), FIELD (4, 10, 10), FIELD (4, 10, 0) }, .big_endian = TRUE),
  PACKED (26, "ARGB64", GBRA_12LE, RGB, U16, 1, 4,
      { { 0, 2, 8 }, { 0, 4, 8 }, { 0, 6, 8 }, { 0, 0, 8 } }, TRUE),
  PACKED (27, "RGBA64_LE", GBRA_12LE, RGB, U16, 1, 4,
      { { 0, 0, 8 }, { 0, 2, 8 }, { 0, 4, 8 }, { 0, 6, 8 } }, TRUE),
  PACKED (28, "RGBA64_BE", GBRA_12LE, RGB, U16, 1, 4,
      { { 0, 0, 8 }, { 0, 2, 8 }, { 0, 4, 8 }, { 0, 6, 8 } }, TRUE, .big_endian = TRUE),
  PACKED (29, "GRAY16_BE", GRAY16_LE, GRAY, U16, 1, 1, { { 0, 0, 2 } }, .big_endian = TRUE),

  BAYER (0, "", U8, 8),
  BAYER (1, "10le", U16, 10), BAYER (2, "10be", U16, 10, .big_endian = TRUE),
  BAYER (3, "12le", U16, 12), BAYER (4, "12be", U16, 12, .big_endian = TRUE),
  BAYER (5, "14le", U16, 14), BAYER (6, "14be", U16, 14, .big_endian = TRUE),
  BAYER (7, "16le", U16, 16), BAYER (8, "16be", U16, 16, .big_endian = TRUE),
};
/* clang-format on */

const CuvFormat *
cuv_format_get (CuvFormatId id)
{
  return &formats[id];
}

const CuvFormat *
cuv_format_from_name (const char *name)
{
  for (int i = 0; i < CUV_N_FORMATS; i++) {
    if (i != CUV_FORMAT_FLOW && g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  }
  return NULL;
}
