/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few buffers that a capture driver owns and sends again and again: V4L2's, and dmabufs.
 *
 * Each is registered with the device the second time that it comes, so that copies need no CPU,
 * and stays so until its GstMemory is freed. */
#pragma once

#include "common/device/foreign.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* If @memory is registered, sets @data to its first byte, from which @device can copy for as long
 * as the caller holds its buffer. Thread-safe. */
CuvReach cuv_recurring_import (GstMemory *memory, CuvDevice *device, guint8 **data);

G_END_DECLS
