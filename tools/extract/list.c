/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/list.h"

#include <string.h>

#include "tools/extract/error.h"

#define UTF8_MARK "\xef\xbb\xbf"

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

static const char *
skip_blanks (const char *text)
{
  return text + strspn (text, " \t\f\v");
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

    if (*skip_blanks (line.text))
      g_array_append_val (lines, line);
    else
      g_free (line.text);

    at += length;
    at += *at == '\r';
    at += *at == '\n';
  }
  return lines;
}

char *
list_resolve (const char *line, const char *list_folder)
{
  if (g_file_test (line, G_FILE_TEST_EXISTS))
    return g_strdup (line);

  g_autofree char *beside = g_build_filename (list_folder, line, NULL);
  if (!g_path_is_absolute (line) && g_file_test (beside, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&beside);

  /* A name may start with # too, so a comment is known only once there is no such file. */
  return *skip_blanks (line) == '#' ? NULL : g_strdup (line);
}
