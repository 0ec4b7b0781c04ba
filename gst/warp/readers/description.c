/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/readers/description.h"

#include <math.h>
#include <string.h>

gboolean
cuv_describe_matrix (
    CuvDescription *description, CuvSection section, const char *const *keys, GError **error)
{
  CuvValues matrix;
  const double *m = matrix.at;

  if (!cuv_section_read (section, keys, &matrix, error))
    return FALSE;
  if (!matrix.node)
    return cuv_node_refuse (section.node, error, "has no camera_matrix");
  if (matrix.count != 9)
    return cuv_node_refuse (matrix.node, error, "has %u numbers, but needs 9", matrix.count);
  if (!(m[0] >= 1 && m[4] >= 1) || m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
    return cuv_node_refuse (matrix.node, error,
        "must be [fx, 0, cx, 0, fy, cy, 0, 0, 1] with focal lengths in pixels. "
        "It may be transposed, or the camera not calibrated yet");

  /* The skew is left out, as it is from OpenCV's undistortion maps. */
  description->calibration.camera = (CuvCamera){ m[0], m[4], m[2], m[5] };
  return TRUE;
}

gboolean
cuv_describe_camera (
    CuvDescription *description, const CuvNode *node, CuvCamera camera, GError **error)
{
  description->calibration.camera = camera;
  return (camera.fx >= 1 && camera.fy >= 1) ||
      cuv_node_refuse (node, error,
          "gives the focal lengths %g and %g, but they must be positive and in pixels", camera.fx,
          camera.fy);
}

CuvLensModel
cuv_model_from_name (const char *name)
{
  if (cuv_word_is (name,
          CUV_KEYS ("plumbbob", "rationalpolynomial", "rational", "radtan", "radialtangential",
              "opencvstandard", "standard", "none")))
    return CUV_LENS_STANDARD;
  if (cuv_word_is (name,
          CUV_KEYS ("equidistant", "equi", "fisheye", "opencvfisheye", "kannalabrandt",
              "kannalabrandt8", "kb4")))
    return CUV_LENS_FISHEYE;
  return CUV_LENS_NONE;
}

gboolean
cuv_model_is_lacking (const char *name)
{
  return cuv_word_is (name,
      CUV_KEYS ("omni", "omnidir", "omnidirectional", "mei", "ucm", "eucm", "ds", "doublesphere",
          "fov", "scaramuzza", "ocam", "division", "radialdivision", "equirectangular", "poly3",
          "poly5", "ptlens"));
}

gboolean
cuv_refuse_model (const CuvNode *node, GError **error)
{
  return cuv_node_refuse (node, error,
      "is \"%.40s\", a lens model that is not supported. Calibrate the camera as plumb-bob "
      "(radtan), rational or fisheye (equidistant)",
      cuv_node_word (node));
}

gboolean
cuv_describe_model (CuvDescription *description, const CuvNode *node, GError **error)
{
  CuvLensModel *model = &description->calibration.model;
  const char *name = cuv_node_word (node);

  if (cuv_model_is_lacking (name))
    return cuv_refuse_model (node, error);
  if (!node || *model != CUV_LENS_NONE)
    return TRUE;

  *model = cuv_model_from_name (name);
  return *model != CUV_LENS_NONE ||
      cuv_node_refuse (node, error,
          "is \"%.40s\", but only plumb_bob, rational_polynomial and equidistant are supported. "
          "If it is another name for one of them, set lens-model",
          name);
}

/* Those split four coefficients into eight whole numbers, which no lens has. */
static gboolean
has_decimal_commas (const CuvValues *coefficients)
{
  for (guint i = 0; i < coefficients->count; i++) {
    if (coefficients->at[i] != rint (coefficients->at[i]))
      return FALSE;
  }
  return coefficients->count >= 8 && !cuv_values_are_zero (coefficients, 4);
}

gboolean
cuv_describe_distortion (CuvDescription *description, const CuvValues *coefficients, GError **error)
{
  CuvCalibration *c = &description->calibration;
  gboolean is_fisheye = c->model == CUV_LENS_FISHEYE;
  guint count = coefficients->count;

  /* The longer models come padded with zeros, which does no harm. */
  if (!(count == 4 || count == 5 || count == 8 || count == 12 || count == 14) ||
      !cuv_values_are_zero (coefficients, is_fisheye ? 4 : G_N_ELEMENTS (c->k)))
    return cuv_node_refuse (coefficients->node, error, "has %u numbers, but %s", count,
        is_fisheye ? "a fisheye lens has 4"
                   : "needs 4, 5 or 8. Thin-prism and tilt terms are not supported");

  if (has_decimal_commas (coefficients))
    return cuv_node_refuse (coefficients->node, error,
        "has only whole numbers. Write decimals with a point, not a comma");

  if (c->model == CUV_LENS_NONE) {
    c->model = CUV_LENS_STANDARD;
    description->ambiguous = count == 4 ? coefficients->node : NULL;
  }
  memcpy (c->k, coefficients->at, sizeof c->k);
  return TRUE;
}

gboolean
cuv_describe_distortion_in (CuvDescription *description, CuvSection section, GError **error)
{
  const CuvNode *model = cuv_section_peek (section, CUV_KEYS ("distortionmodel"));
  CuvValues coefficients;

  if (!cuv_section_read (section, CUV_DISTORTION_KEYS, &coefficients, error))
    return FALSE;
  if (cuv_word_is (cuv_node_word (model), CUV_KEYS ("none"))) {
    if (cuv_values_are_zero (&coefficients, 0))
      return TRUE;
    if (description->requested == CUV_LENS_NONE)
      return cuv_node_refuse (
          model, error, "is \"none\", but there are coefficients. Set lens-model to use them");
  }
  if (coefficients.node)
    return cuv_describe_distortion (description, &coefficients, error);

  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "it has no distortion_coefficients (or distCoeffs, or D) beside the camera matrix");
  return FALSE;
}

static gboolean
check_size (const CuvValues *size, guint count, GError **error)
{
  gboolean ok = size->count == count;

  for (guint i = 0; i < count; i++)
    ok = ok && size->at[i] >= 1 && size->at[i] <= G_MAXINT && !fmod (size->at[i], 1);
  return ok ||
      cuv_node_refuse (size->node, error, "must be %s of pixels",
          count == 1 ? "a positive whole number" : "a width and a height, in whole numbers");
}

gboolean
cuv_describe_sides (CuvDescription *description, CuvSection section, const char *const *width_keys,
    const char *const *height_keys, GError **error)
{
  CuvValues width, height;

  if (description->calibration.width > 0)
    return TRUE;
  if (!cuv_section_read (section, width_keys, &width, error) ||
      !cuv_section_read (section, height_keys, &height, error))
    return FALSE;
  if (!width.node != !height.node)
    return cuv_node_refuse (width.node ? width.node : height.node, error, "has no %s beside it",
        width.node ? "height" : "width");
  if (width.node && (!check_size (&width, 1, error) || !check_size (&height, 1, error)))
    return FALSE;
  description->calibration.width = (int) width.at[0];
  description->calibration.height = (int) height.at[0];
  return TRUE;
}

gboolean
cuv_describe_size (CuvDescription *description, CuvSection section, GError **error)
{
  CuvCalibration *c = &description->calibration;
  CuvValues both;

  if (!cuv_describe_sides (description, section, CUV_KEYS ("imagewidth", "width"),
          CUV_KEYS ("imageheight", "height"), error))
    return FALSE;
  if (c->width > 0)
    return TRUE;

  if (!cuv_section_read (
          section, CUV_KEYS ("imagesize", "cameraresolution", "resolution", "dim"), &both, error))
    return FALSE;
  if (both.node && both.node->children->len > 0 && both.count == 0)
    return cuv_describe_size (description, CUV_SECTION (both.node), error);
  if (both.node && !check_size (&both, 2, error))
    return FALSE;
  c->width = (int) both.at[0];
  c->height = (int) both.at[1];
  return TRUE;
}
