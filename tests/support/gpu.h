/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls about a whole GPU, which have no place in the library's table. They need NVIDIA's driver,
 * and abort if it fails. */
#pragma once

#include "common/device/device.h"

G_BEGIN_DECLS

/* Round the calls below, in the same thread. */
void gpu_enter (CuvDevice *device);
void gpu_leave (void);

void gpu_synchronize (void);

/* By the driver's count, which has textures, code and every other user of the GPU too. */
gsize gpu_bytes_in_use (void);

G_END_DECLS
