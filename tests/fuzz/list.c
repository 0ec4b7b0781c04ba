/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever cuv-extract's list holds, it gives numbered lines that name something, or an error. */
#include "tools/extract/list.h"

#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) lines = list_parse ((const char *) data, size, &error);
  int last = 0;

  g_assert_true (!lines != !error);
  for (guint i = 0; lines && i < lines->len; i++) {
    const ListLine *line = &g_array_index (lines, ListLine, i);

    g_assert_cmpint (line->number, >, last);
    last = line->number;
    g_assert_cmpstr (line->text, !=, "");
    g_assert_null (strpbrk (line->text, "\r\n"));

    /* A line is the path as written, or a comment. */
    g_autofree char *path = list_resolve (line->text, ".");
    g_assert_true (path ? g_str_equal (path, line->text) : strchr (line->text, '#') != NULL);
  }
  return 0;
}
