/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

G_BEGIN_DECLS

/**
 * CUV_DEVICE_AUTO:
 *
 * In place of a CUDA device's number: GPU 0, or the CPU if there is no usable GPU.
 */
#define CUV_DEVICE_AUTO (-1)

/**
 * CUV_DEVICE_CPU:
 *
 * In place of a CUDA device's number: the CPU back end, whose addresses are the host's.
 */
#define CUV_DEVICE_CPU (-2)

G_END_DECLS
