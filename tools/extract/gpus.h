/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPUs that the plugin can use. */
#pragma once

#include <gst/gst.h>

#include "tools/extract/libav.h"

typedef struct {
  int id; /* for cuda-device-id */
  GstElement *probe; /* keeps the device open, with its kernels loaded, between the jobs' uses */
  AVBufferRef *nvdec; /* from nvdec_open_device(), or NULL */
} Gpu;

/* An array of one to @most Gpus. Where there is none, it is the CPU, and @fallback says why. */
GArray *gpus_find (int most, gboolean with_nvdec, GError **fallback, GError **error);
