/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a calibration file of any kind to the calibration of one of its cameras. */
#pragma once

#include "kernels/warp/lens.h"

G_BEGIN_DECLS

/* cudawarp's properties of these names. All zeros are the defaults. */
typedef struct {
  const char *camera;
  CuvLensModel lens_model;
  gboolean rectify;
} CuvCalibrationOptions;

/* Appends to @warnings, which owns them, a text for each thing that may not be as the user expects.
 * They and the errors name the file, and the line or the key. */
gboolean cuv_calibration_read (const char *path, const CuvCalibrationOptions *options,
    CuvCalibration *calibration, GPtrArray *warnings, GError **error);

G_END_DECLS
