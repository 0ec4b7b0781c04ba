/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Standing in for a camera, and checking what comes of its frames. */
#pragma once

#include "common/device/counters.h"
#include "tests/support/harness.h"

G_BEGIN_DECLS

/* Sets the caps, and takes the pool on offer as a camera does. GstHarness would make its own. */
void camera_negotiate (GstHarness *harness, const CuvImageDesc *desc);
GstBuffer *camera_acquire (GstHarness *harness);

/* A buffer that passes for a dmabuf, though it is a memfd. */
GstBuffer *camera_new_dmabuf (gsize size);

/* A counter of the element called @name in @bin, from its stats property. */
guint64 camera_stat (GstElement *bin, const char *name, CuvCounter counter);

/* The bytes that it has copied, in any direction and by any means. */
guint64 camera_bytes_copied (GstElement *bin, const char *name);

/* Whether test_device() can take a driver's buffers without staging them. */
gboolean camera_device_registers (void);

/* Holds up the stream of the filter called @name, which must be on the CPU. */
TestGate *camera_hold (GstElement *bin, const char *name);

/* Asserts that @rgba shows 100% colour bars, or their BT.709 luma, to within @tolerance. It looks
 * at the middle of each bar, in the lower half of the picture. */
void camera_assert_bars (const Picture *rgba, gboolean is_gray, double tolerance);

/* The same bars, as RGB. */
Picture *camera_new_bars (int width, int height);

G_END_DECLS
