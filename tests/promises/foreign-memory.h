/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA memory from another library, as upstream's nvcodec plugin makes it. */
#pragma once

#include "tests/promises/observe.h"

/* A buffer with a copy of the gray @picture, allocated in @context. Without one, its device pointer
 * is an ordinary one, which the driver does not know. */
GstBuffer *foreign_buffer_new (CUcontext context, const Picture *picture);

/* Of any format, as nvcodec 1.20 lays it out: the device's rows are not those of a CPU map. */
GstBuffer *foreign_buffer_new_pitched (CUcontext context, const Picture *picture);

/* How often the CPU has mapped it. */
int foreign_buffer_cpu_maps (GstBuffer *buffer);
