/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Devices: a CUDA GPU, or the CPU behind the same interface. */
#pragma once

#include "common/device/types.h"

G_BEGIN_DECLS

/* Opens device @id of the back end that CUV_BACKEND names, by default CUDA.
 *
 * CUV_DEVICE_AUTO is GPU 0. Where that is unusable and no back end is forced it is the CPU, and
 * @fallback (optional) is set to the reason. Any other id never falls back. */
CuvDevice *cuv_device_open (int id, GError **fallback, GError **error);

/* The CPU device, whatever CUV_BACKEND says. */
CuvDevice *cuv_device_cpu (void);

const CuvDeviceInfo *cuv_device_info (const CuvDevice *device);

/* What applications call @device: its id, or CUV_DEVICE_CPU. */
int cuv_device_public_id (const CuvDevice *device);

G_END_DECLS
