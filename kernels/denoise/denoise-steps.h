/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The denoiser's steps, as both back ends list them. A step's rows are those of thread blocks. */
#pragma once

#include "kernels/denoise/denoise-noise.h"
#include "kernels/denoise/denoise-store.h"
#include "kernels/denoise/denoise-tile.h"

/* X (name, columns, rows): those whose threads work alone, and how many `layer` has. */
#define DENOISE_GROUP 4 /* the rows of a thread block */
#define DENOISE_EACH_GRID(X) \
  X (load, layer->quad_columns, layer->quad_rows) \
  X (survey, denoise_survey_side (layer->width), denoise_survey_side (layer->height))

/* X (name, Shared, columns, rows): those whose threads work together, and the tiles of `layer`. */
#define DENOISE_EACH_TEAM(X) \
  X (estimate, DenoiseTallies, 1, !denoise_is_coarse (layer)) \
  X (filter, DenoiseTile, cuv_div_up (layer->columns - 1, DENOISE_TILE_WIDTH / DENOISE_HOP), \
      cuv_div_up (layer->rows - 1, layer->tile_rows)) \
  X (store, DenoiseRest, cuv_div_up (layer->quad_columns, DENOISE_STORE_COLUMNS), \
      denoise_is_coarse (layer) ? 0 : cuv_div_up (layer->quad_rows, DENOISE_STORE_ROWS))
