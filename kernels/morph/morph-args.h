/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels and their launch logic agree on. Each struct of arguments starts with the pass.
 */
#pragma once

#include "kernels/morph/morph-math.h"

/* morph-3x3.cu: a warp filters a few rows. Each thread takes a vector of 16 bytes; the first and
 * the last only read theirs, for their neighbours. The pass is the only argument. */
#define CUV_MORPH_3X3_VECTORS 30
#define CUV_MORPH_3X3_ROWS 4
#define CUV_MORPH_3X3_WARPS 4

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

/* morph-mask.cu: a thread filters a few rows of one column of the shared tile. A column is a
 * sample, or a whole pixel if that is a word. The mask is cut into pieces, for each of which the
 * block's columns and their halo fit in shared memory. */
#define CUV_MORPH_MASK_ROWS 16
#define CUV_MORPH_MASK_WARPS 4
#define CUV_MORPH_MASK_PITCH 80 /* words */
#define CUV_MORPH_MASK_MAX_PIECES 48

/* Two runs of one length, which share the work of sliding. Most masks are symmetric. */
typedef struct {
  uint16_t
      offsets[2]; /* of each run's first word in the shared tile, for the block's first column */
  uint32_t length;
} CuvMorphRunPair;

typedef struct {
  int16_t x, y; /* of the shared tile from the block's own, in columns (a multiple of 4) and rows */
  uint16_t vectors, rows; /* the size of the shared tile */
  uint16_t first_pair, end_pair;
} CuvMorphPiece;

typedef struct {
  CuvMorphPass pass;
  const CuvMorphRunPair *pairs;
  int n_pieces;
  CuvMorphPiece pieces[CUV_MORPH_MASK_MAX_PIECES];
} CuvMorphMaskArgs;
