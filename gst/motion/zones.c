/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/motion/zones.h"

#include <math.h>
#include <string.h>

#include "common/cuv/cuv-error.h"

#define EXAMPLE "door: 0.1,0.2 0.4,0.2 0.4,0.9"

#define FAIL(error, ...) (g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, __VA_ARGS__), FALSE)

static const char *
skip_spaces (const char *text)
{
  while (g_ascii_isspace (*text))
    text++;
  return text;
}

/* Reads "X,Y". Returns where the next corner begins, or NULL. */
static const char *
read_corner (const char *text, double *x, double *y)
{
  char *end;

  *x = g_ascii_strtod (text, &end);
  if (end == text || *skip_spaces (end) != ',')
    return NULL;
  text = skip_spaces (end) + 1;
  *y = g_ascii_strtod (text, &end);
  if (end == text || (*end && !g_ascii_isspace (*end)))
    return NULL;
  return skip_spaces (end);
}

/* Whether the corners from @first to before @end are not all in one line. */
static gboolean
has_area (const CuvMotionPolygons *polygons, int first, int end)
{
  const float x = polygons->corners[first].x, y = polygons->corners[first].y;
  float area = 0;

  for (int i = first + 2; i < end; i++)
    area += fabsf ((polygons->corners[i - 1].x - x) * (polygons->corners[i].y - y) -
        (polygons->corners[i].x - x) * (polygons->corners[i - 1].y - y));
  return area > 1e-6f;
}

static gboolean
add_polygon (CuvMotionPolygons *polygons, const char *text, GError **error)
{
  const int first = polygons->count ? polygons->ends[polygons->count - 1] : 0;
  int end = first;

  if (polygons->count == CUV_MOTION_MAX_ZONES)
    return FAIL (error, "there may be at most %d zones", CUV_MOTION_MAX_ZONES);

  for (text = skip_spaces (text); *text; end++) {
    double x, y;
    const char *next = read_corner (text, &x, &y);

    if (!next)
      return FAIL (error,
          "corner %d is not X,Y. Put a space between corners and a semicolon between zones, as in "
          "\"" EXAMPLE "; gate: ...\"",
          end - first + 1);
    if (!(x >= 0 && x <= 1 && y >= 0 && y <= 1))
      return FAIL (error,
          "corner %d is outside the frame, which goes from 0,0 to 1,1. Divide pixels by the "
          "frame's width and height",
          end - first + 1);
    if (end == CUV_MOTION_MAX_CORNERS)
      return FAIL (error, "the zones may have at most %d corners in all", CUV_MOTION_MAX_CORNERS);
    polygons->corners[end].x = (float) x;
    polygons->corners[end].y = (float) y;
    text = next;
  }

  if (end - first < 3 || !has_area (polygons, first, end))
    return FAIL (error, "it needs three corners that are not in a line, as in \"" EXAMPLE "\"");
  polygons->ends[polygons->count++] = end;
  return TRUE;
}

/* Returns the names. That of a polygon without one is its number. */
static char **
parse_polygons (const char *property, const char *text, CuvMotionPolygons *polygons, GError **error)
{
  g_auto (GStrv) names = g_new0 (char *, CUV_MOTION_MAX_ZONES + 1);
  g_auto (GStrv) parts = g_strsplit (text ?: "", ";", -1);

  if (text && !g_utf8_validate (text, -1, NULL)) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, "%s is not UTF-8 text", property);
    return NULL;
  }

  for (char **part = parts; *part; part++) {
    const char *colon = strrchr (g_strstrip (*part), ':');
    g_autofree char *name = colon && colon > *part ? g_strchomp (g_strndup (*part, colon - *part))
                                                   : g_strdup_printf ("%d", polygons->count + 1);

    if (!**part)
      continue;
    if (!add_polygon (polygons, colon ? colon + 1 : *part, error)) {
      g_prefix_error (error, "In the zone \"%s\" of %s, ", name, property);
      return NULL;
    }
    names[polygons->count - 1] = g_steal_pointer (&name);
  }
  return g_steal_pointer (&names);
}

CuvZones *
cuv_zones_parse (const char *watched, const char *ignored, GError **error)
{
  g_autoptr (CuvZones) self = g_new0 (CuvZones, 1);
  g_auto (GStrv) unused = parse_polygons ("ignore-zones", ignored, &self->polygons.ignored, error);

  if (!unused || !(self->names = parse_polygons ("zones", watched, &self->polygons.watched, error)))
    return NULL;

  for (char **name = self->names; *name; name++) {
    if (g_strv_contains ((const char *const *) name + 1, *name)) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
          "Two of the zones are called \"%s\". Give each a name of its own", *name);
      return NULL;
    }
  }
  return g_steal_pointer (&self);
}

void
cuv_zones_free (CuvZones *self)
{
  g_strfreev (self->names);
  g_free (self);
}
