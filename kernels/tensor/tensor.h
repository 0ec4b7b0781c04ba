/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a model's input of a picture in one pass, as OpenCV's blobFromImage() does. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

#define CUV_TENSOR_MAX_SIZE 8192

typedef struct {
  int width, height;
  gboolean channels_last, is_half, is_bgr;
  gboolean adds_borders; /* and so keeps the picture's shape */

  /* Samples are from 0 to 255, and become (sample - mean) * scale. In the tensor's order. */
  double border_value, mean[3], scale[3];
} CuvTensorParams;

/* The part of the tensor that the picture covers. */
typedef struct {
  int x, y, width, height;
} CuvTensorWindow;

CuvTensorWindow cuv_tensor_window (const CuvTensorParams *params, const CuvImageDesc *picture);

typedef struct CuvTensorMaker CuvTensorMaker;

CuvTensorMaker *cuv_tensor_maker_new (
    CuvStream *stream, const CuvTensorParams *params, const CuvImageDesc *picture, GError **error);

void cuv_tensor_maker_run (CuvTensorMaker *maker, const CuvImage *picture, gpointer tensor);

void cuv_tensor_maker_free (CuvTensorMaker *maker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvTensorMaker, cuv_tensor_maker_free)

G_END_DECLS
