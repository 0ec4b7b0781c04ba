/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPUs that the plugin can use. */
#pragma once

#include <gst/gst.h>

typedef struct {
  int id; /* for cuda-device-id */
  GstContext *context; /* has nvcodec's decoders share the plugin's memory; may be NULL */
} Gpu;

/* An array of one to @most Gpus. Where there is none, it is the CPU, and @fallback says why. */
GArray *gpus_find (int most, GError **fallback, GError **error);
