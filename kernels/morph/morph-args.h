/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels and their launch logic agree on. Each struct of arguments starts with the pass.
 */
#pragma once

#include "kernels/morph/morph-math.h"

/* morph-3x3.cu: a warp filters 32 vectors of 16 bytes, in a few rows. */
#define CUV_MORPH_3X3_ROWS 4
#define CUV_MORPH_3X3_WARPS 4

typedef struct {
  CuvMorphPass pass;
  int corners; /* a square, rather than a cross */
} CuvMorph3x3Args;

/* morph-rect.cu: a block filters a band of rows, and has one thread for each word that it reads of
 * a row. Along a row, a thread takes an odd number of pixels, which avoids bank conflicts. */
#define CUV_MORPH_RECT_ROWS 16
#define CUV_MORPH_RECT_SPAN 15
#define CUV_MORPH_RECT_MAX_THREADS 512

typedef struct {
  CuvMorphPass pass;
  int width, height, anchor_y;
  int tile_words; /* that a block writes of a row */
  int lead; /* words that it reads before those */
  int skew; /* lanes of them that lie before the first window */
  int shared_pitch; /* in words */
} CuvMorphRectArgs;

/* morph-mask.cu: a thread filters one word, in a number of rows. The mask is cut into pieces, for
 * each of which the block's tile and its halo fit in shared memory. */
#define CUV_MORPH_MASK_ROWS 16
#define CUV_MORPH_MASK_WARPS 4
#define CUV_MORPH_MASK_PITCH 80 /* words */

typedef struct {
  uint16_t offset; /* of the run's first byte in the shared tile, for the block's first word */
  uint16_t length;
} CuvMorphTileRun;

typedef struct {
  int x, y; /* of the shared tile from the block's own, in bytes (a multiple of 16) and rows */
  int vectors, rows; /* the size of the shared tile */
  int first_run, end_run;
} CuvMorphPiece;

typedef struct {
  CuvMorphPass pass;
  const CuvMorphPiece *pieces;
  const CuvMorphTileRun *runs;
  int n_pieces;
} CuvMorphMaskArgs;
