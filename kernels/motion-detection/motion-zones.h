/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The polygons to watch and to ignore, and which cells they hold, on either back end. */
#pragma once

#include "common/device/view.h"

#define CUV_MOTION_MAX_ZONES 32
#define CUV_MOTION_MAX_CORNERS 128

/* Corners are shares of the frame's width and height. A point is inside by the even-odd rule. */
typedef struct {
  int count;
  int ends[CUV_MOTION_MAX_ZONES]; /* of each polygon's corners, which follow the last one's */
  struct {
    float x, y;
  } corners[CUV_MOTION_MAX_CORNERS];
} CuvMotionPolygons;

typedef struct {
  CuvMotionPolygons watched; /* none means the whole frame */
  CuvMotionPolygons ignored;
} CuvMotionZones;

typedef struct {
  CuvMotionZones zones;
  unsigned *cells;
  int columns, rows;
} MotionZoneArgs;

/* A bit for each polygon that holds the point. */
CUV_INLINE unsigned
motion_polygons_at (const CuvMotionPolygons *polygons, float x, float y)
{
  unsigned inside = 0;

  for (int p = 0, i = 0; p < polygons->count; p++) {
    for (int before = polygons->ends[p] - 1; i < polygons->ends[p]; before = i++) {
      const float x0 = polygons->corners[before].x, y0 = polygons->corners[before].y;
      const float x1 = polygons->corners[i].x, y1 = polygons->corners[i].y;

      if ((y0 > y) != (y1 > y) && x < x0 + (x1 - x0) * (y - y0) / (y1 - y0))
        inside ^= 1u << p;
    }
  }
  return inside;
}

/* A cell goes by its middle. */
CUV_INLINE void
motion_zone (const MotionZoneArgs *args, int column, int row)
{
  const CuvMotionZones *zones = &args->zones;
  const float x = ((float) column + 0.5f) / (float) args->columns;
  const float y = ((float) row + 0.5f) / (float) args->rows;
  const unsigned watched = zones->watched.count ? motion_polygons_at (&zones->watched, x, y) : 1;

  args->cells[row * args->columns + column] =
      motion_polygons_at (&zones->ignored, x, y) ? 0 : watched;
}
