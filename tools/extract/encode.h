/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From what leaves the GPU to the bytes of a file. */
#pragma once

#include <gst/gst.h>

#include "tools/extract/options.h"

/* @sample is GRAY8 for SAVE_JPG, and otherwise from cudaflowenc. */
GBytes *encode (GstSample *sample, SaveType type, GError **error);
