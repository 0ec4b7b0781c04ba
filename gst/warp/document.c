/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/document.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <yaml.h>

#include "gst/warp/readers/ost.h"

/* Room for a calibration that also lists the corners of some hundred chessboards. */
#define MAX_MEGABYTES 4
#define MAX_DEPTH 32

#define SPACE " \r\n"
#define FAIL(...) g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, __VA_ARGS__)

/* The collections, or elements, that are open. */
typedef struct {
  struct {
    CuvNode *node;
    gboolean is_mapping;
    CuvNode *key; /* in a mapping: the one that waits for its value */
  } levels[MAX_DEPTH];
  int top;
} Stack;

static gboolean
push (Stack *stack, CuvNode *node, gboolean is_mapping, int line, GError **error)
{
  if (stack->top + 1 == MAX_DEPTH) {
    FAIL ("line %d is nested more than %d deep", line, MAX_DEPTH - 1);
    return FALSE;
  }
  node->n_items += is_mapping;
  stack->top++;
  stack->levels[stack->top].node = node;
  stack->levels[stack->top].is_mapping = is_mapping;
  stack->levels[stack->top].key = NULL;
  return TRUE;
}

static gboolean
add_yaml_event (Stack *stack, const yaml_event_t *event, GError **error)
{
  CuvNode *node = stack->levels[stack->top].node, **key = &stack->levels[stack->top].key;
  const char *text =
      event->type == YAML_SCALAR_EVENT ? (char *) event->data.scalar.value : CUV_NODE_ALIAS;
  int line = (int) event->start_mark.line + 1;

  switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
      if (stack->levels[stack->top].is_mapping && !*key)
        *key = cuv_node_new (node, text, line);
      else
        g_ptr_array_add ((*key ? (CuvNode *) g_steal_pointer (key) : node)->words, g_strdup (text));
      return TRUE;
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
      return push (stack, *key ? g_steal_pointer (key) : node,
          event->type == YAML_MAPPING_START_EVENT, line, error);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      g_assert (stack->top > 0);
      stack->top--;
      return TRUE;
    default:
      return TRUE;
  }
}

/* libyaml's own messages are in the terms of its grammar. */
static void
explain_yaml_error (const yaml_parser_t *parser, GError **error)
{
  const char *context = parser->context ? parser->context : "";
  size_t line = parser->problem_mark.line + 1, start = parser->context_mark.line + 1;

  if (parser->error == YAML_READER_ERROR)
    FAIL ("it is not text: there is a control character at byte %zu", parser->problem_offset);
  else if (strstr (context, "flow sequence"))
    FAIL ("line %zu: a comma or the closing ] is missing in the list from line %zu", line, start);
  else if (strstr (context, "flow mapping"))
    FAIL (
        "line %zu: a comma or the closing } is missing in the section from line %zu", line, start);
  else if (strstr (context, "flow node"))
    FAIL ("line %zu: a value is missing, or the file is cut short", line);
  else if (strstr (context, "quoted scalar"))
    FAIL ("line %zu: the text in quotes is not closed, or has a \\ that should be \\\\", start);
  else
    FAIL ("line %zu is not a \"key: value\" that lines up with the keys round it. %s",
        strstr (context, "simple key") ? start : line, CUV_DOCUMENT_KINDS);
}

static gboolean
parse_yaml (Stack *stack, const char *text, GError **error)
{
  yaml_parser_t parser;
  yaml_event_t event;
  gboolean ok = TRUE;

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guint8 *) text, strlen (text));
  while (ok && (ok = yaml_parser_parse (&parser, &event)) && event.type != YAML_STREAM_END_EVENT) {
    ok = add_yaml_event (stack, &event, error);
    yaml_event_delete (&event);
  }

  if (parser.error)
    explain_yaml_error (&parser, error);
  yaml_parser_delete (&parser);
  return ok;
}

static void
start_element (GMarkupParseContext *context, const char *name, const char **attribute_names,
    const char **attribute_values, gpointer data, GError **error)
{
  Stack *stack = data;
  CuvNode *parent = stack->levels[stack->top].node;
  int line;

  /* OpenCV names the items of a list "_", and wraps the file in an element that says nothing. */
  gboolean is_item = g_str_equal (name, "_");
  gboolean is_nameless = is_item || g_str_equal (name, "opencv_storage");

  g_markup_parse_context_get_position (context, &line, NULL);
  push (stack, is_nameless ? parent : cuv_node_new (parent, name, line), is_item, line, error);
}

static void
end_element (GMarkupParseContext *context, const char *name, gpointer data, GError **error)
{
  ((Stack *) data)->top--;
}

static void
add_text (GMarkupParseContext *context, const char *text, gsize size, gpointer data, GError **error)
{
  Stack *stack = data;
  g_autofree char *copy = g_strndup (text, size);
  char *rest = NULL;

  for (char *word = strtok_r (copy, SPACE "\"", &rest); word;
       word = strtok_r (NULL, SPACE "\"", &rest))
    g_ptr_array_add (stack->levels[stack->top].node->words, g_strdup (word));
}

static gboolean
parse_xml (Stack *stack, const char *text, GError **error)
{
  static const GMarkupParser parser = { start_element, end_element, add_text };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, stack, NULL);
  g_autoptr (GError) problem = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &problem) &&
      g_markup_parse_context_end_parse (context, &problem))
    return TRUE;
  if (problem->domain == CUV_ERROR) {
    FAIL ("%s", problem->message);
    return FALSE;
  }

  const CuvNode *open = stack->levels[stack->top].node;
  int line;

  g_markup_parse_context_get_position (context, &line, NULL);
  if (open->parent)
    FAIL ("line %d: the XML is damaged or cut short, inside the <%.40s> from line %d", line,
        open->name, open->line);
  else
    FAIL ("line %d: the XML is damaged or cut short", line);
  return FALSE;
}

/* JSON is YAML, but for its surrogate pairs and OpenCV's \' and // comments. Directives go too:
 * OpenCV has one of its own, and libyaml takes quadratic time over many. Blanking keeps the line
 * numbers. */
static void
blank_what_is_not_yaml (char *text)
{
  gboolean quoted = FALSE;

  for (char *p = text; *p; p++) {
    if (*p == '\n')
      quoted = FALSE;
    else if (*p == '"')
      quoted = !quoted;
    else if (quoted && (g_ascii_strncasecmp (p, "\\ud", 3) == 0 || strncmp (p, "\\'", 2) == 0))
      *p = ' ';
    else if (quoted)
      p += p[0] == '\\' && p[1];
    else if ((p == text || strchr (SPACE ",", p[-1])) &&
        (strncmp (p, "%YAML", 5) == 0 || strncmp (p, "%TAG", 4) == 0 || strncmp (p, "//", 2) == 0))
      memset (p, ' ', strcspn (p, "\r\n"));
  }
}

/* OpenCV needs no space after a key's colon, and ORB-SLAM's settings rely on that. */
static char *
add_spaces_after_keys (const char *text)
{
  GString *result = g_string_new (NULL);

  while (*text) {
    const char *key = text + strspn (text, SPACE);
    const char *end = key + strspn (key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.");
    gboolean is_tight = g_ascii_isalpha (*key) && *end == ':' && !strchr (SPACE "/\\:", end[1]);

    end += is_tight;
    g_string_append_len (result, text, end - text);
    g_string_append (result, is_tight ? " " : "");
    text = end + strcspn (end, "\r\n");
    g_string_append_len (result, end, text - end);
  }
  return g_string_free (result, FALSE);
}

/* Editors indent with tabs, and web pages with no-break spaces. YAML takes neither for a space. */
static void
make_spaces_plain (char *text)
{
  for (const char *p = text; *p; p++) {
    gboolean no_break = p[0] == '\xc2' && p[1] == '\xa0';

    *text++ = no_break || *p == '\t' ? ' ' : *p;
    p += no_break;
  }
  *text = 0;
}

/* Notepad's encodings become UTF-8. Any other can only spoil a comment or a name. */
static char *
decode (const char *bytes, gsize size)
{
  if (g_str_has_prefix (bytes, "\xff\xfe") || g_str_has_prefix (bytes, "\xfe\xff"))
    return g_convert (bytes, size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  if (memchr (bytes, 0, size))
    return NULL;

  char *text = g_strdup (bytes + (g_str_has_prefix (bytes, "\xef\xbb\xbf") ? 3 : 0));
  for (char *p = text; !g_utf8_validate (p, -1, (const char **) &p);)
    *p = '?';
  return text;
}

static char *
read_text (const char *path, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autofree char *bytes = NULL;
  char *text = NULL;
  GStatBuf status;
  gsize size;

  if (g_stat (path, &status) != 0)
    FAIL ("%s", g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    FAIL ("it is not a regular file");
  else if (status.st_size > MAX_MEGABYTES << 20)
    FAIL ("it is larger than %d MB. Save the camera's parameters on their own", MAX_MEGABYTES);
  else if (!g_file_get_contents (path, &bytes, &size, &problem))
    FAIL ("%s", problem->message);
  else if (!(text = decode (bytes, size)))
    FAIL ("it is not text. Unpack it if it is an archive. Save NumPy's arrays and other kinds as "
          "YAML, XML or JSON");
  return text;
}

CuvNode *
cuv_document_read (const char *path, GError **error)
{
  g_autofree char *text = read_text (path, error);
  g_autoptr (CuvNode) root = cuv_node_new (NULL, "", 1);
  Stack stack = { { { root } } };

  if (!text)
    return NULL;

  gboolean has_tabs = strstr (text, "\n\t") != NULL;
  make_spaces_plain (text);
  if (text[strspn (text, SPACE)] == '<')
    return parse_xml (&stack, text, error) ? g_steal_pointer (&root) : NULL;

  if (cuv_ost_recognise (text)) {
    cuv_ost_parse (root, text);
    return g_steal_pointer (&root);
  }

  blank_what_is_not_yaml (text);
  g_autofree char *yaml = add_spaces_after_keys (text);
  if (parse_yaml (&stack, yaml, error))
    return g_steal_pointer (&root);
  if (has_tabs)
    g_prefix_error (error, "with each tab taken for one space, ");
  return NULL;
}
