/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looking into a pipeline that runs on the stand-in driver. */
#pragma once

#include "tests/support/harness.h"
#include "tests/support/standin/standin.h"

/* Borrowed. */
GstElement *find_element (GstHarness *harness, const char *name);

/* Both need the element to have had caps. The id is -1 for the CPU. */
CUstream stream_of (GstHarness *harness, const char *name);
int device_of (GstHarness *harness, const char *name);

/* Whether the element has work that has yet to run. */
gboolean is_busy (GstHarness *harness, const char *name);

/* Waits until the work of all our elements has run. */
void finish (GstHarness *harness);

/* The device memory of one of our buffers. */
CUdeviceptr address_of (GstBuffer *buffer);

/* Which device holds one of our buffers, according to the driver. */
int device_holding (GstBuffer *buffer);

/* Noise in GRAY8, and what a square dilation makes of it. */
Picture *new_noise (int width, int height, guint32 seed);
void assert_dilated (const Picture *out, const Picture *in, int side);
