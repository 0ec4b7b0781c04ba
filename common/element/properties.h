/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties that are plain members of an element, kept under its object lock. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The flags of a property that may change at any time. */
#define CUV_PARAM_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE)

/* @member has the C type of @value: a number, boolean, enum or string. TRUE if it changes. */
gboolean cuv_property_store (gpointer member, const GValue *value);
void cuv_property_load (gconstpointer member, GValue *value);

/* Installs a property whose id is the offset of its member. A class that has set no accessor of its
 * own gets one that stores or loads the member under the lock. */
#define CUV_INSTALL_PROPERTY(klass, Type, member, spec) \
  cuv_property_install (klass, offsetof (Type, member), sizeof ((Type *) NULL)->member, spec)
void cuv_property_install (GObjectClass *klass, guint offset, gsize size, GParamSpec *spec);

G_END_DECLS
