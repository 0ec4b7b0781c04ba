/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the properties `zones` and `ignore-zones`. */
#pragma once

#include <glib.h>

#include "kernels/motion-detection/motion-zones.h"

G_BEGIN_DECLS

typedef struct {
  CuvMotionZones polygons;
  char **names; /* of the watched ones, in their order */
} CuvZones;

/* Each text is NULL, or polygons such as "door: 0.1,0.2 0.4,0.2 0.4,0.9; gate: ...". */
CuvZones *cuv_zones_parse (const char *watched, const char *ignored, GError **error);
void cuv_zones_free (CuvZones *zones);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvZones, cuv_zones_free)

G_END_DECLS
