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

#define CUV_CAPS_SIZE "(int) [ 1, " G_STRINGIFY (CUV_MAX_SIZE) " ]"
#define CUV_CAPS_MAKE(media_type, formats) \
  media_type ", format = (string) " formats ", width = " CUV_CAPS_SIZE ", height = " CUV_CAPS_SIZE \
             ", framerate = " GST_VIDEO_FPS_RANGE
#define CUV_CAPS_ALL_FORMATS(features) \
  CUV_CAPS_MAKE ("video/x-raw" features, CUV_VIDEO_FORMATS) \
  "; " CUV_CAPS_MAKE (CUV_FLOAT_MEDIA_TYPE features, "GRAY32F")

#define CUV_DEVICE_CAPS CUV_CAPS_ALL_FORMATS ("(" CUV_CAPS_FEATURE ")")
#define CUV_SYSTEM_CAPS CUV_CAPS_ALL_FORMATS ("")

/* Only for the elements that take a sensor's output as far as a picture. */
/* clang-format off */
#define CUV_BAYER_ORDERS(suffix) "bggr" suffix ", gbrg" suffix ", grbg" suffix ", rggb" suffix
#define CUV_BAYER_DEPTH(bits) CUV_BAYER_ORDERS (#bits "le") ", " CUV_BAYER_ORDERS (#bits "be")
#define CUV_BAYER_SIZE "(int) [ 2, " G_STRINGIFY (CUV_MAX_SIZE) " ]"
#define CUV_BAYER_CAPS(features) \
  "video/x-bayer" features ", format = (string) { " CUV_BAYER_ORDERS ("") ", " \
  CUV_BAYER_DEPTH (10) ", " CUV_BAYER_DEPTH (12) ", " CUV_BAYER_DEPTH (14) ", " \
  CUV_BAYER_DEPTH (16) " }, width = " CUV_BAYER_SIZE ", height = " CUV_BAYER_SIZE \
  ", framerate = " GST_VIDEO_FPS_RANGE
/* clang-format on */

#define CUV_DEVICE_AND_BAYER_CAPS CUV_DEVICE_CAPS "; " CUV_BAYER_CAPS ("(" CUV_CAPS_FEATURE ")")
#define CUV_SYSTEM_AND_BAYER_CAPS CUV_SYSTEM_CAPS "; " CUV_BAYER_CAPS ("")

typedef struct {
  CuvImageDesc desc;
  CuvLayout layout; /* of a buffer that has no GstVideoMeta */
  GstVideoFormat video_format; /* UNKNOWN for float gray, Bayer and flow */
  gboolean on_device;
  GstVideoInterlaceMode interlace_mode;
} CuvFrameInfo;

const char *cuv_format_media_type (const CuvFormat *format);

gboolean cuv_frame_info_from_caps (CuvFrameInfo *info, const GstCaps *caps, GError **error);

/* The flow field of a frame of this size, on a device. */
CuvFrameInfo cuv_frame_info_flow (int width, int height);

gboolean cuv_frame_info_equal (const CuvFrameInfo *a, const CuvFrameInfo *b);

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
