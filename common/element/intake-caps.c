/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/intake-caps.h"

#include "common/element/caps.h"

#define RAW "video/x-raw"
#define MODE "interlace-mode"

static gboolean
is_raw (const CuvFormat *format)
{
  return g_str_equal (cuv_format_media_type (format), RAW);
}

/* The strings that the field @name allows, in order, which @s owns. NULL if it allows any. */
static GPtrArray *
get_choices (const GstStructure *s, const char *name)
{
  const GValue *value = gst_structure_get_value (s, name);

  if (!value)
    return NULL;

  GPtrArray *choices = g_ptr_array_new ();
  const gboolean is_list = GST_VALUE_HOLDS_LIST (value);

  for (guint i = 0; i < (is_list ? gst_value_list_get_size (value) : 1); i++) {
    const GValue *choice = is_list ? gst_value_list_get_value (value, i) : value;

    if (G_VALUE_HOLDS_STRING (choice) && g_value_get_string (choice))
      g_ptr_array_add (choices, (gpointer) g_value_get_string (choice));
  }
  return choices;
}

static gboolean
has_choice (GPtrArray *choices, const char *choice)
{
  return !choices || g_ptr_array_find_with_equal_func (choices, choice, g_str_equal, NULL);
}

static void
add_choice (GPtrArray *choices, const char *choice)
{
  if (!g_ptr_array_find_with_equal_func (choices, choice, g_str_equal, NULL))
    g_ptr_array_add (choices, (gpointer) choice);
}

static void
set_choices (GstStructure *s, const char *name, const GPtrArray *choices)
{
  g_auto (GValue) list = G_VALUE_INIT;

  g_value_init (&list, GST_TYPE_LIST);
  for (guint i = 0; i < choices->len; i++) {
    GValue choice = G_VALUE_INIT;

    g_value_set_string (g_value_init (&choice, G_TYPE_STRING), choices->pdata[i]);
    gst_value_list_append_and_take_value (&list, &choice);
  }
  gst_structure_set_value (
      s, name, choices->len == 1 ? gst_value_list_get_value (&list, 0) : &list);
}

/* Operators treat YUV and RGB differently, so the model counts for more than chroma or depth. */
static const CuvFormat *
find_nearest (const CuvFormat *from, const gboolean *is_declared)
{
  const CuvFormat *best = NULL;
  int least = G_MAXINT;

  for (CuvFormatId id = 0; id < CUV_N_PICTURE_FORMATS; id++) {
    const CuvFormat *to = cuv_format_get (id);
    int cost = cuv_format_cost (from, to) | (to->model != from->model ? CUV_COST_CHANGES_SIZE : 0);

    if (is_declared[id] && cost < least) {
      best = to;
      least = cost;
    }
  }
  return best;
}

/* Sets the element of @is_allowed for each raw format that @s allows. */
static void
mark_formats (const GstStructure *s, gboolean *is_allowed)
{
  g_autoptr (GPtrArray) names = get_choices (s, "format");

  for (CuvFormatId id = 0; gst_structure_has_name (s, RAW) && id < CUV_FORMAT_FIRST_BAYER; id++)
    is_allowed[id] |= is_raw (cuv_format_get (id)) && has_choice (names, cuv_format_get (id)->name);
}

void
cuv_intake_rules_init (CuvIntakeRules *self, GstCaps *declared)
{
  g_autoptr (GstCaps) fields = gst_caps_from_string (RAW ", " MODE " = interleaved");
  gboolean is_declared[CUV_N_FORMATS] = { 0 };

  *self = (CuvIntakeRules){ .takes_fields = gst_caps_can_intersect (declared, fields) };
  for (guint i = 0; i < gst_caps_get_size (declared); i++)
    mark_formats (gst_caps_get_structure (declared, i), is_declared);

  for (CuvFormatId id = 0; id < CUV_N_FORMATS; id++) {
    const CuvFormat *format = cuv_format_get (id);

    if (is_raw (format))
      self->becomes[id] = find_nearest (format->unpacked ?: format, is_declared);
  }
}

/* Whether what @s says about colour holds for only one of the two formats. */
static gboolean
outdates_color (const GstStructure *s, const CuvFormat *a, const CuvFormat *b)
{
  return a->model != b->model &&
      (gst_structure_has_field (s, "colorimetry") || gst_structure_has_field (s, "chroma-site"));
}

/* Takes @caps, and adds @s in the formats @names[0], and without its colour in @names[1]. */
static GstCaps *
merge_formats (GstCaps *caps, const GstStructure *s, GPtrArray *const names[2])
{
  for (int drops_color = 0; drops_color < 2; drops_color++) {
    if (names[drops_color]->len == 0)
      continue;

    GstStructure *copy = gst_structure_copy (s);

    set_choices (copy, "format", names[drops_color]);
    if (drops_color)
      gst_structure_remove_fields (copy, "colorimetry", "chroma-site", NULL);
    caps = gst_caps_merge_structure (caps, copy);
  }
  return caps;
}

static void
make_progressive (GstStructure *s)
{
  g_autoptr (GPtrArray) modes = get_choices (s, MODE);

  if (modes && has_choice (modes, "interleaved")) {
    g_autoptr (GPtrArray) whole = g_ptr_array_new ();

    for (guint i = 0; i < modes->len; i++)
      add_choice (
          whole, g_str_equal (modes->pdata[i], "interleaved") ? "progressive" : modes->pdata[i]);
    set_choices (s, MODE, whole);
    gst_structure_remove_field (s, "field-order");
  }
}

GstCaps *
cuv_intake_caps_inward (const CuvIntakeRules *self, GstCaps *caps)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstStructure) s = gst_structure_copy (gst_caps_get_structure (caps, i));

    if (!self->takes_fields)
      make_progressive (s);

    g_autoptr (GPtrArray) names = get_choices (s, "format");
    if (!names || !gst_structure_has_name (s, RAW)) {
      result = gst_caps_merge_structure (result, g_steal_pointer (&s));
      continue;
    }

    g_autoptr (GPtrArray) same_color = g_ptr_array_new (), new_color = g_ptr_array_new ();
    for (guint n = 0; n < names->len; n++) {
      const CuvFormat *from = cuv_format_from_name (names->pdata[n]);
      const CuvFormat *to = from ? self->becomes[from->id] : NULL;

      if (to)
        add_choice (outdates_color (s, from, to) ? new_color : same_color, to->name);
    }
    result = merge_formats (result, s, (GPtrArray *[]){ same_color, new_color });
  }
  return result;
}

static void
allow_fields (GstStructure *s)
{
  g_autoptr (GPtrArray) modes = get_choices (s, MODE);

  if (modes && gst_structure_has_name (s, RAW) && has_choice (modes, "progressive")) {
    add_choice (modes, "interleaved");
    set_choices (s, MODE, modes);
  }
}

GstCaps *
cuv_intake_caps_outward (const CuvIntakeRules *self, GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps), *others = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (result); i++) {
    GstStructure *s = gst_caps_get_structure (result, i);
    g_autoptr (GPtrArray) same_color = g_ptr_array_new (), new_color = g_ptr_array_new ();
    gboolean is_allowed[CUV_N_FORMATS] = { 0 };

    if (!self->takes_fields)
      allow_fields (s);

    mark_formats (s, is_allowed);
    for (CuvFormatId id = 0; id < CUV_N_FORMATS; id++) {
      const CuvFormat *from = cuv_format_get (id), *to = self->becomes[id];

      if (to && to != from && is_allowed[to->id])
        g_ptr_array_add (
            outdates_color (s, from, to) ? new_color : same_color, (gpointer) from->name);
    }
    others = merge_formats (others, s, (GPtrArray *[]){ same_color, new_color });
  }
  gst_caps_append (result, others);
  return result;
}
