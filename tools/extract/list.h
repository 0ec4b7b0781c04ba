/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of paths, one to a line, with any system's line ends, in UTF-8 or UTF-16. */
#pragma once

#include <glib.h>

typedef struct {
  int number; /* from 1 */
  char *text;
} ListLine;

/* An array of ListLine: the lines that are not blank. */
GArray *list_parse (const char *data, gsize size, GError **error);

/* @line as it is written, from the current folder or else from @list_folder. If there is no such
 * file: the line itself, or NULL for a comment. */
char *list_resolve (const char *line, const char *list_folder);
