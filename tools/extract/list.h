/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of paths, one to a line, however an editor or a shell has saved them. */
#pragma once

#include <glib.h>

typedef struct {
  int number; /* from 1 */
  char *text;
} ListLine;

/* An array of ListLine: the lines that are not blank. */
GArray *list_parse (const char *data, gsize size, GError **error);

/* The paths that @line may mean, the most literal first. */
GPtrArray *list_spellings (const char *line);

/* The first spelling of @line that exists, from the current folder or else from @list_folder.
 * If there is none: the line itself, or NULL for a comment. */
char *list_resolve (const char *line, const char *list_folder);
