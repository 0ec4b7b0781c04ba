/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties that are plain members of an element, kept under its object lock. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* @field has the C type of @value: a number, boolean, enum or string. TRUE if it changes. */
gboolean cuv_field_store (gpointer field, const GValue *value);
void cuv_field_load (gconstpointer field, GValue *value);

/* Installs a property whose id is the offset of its member. A class that has set no accessor of its
 * own gets one that stores or loads the member under the lock. */
#define CUV_INSTALL_FIELD(klass, Type, member, spec) \
  cuv_field_install (klass, offsetof (Type, member), sizeof ((Type *) NULL)->member, spec)
void cuv_field_install (GObjectClass *klass, guint offset, gsize size, GParamSpec *spec);

G_END_DECLS
