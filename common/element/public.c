/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* This layer's part of libcuv, besides the base class: cuv-context.h. */
#include "common/element/selection.h"

GstContext *
cuv_context_new (int device_id)
{
  return cuv_device_context_new (device_id);
}
