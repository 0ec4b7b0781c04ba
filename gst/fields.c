/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/fields.h"

#include <string.h>

/* Each fundamental type but the string, its C type, and the name in its GValue accessors. */
#define PLAIN_TYPES(X) \
  X (G_TYPE_BOOLEAN, gboolean, boolean) \
  X (G_TYPE_ENUM, int, enum) \
  X (G_TYPE_INT, int, int) \
  X (G_TYPE_UINT, guint, uint) \
  X (G_TYPE_FLOAT, float, float) \
  X (G_TYPE_DOUBLE, double, double)

static gboolean
store_bytes (gpointer field, gconstpointer bytes, gsize size)
{
  gboolean changes = memcmp (field, bytes, size) != 0;

  memcpy (field, bytes, size);
  return changes;
}

static gboolean
store_string (char **field, const char *text)
{
  g_autofree char *before = *field;

  *field = g_strdup (text);
  return g_strcmp0 (before, text) != 0;
}

gboolean
cuv_field_store (gpointer field, const GValue *value)
{
#define STORE(type, Type, name) \
  if (G_VALUE_HOLDS (value, type)) \
    return store_bytes (field, &(Type){ g_value_get_##name (value) }, sizeof (Type));
  PLAIN_TYPES (STORE)
  return store_string (field, g_value_get_string (value));
}

void
cuv_field_load (gconstpointer field, GValue *value)
{
#define LOAD(type, Type, name) \
  if (G_VALUE_HOLDS (value, type)) { \
    g_value_set_##name (value, *(const Type *) field); \
    return; \
  }
  PLAIN_TYPES (LOAD)
  g_value_set_string (value, *(char *const *) field);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  cuv_field_store (G_STRUCT_MEMBER_P (object, id), value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  cuv_field_load (G_STRUCT_MEMBER_P (object, id), value);
  GST_OBJECT_UNLOCK (object);
}

void
cuv_field_install (GObjectClass *klass, guint offset, gsize size, GParamSpec *spec)
{
#define CHECK(type, Type, name) \
  g_assert (G_TYPE_FUNDAMENTAL (spec->value_type) != (type) || size == sizeof (Type));
  PLAIN_TYPES (CHECK)

  if (!klass->set_property)
    klass->set_property = set_property;
  if (!klass->get_property)
    klass->get_property = get_property;
  g_object_class_install_property (klass, offset, spec);
}
