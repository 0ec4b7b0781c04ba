/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * CUV_CONTEXT_TYPE:
 *
 * The type of the #GstContext that names a device, and of the messages that ask for one.
 */
#define CUV_CONTEXT_TYPE "cuv.device"

/**
 * cuv_context_new:
 * @device_id: a CUDA device's number, or CUV_DEVICE_CPU
 *
 * Makes a context for gst_element_set_context(). Set on a pipeline or a bin before it starts, it
 * chooses the device of every element inside whose cuda-device-id is -1.
 *
 * Returns: (transfer full): the context
 */
GstContext *cuv_context_new (int device_id);

G_END_DECLS
