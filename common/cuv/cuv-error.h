/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

G_BEGIN_DECLS

#define CUV_ERROR (cuv_error_quark ())
GQuark cuv_error_quark (void);

/**
 * CuvError:
 * @CUV_ERROR_NO_DEVICE: the device asked for is absent or unusable
 * @CUV_ERROR_DRIVER: a driver call, or work enqueued earlier, failed
 * @CUV_ERROR_NO_MEMORY: an allocation failed
 * @CUV_ERROR_SETTINGS: a parameter, or a file that it names, is unusable
 * @CUV_ERROR_BAD_FRAME: a frame is not what its description says
 * @CUV_ERROR_BAD_POINTER: an address or a stream is not one that the device can use
 * @CUV_ERROR_NO_FLOW: a buffer carries no flow, or no confidence, in the direction asked for
 *
 * The codes of the CUV_ERROR domain. Later releases may add more.
 */
typedef enum {
  CUV_ERROR_NO_DEVICE,
  CUV_ERROR_DRIVER,
  CUV_ERROR_NO_MEMORY,
  CUV_ERROR_SETTINGS,
  CUV_ERROR_BAD_FRAME,
  CUV_ERROR_BAD_POINTER,
  CUV_ERROR_NO_FLOW,
} CuvError;

G_END_DECLS
