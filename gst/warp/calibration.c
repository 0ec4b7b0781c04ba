/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/calibration.h"

#include <string.h>

#include "gst/warp/document.h"
#include "gst/warp/readers/readers.h"

#define MAX_CAMERAS 256
#define MAX_LISTED 32

#define FAIL(...) g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, __VA_ARGS__)
#define REFUSE(...) (FAIL (__VA_ARGS__), FALSE)

/* The first that finds a camera has the file. */
static CuvRecogniseFunc *const readers[] = { cuv_gyroflow_recognise, cuv_opencv_recognise,
  cuv_kalibr_recognise, cuv_orb_slam_recognise };

/* A second matrix for the same camera is left for its reader to refuse. */
static void
add_camera (GArray *cameras, CuvCameraEntry entry, guint item)
{
  for (guint i = 0; i < cameras->len; i++) {
    const CuvCameraEntry *other = &g_array_index (cameras, CuvCameraEntry, i);

    if (other->section.node == entry.section.node && other->section.item == item &&
        g_strcmp0 (other->label, entry.label) == 0)
      return;
  }
  entry.section.item = item;
  g_array_append_val (cameras, entry);
}

static void
find_cameras (CuvRecogniseFunc *recognise, const CuvNode *node, GArray *cameras)
{
  for (guint i = 0; i < node->children->len && cameras->len <= MAX_CAMERAS; i++) {
    const CuvNode *key = node->children->pdata[i];
    CuvCameraEntry entry = { CUV_SECTION (node) };

    if (recognise (key, &entry))
      add_camera (cameras, entry, key->item);
    else
      find_cameras (recognise, key, cameras);
  }
}

/* Keeps the items of a list apart only if several have a camera. Some writers put each key of one
 * camera in an item, or a document, of its own. */
static void
merge_items (GArray *cameras)
{
  CuvCameraEntry *all = (CuvCameraEntry *) cameras->data;

  for (guint i = 0; i < cameras->len; i++) {
    gboolean is_apart = FALSE;

    for (guint j = 0; j < cameras->len; j++)
      is_apart |= j != i && all[j].section.node == all[i].section.node &&
          g_strcmp0 (all[j].label, all[i].label) == 0;
    if (!is_apart)
      all[i].section.item = 0;
  }
}

static void
prepend_part (GString *name, const char *part)
{
  if (part && *part) {
    g_autofree char *text = g_strdup_printf ("%.80s%s", part, name->len ? "/" : "");

    g_string_prepend (name, text);
  }
}

/* The path to its section. At the top of a file or in a list, it may have a name of its own. */
static char *
camera_name (const CuvCameraEntry *camera)
{
  CuvSection section = camera->section;
  const char *own = cuv_node_word (cuv_section_peek (section, CUV_KEYS ("cameraname", "name")));
  g_autofree char *index = section.item ? g_strdup_printf ("%u", section.item - 1) : NULL;
  GString *name = g_string_new (NULL);

  prepend_part (name, camera->label);
  prepend_part (name, *own && (index || !section.node->parent) ? own : index);
  for (const CuvNode *node = section.node; node; node = node->parent) {
    prepend_part (name, node->name);
    if (node->parent && node->parent->n_items > 1) {
      g_autofree char *item = g_strdup_printf ("%u", node->item - 1);

      prepend_part (name, item);
    }
  }
  return g_string_free (name, FALSE);
}

/* 2 if @wanted is all of @name, 1 if it is the last parts of it, and otherwise 0. */
static int
match_name (const char *name, const char *wanted)
{
  gsize length = strlen (name), tail = strlen (wanted);

  if (tail > length || g_ascii_strcasecmp (name + length - tail, wanted) != 0)
    return 0;
  return tail == length ? 2 : name[length - tail - 1] == '/';
}

static const CuvCameraEntry *
choose_camera (const GArray *cameras, const char *wanted, GError **error)
{
  const CuvCameraEntry *chosen = NULL;
  g_autoptr (GString) list = g_string_new (NULL);
  int best = 0, ties = 0;

  for (guint i = 0; i < cameras->len; i++) {
    const CuvCameraEntry *camera = &g_array_index (cameras, CuvCameraEntry, i);
    g_autofree char *name = camera_name (camera);
    int match = *wanted ? match_name (name, wanted) : 1;

    if (match > best)
      chosen = camera;
    ties = match > best ? 1 : ties + (match == best);
    best = MAX (best, match);
    if (i <= MAX_LISTED)
      g_string_append_printf (list, "%s%s", i ? ", " : "", i < MAX_LISTED ? name : "...");
  }

  if (chosen && ties == 1)
    return chosen;

  if (!*wanted)
    FAIL ("it has %u cameras. Set camera to one of: %s", cameras->len, list->str);
  else if (chosen)
    FAIL ("camera=%.80s fits %d of its cameras, which are: %s. Give the whole name, or rename "
          "them in the file",
        wanted, ties, list->str);
  else if (list->len == 0)
    FAIL ("it has one camera, with no name. Leave out camera=%.80s", wanted);
  else
    FAIL ("it has no camera \"%.80s\". Set camera to one of: %s", wanted, list->str);
  return NULL;
}

/* A file of a kind that has no reader may still say that its model is the obstacle. */
static const CuvNode *
find_lacking_model (const CuvNode *node)
{
  const CuvNode *found = NULL;

  if ((strstr (node->key, "model") || strstr (node->key, "type")) &&
      cuv_model_is_lacking (cuv_node_word (node)))
    return node;
  for (guint i = 0; i < node->children->len && !found; i++)
    found = find_lacking_model (node->children->pdata[i]);
  return found;
}

static gboolean
describe (const CuvNode *root, const char *wanted, CuvDescription *description, GError **error)
{
  g_autoptr (GArray) cameras = g_array_new (FALSE, FALSE, sizeof (CuvCameraEntry));

  for (guint i = 0; i < G_N_ELEMENTS (readers) && cameras->len == 0; i++)
    find_cameras (readers[i], root, cameras);

  if (cameras->len == 0) {
    const CuvNode *model = find_lacking_model (root);

    if (model)
      return cuv_refuse_model (model, error);
    return REFUSE ("it has no camera_matrix (or K, intrinsics or Camera.fx). " CUV_DOCUMENT_KINDS);
  }
  if (cameras->len > MAX_CAMERAS)
    return REFUSE ("it has more than %d cameras. Save the one you need on its own", MAX_CAMERAS);

  merge_items (cameras);
  const CuvCameraEntry *camera = choose_camera (cameras, wanted, error);
  return camera && camera->read (camera->section, description, error);
}

/* Messages quote the file, sometimes to the middle of a character. */
static char *
name_file (const char *opening, const char *path, const char *text)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_strdup_printf ("%s calibration file \"%s\": %s", opening, name, valid);
}

static void G_GNUC_PRINTF (3, 4)
    warn (GPtrArray *warnings, const char *path, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);

  g_ptr_array_add (warnings, name_file ("In the", path, text));
}

static void
add_warnings (GPtrArray *warnings, const char *path, const CuvDescription *d)
{
  const CuvNode *r = d->rotation, *p = d->projection;

  if (d->ambiguous)
    warn (warnings, path,
        "line %d: four coefficients with no model are ambiguous, and are taken for %s. "
        "Set lens-model to standard or fisheye",
        d->ambiguous->line, d->calibration.model == CUV_LENS_FISHEYE ? "a fisheye's" : "plumb-bob");
  if (!d->calibration.rectify && (r || p))
    warn (warnings, path,
        "%.40s%s%.40s %s ignored, so the picture is not the one that ROS's image_proc gives. "
        "Set rectify=true to apply R and P",
        r ? r->name : "", r && p ? " and " : "", p ? p->name : "", r && p ? "are" : "is");
  if (d->calibration.rectify && !d->is_rectifiable)
    warn (warnings, path,
        "the camera has no rectification_matrix (R) or projection_matrix (P), so rectify=true "
        "does nothing and the picture is only undistorted");
}

gboolean
cuv_calibration_read (const char *path, const CuvCalibrationOptions *options,
    CuvCalibration *calibration, GPtrArray *warnings, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (CuvNode) root = cuv_document_read (path, &problem);
  CuvDescription description = { .requested = options->lens_model,
    .calibration = { .model = options->lens_model, .rectify = options->rectify } };

  if (!root || !describe (root, options->camera ? options->camera : "", &description, &problem)) {
    g_autofree char *text = name_file ("Cannot use the", path, problem->message);

    return REFUSE ("%s", text);
  }

  add_warnings (warnings, path, &description);
  *calibration = description.calibration;
  calibration->rectify = options->rectify && description.is_rectifiable;
  return TRUE;
}
