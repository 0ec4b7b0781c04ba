/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/node.h"

#include <math.h>
#include <string.h>

/* Far beyond any lens, and far within what the kernels' floats hold. */
#define MAX_MAGNITUDE 1e10

static char *
make_key (const char *name)
{
  char *key = g_malloc (strlen (name) + 1), *end = key;

  for (; *name; name++) {
    if (g_ascii_isalnum (*name))
      *end++ = g_ascii_tolower (*name);
  }
  *end = 0;
  return key;
}

CuvNode *
cuv_node_new (CuvNode *parent, const char *name, int line)
{
  CuvNode *node = g_new (CuvNode, 1);

  *node = (CuvNode){ .name = g_strdup (name),
    .key = make_key (name),
    .line = line,
    .parent = parent,
    .item = parent ? parent->n_items : 0,
    .children = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_node_free),
    .words = g_ptr_array_new_with_free_func (g_free) };
  if (parent)
    g_ptr_array_add (parent->children, node);
  return node;
}

void
cuv_node_free (CuvNode *node)
{
  g_free (node->name);
  g_free (node->key);
  g_ptr_array_unref (node->children);
  g_ptr_array_unref (node->words);
  g_free (node);
}

gboolean
cuv_node_refuse (const CuvNode *node, GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *problem = g_strdup_vprintf (format, args);
  va_end (args);

  g_set_error (
      error, CUV_ERROR, CUV_ERROR_SETTINGS, "line %d: %.40s %s", node->line, node->name, problem);
  return FALSE;
}

const char *
cuv_node_word (const CuvNode *node)
{
  return node && node->words->len == 1 ? node->words->pdata[0] : "";
}

const GPtrArray *
cuv_node_words (const CuvNode *node)
{
  const CuvNode *data = cuv_section_peek (CUV_SECTION (node), CUV_KEYS ("data"));

  return (data ? data : node)->words;
}

gboolean
cuv_word_is (const char *word, const char *const *keys)
{
  g_autofree char *key = make_key (word);

  return g_strv_contains (keys, key);
}

gboolean
cuv_section_matches (CuvSection section, const CuvNode *child, const char *const *keys)
{
  if ((section.item && child->item != section.item) ||
      !g_str_has_prefix (child->key, section.prefix))
    return FALSE;

  const char *rest = child->key + strlen (section.prefix);
  for (; *keys; keys++) {
    if (g_str_has_prefix (rest, *keys) && g_str_equal (rest + strlen (*keys), section.suffix))
      return TRUE;
  }
  return FALSE;
}

const CuvNode *
cuv_section_peek (CuvSection section, const char *const *keys)
{
  for (guint i = 0; i < section.node->children->len; i++) {
    if (cuv_section_matches (section, section.node->children->pdata[i], keys))
      return section.node->children->pdata[i];
  }
  return NULL;
}

gboolean
cuv_section_find (
    CuvSection section, const char *const *keys, const CuvNode **found, GError **error)
{
  *found = cuv_section_peek (section, keys);
  for (guint i = 0; *found && i < section.node->children->len; i++) {
    const CuvNode *child = section.node->children->pdata[i];

    if (child != *found && cuv_section_matches (section, child, keys))
      return cuv_node_refuse (child, error, "repeats %.40s from line %d. Keep one of them",
          (*found)->name, (*found)->line);
  }
  return TRUE;
}

static gboolean
refuse_word (const CuvNode *node, const char *word, GError **error)
{
  if (g_str_equal (word, CUV_NODE_ALIAS))
    return cuv_node_refuse (node, error, "refers to another key with a *. Write its numbers out");
  if (g_regex_match_simple ("^(\\$base64\\$)?\\w{4}ICAgICAg", word, 0, 0))
    return cuv_node_refuse (
        node, error, "is saved as base64. Save it without OpenCV's BASE64 flag");
  if (g_regex_match_simple ("^[-+]?\\d+,\\d", word, 0, 0))
    return cuv_node_refuse (node, error,
        "holds \"%.40s\". Write decimals with a point, and no comma within a number", word);
  return cuv_node_refuse (node, error, "holds \"%.40s\", which is not a number between -%g and %g",
      word, MAX_MAGNITUDE, MAX_MAGNITUDE);
}

static gboolean
parse_words (const GPtrArray *words, CuvValues *values, GError **error)
{
  values->count = words->len;
  for (guint i = 0; i < MIN (words->len, CUV_MAX_VALUES); i++) {
    const char *word = words->pdata[i];
    char *end;

    values->at[i] = g_ascii_strtod (word, &end);
    if (end == word || *end || !(fabs (values->at[i]) <= MAX_MAGNITUDE))
      return refuse_word (values->node, word, error);
  }
  return TRUE;
}

gboolean
cuv_section_read (CuvSection section, const char *const *keys, CuvValues *values, GError **error)
{
  const CuvNode *data;
  CuvValues rows, cols;

  *values = (CuvValues){ 0 };
  if (!cuv_section_find (section, keys, &values->node, error))
    return FALSE;
  if (!values->node)
    return TRUE;

  CuvSection matrix = CUV_SECTION (values->node);
  if (cuv_section_peek (matrix, CUV_KEYS ("args")) && cuv_section_peek (matrix, CUV_KEYS ("state")))
    return cuv_node_refuse (
        values->node, error, "is a pickled NumPy array. Save it as a list, with tolist()");
  if (!cuv_section_find (matrix, CUV_KEYS ("data"), &data, error) ||
      !parse_words ((data ? data : values->node)->words, values, error) ||
      !cuv_section_read (matrix, CUV_KEYS ("rows"), &rows, error) ||
      !cuv_section_read (matrix, CUV_KEYS ("cols"), &cols, error))
    return FALSE;
  if (rows.node && cols.node && rows.at[0] * cols.at[0] != values->count)
    return cuv_node_refuse (values->node, error, "is %gx%g, but its data has %u numbers",
        rows.at[0], cols.at[0], values->count);
  return TRUE;
}

gboolean
cuv_section_read_one (CuvSection section, const char *const *keys, CuvValues *value, GError **error)
{
  return cuv_section_read (section, keys, value, error) &&
      (!value->node || value->count == 1 ||
          cuv_node_refuse (value->node, error, "has %u numbers, but needs 1", value->count));
}

gboolean
cuv_values_are_zero (const CuvValues *values, guint first)
{
  for (guint i = first; i < CUV_MAX_VALUES; i++) {
    if (values->at[i] != 0)
      return FALSE;
  }
  return values->count <= CUV_MAX_VALUES;
}
