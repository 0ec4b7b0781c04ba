/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/extract/error.h"

/* In a marker that was once one of denseflow's. */
#define DENSEFLOW_GROUP "denseflow"

struct Store {
  const Options *options;
  char *folder, *marker_path, *staging;
  int lock;
  gboolean has_lock, is_finished;

  char *prefixes[3]; /* of each series' file names */

  /* The marker has a group for each step and type, named by the pattern of its files. */
  GKeyFile *marker;
  char *group, *source, *fingerprint, *settings;
};

static gboolean
fail_with_errno (GError **error, const char *action, const char *path)
{
  int failure = errno;
  gboolean is_full = failure == ENOSPC || failure == EDQUOT || failure == EFBIG;

  g_set_error (error, EXTRACT_ERROR,
      is_full || failure == EROFS ? EXTRACT_ERROR_DISK : EXTRACT_ERROR_FAILED, "Cannot %s %s: %s%s",
      action, path, g_strerror (failure),
      is_full ? ". Make room, and run the same command again" : "");
  return FALSE;
}

static gboolean
make_folder (const char *path, GError **error)
{
  return g_mkdir_with_parents (path, 0777) == 0 || fail_with_errno (error, "create", path);
}

static gboolean
make_parent (const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return make_folder (parent, error);
}

static gboolean
move (const char *from, const char *to, GError **error)
{
  return rename (from, to) == 0 || fail_with_errno (error, "create", to);
}

static gboolean
delete_file (const char *path, GError **error)
{
  return unlink (path) == 0 || errno == ENOENT || fail_with_errno (error, "delete", path);
}

static gboolean
write_file (const char *path, const char *data, gsize size, GError **error)
{
  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

  if (fd < 0)
    return fail_with_errno (error, "create", path);
  for (ssize_t written; size > 0; data += written, size -= written) {
    if ((written = TEMP_FAILURE_RETRY (write (fd, data, size))) < 0) {
      fail_with_errno (error, "write", path);
      close (fd);
      return FALSE;
    }
  }
  /* NFS reports a full disk only now. */
  return close (fd) == 0 || fail_with_errno (error, "write", path);
}

static void
name_series (Store *self)
{
  int step = self->options->step;
  g_autofree char *infix = step == 0 || step == 1
      ? g_strdup ("_")
      : g_strdup_printf ("_%c%d_", step > 0 ? 'p' : 'm', abs (step));

  if (step == 0 || self->options->type != SAVE_JPG) {
    self->prefixes[0] = g_strconcat (step ? "flow" : "img", infix, NULL);
  } else {
    self->prefixes[0] = g_strconcat ("flow_x", infix, NULL);
    self->prefixes[1] = g_strconcat ("flow_y", infix, NULL);
  }
  self->group = g_strconcat (self->prefixes[0], "*.", self->options->extension, NULL);
}

/* A file has the number of the frame at which its flow starts. */
static char *
file_path (const Store *self, const char *folder, int series, int index)
{
  return g_strdup_printf ("%s/%s%05d.%s", folder, self->prefixes[series],
      index + MAX (-self->options->step, 0), self->options->extension);
}

static gboolean
is_of_series (const Store *self, const char *name)
{
  for (char *const *prefix = self->prefixes; *prefix; prefix++) {
    if (!g_str_has_prefix (name, *prefix))
      continue;

    const char *number = name + strlen (*prefix), *end = number + strspn (number, "0123456789");
    if (end > number && *end == '.' && g_str_equal (end + 1, self->options->extension))
      return TRUE;
  }
  return FALSE;
}

/* Deletes the files of our series from the video's folder, or everything from the staging one. */
static gboolean
clear_folder (const Store *self, const char *folder, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if ((folder == self->staging || is_of_series (self, name)) && !delete_file (path, error))
      return FALSE;
  }
  return TRUE;
}

/* Each name has a byte of one file to lock, which the kernel releases however the process ends. */
static gboolean
lock_name (Store *self, const char *name, GError **error)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, name, -1);
  g_autofree char *partial = g_build_filename (self->options->output, ".done", ".partial", NULL);
  g_autofree char *path = g_build_filename (partial, "lock", NULL);
  struct flock range = { F_WRLCK, SEEK_SET, .l_start = g_str_hash (digest) >> 1, .l_len = 1 };

  self->staging = g_build_filename (partial, digest, NULL);
  if (!make_folder (partial, error) ||
      ((self->lock = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) < 0 &&
          !fail_with_errno (error, "create", path))) {
    (*error)->code = EXTRACT_ERROR_DISK;
    return FALSE;
  }

  /* Some cluster file systems have no locks. Shards of one list need none. */
  TEMP_FAILURE_RETRY (fcntl (self->lock, F_OFD_SETLKW, &range));
  self->has_lock = TRUE;
  return TRUE;
}

static char *
describe_settings (const Options *options)
{
  GString *text = g_string_new (NULL);

  if (options->short_side)
    g_string_printf (text, "--ns=%d", options->short_side);
  else
    g_string_printf (text, "--nw=%d --nh=%d", options->width, options->height);
  if (options->step)
    g_string_append_printf (text, " --quality=%s", options->quality);
  if (options->step && options->type == SAVE_JPG)
    g_string_append_printf (text, " -b=%d", options->bound);
  return g_string_free (text, FALSE);
}

static gboolean
has_file (const Store *self, int index)
{
  g_autofree char *path = file_path (self, self->folder, 0, index);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
has_every_file (const Store *self, int count)
{
  g_autoptr (GDir) dir = g_dir_open (self->folder, 0, NULL);
  int found = 0;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    found += is_of_series (self, name);
  return found == count * (self->prefixes[1] ? 2 : 1);
}

static char *
recorded (const Store *self, const char *group, const char *key)
{
  return g_key_file_get_string (self->marker, group, key, NULL) ?: g_strdup ("");
}

static gboolean
is_from_this_video (const Store *self, GKeyFile *marker, const char *group)
{
  g_autofree char *source = g_key_file_get_string (marker, group, "source", NULL);
  g_autofree char *fingerprint = g_key_file_get_string (marker, group, "fingerprint", NULL);

  return g_strcmp0 (fingerprint, self->fingerprint) == 0 || g_strcmp0 (source, self->source) == 0;
}

/* Every series in a folder must come from one video, or from the frames in that folder. */
static gboolean
check_owner (const Store *self, const Video *video, GError **error)
{
  g_auto (GStrv) groups = g_key_file_get_groups (self->marker, NULL);

  if (!g_file_test (self->folder, G_FILE_TEST_IS_DIR) || is_same_file (video->path, self->folder))
    return TRUE;

  for (char **group = groups; *group; group++) {
    g_autofree char *source = recorded (self, *group, "source");
    g_autofree char *path = g_uri_unescape_string (source, NULL);

    if (*source && !is_from_this_video (self, self->marker, *group) &&
        !(path && is_same_file (path, self->folder)))
      return FAIL (error,
          "%s holds the output of another video, %s. Rename one, choose another -o, or delete that "
          "folder",
          self->folder, source);
  }
  return TRUE;
}

/* Sets is_finished, or refuses to replace what the marker records. */
static gboolean
consult_marker (Store *self, const Video *video, GError **error)
{
  g_autofree char *text = NULL;
  gsize size;

  if (!g_file_get_contents (self->marker_path, &text, &size, NULL))
    return TRUE;

  /* denseflow's markers are empty, and vouch for whichever series we have no record of. */
  if (size == 0)
    g_key_file_set_boolean (self->marker, DENSEFLOW_GROUP, "finished", TRUE);
  else
    g_key_file_load_from_data (self->marker, text, size, G_KEY_FILE_NONE, NULL);

  if (!check_owner (self, video, error))
    return FALSE;
  if (!has_file (self, 0))
    return TRUE;

  int count = g_key_file_get_integer (self->marker, self->group, "count", NULL);
  if (count <= 0) {
    self->is_finished = !self->options->force && video->line > 0 &&
        g_key_file_has_group (self->marker, DENSEFLOW_GROUP) &&
        !g_key_file_has_group (self->marker, self->group);
    return TRUE;
  }

  g_autofree char *settings = recorded (self, self->group, "settings");
  g_autofree char *fingerprint = recorded (self, self->group, "fingerprint");
  gboolean same_video = g_str_equal (fingerprint, self->fingerprint);
  gboolean same_settings = g_str_equal (settings, self->settings);

  if (self->options->force)
    return TRUE;
  if (!same_settings && video->line > 0)
    return FAIL (error, "%s was extracted with %s, not %s. Use those, or replace it with -f",
        self->folder, settings, self->settings);

  self->is_finished = same_video && same_settings && has_every_file (self, count);
  return TRUE;
}

/* Whose output a marker records. */
typedef enum {
  OWNER_NONE,
  OWNER_THIS,
  OWNER_OTHER,
} Owner;

static Owner
find_owner (const Store *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->options->output, ".done", name, NULL);
  g_autoptr (GKeyFile) marker = g_key_file_new ();
  Owner owner = OWNER_NONE;

  g_key_file_load_from_file (marker, path, G_KEY_FILE_NONE, NULL);

  g_auto (GStrv) groups = g_key_file_get_groups (marker, NULL);
  for (char **group = groups; *group; group++) {
    if (is_from_this_video (self, marker, *group))
      return OWNER_THIS;
    if (g_key_file_has_key (marker, *group, "source", NULL))
      owner = OWNER_OTHER;
  }
  return owner;
}

/* A folder keeps its extension where its output has that name already, as all that 0.1 wrote has,
 * and where the name without it is taken. */
static const char *
choose_name (const Store *self, const Video *video)
{
  if (video->whole_name &&
      (find_owner (self, video->whole_name) == OWNER_THIS ||
          find_owner (self, video->name) == OWNER_OTHER))
    return video->whole_name;
  return video->name;
}

Store *
store_open (const Options *options, const Video *video, const GPtrArray *files, GError **error)
{
  g_autoptr (Store) self = g_new0 (Store, 1);
  g_autofree char *real = realpath (video->path, NULL);

  self->options = options;
  self->lock = -1;
  self->marker = g_key_file_new ();
  self->source =
      g_uri_escape_string (real ?: video->path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " []", TRUE);
  self->settings = describe_settings (options);
  name_series (self);
  if (!(self->fingerprint = video_fingerprint (files, error)))
    return NULL;

  const char *name = choose_name (self, video);
  self->folder = g_build_filename (options->output, name, NULL);
  self->marker_path = g_build_filename (options->output, ".done", name, NULL);

  if (options->step == 0 && is_same_file (video->path, self->folder)) {
    g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
        "Writing its frames to %s would replace them. Choose another -o, or give -s=1 for flow",
        self->folder);
    return NULL;
  }
  if (!lock_name (self, name, error) || !consult_marker (self, video, error))
    return NULL;
  if (!self->is_finished && !(store_discard (self, error) && make_folder (self->staging, error)))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
store_is_finished (const Store *self)
{
  return self->is_finished;
}

gboolean
store_write (Store *self, int series, int index, GBytes *contents, GError **error)
{
  g_autofree char *path = file_path (self, self->staging, series, index);

  return write_file (path, g_bytes_get_data (contents, NULL), g_bytes_get_size (contents), error);
}

gboolean
store_discard (Store *self, GError **error)
{
  return clear_folder (self, self->staging, error);
}

static gboolean
save_marker (const Store *self, GError **error)
{
  gsize size;
  g_autofree char *text = g_key_file_to_data (self->marker, &size, NULL);
  g_autofree char *temporary = g_build_filename (self->staging, "marker", NULL);

  if (size == 0)
    return delete_file (self->marker_path, error);
  return make_folder (self->staging, error) && write_file (temporary, text, size, error) &&
      make_parent (self->marker_path, error) && move (temporary, self->marker_path, error);
}

/* Into a folder that has other files. The first file is the first to go and the last to come. */
static gboolean
merge (const Store *self, int count, GError **error)
{
  g_autofree char *first = file_path (self, self->folder, 0, 0);

  if (!delete_file (first, error) || !clear_folder (self, self->folder, error))
    return FALSE;

  for (int index = count - 1; index >= 0; index--) {
    for (int series = self->prefixes[1] ? 1 : 0; series >= 0; series--) {
      g_autofree char *from = file_path (self, self->staging, series, index);
      g_autofree char *to = file_path (self, self->folder, series, index);

      if (!move (from, to, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
store_commit (Store *self, int count, GError **error)
{
  g_key_file_remove_group (self->marker, self->group, NULL);

  /* If this is cut short, denseflow's word must not stand for it. */
  if (g_key_file_has_group (self->marker, DENSEFLOW_GROUP))
    g_key_file_set_integer (self->marker, self->group, "count", 0);
  if (!save_marker (self, error) || !make_parent (self->folder, error) ||
      !(g_file_test (self->folder, G_FILE_TEST_IS_DIR) ? merge (self, count, error)
                                                       : move (self->staging, self->folder, error)))
    return FALSE;

  g_key_file_set_string (self->marker, self->group, "source", self->source);
  g_key_file_set_string (self->marker, self->group, "fingerprint", self->fingerprint);
  g_key_file_set_string (self->marker, self->group, "settings", self->settings);
  g_key_file_set_integer (self->marker, self->group, "count", count);
  return save_marker (self, error);
}

void
store_free (Store *self)
{
  if (self->has_lock && clear_folder (self, self->staging, NULL))
    rmdir (self->staging);
  if (self->lock >= 0)
    close (self->lock);

  g_key_file_unref (self->marker);
  g_free (self->folder);
  g_free (self->marker_path);
  g_free (self->staging);
  g_free (self->prefixes[0]);
  g_free (self->prefixes[1]);
  g_free (self->group);
  g_free (self->source);
  g_free (self->fingerprint);
  g_free (self->settings);
  g_free (self);
}
