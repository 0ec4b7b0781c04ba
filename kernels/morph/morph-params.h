/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a morphological operation is told to do. */
#pragma once

#include "common/cuv/cuv-error.h"

G_BEGIN_DECLS

#define CUV_MORPH_MAX_SIZE 255
#define CUV_MORPH_MAX_ITERATIONS 255
#define CUV_MORPH_CENTER (-1)

/* The values of both enumerations are OpenCV's. */
typedef enum {
  CUV_MORPH_ERODE,
  CUV_MORPH_DILATE,
  CUV_MORPH_OPEN,
  CUV_MORPH_CLOSE,
  CUV_MORPH_GRADIENT,
  CUV_MORPH_TOPHAT,
  CUV_MORPH_BLACKHAT,
} CuvMorphOperation;

typedef enum {
  CUV_MORPH_RECT,
  CUV_MORPH_CROSS,
  CUV_MORPH_ELLIPSE,
} CuvMorphShape;

typedef struct {
  CuvMorphOperation operation;
  CuvMorphShape shape;
  int width, height;
  /* Rows of 0 and 1, such as "010/111/010". Unless NULL or empty, it replaces the three above. */
  const char *mask;
  int anchor_x, anchor_y; /* the mask's cell that lies on the output pixel */
  int iterations;
} CuvMorphParams;

#define CUV_MORPH_PARAMS_DEFAULT \
  ((CuvMorphParams){ \
      CUV_MORPH_DILATE, CUV_MORPH_RECT, 3, 3, NULL, CUV_MORPH_CENTER, CUV_MORPH_CENTER, 1 })

G_END_DECLS
