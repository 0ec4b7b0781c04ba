/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCV's FileStorage, ROS's camera_info, and what people write after their example. */
#include "gst/warp/readers/readers.h"

/* OpenCV has no fixed keys. These are the ones of its samples and tutorials, and of ROS. */
#define MATRIX_NAMES "cameramatrix", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "k"
#define MATRIX_KEYS CUV_KEYS (MATRIX_NAMES)
#define STEREO_MATRIX_KEYS CUV_KEYS (MATRIX_NAMES, "m")
#define MODEL_KEYS CUV_KEYS ("distortionmodel", "fisheyemodel", "fisheye")
#define ROTATION_KEYS CUV_KEYS ("rectificationmatrix", "rectification", "r")
#define PROJECTION_KEYS CUV_KEYS ("projectionmatrix", "projection", "p")

/* These often hold a make or a part number, so they count only if they name a model. */
#define HINT_KEYS \
  CUV_KEYS ("model", "modeltype", "cameramodel", "cameratype", "lensmodel", "distortiontype")

static gboolean
read_hints (CuvSection section, gboolean has_four, CuvDescription *d, GError **error)
{
  for (guint i = 0; i < section.node->children->len; i++) {
    const CuvNode *child = section.node->children->pdata[i];
    const char *name = cuv_node_word (child);
    CuvValues xi;

    if (cuv_section_matches (section, child, CUV_KEYS ("xi")) &&
        (!cuv_section_read (section, CUV_KEYS ("xi"), &xi, NULL) || !cuv_values_are_zero (&xi, 0)))
      return cuv_node_refuse (child, error,
          "belongs to the omnidirectional (omnidir, Mei) lens model, which is not supported. "
          "Calibrate the camera as a fisheye");
    if (!cuv_section_matches (section, child, HINT_KEYS))
      continue;
    if (cuv_model_is_lacking (name))
      return cuv_refuse_model (child, error);
    if (has_four && d->calibration.model == CUV_LENS_NONE)
      d->calibration.model = cuv_model_from_name (name);
  }
  return TRUE;
}

/* The @scopes are where a camera's model and size may be, from the nearest. */
static gboolean
read_model (const CuvSection scopes[3], CuvDescription *d, GError **error)
{
  const CuvNode *node = NULL, *coefficients = cuv_section_peek (scopes[0], CUV_DISTORTION_KEYS);

  for (int i = 0; i < 3 && !node; i++) {
    if (d->requested)
      node = cuv_section_peek (scopes[i], MODEL_KEYS);
    else if (!cuv_section_find (scopes[i], MODEL_KEYS, &node, error))
      return FALSE;
  }

  /* `fisheye` may also be what a camera is called. */
  if (node && g_str_equal (node->key, "fisheye") && node->children->len > 0)
    node = NULL;
  if (!d->requested && cuv_word_is (cuv_node_word (node), CUV_KEYS ("0", "false")))
    d->calibration.model = CUV_LENS_STANDARD;
  if (!d->requested && cuv_word_is (cuv_node_word (node), CUV_KEYS ("1", "true")))
    d->calibration.model = CUV_LENS_FISHEYE;
  if (!cuv_describe_model (d, node, error))
    return FALSE;

  gboolean has_four = coefficients && cuv_node_words (coefficients)->len == 4;
  for (int i = 0; i < 3; i++) {
    if (!read_hints (scopes[i], has_four, d, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_rotation (CuvMatrix matrix)
{
  double (*m)[3] = matrix.m;

  /* Each entry is then its own cofactor. The margin is for files with few digits. */
  for (int i = 0; i < 9; i++) {
    int r1 = (i / 3 + 1) % 3, r2 = (i / 3 + 2) % 3, c1 = (i + 1) % 3, c2 = (i + 2) % 3;

    if (fabs (m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1] - m[i / 3][i % 3]) > 0.05)
      return FALSE;
  }
  return TRUE;
}

/* Replaces @matrix with the first three columns of @values, and tells whether that changed it. ROS
 * fills what it has not calibrated with zeros. */
static gboolean
take_matrix (const CuvValues *values, CuvMatrix *matrix)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < 9 && !cuv_values_are_zero (values, 0); i++) {
    double value = values->at[i / 3 * (values->count / 3) + i % 3];

    changed = changed || fabs (value - matrix->m[i / 3][i % 3]) > 1e-6 * MAX (1, fabs (value));
    matrix->m[i / 3][i % 3] = value;
  }
  return changed;
}

static gboolean
read_rectification (CuvSection section, CuvDescription *d, GError **error)
{
  CuvCalibration *c = &d->calibration;
  double (*m)[3] = c->projection.m;
  CuvValues r, p;

  if (!cuv_section_read (section, ROTATION_KEYS, &r, error) ||
      !cuv_section_read (section, PROJECTION_KEYS, &p, error))
    return FALSE;

  /* An R with a T and no P is where the camera stands. */
  if (!p.node && cuv_section_peek (section, CUV_KEYS ("t")))
    return TRUE;
  if (r.node && r.count != 9)
    return cuv_node_refuse (r.node, error, "has %u numbers, but needs 9", r.count);
  if (p.node && p.count != 9 && p.count != 12)
    return cuv_node_refuse (p.node, error, "has %u numbers, but needs 12", p.count);

  c->rotation = CUV_MATRIX_IDENTITY;
  c->projection = cuv_matrix_scaling (c->camera.fx, c->camera.fy, c->camera.cx, c->camera.cy);
  d->is_rectifiable = !cuv_values_are_zero (&r, 0) || !cuv_values_are_zero (&p, 0);
  d->rotation = take_matrix (&r, &c->rotation) ? r.node : NULL;
  d->projection = take_matrix (&p, &c->projection) ? p.node : NULL;

  if (d->rotation && !is_rotation (c->rotation))
    return cuv_node_refuse (r.node, error, "is not a rotation. Calibrate the camera again");
  if (d->projection &&
      (m[0][0] < 1 || m[1][1] < 1 || m[1][0] != 0 || m[2][0] != 0 || m[2][1] != 0 || m[2][2] != 1))
    return cuv_node_refuse (p.node, error,
        "must be [fx, 0, cx, Tx, 0, fy, cy, Ty, 0, 0, 1, 0] with focal lengths in pixels");
  return TRUE;
}

static gboolean
read_camera (CuvSection section, CuvDescription *d, GError **error)
{
  gboolean is_stereo = *section.prefix || *section.suffix;
  CuvSection scopes[3] = { section, { section.node, "", "", section.item },
    CUV_SECTION (section.node) };

  while (scopes[2].node->parent)
    scopes[2].node = scopes[2].node->parent;

  /* Where the top of the file is the list of cameras, the other items are not this one's. */
  if (scopes[2].node == section.node)
    scopes[2] = scopes[1];

  if (!cuv_describe_matrix (d, section, is_stereo ? STEREO_MATRIX_KEYS : MATRIX_KEYS, error) ||
      !read_model (scopes, d, error) || !cuv_describe_distortion_in (d, section, error))
    return FALSE;
  for (int i = 0; i < 3; i++) {
    if (!cuv_describe_size (d, scopes[i], error))
      return FALSE;
  }

  /* R and P are common names. Unless they are wanted, they may hold anything. */
  return read_rectification (section, d, d->calibration.rectify ? error : NULL) ||
      !d->calibration.rectify;
}

gboolean
cuv_opencv_recognise (const CuvNode *key, CuvCameraEntry *entry)
{
  if (!cuv_section_matches (entry->section, key, MATRIX_KEYS))
    return FALSE;

  /* `intrinsics` is also Kalibr's short list, and a heading. */
  guint count = cuv_node_words (key)->len;
  entry->read = read_camera;
  return count >= 9 || !g_str_has_prefix (key->key, "intrinsic") ||
      g_str_has_suffix (key->key, "matrix");
}

/* Keys such as M1, cameraMatrixL and RIGHT.K. */
gboolean
cuv_opencv_recognise_stereo (const CuvNode *key, CuvCameraEntry *entry)
{
  static const char *const labels[] = { "0", "1", "2", "left", "right", "l", "r" };

  entry->read = read_camera;
  for (guint i = 0; i < 2 * G_N_ELEMENTS (labels); i++) {
    entry->label = labels[i / 2];
    entry->section.prefix = i % 2 ? entry->label : "";
    entry->section.suffix = i % 2 ? "" : entry->label;
    if (cuv_section_matches (entry->section, key, STEREO_MATRIX_KEYS))
      return cuv_node_words (key)->len == 9;
  }
  return FALSE;
}
