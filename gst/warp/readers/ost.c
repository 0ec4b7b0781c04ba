/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/readers/ost.h"

#include <string.h>

gboolean
cuv_ost_recognise (const char *text)
{
  return g_regex_match_simple ("^ *+(\\[image\\]|camera matrix) *+(#|$)", text,
      G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A line is a [heading], or a key in words, or numbers for the last key, or a key and numbers. */
void
cuv_ost_parse (CuvNode *root, char *text)
{
  CuvNode *camera = cuv_node_new (root, "", 1), *key = NULL;
  char *next = text, *rest;

  for (int number = 1; *next; number++) {
    char *line = next;

    next += strcspn (next, "\r\n");
    next += g_str_has_prefix (next, "\r\n") ? 2 : *next != 0;
    line[strcspn (line, "#\r\n")] = 0;
    g_strstrip (line);

    /* A camera is its [image], perhaps [externals], and then a heading that names it. */
    if (*line == '[') {
      char *heading = g_strstrip (g_strdelimit (line, "[]", ' '));

      if (*camera->name || cuv_word_is (heading, CUV_KEYS ("image")))
        camera = cuv_node_new (root, "", number);
      if (!cuv_word_is (heading, CUV_KEYS ("image", "externals"))) {
        g_free (camera->name);
        camera->name = g_strdup (heading);
      }
      key = NULL;
      continue;
    }

    /* What the calibrator prints round the file, such as "K = [...]", is often pasted with it. */
    if (strpbrk (line, "=(*"))
      continue;

    gsize letters = strspn (line, G_CSET_a_2_z G_CSET_A_2_Z " _");
    if (letters > 0) {
      g_autofree char *name = g_strchomp (g_strndup (line, letters));

      key = cuv_node_new (camera, name, number);
    }
    for (char *word = strtok_r (line + letters, " ", &rest); key && word;
         word = strtok_r (NULL, " ", &rest))
      g_ptr_array_add (key->words, g_strdup (word));
  }
}
