/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints all that a pipeline can rely on in our elements, a fact a line. */
#include <gst/gst.h>
#include <stdlib.h>

static gboolean
is_ours (GType type)
{
  return g_str_has_prefix (g_type_name (type), "Cuv");
}

static void
print_types (const char *element, GType type)
{
  g_autofree GType *interfaces = g_type_interfaces (type, NULL);

  for (; is_ours (type); type = g_type_parent (type)) {
    guint count;
    g_autofree guint *signals = g_signal_list_ids (type, &count);

    for (guint i = 0; i < count; i++)
      g_print ("%s signal %s\n", element, g_signal_name (signals[i]));
  }
  g_print ("%s is a %s\n", element, g_type_name (type));
  for (GType *interface = interfaces; *interface; interface++)
    g_print ("%s is a %s\n", element, g_type_name (*interface));
}

static void
print_pad (const char *element, GstStaticPadTemplate *template)
{
  static const char *const presences[] = { "always", "sometimes", "request" };
  g_autoptr (GstCaps) caps = gst_static_pad_template_get_caps (template);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (caps, i);
    g_autofree char *text = gst_caps_to_string (one);
    g_auto (GStrv) untyped = g_regex_split_simple ("(?<==)\\(\\w+\\)", text, 0, 0);
    g_autofree char *brief = g_strjoinv ("", untyped);

    g_print ("%s pad %s (%s): %s\n", element, template->name_template,
        presences[template->presence], brief);
  }
}

static void
print_values (GParamSpec *spec)
{
#define RANGE(KIND, format) \
  if (G_IS_PARAM_SPEC_##KIND (spec)) \
  g_print (" from %" format " to %" format, G_PARAM_SPEC_##KIND (spec)->minimum, \
      G_PARAM_SPEC_##KIND (spec)->maximum)

  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    for (const GEnumValue *v = G_PARAM_SPEC_ENUM (spec)->enum_class->values; v->value_nick; v++)
      g_print (" %s=%d", v->value_nick, v->value);
  } else if (G_IS_PARAM_SPEC_FLAGS (spec)) {
    for (const GFlagsValue *v = G_PARAM_SPEC_FLAGS (spec)->flags_class->values; v->value_nick; v++)
      g_print (" %s=%#x", v->value_nick, v->value);
  } else {
    g_print (" %s", g_type_name (spec->value_type));
  }
  RANGE (INT, "d");
  RANGE (UINT, "u");
  RANGE (INT64, G_GINT64_FORMAT);
  RANGE (UINT64, G_GUINT64_FORMAT);
  RANGE (FLOAT, "g");
  RANGE (DOUBLE, "g");
}

/* The default is what a new element has, which its GParamSpec only claims. */
static void
print_default (GstElement *element, GParamSpec *spec)
{
  g_auto (GValue) value = G_VALUE_INIT;
  g_auto (GValue) number = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), spec->name, g_value_init (&value, spec->value_type));
  if (G_VALUE_HOLDS_FLOAT (&value) || G_VALUE_HOLDS_DOUBLE (&value)) {
    g_value_transform (&value, g_value_init (&number, G_TYPE_DOUBLE));
    g_print (", default %g", g_value_get_double (&number));
  } else if (G_VALUE_HOLDS_ENUM (&value)) {
    g_print (", default %s",
        g_enum_get_value (G_PARAM_SPEC_ENUM (spec)->enum_class, g_value_get_enum (&value))
            ->value_nick);
  } else if (g_value_fits_pointer (&value) && !g_value_peek_pointer (&value)) {
    g_print (", default NULL");
  } else {
    g_autofree char *text = gst_value_serialize (&value);

    g_print (", default %s", text ? text : "an object");
  }
}

static void
print_property (const char *name, GstElement *element, GParamSpec *spec)
{
  g_print ("%s property %s:", name, spec->name);
  print_values (spec);
  if (!(spec->flags & G_PARAM_WRITABLE))
    g_print (", read-only");
  else if (spec->flags & G_PARAM_READABLE)
    print_default (element, spec);
  if (spec->flags & GST_PARAM_MUTABLE_PLAYING)
    g_print (", changes while playing");
  if (spec->flags & GST_PARAM_CONTROLLABLE)
    g_print (", controllable");
  g_print ("\n");
}

static void
print_element (gpointer factory)
{
  const char *name = GST_OBJECT_NAME (factory);
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_element_factory_create (factory, NULL));
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), NULL);

  g_print ("%s has rank %u\n", name, gst_plugin_feature_get_rank (factory));
  print_types (name, G_OBJECT_TYPE (element));
  for (const GList *l = gst_element_factory_get_static_pad_templates (factory); l; l = l->next)
    print_pad (name, l->data);
  for (GParamSpec **spec = specs; *spec; spec++) {
    if (is_ours ((*spec)->owner_type))
      print_property (name, element, *spec);
  }
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudavision");

  for (GList *l = features; l; l = l->next) {
    if (GST_IS_ELEMENT_FACTORY (l->data))
      print_element (l->data);
    else
      g_print ("%s is a %s\n", GST_OBJECT_NAME (l->data), G_OBJECT_TYPE_NAME (l->data));
  }
  gst_plugin_feature_list_free (features);
  return features ? EXIT_SUCCESS : EXIT_FAILURE;
}
