/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/list.h"

#include <string.h>

#include "tools/extract/error.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Windows PowerShell's `>` writes UTF-16. Other bytes stay, as names need not be UTF-8. */
static char *
decode (const char *data, gsize size, GError **error)
{
  g_autofree char *converted = NULL;

  if (size >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0)) {
    converted = g_convert (data, (gssize) size, "UTF-8", "UTF-16", NULL, &size, NULL);
    data = converted;
  }
  if (data && !memchr (data, '\0', size))
    return g_strndup (data, size);

  g_set_error_literal (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
      "It is not text. Save it as UTF-8, with one path on each line");
  return NULL;
}

static void
clear_line (gpointer line)
{
  g_free (((ListLine *) line)->text);
}

static gsize
blank_length (const char *text)
{
  return g_ascii_isspace (*text) ? 1 : strncmp (text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static char *
trim (const char *text)
{
  while (blank_length (text))
    text += blank_length (text);

  const char *end = text;
  for (const char *at = text; *at; at += MAX (blank_length (at), 1)) {
    if (!blank_length (at))
      end = at + 1;
  }
  return g_strndup (text, end - text);
}

GArray *
list_parse (const char *data, gsize size, GError **error)
{
  g_autofree char *text = decode (data, size, error);

  if (!text)
    return NULL;

  GArray *lines = g_array_new (FALSE, FALSE, sizeof (ListLine));
  g_array_set_clear_func (lines, clear_line);

  int number = 1;
  for (const char *at = text; *at; number++) {
    /* On any line, because lists get concatenated. */
    if (strncmp (at, UTF8_MARK, strlen (UTF8_MARK)) == 0)
      at += strlen (UTF8_MARK);

    gsize length = strcspn (at, "\r\n");
    ListLine line = { number, g_strndup (at, length) };
    g_autofree char *trimmed = trim (line.text);

    if (*trimmed)
      g_array_append_val (lines, line);
    else
      g_free (line.text);

    at += length;
    at += *at == '\r';
    at += *at == '\n';
  }
  return lines;
}

static char *
unquote (const char *text)
{
  gsize length = strlen (text);

  if (length > 2 && strchr ("\"'", text[0]) && text[length - 1] == text[0])
    return g_strndup (text + 1, length - 2);
  return NULL;
}

static char *
from_windows_1252 (const char *text)
{
  if (g_utf8_validate (text, -1, NULL))
    return NULL;
  return g_convert (text, -1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
}

static char *
with_slashes (const char *text)
{
  return g_strdelimit (g_strdup (text), "\\", '/');
}

static char *
composed (const char *text)
{
  return g_utf8_validate (text, -1, NULL) ? g_utf8_normalize (text, -1, G_NORMALIZE_NFC) : NULL;
}

/* As macOS spells accents. */
static char *
decomposed (const char *text)
{
  return g_utf8_validate (text, -1, NULL) ? g_utf8_normalize (text, -1, G_NORMALIZE_NFD) : NULL;
}

GPtrArray *
list_spellings (const char *line)
{
  static char *(*const changes[]) (
      const char *) = { from_windows_1252, trim, unquote, with_slashes, composed, decomposed };
  GPtrArray *spellings = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (spellings, g_strdup (line));
  for (guint i = 0; i < G_N_ELEMENTS (changes) && strlen (line) < PATH_MAX; i++) {
    g_autofree char *changed = changes[i](line);

    if (changed && *changed && !g_str_equal (changed, line)) {
      line = changed;
      g_ptr_array_add (spellings, g_steal_pointer (&changed));
    }
  }
  return spellings;
}

char *
list_resolve (const char *line, const char *list_folder)
{
  g_autoptr (GPtrArray) spellings = list_spellings (line);

  for (int beside_list = 0; beside_list < 2; beside_list++) {
    for (guint i = 0; i < spellings->len; i++) {
      const char *spelling = spellings->pdata[i];
      g_autofree char *path = beside_list && !g_path_is_absolute (spelling)
          ? g_build_filename (list_folder, spelling, NULL)
          : g_strdup (spelling);

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
  }

  /* A name may start with # too, so a comment is known only once there is no such file. */
  g_autofree char *trimmed = trim (line);
  return *trimmed == '#' ? NULL : g_steal_pointer (&trimmed);
}
