/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/calibration.h"

#include <string.h>

#include "gst/warp/document.h"

/* OpenCV's longest model: rational, thin prism and tilt. */
#define MAX_NUMBERS 14

/* Far beyond any lens, and far within what the kernels' floats hold. */
#define MAX_MAGNITUDE 1e10

/* OpenCV has no fixed keys. These are the ones of its samples and tutorials, and of ROS. They are
 * compared without regard to case and punctuation. */
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CAMERA_KEYS KEYS ("cameramatrix", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "k")
#define DISTORTION_KEYS \
  KEYS ("distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distcoefs", \
      "distortion", "dist", "d")

static gboolean G_GNUC_PRINTF (3, 4)
    refuse (GError **error, const CuvNode *node, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *problem = g_strdup_vprintf (format, args);
  va_end (args);

  g_set_error (
      error, CUV_ERROR, CUV_ERROR_SETTINGS, "line %d: %.40s %s", node->line, node->name, problem);
  return FALSE;
}

static gboolean
is_one_of (const char *name, const char *const *keys)
{
  char plain[32];
  gsize length = 0;

  for (; *name && length < sizeof plain - 1; name++) {
    if (g_ascii_isalnum (*name))
      plain[length++] = g_ascii_tolower (*name);
  }
  plain[length] = 0;
  return g_strv_contains (keys, plain);
}

/* Sets @found, which starts as NULL, to the child with one of @keys. Two are an error. */
static gboolean
find (const CuvNode *parent, const char *const *keys, const CuvNode **found, GError **error)
{
  for (guint i = 0; i < parent->children->len; i++) {
    const CuvNode *child = parent->children->pdata[i];

    if (!is_one_of (child->name, keys))
      continue;
    if (*found)
      return refuse (error, child,
          "repeats %s from line %d. Keep one camera's parameters in the file, once", (*found)->name,
          (*found)->line);
    *found = child;
  }
  return TRUE;
}

/* Finds the camera matrix at any depth, and the @section that it is in. */
static gboolean
find_camera (const CuvNode *node, const CuvNode **section, const CuvNode **camera, GError **error)
{
  const CuvNode *earlier = *camera;

  if (!find (node, CAMERA_KEYS, camera, error))
    return FALSE;
  if (*camera != earlier)
    *section = node;
  for (guint i = 0; i < node->children->len; i++) {
    const CuvNode *child = node->children->pdata[i];

    if (child != *camera && !find_camera (child, section, camera, error))
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  const CuvNode *node; /* NULL if the key is absent */
  guint count;
  double values[MAX_NUMBERS]; /* the first of them, and then zeros */
} Numbers;

static gboolean
parse_words (const CuvNode *node, const GPtrArray *words, Numbers *numbers, GError **error)
{
  numbers->count = words->len;
  for (guint i = 0; i < MIN (words->len, MAX_NUMBERS); i++) {
    const char *word = words->pdata[i];
    char *end;

    numbers->values[i] = g_ascii_strtod (word, &end);
    if (end == word || *end || !(fabs (numbers->values[i]) <= MAX_MAGNITUDE))
      return refuse (error, node, "holds \"%.40s\", which is not a number between -%g and %g", word,
          MAX_MAGNITUDE, MAX_MAGNITUDE);
  }
  return TRUE;
}

/* Reads a number, a list, or a matrix with rows, cols and data. */
static gboolean
read_numbers (const CuvNode *parent, const char *const *keys, Numbers *numbers, GError **error)
{
  const CuvNode *data = NULL;
  Numbers rows, cols;

  *numbers = (Numbers){ 0 };
  if (!find (parent, keys, &numbers->node, error))
    return FALSE;

  const CuvNode *node = numbers->node;
  if (!node)
    return TRUE;
  if (!find (node, KEYS ("data"), &data, error) ||
      !parse_words (node, (data ? data : node)->words, numbers, error) ||
      !read_numbers (node, KEYS ("rows"), &rows, error) ||
      !read_numbers (node, KEYS ("cols"), &cols, error))
    return FALSE;
  if (rows.node && cols.node && rows.values[0] * cols.values[0] != numbers->count)
    return refuse (error, node, "is %gx%g, but its data has %u numbers", rows.values[0],
        cols.values[0], numbers->count);
  return TRUE;
}

static gboolean
read_camera (const CuvNode *section, CuvCamera *camera, GError **error)
{
  Numbers matrix;
  const double *m = matrix.values;

  if (!read_numbers (section, CAMERA_KEYS, &matrix, error))
    return FALSE;
  if (matrix.count != 9)
    return refuse (error, matrix.node, "has %u numbers, but needs 9", matrix.count);
  if (!(m[0] >= 1 && m[4] >= 1) || m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
    return refuse (error, matrix.node,
        "must be [fx, 0, cx, 0, fy, cy, 0, 0, 1] with focal lengths in pixels. "
        "It may be transposed, or the camera not calibrated yet");

  /* The skew is left out, as it is from OpenCV's undistortion maps. */
  *camera = (CuvCamera){ m[0], m[4], m[2], m[5] };
  return TRUE;
}

static gboolean
read_model (const CuvNode *section, const CuvNode *root, CuvLensModel *model, GError **error)
{
  const char *const *keys = KEYS ("distortionmodel", "fisheyemodel", "fisheye");
  const CuvNode *node = NULL;

  if (!find (section, keys, &node, error) || (!node && !find (root, keys, &node, error)))
    return FALSE;

  const char *name = !node ? "0" : node->words->len == 1 ? node->words->pdata[0] : "";
  if (is_one_of (name, KEYS ("plumbbob", "rationalpolynomial", "rational", "radtan", "0", "false")))
    *model = CUV_LENS_STANDARD;
  else if (is_one_of (name, KEYS ("equidistant", "fisheye", "1", "true")))
    *model = CUV_LENS_FISHEYE;
  else
    return refuse (error, node,
        "is \"%.40s\", but must be plumb_bob, rational_polynomial or equidistant", name);
  return TRUE;
}

static gboolean
read_distortion (const CuvNode *section, CuvCalibration *c, GError **error)
{
  gboolean is_fisheye = c->model == CUV_LENS_FISHEYE;
  Numbers d;

  if (!read_numbers (section, DISTORTION_KEYS, &d, error))
    return FALSE;
  if (!d.node) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "it has no distortion_coefficients (or distCoeffs, or D) beside the camera matrix");
    return FALSE;
  }

  /* The longer models come padded with zeros, which does no harm. */
  gboolean fits = d.count == 4 || d.count == 5 || d.count == 8 || d.count == 12 || d.count == 14;
  for (guint i = is_fisheye ? 4 : G_N_ELEMENTS (c->k); i < MAX_NUMBERS; i++)
    fits = fits && d.values[i] == 0;
  if (!fits)
    return refuse (error, d.node, "has %u numbers, but %s", d.count,
        is_fisheye ? "a fisheye lens has 4"
                   : "needs 4, 5 or 8. Thin-prism and tilt terms are not supported");

  memcpy (c->k, d.values, sizeof c->k);
  return TRUE;
}

static gboolean
check_size (const Numbers *size, guint count, GError **error)
{
  gboolean ok = size->count == count;

  for (guint i = 0; i < count; i++)
    ok = ok && size->values[i] >= 1 && size->values[i] <= G_MAXINT && !fmod (size->values[i], 1);
  return ok ||
      refuse (error, size->node, "must be %s of pixels",
          count == 1 ? "a positive whole number" : "a width and a height, in whole numbers");
}

static gboolean
read_size (const CuvNode *section, CuvCalibration *c, GError **error)
{
  Numbers width, height, both;

  if (!read_numbers (section, KEYS ("imagewidth", "width"), &width, error) ||
      !read_numbers (section, KEYS ("imageheight", "height"), &height, error))
    return FALSE;

  if (width.node && height.node) {
    if (!check_size (&width, 1, error) || !check_size (&height, 1, error))
      return FALSE;
    c->width = (int) width.values[0];
    c->height = (int) height.values[0];
    return TRUE;
  }
  if (width.node || height.node)
    return refuse (error, width.node ? width.node : height.node, "has no %s beside it",
        width.node ? "image_height" : "image_width");

  if (!read_numbers (
          section, KEYS ("imagesize", "cameraresolution", "resolution", "dim"), &both, error))
    return FALSE;
  if (both.node && both.node->children->len > 0 && both.count == 0)
    return read_size (both.node, c, error);
  if (both.node && !check_size (&both, 2, error))
    return FALSE;
  c->width = (int) both.values[0];
  c->height = (int) both.values[1];
  return TRUE;
}

static gboolean
read_file (const char *path, CuvCalibration *c, GError **error)
{
  g_autoptr (CuvNode) root = cuv_document_read (path, error);
  const CuvNode *section = NULL, *camera = NULL;

  if (!root || !find_camera (root, &section, &camera, error))
    return FALSE;
  if (!section) {
    g_set_error_literal (
        error, CUV_ERROR, CUV_ERROR_SETTINGS, "it has no camera_matrix (or cameraMatrix, or K)");
    return FALSE;
  }
  return read_camera (section, &c->camera, error) &&
      (c->model != CUV_LENS_NONE || read_model (section, root, &c->model, error)) &&
      read_distortion (section, c, error) && read_size (section, c, error) &&
      (c->width > 0 || read_size (root, c, error));
}

gboolean
cuv_calibration_read (
    const char *path, CuvLensModel model, CuvCalibration *calibration, GError **error)
{
  g_autoptr (GError) problem = NULL;

  *calibration = (CuvCalibration){ model };
  if (read_file (path, calibration, &problem))
    return TRUE;

  /* Messages quote the file, at any length and sometimes to the middle of a character. */
  g_autofree char *cause =
      g_utf8_make_valid (problem->message, MIN (strlen (problem->message), 250));
  g_autofree char *name = g_filename_display_name (path);
  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, "Cannot use the calibration file \"%s\": %s",
      name, cause);
  return FALSE;
}
