/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of ORB-SLAM 2 and 3, with a key for each number: Camera.fx, Camera2.k1. */
#include "gst/warp/readers/readers.h"

enum {
  FX,
  FY,
  CX,
  CY,
  K1,
  K2,
  P1,
  P2,
  K3,
  K4,
  K5,
  K6,
  N_KEYS
};

static const char *const keys[N_KEYS] = { "fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2", "k3",
  "k4", "k5", "k6" };

static gboolean
require (const CuvValues *values, int first, int last, GError **error)
{
  for (int i = first; i <= last; i++) {
    if (!values[i].node)
      return cuv_node_refuse (values[FX].node, error, "has no %s beside it", keys[i]);
  }
  return TRUE;
}

static gboolean
read_distortion (const CuvNode *type, const CuvValues *values, CuvDescription *d, GError **error)
{
  CuvLensModel *model = &d->calibration.model;
  const char *name = cuv_node_word (type);
  CuvValues list = { values[K1].node, 8 };

  if (cuv_word_is (name, CUV_KEYS ("pinhole", "perspective", "rectified"))) {
    *model = d->requested ? d->requested : CUV_LENS_STANDARD;
    if (cuv_word_is (name, CUV_KEYS ("rectified")) || (!values[K1].node && !values[K2].node))
      return TRUE;
  }
  if (!cuv_describe_model (d, type, error) || !require (values, K1, K2, error))
    return FALSE;

  /* ORB-SLAM 2 has no type, and only pinhole cameras. Its forks add a k4 for fisheyes. */
  if (*model == CUV_LENS_NONE) {
    d->ambiguous = values[K6].node ? NULL : values[K4].node;
    *model = d->ambiguous && !values[P1].node ? CUV_LENS_FISHEYE : CUV_LENS_STANDARD;
  }

  /* Others keep a fisheye's last two coefficients in p1 and p2, which the user has to tell us. */
  if (*model == CUV_LENS_FISHEYE && (values[K4].node || !d->requested)) {
    list = (CuvValues){ list.node, 4,
      { values[K1].at[0], values[K2].at[0], values[K3].at[0], values[K4].at[0] } };
    return require (values, K3, K4, error) && cuv_describe_distortion (d, &list, error);
  }

  for (int i = K1; i <= (values[K6].node ? K6 : K3); i++)
    list.at[i - K1] = values[i].at[0];
  return cuv_describe_distortion (d, &list, error);
}

static gboolean
read_camera (CuvSection section, CuvDescription *d, GError **error)
{
  CuvSection shared = { section.node, "camera", "", section.item };
  const CuvNode *type;
  CuvValues v[N_KEYS];

  for (int i = 0; i < N_KEYS; i++) {
    if (!cuv_section_read_one (section, CUV_KEYS (keys[i]), &v[i], error))
      return FALSE;
  }

  CuvCamera camera = { v[FX].at[0], v[FY].at[0], v[CX].at[0], v[CY].at[0] };
  return require (v, FY, CY, error) && cuv_describe_camera (d, v[FX].node, camera, error) &&
      cuv_section_find (shared, CUV_KEYS ("type", "model"), &type, error) &&
      read_distortion (type, v, d, error) && cuv_describe_size (d, section, error) &&
      cuv_describe_sides (
          d, shared, CUV_KEYS ("width", "cols"), CUV_KEYS ("height", "rows"), error);
}

gboolean
cuv_orb_slam_recognise (const CuvNode *key, CuvCameraEntry *entry)
{
  static const char *const names[][2] = { { "camera", "Camera" }, { "camera1", "Camera1" },
    { "camera2", "Camera2" } };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    *entry = (CuvCameraEntry){ { key->parent, names[i][0], "" }, names[i][1], read_camera };
    if (cuv_section_matches (entry->section, key, CUV_KEYS ("fx")))
      return TRUE;
  }

  /* Older stereo settings have the raw cameras too, as LEFT.K and RIGHT.K. */
  return cuv_opencv_recognise_stereo (key, entry);
}
