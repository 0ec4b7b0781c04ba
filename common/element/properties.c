/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/properties.h"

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
store_bytes (gpointer member, gconstpointer bytes, gsize size)
{
  gboolean changes = memcmp (member, bytes, size) != 0;

  memcpy (member, bytes, size);
  return changes;
}

static gboolean
store_string (char **member, const char *text)
{
  g_autofree char *before = *member;

  *member = g_strdup (text);
  return g_strcmp0 (before, text) != 0;
}

gboolean
cuv_property_store (gpointer member, const GValue *value)
{
#define STORE(type, Type, name) \
  if (G_VALUE_HOLDS (value, type)) \
    return store_bytes (member, &(Type){ g_value_get_##name (value) }, sizeof (Type));
  PLAIN_TYPES (STORE)
  return store_string (member, g_value_get_string (value));
}

void
cuv_property_load (gconstpointer member, GValue *value)
{
#define LOAD(type, Type, name) \
  if (G_VALUE_HOLDS (value, type)) { \
    g_value_set_##name (value, *(const Type *) member); \
    return; \
  }
  PLAIN_TYPES (LOAD)
  g_value_set_string (value, *(char *const *) member);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  cuv_property_store (G_STRUCT_MEMBER_P (object, id), value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  cuv_property_load (G_STRUCT_MEMBER_P (object, id), value);
  GST_OBJECT_UNLOCK (object);
}

void
cuv_property_install (GObjectClass *klass, guint offset, gsize size, GParamSpec *spec)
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
