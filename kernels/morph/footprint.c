/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/morph/footprint.h"

#include <math.h>
#include <string.h>

#define MASK_HINT "Write rows of 0 and 1 with / between them, such as 010/111/010"

static CuvFootprint *
footprint_new (CuvFootprintKind kind, int width, int height, int anchor_x, int anchor_y)
{
  CuvFootprint *self = g_new (CuvFootprint, 1);

  *self = (CuvFootprint){ kind, width, height, anchor_x, anchor_y,
    g_array_new (FALSE, FALSE, sizeof (CuvMorphRun)) };
  if (kind == CUV_FOOTPRINT_RECT)
    g_array_append_vals (self->runs, &(CuvMorphRun){ 0, 0, height }, 1);
  return self;
}

void
cuv_footprint_free (CuvFootprint *self)
{
  g_array_unref (self->runs);
  g_free (self);
}

static gboolean
measure_mask (const char *mask, int *width, int *height, GError **error)
{
  gsize good = strspn (mask, "01/"), columns = strcspn (mask, "/"), rows = 0;
  const char *row = mask;

  if (mask[good]) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "Character %" G_GSIZE_FORMAT " of the mask is not 0, 1 or /. " MASK_HINT, good + 1);
    return FALSE;
  }
  do {
    gsize cells = strcspn (row, "/");

    rows++;
    if (cells != columns) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
          "Row %" G_GSIZE_FORMAT " of the mask has %" G_GSIZE_FORMAT
          " cells, but the first has %" G_GSIZE_FORMAT ". Make them equally long",
          rows, cells, columns);
      return FALSE;
    }
    row += cells;
  } while (*row++);

  if (!strchr (mask, '1')) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_SETTINGS, "The mask has no 1. " MASK_HINT);
    return FALSE;
  }
  *width = (int) MIN (columns, G_MAXINT);
  *height = (int) MIN (rows, G_MAXINT);
  return TRUE;
}

/* How far row @y of the ellipse reaches from the middle column. The rounding, of the reciprocal
 * too, has to be OpenCV's. */
static int
ellipse_reach (int width, int height, int y)
{
  int rx = width / 2, ry = height / 2, dy = y - ry;

  return ry ? (int) lrint (rx * sqrt ((ry * ry - dy * dy) * (1.0 / (ry * ry)))) : 0;
}

static gboolean
has_mask (const CuvMorphParams *params)
{
  return params->mask && *params->mask;
}

static gboolean
is_set (const CuvFootprint *self, const CuvMorphParams *params, int x, int y)
{
  if (has_mask (params))
    return params->mask[y * (self->width + 1) + x] == '1';
  if (params->shape == CUV_MORPH_CROSS)
    return x == self->anchor_x || y == self->anchor_y;
  if (params->shape == CUV_MORPH_ELLIPSE)
    return ABS (x - self->width / 2) <= ellipse_reach (self->width, self->height, y);
  return TRUE;
}

int
cuv_morph_run_compare (gconstpointer a, gconstpointer b)
{
  return ((const CuvMorphRun *) a)->length - ((const CuvMorphRun *) b)->length;
}

static void
find_runs (CuvFootprint *self, const CuvMorphParams *params)
{
  gboolean is_rect = TRUE;
  gboolean is_plus =
      self->width == 3 && self->height == 3 && self->anchor_x == 1 && self->anchor_y == 1;

  for (int x = 0; x < self->width; x++) {
    CuvMorphRun run = { x, 0, 0 };

    for (int y = 0; y < self->height; y++) {
      gboolean set = is_set (self, params, x, y);

      is_rect &= set;
      is_plus &= set == (x == 1 || y == 1);
      run.length += set;
      if (run.length && (!set || y == self->height - 1))
        g_array_append_val (self->runs, run);
      if (!set)
        run = (CuvMorphRun){ x, y + 1, 0 };
    }
  }

  if (is_rect) {
    self->kind = CUV_FOOTPRINT_RECT;
    g_array_set_size (self->runs, 1);
  } else if (is_plus) {
    self->kind = CUV_FOOTPRINT_PLUS;
  }
  g_array_sort (self->runs, cuv_morph_run_compare);
}

CuvFootprint *
cuv_footprint_new (const CuvMorphParams *params, GError **error)
{
  int width = params->width, height = params->height;

  if (has_mask (params) && !measure_mask (params->mask, &width, &height, error))
    return NULL;
  if (MIN (width, height) < 1 || MAX (width, height) > CUV_MORPH_MAX_SIZE) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The kernel is %dx%d, but each side must be from 1 to %d", width, height,
        CUV_MORPH_MAX_SIZE);
    return NULL;
  }

  int x = params->anchor_x == CUV_MORPH_CENTER ? width / 2 : params->anchor_x;
  int y = params->anchor_y == CUV_MORPH_CENTER ? height / 2 : params->anchor_y;
  if (x < 0 || x >= width || y < 0 || y >= height) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The anchor (%d, %d) is outside the %dx%d kernel. Count from 0, or use -1 for the middle",
        x, y, width, height);
    return NULL;
  }

  CuvFootprint *self = footprint_new (CUV_FOOTPRINT_OTHER, width, height, x, y);
  find_runs (self, params);
  return self;
}

CuvFootprint *
cuv_footprint_new_repeated (const CuvFootprint *self, int iterations)
{
  return footprint_new (CUV_FOOTPRINT_RECT, (self->width - 1) * iterations + 1,
      (self->height - 1) * iterations + 1, self->anchor_x * iterations,
      self->anchor_y * iterations);
}
