/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever cuv-extract's list holds, it gives numbered lines that name something, or an error. */
#include "tools/extract/list.h"

#include "tests/fuzz/fuzz.h"

static void
check_line (const char *line)
{
  g_autoptr (GPtrArray) spellings = list_spellings (line);

  g_assert_null (strpbrk (line, "\r\n"));
  g_assert_cmpstr (spellings->pdata[0], ==, line);
  for (guint i = 0; i < spellings->len; i++)
    g_assert_cmpstr (spellings->pdata[i], !=, "");
}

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
    check_line (line->text);
  }
  return 0;
}
