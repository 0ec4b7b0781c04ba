/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a file says of one lens, and the steps that the readers share in filling that in. */
#pragma once

#include "gst/warp/node.h"
#include "kernels/warp/lens.h"

G_BEGIN_DECLS

typedef struct {
  CuvLensModel requested; /* by the user; or CUV_LENS_NONE */
  CuvCalibration calibration; /* its model and `rectify` start as the user asks */
  const CuvNode *ambiguous; /* the coefficients, if their model is a guess */

  gboolean is_rectifiable; /* there is an R or a P */
  const CuvNode *rotation, *projection; /* each of those, if it would change the picture */
} CuvDescription;

#define CUV_DISTORTION_KEYS \
  CUV_KEYS ("distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distcoefs", \
      "distortion", "dist", "d")

/* From the 3x3 matrix under one of @keys. */
gboolean cuv_describe_matrix (
    CuvDescription *description, CuvSection section, const char *const *keys, GError **error);

/* From numbers, of which @node has the first. */
gboolean cuv_describe_camera (
    CuvDescription *description, const CuvNode *node, CuvCamera camera, GError **error);

/* The model that @name stands for; CUV_LENS_NONE if it is none of ours. */
CuvLensModel cuv_model_from_name (const char *name);

/* Whether @name is known as a model that is none of ours. */
gboolean cuv_model_is_lacking (const char *name);

/* Says that @node names a model that we lack, and returns FALSE. */
gboolean cuv_refuse_model (const CuvNode *node, GError **error);

/* From the name in @node, which may be NULL. The user's choice overrides it, and may explain a name
 * that is unknown, but not one that is known to be of another model. */
gboolean cuv_describe_model (CuvDescription *description, const CuvNode *node, GError **error);

/* From coefficients in OpenCV's order. The model comes first. */
gboolean cuv_describe_distortion (
    CuvDescription *description, const CuvValues *coefficients, GError **error);

/* The same from the list in @section, which must be there. */
gboolean cuv_describe_distortion_in (
    CuvDescription *description, CuvSection section, GError **error);

/* From a width and a height, or a pair, if @section has them and the size is not yet known. */
gboolean cuv_describe_size (CuvDescription *description, CuvSection section, GError **error);

/* The same from these keys alone. */
gboolean cuv_describe_sides (CuvDescription *description, CuvSection section,
    const char *const *width_keys, const char *const *height_keys, GError **error);

G_END_DECLS
