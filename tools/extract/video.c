/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/video.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/extract/error.h"
#include "tools/extract/list.h"

#define SAMPLE_BYTES 16384

static gboolean
has_extension (const char *path, const char *extension)
{
  const char *dot = strrchr (path, '.');

  return dot && g_ascii_strcasecmp (dot + 1, extension) == 0;
}

static void
video_free (gpointer data)
{
  Video *self = data;

  g_free (self->path);
  g_free (self->name);
  g_free (self->whole_name);
  g_clear_error (&self->error);
  g_free (self);
}

/* The last part of @path, looking through "." and "..". */
static char *
last_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *real = NULL;

  if ((g_str_equal (name, ".") || g_str_equal (name, "..")) && (real = realpath (path, NULL)))
    return g_path_get_basename (real);
  return g_steal_pointer (&name);
}

static gboolean
set_name (Video *self, gboolean with_class, GError **error)
{
  g_autofree char *stem = last_name (self->path);
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *class = NULL;
  char *dot = strrchr (stem, '.');

  if (with_class && !g_str_equal (folder, "."))
    class = last_name (folder);

  /* Such names could be .done, or lead out of the output folder. */
  if (strchr ("./", *stem) || (class && strchr ("./", *class)))
    return FAIL (error, "Its output would be a hidden folder. Rename it");

  /* denseflow drops a folder's extension too. */
  if (dot && self->is_folder)
    self->whole_name = g_build_filename (class ?: "", stem, NULL);
  if (dot)
    *dot = '\0';
  self->name = g_build_filename (class ?: "", stem, NULL);
  return TRUE;
}

static gboolean
inspect (Video *self, const Options *options, GError **error)
{
  struct stat info;

  if (stat (self->path, &info) != 0) {
    if (errno != ENOENT)
      return FAIL (error, "%s", g_strerror (errno));
    return FAIL (error, "No such file or folder: \"%s\"%s", self->path,
        self->line ? ". A line is taken as written, with any spaces, quotes or backslashes" : "");
  }
  self->is_folder = S_ISDIR (info.st_mode);
  if (!self->is_folder && !S_ISREG (info.st_mode))
    return FAIL (error, "It is neither a file nor a folder");
  if (!self->is_folder && options->input_frames)
    return FAIL (error, "It is not a folder of frames. Leave out --if");

  /* denseflow keeps classes only for lists, and scripts rely on where it writes. */
  return set_name (self, options->class_folder && self->line > 0, error);
}

static Video *
video_new (const Options *options, const char *path, int line)
{
  Video *self = g_new0 (Video, 1);

  self->path = g_strdup (path);
  self->line = line;
  for (gsize end = strlen (path); end > 1 && path[end - 1] == '/'; end--)
    self->path[end - 1] = '\0';
  inspect (self, options, &self->error);
  return self;
}

gboolean
is_same_file (const char *a, const char *b)
{
  struct stat first, second;

  return stat (a, &first) == 0 && stat (b, &second) == 0 && first.st_dev == second.st_dev &&
      first.st_ino == second.st_ino;
}

/* denseflow would write the folders take.1 and take.2 over each other. These keep their names. */
static void
keep_folders_apart (const GPtrArray *videos)
{
  g_autoptr (GHashTable) firsts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < videos->len; i++) {
    Video *video = videos->pdata[i];
    const Video *first = video->name ? g_hash_table_lookup (firsts, video->name) : NULL;

    if (video->name && !first)
      g_hash_table_insert (firsts, video->name, video);
    else if (first && !is_same_file (first->path, video->path))
      g_hash_table_add (shared, g_strdup (video->name));
  }

  for (guint i = 0; i < videos->len; i++) {
    Video *video = videos->pdata[i];

    if (video->whole_name && g_hash_table_contains (shared, video->name)) {
      g_free (video->name);
      video->name = g_steal_pointer (&video->whole_name);
    }
  }
}

/* Moves the @listed videos to @videos, each only once. The first to have a name keeps it. */
static void
settle_names (const Options *options, const GPtrArray *listed, GPtrArray *videos)
{
  g_autoptr (GHashTable) owners = g_hash_table_new (g_str_hash, g_str_equal);

  keep_folders_apart (listed);
  for (guint i = 0; i < listed->len; i++) {
    Video *video = listed->pdata[i];
    const Video *owner = video->name ? g_hash_table_lookup (owners, video->name) : NULL;

    if (owner && is_same_file (owner->path, video->path)) {
      video_free (video);
      continue;
    }
    if (owner)
      g_set_error (&video->error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
          "%s is also named \"%s\". Rename one%s", owner->path, video->name,
          options->class_folder ? "" : ", or keep their folders apart with --cf");
    else if (video->name)
      g_hash_table_insert (owners, video->name, video);

    g_prefix_error (&video->error, "Line %d of %s: ", video->line, options->input);
    g_ptr_array_add (videos, video);
  }
}

static gboolean
read_list (const Options *options, GPtrArray *videos, GError **error)
{
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();
  g_autofree char *folder = g_path_get_dirname (options->input), *data = NULL;
  gsize size;

  if (!g_file_get_contents (options->input, &data, &size, error))
    return FALSE;

  g_autoptr (GArray) lines = list_parse (data, size, error);
  if (!lines) {
    g_prefix_error (error, "%s: ", options->input);
    return FALSE;
  }

  for (guint i = 0; i < lines->len; i++) {
    const ListLine *line = &g_array_index (lines, ListLine, i);
    g_autofree char *path = list_resolve (line->text, folder);

    if (path)
      g_ptr_array_add (listed, video_new (options, path, line->number));
  }
  settle_names (options, listed, videos);
  return videos->len > 0 || FAIL (error, "%s lists no videos", options->input);
}

GPtrArray *
video_plan (const Options *options, GError **error)
{
  g_autoptr (GPtrArray) videos = g_ptr_array_new_with_free_func (video_free);

  if (!has_extension (options->input, "txt"))
    g_ptr_array_add (videos, video_new (options, options->input, 0));
  else if (!read_list (options, videos, error))
    return NULL;

  GPtrArray *shard = g_ptr_array_new_with_free_func (video_free);
  g_ptr_array_set_free_func (videos, NULL);
  for (guint i = 0; i < videos->len; i++) {
    if (i % options->shards == (guint) options->shard)
      g_ptr_array_add (shard, videos->pdata[i]);
    else
      video_free (videos->pdata[i]);
  }
  return shard;
}

/* 9.jpg comes before 10.jpg. */
static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

typedef enum {
  KIND_JPEG,
  KIND_PNG,
  KIND_BMP,
  KIND_TIFF,
  KIND_NONE,
} Kind;

static Kind
kind_of_frame (const char *name)
{
  static const struct {
    const char *extension;
    Kind kind;
  } extensions[] = {
    { "jpg", KIND_JPEG },
    { "jpeg", KIND_JPEG },
    { "png", KIND_PNG },
    { "bmp", KIND_BMP },
    { "tif", KIND_TIFF },
    { "tiff", KIND_TIFF },
  };

  /* Flow is often written beside its frames. */
  if (*name == '.' || g_str_has_prefix (name, "flow_x_") || g_str_has_prefix (name, "flow_y_"))
    return KIND_NONE;

  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++) {
    if (has_extension (name, extensions[i].extension))
      return extensions[i].kind;
  }
  return KIND_NONE;
}

/* BMP and TIFF files count only where there is no JPEG or PNG. */
static gboolean
choose_kind (GDir *dir, Kind *kind, GError **error)
{
  gboolean has[KIND_NONE + 1] = { 0 };

  for (const char *name; (name = g_dir_read_name (dir));)
    has[kind_of_frame (name)] = TRUE;
  for (*kind = 0; *kind < KIND_NONE && !has[*kind];)
    ++*kind;

  if (*kind == KIND_NONE)
    return FAIL (
        error, "The folder holds no JPEG, PNG, BMP or TIFF frames. For videos, give a .txt list");
  if ((*kind == KIND_JPEG && has[KIND_PNG]) || (*kind == KIND_BMP && has[KIND_TIFF]))
    return FAIL (error, "The folder holds both %s files. Keep only the frames in it",
        *kind == KIND_JPEG ? "JPEG and PNG" : "BMP and TIFF");
  return TRUE;
}

static GPtrArray *
find_frames (const char *folder, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  Kind kind;

  if (!dir || !choose_kind (dir, &kind, error))
    return NULL;

  GPtrArray *frames = g_ptr_array_new_with_free_func (g_free);
  g_dir_rewind (dir);
  for (const char *name; (name = g_dir_read_name (dir));) {
    if (kind_of_frame (name) == kind)
      g_ptr_array_add (frames, g_build_filename (folder, name, NULL));
  }
  g_ptr_array_sort (frames, compare_names);
  return frames;
}

GPtrArray *
video_files (const Video *self, GError **error)
{
  if (self->is_folder)
    return find_frames (self->path, error);

  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (files, g_strdup (self->path));
  return files;
}

/* Hashes the start of the first file, the middle of the middle one, the end of the last, and every
 * file's size. Markers store the result: a change here makes every finished video look new. */
char *
video_fingerprint (const GPtrArray *files, GError **error)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);

  for (guint i = 0; i < 3; i++) {
    const char *path = files->pdata[(files->len - 1) * i / 2];
    int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    off_t size = fd < 0 ? -1 : lseek (fd, 0, SEEK_END);
    guchar sample[SAMPLE_BYTES];
    ssize_t length =
        size < 0 ? -1 : pread (fd, sample, sizeof sample, MAX (size - SAMPLE_BYTES, 0) * i / 2);
    int failure = errno;

    if (fd >= 0)
      close (fd);
    if (length < 0) {
      g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "Cannot read %s: %s", path,
          g_strerror (failure));
      return NULL;
    }

    g_autofree char *sizes = g_strdup_printf ("%u %lld ", files->len, (long long) size);
    g_checksum_update (sum, (guchar *) sizes, -1);
    g_checksum_update (sum, sample, length);
  }

  for (guint i = 0; i < files->len; i++) {
    GStatBuf status;
    gint64 size = GINT64_TO_LE (g_stat (files->pdata[i], &status) == 0 ? status.st_size : -1);

    g_checksum_update (sum, (guchar *) &size, sizeof size);
  }
  return g_strdup (g_checksum_get_string (sum));
}
