/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibration files: OpenCV's YAML, XML and JSON, and ROS's camera_info. */
#pragma once

#include "kernels/warp/lens.h"

G_BEGIN_DECLS

/* With a @model of CUV_LENS_NONE the file chooses, and it is the standard one if the file does not
 * say. Errors name the file, and the line or the key. */
gboolean cuv_calibration_read (
    const char *path, CuvLensModel model, CuvCalibration *calibration, GError **error);

G_END_DECLS
