/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model's input, as a meta on the frame that it was made of. */
#pragma once

#include "common/cuv/cuv-tensor.h"
#include "common/memory/frame-info.h"

G_BEGIN_DECLS

typedef struct {
  GstMeta meta;

  CuvTensorInfo info;
  GstBuffer *values; /* read-only, as cuv_tensor_storage() describes it */
} CuvTensorMeta;

/* Frames on a device that can hold such a tensor: bytes, with no gaps between their rows. */
CuvFrameInfo cuv_tensor_storage (const CuvTensorInfo *info);

/* Replaces any tensor that the writable @buffer has, and refs @values. */
void cuv_buffer_set_tensor (GstBuffer *buffer, const CuvTensorInfo *info, GstBuffer *values);

/* NULL if there is none. */
CuvTensorMeta *cuv_buffer_get_tensor (GstBuffer *buffer);

G_END_DECLS
