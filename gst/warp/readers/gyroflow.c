/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gyroflow's lens profiles. Their numbers are in `fisheye_params`, whatever the model. */
#include "gst/warp/readers/readers.h"

#define PARAMS_KEYS CUV_KEYS ("fisheyeparams")

/* NULL also if it is null, empty or false. */
static const CuvNode *
find_set (CuvSection profile, const char *key)
{
  const CuvNode *node = cuv_section_peek (profile, CUV_KEYS (key));

  return cuv_word_is (cuv_node_word (node), CUV_KEYS ("", "null", "false", "0")) ? NULL : node;
}

/* 1 unless it is set. Gyroflow also takes a 0 for that. */
static gboolean
read_factor (CuvSection profile, const char *key, double *factor, GError **error)
{
  CuvValues value = { 0 };

  if (find_set (profile, key) && !cuv_section_read_one (profile, CUV_KEYS (key), &value, error))
    return FALSE;
  *factor = value.at[0] > 0.01 ? value.at[0] : 1;
  return TRUE;
}

static gboolean
read_distortion (CuvSection profile, CuvSection params, CuvDescription *d, GError **error)
{
  const CuvNode *model = find_set (profile, "distortionmodel");
  const CuvNode *digital = find_set (profile, "digitallens");
  CuvLensModel named = model ? cuv_model_from_name (cuv_node_word (model)) : CUV_LENS_FISHEYE;
  CuvValues list;

  if (named == CUV_LENS_NONE)
    return cuv_refuse_model (model, error);
  if (digital || (digital = find_set (profile, "issuperview")))
    return cuv_node_refuse (digital, error,
        "is \"%.40s\": the camera stretches its picture in a way that is not supported. "
        "Record in a mode without that, such as Wide, and use its profile",
        cuv_node_word (digital));

  if (!cuv_section_read (params, CUV_DISTORTION_KEYS, &list, error))
    return FALSE;
  if (!list.node)
    return cuv_node_refuse (params.node, error, "has no distortion_coeffs");

  /* To Gyroflow, unlike OpenCV, a fisheye whose coefficients are all 0 does not distort. */
  gboolean is_flat = cuv_values_are_zero (&list, 0);
  if (!d->requested)
    d->calibration.model = is_flat ? CUV_LENS_STANDARD : named;
  return is_flat || cuv_describe_distortion (d, &list, error);
}

static gboolean
read_camera (CuvSection profile, CuvDescription *d, GError **error)
{
  const CuvNode *params, *size = cuv_section_peek (profile, CUV_KEYS ("calibdimension"));
  CuvCamera camera;
  double crop, across, down;

  if (!cuv_section_find (profile, PARAMS_KEYS, &params, error) ||
      !read_distortion (profile, CUV_SECTION (params), d, error) ||
      !cuv_describe_matrix (d, CUV_SECTION (params), CUV_KEYS ("cameramatrix"), error) ||
      (size &&
          !cuv_describe_sides (d, CUV_SECTION (size), CUV_KEYS ("w"), CUV_KEYS ("h"), error)) ||
      !cuv_describe_size (d, profile, error) || !read_factor (profile, "crop", &crop, error) ||
      !read_factor (profile, "inputhorizontalstretch", &across, error) ||
      !read_factor (profile, "inputverticalstretch", &down, error))
    return FALSE;

  d->calibration.squeeze = across / down;
  camera = d->calibration.camera;
  camera.fx /= crop;
  camera.fy /= crop;
  return cuv_describe_camera (d, params, camera, error);
}

gboolean
cuv_gyroflow_recognise (const CuvNode *key, CuvCameraEntry *entry)
{
  entry->read = read_camera;
  return cuv_section_matches (entry->section, key, PARAMS_KEYS) && key->children->len > 0;
}
