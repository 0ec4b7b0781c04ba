/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our caps, and what they say about a buffer. */
#pragma once

#include "common/device/image.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

#define CUV_CAPS_FEATURE "memory:CUDAMemory"

/* GStreamer has no float gray, and rejects video/x-raw with a format that it does not know. */
#define CUV_FLOAT_MEDIA_TYPE "video/x-cuv-float"

#define CUV_VIDEO_FORMATS \
  "{ NV12, I420, YUY2, UYVY, Y42B, RGBA, BGRA, RGBx, BGRx, RGB, BGR, GRAY8, GRAY16_LE }"
#define CUV_PLANAR_FORMATS \
  "{ NV16, NV24, Y444, Y41B, YUV9, A420, GBR, GBRA, P010_10LE, P012_LE, P016_LE, I420_10LE, " \
  "I420_12LE, I422_10LE, I422_12LE, Y444_10LE, Y444_12LE, Y444_16LE, A420_10LE, A422_10LE, " \
  "A444_10LE, GBR_10LE, GBR_12LE, GBRA_10LE, GBRA_12LE }"

#define CUV_CAPS_SIZE "(int) [ 1, " G_STRINGIFY (CUV_MAX_SIZE) " ]"
#define CUV_CAPS_SHAPE \
  ", width = " CUV_CAPS_SIZE ", height = " CUV_CAPS_SIZE ", framerate = " GST_VIDEO_FPS_RANGE
#define CUV_FLOAT_CAPS CUV_FLOAT_MEDIA_TYPE ", format = (string) GRAY32F" CUV_CAPS_SHAPE

/* The planar formats come last, in a structure of their own, so that a source which can give any
 * format chooses a common one. */
#define CUV_COMMON_CAPS CUV_VIDEO_CAPS (CUV_VIDEO_FORMATS) "; " CUV_FLOAT_CAPS
#define CUV_PICTURE_CAPS CUV_COMMON_CAPS "; " CUV_VIDEO_CAPS (CUV_PLANAR_FORMATS)

/* For filters that leave each row to its field. */
#define CUV_FIELDS_CAPS(formats) \
  "video/x-raw, format = (string) " formats CUV_CAPS_SHAPE \
  ", interlace-mode = (string) { progressive, interleaved, mixed }"
#define CUV_PICTURE_OR_FIELDS_CAPS \
  CUV_FIELDS_CAPS (CUV_VIDEO_FORMATS) "; " CUV_FLOAT_CAPS "; " CUV_FIELDS_CAPS (CUV_PLANAR_FORMATS)

/* Only for the elements that take a sensor's output as far as a picture. */
/* clang-format off */
#define CUV_BAYER_ORDERS(suffix) "bggr" suffix ", gbrg" suffix ", grbg" suffix ", rggb" suffix
#define CUV_BAYER_DEPTH(bits) CUV_BAYER_ORDERS (#bits "le") ", " CUV_BAYER_ORDERS (#bits "be")
#define CUV_BAYER_SIZE "(int) [ 2, " G_STRINGIFY (CUV_MAX_SIZE) " ]"
#define CUV_BAYER_CAPS \
  "video/x-bayer, format = (string) { " CUV_BAYER_ORDERS ("") ", " \
  CUV_BAYER_DEPTH (10) ", " CUV_BAYER_DEPTH (12) ", " CUV_BAYER_DEPTH (14) ", " \
  CUV_BAYER_DEPTH (16) " }, width = " CUV_BAYER_SIZE ", height = " CUV_BAYER_SIZE \
  ", framerate = " GST_VIDEO_FPS_RANGE
/* clang-format on */

typedef struct {
  CuvImageDesc desc;
  CuvLayout layout; /* of a buffer that has no GstVideoMeta */
  GstVideoFormat video_format; /* UNKNOWN for float gray, Bayer and flow */
  gboolean on_device; /* whether the feature is CUV_CAPS_FEATURE */
  gboolean reader_crops; /* so a crop meta within the picture is not applied */
  GstVideoInterlaceMode interlace_mode;
  GstVideoFieldOrder field_order;
  const char *feature; /* the kind of memory that the caps name; a static string */
} CuvFrameInfo;

const char *cuv_format_media_type (const CuvFormat *format);

/* Whether the first structure of @caps has one of our media types. */
gboolean cuv_caps_are_video (const GstCaps *caps);

/* The memory feature of that structure, as a static string. */
const char *cuv_caps_memory (const GstCaps *caps);

gboolean cuv_frame_info_from_caps (CuvFrameInfo *info, const GstCaps *caps, GError **error);

/* The flow field of a frame of this size, on a device. */
CuvFrameInfo cuv_frame_info_flow (int width, int height);

/* Likewise its confidence, which is float gray. */
CuvFrameInfo cuv_frame_info_confidence (int width, int height);

/* The same frames, in CUDA memory. */
CuvFrameInfo cuv_frame_info_on_device (const CuvFrameInfo *info);

gboolean cuv_frame_info_is_system (const CuvFrameInfo *info);
gboolean cuv_frame_info_equal (const CuvFrameInfo *a, const CuvFrameInfo *b);

/* The crop meta that cuv_frame_layout() leaves to the reader of @buffer, or NULL. */
const GstVideoCropMeta *cuv_frame_readers_crop (const CuvFrameInfo *info, GstBuffer *buffer);

/* Where @buffer keeps its planes, after any crop meta. Fails unless they all lie inside it. */
gboolean cuv_frame_layout (
    const CuvFrameInfo *info, GstBuffer *buffer, CuvLayout *layout, GError **error);

/* Adds the GstVideoMeta that says so. */
void cuv_buffer_set_layout (GstBuffer *buffer, const CuvFrameInfo *info, const CuvLayout *layout);

/* The bytes from the first pixel of @plane to the end of its last. */
gsize cuv_plane_extent (const CuvImageDesc *desc, const CuvLayout *layout, int plane);

/* A copy of @caps in which every structure has @feature alone, or system memory for NULL. */
GstCaps *cuv_caps_with_feature (const GstCaps *caps, const char *feature);

/* Takes @caps, and returns the part of them that @filter, which may be NULL, allows. */
GstCaps *cuv_caps_filter (GstCaps *caps, GstCaps *filter);

G_END_DECLS
